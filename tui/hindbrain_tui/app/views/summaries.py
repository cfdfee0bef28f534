"""The Summaries tab: the work log, and the tree, which folds."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.work import first_field
from hindbrain_store.kinds import Kind
from hindbrain_store.models import Rewrite, Summary, SummaryProblem
from hindbrain_tui.app.background import Background
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.summary import authorship, problems_page, span, worklog_page
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import short_path

_PROBLEMS = "problems"
_WORK_LOG = "work log"


class SummariesView(View):
    TITLE = "Summaries"
    EMPTY = (
        "No work yet.\n\nThe work log starts with your first session. Each piece of work gets a summary, and so does "
        "each week and month once it has ended."
    )
    ACTIONS: ClassVar = {"fold_summary": "fold", "edit": "edit", "rewrite_summary": "rewrite", "filter": "all"}
    KEYS = (
        Key("fold_summary", "o", "Show or hide what was condensed into it"),
        Key("rewrite_summary", "w", "Rewrite, and show the difference"),
        Key("dissolve_summary", "D", "Dissolve a condensation"),
        Key("condense_summaries", "=", "Condense again what was dissolved"),
        Key("transplant_summary", "t", "Transplant to another project"),
        Key("repair_summaries", "H", "Repair fallbacks and broken links"),
    )
    COLUMNS = (Column(13, right=True),)
    SPLIT = 50

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._branches: dict[str | None, list[str]] = {}
        self._unfolded: set[str] = set()
        self._guides: dict[str, str] = {}
        """For each row, the lines of the tree before its title."""
        self._problems: list[SummaryProblem] = []

    def ids(self) -> list[str]:
        scope = self.workspace.scope
        self._branches = self.browser.branches(scope)
        self._guides = {}
        self._problems = self.browser.evident_problems(scope)
        for root in self._branches.get(None, []):
            self._lay_out(root, "", "")
        problems = [_PROBLEMS] if self._problems else []
        work_log = [_WORK_LOG] if self.memory.sessions(project=scope, limit=1) else []
        return [*problems, *work_log, *self._guides]

    def caption(self) -> str:
        return "by month and week"

    def record(self, item: str) -> str | None:
        return None if item in (_PROBLEMS, _WORK_LOG) else item

    def page(self, item: str) -> Page:
        if item == _WORK_LOG:
            return worklog_page(self.memory, self.workspace.scope)
        return problems_page(self.memory, self._problems) if item == _PROBLEMS else super().page(item)

    def page_title(self, item: str) -> str:
        return {_WORK_LOG: "For a stand-up", _PROBLEMS: "Problems"}.get(item) or super().page_title(item)

    def rows(self, ids: Sequence[str]) -> list[Row]:
        problems = Text(f"▲ {counted(len(self._problems), 'problem')}", "warning")
        return [
            Row(_PROBLEMS, problems, [joined(f"{self.key('repair_summaries')} repairs")]),
            Row(_WORK_LOG, Text("  Work log", "bold"), [joined("latest week")]),
            *map(self._row, self.browser.get_summaries(ids)),
        ]

    def do_fold_summary(self, host: Host) -> None:
        selected = self.listing.selected
        parent = next((above for above, below in self._branches.items() if selected in below), None)
        if selected and selected in self._branches:
            self._unfolded ^= {selected}
        elif parent:
            self._unfolded.discard(parent)
            self.listing.cursor = self.listing.ids.index(parent)
        else:
            raise InvalidInputError("Nothing was condensed into this one; Enter shows its events.")
        host.reload()

    def do_filter(self, host: Host) -> None:
        self._unfolded = set() if self._unfolded else {above for above in self._branches if above}
        host.reload()

    def do_edit(self, host: Host) -> None:
        from hindbrain_tui.app.dialogs import SummaryEditor

        summary = self._selected(host)

        def save(text: str) -> None:
            self.memory.edit_summary(summary.id, text)
            host.changed("Edited the summary.")

        host.open_dialog(SummaryEditor(summary.text, save))

    def do_rewrite_summary(self, host: Host) -> None:
        summary_id = self._selected(host).id
        self._in_background(host, "Rewriting", lambda own: own.draft_rewrite(summary_id), partial(self._offer, host))

    def do_dissolve_summary(self, host: Host) -> None:
        freed = self.memory.dissolve(self._selected(host).id)
        host.changed(f"Dissolved it into {counted(len(freed), 'summary', 'summaries')}.", freed[-1])

    def do_condense_summaries(self, host: Host) -> None:
        made = self.memory.condense(project=self.workspace.scope)
        host.reload()
        host.tell(f"Made {counted(made, 'condensation')}." if made else "There is not enough to condense.")

    def do_transplant_summary(self, host: Host) -> None:
        summary = self._selected(host)
        projects = self.browser.other_projects(summary.project)

        def move(project: str) -> None:
            if not project.strip():
                raise InvalidInputError("Name a folder of the project")
            moved = self.memory.transplant(summary.id, to=project.strip())
            host.changed(f"Moved {counted(moved, 'summary', 'summaries')}.")

        host.choose(
            "Transplant to",
            [*map(short_path, projects), "Another folder…"],
            lambda index: move(projects[index]) if index < len(projects) else host.ask("Transplant to", "", move),
        )

    def do_repair_summaries(self, host: Host) -> None:
        scope = self.workspace.scope

        def done(repaired: list[SummaryProblem]) -> None:
            if repaired:
                host.changed(f"Mended {counted(len(repaired), 'problem')}.")
            elif self._problems:
                host.tell("None could be mended.", problem=True)
            else:
                host.tell("Nothing needs repair.")

        self._in_background(host, "Repairing", lambda own: own.repair_summaries(project=scope), done)

    def _offer(self, host: Host, rewrite: Rewrite) -> None:
        from hindbrain_tui.app.dialogs import RewriteOffer

        def accept() -> None:
            self.memory.accept_rewrite(rewrite)
            host.changed("Rewrote the summary.")

        if rewrite.new == rewrite.old:
            host.tell(rewrite.fallback or "It would come out the same.", problem=bool(rewrite.fallback))
        else:
            host.open_dialog(RewriteOffer(rewrite, accept))

    def _selected(self, host: Host) -> Summary:
        return self.browser.get_summaries([self._one(host, Kind.SUMMARY, "Select one summary first.")])[0]

    def _lay_out(self, summary_id: str, first: str, rest: str) -> None:
        below = self._branches.get(summary_id, [])
        if not below or summary_id not in self._unfolded:
            self._guides[summary_id] = first + ("▸ " if below else "· ")
            return
        self._guides[summary_id] = first + "▾ "
        for child in below:
            last = child == below[-1]
            self._lay_out(child, rest + ("└ " if last else "├ "), rest + ("  " if last else "│ "))

    def _row(self, summary: Summary) -> Row:
        guide = Text(self._guides.get(summary.id, ""), "muted")
        title = plain(first_field(summary.text), "bold" if summary.depth else "")
        detail = joined(
            None if summary.parent else self.workspace.where(summary.project),
            authorship(summary),
            first_field(summary.text.partition("\n")[2]) if summary.depth else None,
        )
        when = Text(span(summary, self.workspace.now()), "muted") if summary.depth else self._age(summary.at)
        return Row(summary.id, Text.assemble(guide, joined(title, detail, style="")), [when])
