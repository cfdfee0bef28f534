"""The Activity tab: an overview, then the journal or the insights."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.events.items import brief_item
from hindbrain_store.insights import Period
from hindbrain_store.ledger.journal import entry_ids, get_entry
from hindbrain_store.ledger.lookup import find
from hindbrain_store.models import JournalEntry, Sweep
from hindbrain_tui.app.errands import run_errand
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.insights import INSIGHTS, file_page, insight_page
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.slow_pages import SlowPages
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.widgets.page import Page
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.charts import file_name
from hindbrain_tui.wording import megabytes

_OVERVIEW = "overview"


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

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._insights = False
        self.pages = SlowPages(workspace, lambda: self.page_changed())

    def ids(self) -> list[str]:
        return [_OVERVIEW, *(INSIGHTS if self._insights else entry_ids(self.store, self.workspace.scope))]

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
        return [fixed.get(item) or self._row(get_entry(self.store, item)) for item in ids]

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.overview import overview_page

        if item in INSIGHTS:
            return self.pages.get(item, partial(insight_page, name=item))
        return self.pages.get(item, overview_page) if item == _OVERVIEW else super().page(item)

    def do_filter(self, host: Host) -> None:
        self._insights = not self._insights
        self.listing.ids = []
        self.listing.cursor = 0
        host.reload()

    def do_file_history(self, host: Host) -> None:
        memory = self.workspace.memory
        scope = self.workspace.scope
        paths = [file.path for file in Period(self.store, scope).files(30)]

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

        run_errand(host, self.store, "Sweeping", lambda own: own.sweep(), done)

    def do_compact_store(self, host: Host) -> None:
        def done(freed: int) -> None:
            host.tell(f"Gave back {megabytes(freed)}.")

        run_errand(host, self.store, "Compacting", lambda own: own.compact(), done)

    def do_undo_selected(self, host: Host) -> None:
        self.do_undo(host, self._one(host, "journal", "Select one change first."))

    def _row(self, entry: JournalEntry) -> Row:
        first = next(
            (ref for target in entry.targets[:3] if (ref := find(self.store, target)) and ref.kind != "proposal"), None
        )
        title = plain(f"{entry.action.capitalize()} ", "muted" if entry.undone else "primary")
        title = Text.assemble(title, plain(brief_item(self.store, first).text if first else ""))
        detail = joined("undone" * entry.undone, entry.actor, counted(len(entry.targets), "item"))
        return Row(entry.id, title, detail, self._age(entry.at))
