"""The Activity tab: an overview, then the journal or the insights."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import JournalEntry, Sweep
from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.insights import INSIGHTS, file_page, insight_page, overview_page
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.charts import file_name
from hindbrain_tui.wording import megabytes

_OVERVIEW = "overview"
_FILES_OFFERED = 30
# Most pages are ready within this, and show without a placeholder first.
_WAIT_SECONDS = 0.03


class ActivityView(View):
    TITLE = "Activity"
    EMPTY = ""
    ACTIONS: ClassVar = {"filter": "insights or changes", "undo_selected": "undo this", "undo": "undo latest"}
    KEYS = (
        Key("undo_selected", "U", "Undo the selected change"),
        Key("file_history", "F", "One file's history"),
        Key("sweep_store", "S", "Evict what the retention settings allow"),
        Key("compact_store", "C", "Give free space back to the disk"),
    )

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._insights = False
        self._counted: dict[tuple[str, str | None], tuple[object, Page]] = {}
        """By name and scope, each page of figures with the version of the store that it counts."""

    def ids(self) -> list[str]:
        return [_OVERVIEW, *(INSIGHTS if self._insights else self.browser.entry_ids(self.workspace.scope))]

    def caption(self) -> str:
        if self._insights:
            return "Insights"
        changes = len(self.listing.ids) - 1
        return counted(changes, "change") if changes else "Changes to memory will be listed here"

    def record(self, item: str) -> str | None:
        return None if item == _OVERVIEW or item in INSIGHTS else item

    def rows(self, ids: Sequence[str]) -> list[Row]:
        fixed = {name: Row(name, Text(each.title), joined(each.about)) for name, each in INSIGHTS.items()}
        fixed[_OVERVIEW] = Row(_OVERVIEW, Text("Overview", "bold"), joined("counts, tokens and capture"))
        return [fixed.get(item) or self._row(self.browser.get_entry(item)) for item in ids]

    def page(self, item: str) -> Page:
        if item in INSIGHTS:
            return self._counted_page(item, partial(insight_page, name=item))
        if item == _OVERVIEW:
            return self._counted_page(item, overview_page)
        return super().page(item)

    def do_filter(self, host: Host) -> None:
        self._insights = not self._insights
        self.listing.ids = []
        self.listing.cursor = 0
        host.reload()

    def do_file_history(self, host: Host) -> None:
        memory = self.memory
        scope = self.workspace.scope
        with self.browser.period(scope) as period:
            paths = [file.path for file in period.files(_FILES_OFFERED)]

        def show(path: str) -> None:
            history = memory.file_history(path.strip(), project=scope)
            if not (history.visits or history.notes):
                raise InvalidInputError("No session has read or edited such a file.")
            host.open_page(lambda: file_page(file_name(path, scope), memory.file_history(path.strip(), project=scope)))

        host.choose(
            "The history of",
            [*(file_name(path, scope) for path in paths), "Another file…"],
            lambda index: show(paths[index]) if index < len(paths) else host.ask("The end of its path", "", show),
        )

    def do_sweep_store(self, host: Host) -> None:
        def done(sweep: Sweep) -> None:
            evicted = f"Swept ({sweep.level}): {counted(sweep.evicted, 'output')} evicted."
            host.tell(" ".join([evicted, *sweep.problems]), problem=bool(sweep.problems))

        self._in_background(host, "Sweeping", lambda own: own.sweep(), done)

    def do_compact_store(self, host: Host) -> None:
        def done(freed: int) -> None:
            host.tell(f"Gave back {megabytes(freed)}.")

        self._in_background(host, "Compacting", lambda own: own.compact(), done)

    def do_undo_selected(self, host: Host) -> None:
        self.do_undo(host, self._one(host, Kind.JOURNAL, "Select one change first."))

    def _counted_page(self, name: str, build: Callable[[Memory, str | None], Page]) -> Page:
        """The page as last made. Counting takes a second in a large store, so it is made anew in the background."""
        scope = self.workspace.scope
        key = (name, scope)
        version = (self.browser.version(), self.browser.own_changes())

        def keep(page: Page) -> None:
            self._counted[key] = (version, page)
            self.page_changed()

        def failed(problem: str) -> None:
            keep(Page(blocks=[Block(plain(f"▲ This cannot be shown: {problem}", "warning"))]))

        is_current = key in self._counted and self._counted[key][0] == version
        if not is_current and not self.background.busy(Lane.PAGES):
            self.background.run(Lane.PAGES, lambda own: build(own, scope), keep, failed, wait_seconds=_WAIT_SECONDS)
        if key in self._counted:
            return self._counted[key][1]
        return Page(blocks=[Block(Text("Counting…", "muted"))])

    def _row(self, entry: JournalEntry) -> Row:
        targets = [ref for ref in self.browser.find_all(entry.targets[:3]) if ref.kind != Kind.PROPOSAL]
        action = plain(f"{entry.action.capitalize()} ", "muted" if entry.undone else "primary")
        title = Text.assemble(action, plain(self.browser.brief_text(targets[0]) if targets else ""))
        detail = joined("undone" if entry.undone else None, entry.actor, counted(len(entry.targets), "item"))
        return Row(entry.id, title, detail, self._age(entry.at))
