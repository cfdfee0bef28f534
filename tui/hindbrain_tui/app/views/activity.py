"""The Activity tab: an overview, then the journal or the insights."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.general import DAYS
from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import JournalEntry, Sweep
from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.insights import ALL_TIME, INSIGHTS, file_page, insight_page, overview_page
from hindbrain_tui.app.painter import plain, unmarked
from hindbrain_tui.app.views.view import View, problem_page
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.charts import file_name
from hindbrain_tui.wording import megabytes, short_path

_OVERVIEW = "overview"
_FILES_OFFERED = 100_000
_RANGES = {7: "A week", 30: "30 days", DAYS: f"{DAYS} days", 365: "A year", ALL_TIME: "All time"}
_FIGURES = {_OVERVIEW: "Overview", **{name: insight.title for name, insight in INSIGHTS.items()}}
# Most pages are ready within this, and show without a placeholder first.
_WAIT_SECONDS = 0.03


class ActivityView(View):
    TITLE = "Activity"
    EMPTY = ""
    COLUMNS = (Column(9), Column(8, right=True, title_room=20))
    SPLIT = 34
    KEYS = (
        Key("undo_selected", "U", "Undo the selected change"),
        Key("choose_range", "V", "Choose the range of the insights"),
        Key("file_history", "F", "One file's history"),
        Key("sweep_store", "S", "Drop old tool output, as set to"),
        Key("compact_store", "C", "Give free space back"),
    )

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._insights = False
        self._days = DAYS
        self._counted: dict[tuple[str, str | None, int], tuple[object, Page]] = {}
        """By name, scope and range, each page of figures with the version of the store that it counts."""

    def ids(self) -> list[str]:
        return [_OVERVIEW, *(INSIGHTS if self._insights else self.browser.entry_ids(self.workspace.scope))]

    def caption(self) -> str:
        if self._insights:
            return f"insights, {_RANGES[self._days].lower()}"
        changes = len([item for item in self.listing.ids if item != _OVERVIEW])
        return counted(changes, "change") if changes else "no changes yet"

    def hints(self, *, reading: bool) -> dict[str, str]:
        if self._insights:
            return {"filter": "changes", "choose_range": "range", "file_history": "a file's history"}
        return {"filter": "insights"} | ({"undo_selected": "undo this"} if self.applies("undo_selected") else {})

    def applies(self, name: str) -> bool:
        if name == "undo_selected":
            return self.listing.selected not in (None, *_FIGURES)
        return super().applies(name)

    def record(self, item: str) -> str | None:
        return None if item in _FIGURES else item

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        first = next((item for item in ids if item != _OVERVIEW), None)
        return {first: Text("INSIGHTS" if self._insights else "CHANGES TO MEMORY")} if first else {}

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(item, Text(_FIGURES[item])) if item in _FIGURES else self._row(self.browser.get_entry(item))
            for item in ids
        ]

    def page_title(self, item: str) -> str:
        return _FIGURES.get(item, "Change")

    def page(self, item: str) -> Page:
        if item in INSIGHTS:
            return self._counted_page(
                item, partial(insight_page, name=item, days=self._days, range_key=self.key("choose_range"))
            )
        if item == _OVERVIEW:
            return self._counted_page(item, overview_page)
        return super().page(item)

    def do_filter(self, host: Host) -> None:
        self._insights = not self._insights
        self.listing.ids = []
        self.listing.cursor = 0
        host.reload()

    def do_choose_range(self, host: Host) -> None:
        def take(place: int) -> None:
            self._days = list(_RANGES)[place]
            if self._insights:
                host.reload()
            else:
                self.do_filter(host)

        host.choose("Insights over", list(_RANGES.values()), take)

    def do_file_history(self, host: Host) -> None:
        scope = self.workspace.scope

        def show(path: str) -> None:
            host.open_page(lambda: file_page(file_name(path, scope), self.memory.file_history(path, project=scope)))

        with self.browser.period(scope, ALL_TIME) as period:
            paths = [file.path for file in period.files(_FILES_OFFERED)]
        if not paths:
            raise InvalidInputError("No session has read or edited a file.")
        names = [short_path(path.removeprefix(f"{scope}/") if scope else path) for path in paths]
        host.choose_typing("The history of a file", names, lambda place: show(paths[place]))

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
        key = (name, scope, self._days)
        version = (self.browser.version(), self.browser.own_changes())

        def keep(page: Page) -> None:
            self._counted[key] = (version, page)
            self.page_changed()

        def failed(problem: str) -> None:
            keep(problem_page(problem))

        is_current = key in self._counted and self._counted[key][0] == version
        if not is_current and not self.background.busy(Lane.PAGES):
            self.background.run(Lane.PAGES, lambda own: build(own, scope), keep, failed, wait_seconds=_WAIT_SECONDS)
        if key in self._counted:
            return self._counted[key][1]
        return Page(blocks=[Block(Text("Counting…", "muted"))])

    def _row(self, entry: JournalEntry) -> Row:
        targets = [ref for ref in self.browser.find_all(entry.targets[:3]) if ref.kind != Kind.PROPOSAL]
        action = plain(f"{entry.action.capitalize()} ", "muted" if entry.undone else "primary")
        what = unmarked(self.browser.brief_text(targets[0])) if targets else counted(len(entry.targets), "item")
        more = f" +{len(entry.targets) - 1}" if targets and len(entry.targets) > 1 else ""
        title = Text.assemble(action, plain(what, "muted" if entry.undone else ""), (more, "muted"))
        who = "undone" if entry.undone else "you" if entry.actor == "person" else entry.actor
        return Row(entry.id, title, cells=(plain(who, "muted"), self._age(entry.at)))
