"""What every tab has in common."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import ClassVar, TypeVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import SUMMARY
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.kinds import FORGETTABLE_KINDS, Kind
from hindbrain_store.memory import Memory
from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Column, Listing, Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import ago, undo_outcome

T = TypeVar("T")
_ONLY_REFUSED_HERE = ("filter", "approve", "reject")


class View:
    """A key named `x` runs the method `do_x`, which refuses by raising a HindbrainError."""

    TITLE: ClassVar[str]
    EMPTY: ClassVar[str]
    """Says what will fill the view."""
    ACTIONS: ClassVar[dict[str, str]] = {}
    """The actions worth a hint in the footer, with their labels."""
    KEYS: ClassVar[tuple[Key, ...]] = ()
    """Keys that only this view has."""
    SHOWS_TRANSCRIPTS: ClassVar[bool] = False
    COLUMNS: ClassVar[tuple[Column, ...]] = ()
    """What follows the title in each row."""
    SPLIT: ClassVar[int] = 45
    """The list's share of the width, in percent."""

    def __init__(self, workspace: Workspace, background: Background) -> None:
        self.workspace = workspace
        self.memory = workspace.memory
        self.browser = workspace.browser
        self.background = background
        self.listing = Listing(self.rows, empty=self.EMPTY, columns=self.COLUMNS)
        self.page_changed: Callable[[], object] = lambda: None
        """Asks for the page to be drawn again."""
        self.key: Callable[[str], str] = str
        """The key of an action, as the person has bound it."""
        self.list_changed: Callable[[], object] = lambda: None
        """Asks for the list, too, to be drawn again."""

    def ids(self) -> list[str]:
        raise NotImplementedError

    def rows(self, ids: Sequence[str]) -> list[Row]:
        raise NotImplementedError

    @property
    def filter_text(self) -> str:
        return self.listing.filter_text

    def matching(self, ids: Sequence[str], words: Sequence[str]) -> list[str]:
        """Those that have all the words, which are in lower case."""
        texts = {row.id: row.words.lower() for row in self.rows(ids)}
        return [item for item in ids if all(word in texts.get(item, "") for word in words)]

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        """By the item above which each is drawn."""
        return {}

    def page_title(self, item: str) -> str:
        """For the frame of a page that has no title of its own."""
        ref = self.browser.find(self.record(item) or "")
        return kind_name(ref.kind).capitalize() if ref else ""

    def applies(self, name: str) -> bool:
        """Whether the palette and the help should offer an action that this view has a method for."""
        inherited = getattr(type(self), f"do_{name}") is getattr(View, f"do_{name}", None)
        if not inherited:
            return True
        if name in ("edit", "trash"):
            kinds = FORGETTABLE_KINDS if name == "trash" else (Kind.FACT,)
            ref = self.browser.find(self.record(self.listing.selected) or "") if self.listing.selected else None
            return bool(ref and ref.kind in kinds and not ref.trashed)
        return name not in _ONLY_REFUSED_HERE

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.records import page_for

        return page_for(self.memory, item, self.listing.matcher)

    def record(self, item: str) -> str | None:
        """The id that keys act on while `item` is selected."""
        return item

    def hints(self, *, reading: bool) -> dict[str, str]:
        return self.ACTIONS

    def tick(self, records: Sequence[str]) -> bool:
        """Tick or untick what is under the page's cursor. False if the page has no such boxes."""
        return False

    def step_in(self) -> bool:
        """List what is inside the selected item. False if it opens as a page instead."""
        return False

    def step_out(self) -> bool:
        """False if this is the outermost list."""
        return False

    def caption(self) -> str:
        """What the list holds, after the tab's name on its frame."""
        return ""

    def badge(self) -> int:
        """A count to show beside the title, whichever tab is open."""
        return 0

    def reload(self) -> None:
        ids = self.ids()
        words = self.filter_text.lower().split()
        self.listing.replace(self.matching(ids, words) if words else ids)
        self.listing.headings = self.headings(self.listing.ids)

    def do_filter(self, host: Host) -> None:
        raise InvalidInputError("This tab has only one view.")

    def do_approve(self, host: Host) -> None:
        raise InvalidInputError("Only what waits in Review (4) can be approved.")

    def do_reject(self, host: Host) -> None:
        raise InvalidInputError("Only what waits in Review (4) can be rejected.")

    def do_edit(self, host: Host) -> None:
        from hindbrain_tui.app.pages.fact_editing import edit_fact

        edit_fact(self.memory, host, self._one(host, Kind.FACT, "Select one fact to edit it."))

    def do_add(self, host: Host) -> None:
        scope = self.workspace.scope
        title = "New fact" if scope else "New global fact"
        host.edit_text(title, "", lambda text: self._remember(host, text, scope))

    def do_trash(self, host: Host) -> None:
        refs = [ref for ref in self.browser.find_all(host.chosen()) if ref.kind in FORGETTABLE_KINDS]
        if all(ref.trashed for ref in refs):
            raise InvalidInputError("It is in the trash already." if refs else "There is nothing here to trash.")
        ids = [ref.id for ref in refs]
        effects = self.memory.effects(ids)

        def forget(edit_files: int) -> None:
            items = self.memory.forget(ids, edit_files=bool(edit_files))
            also = len([each for each in effects.hidden if not each.startswith(SUMMARY)])
            what = counted(len(items), "item")
            if len(items) == 1:
                what = f"“{one_line(items[0].text, 20 if also else 36)}”"
            if also:
                what += f" and {also} resting on it"
            host.changed(f"Moved {what} to the trash.")

        if effects.files:
            names = ", ".join(PurePath(file).name for file in effects.files[:3])
            host.choose(f"{names} says this too", ["Forget it here only", "Take it out of the file as well"], forget)
        else:
            forget(False)

    def do_undo(self, host: Host, entry_id: str | None = None) -> None:
        entry = self.memory.undo(entry_id)
        host.reload()
        host.tell(f"{undo_outcome(entry)}.")

    def _remember(self, host: Host, text: str, project: str | None) -> None:
        host.changed("Remembered.", self.memory.remember(text, project=project).id)

    def items(self) -> list[str]:
        """The list's marked items, or else the one under its cursor, wherever the focus is."""
        listing = self.listing
        if listing.marked:
            return [item for item in listing.ids if item in listing.marked]
        return [listing.selected] if listing.selected else []

    def _one(self, host: Host, kind: Kind, otherwise: str) -> str:
        refs = self.browser.find_all(host.chosen(), kind)
        if len(refs) != 1:
            raise InvalidInputError(otherwise)
        return refs[0].id

    def _in_background(self, host: Host, doing: str, work: Callable[[Memory], T], then: Callable[[T], None]) -> None:
        """For slow work that a key starts."""
        if self.background.busy(Lane.ACTIONS):
            raise InvalidInputError("Wait for the work under way to end.")
        host.tell(f"{doing}…")
        self.background.run(Lane.ACTIONS, work, then)

    def _age(self, when: datetime) -> Text:
        return Text(ago(when, self.workspace.now()), "muted")


def problem_page(problem: str) -> Page:
    return Page(blocks=[Block(plain(f"▲ This cannot be shown: {problem}", "warning"))])
