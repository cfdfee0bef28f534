"""The Review tab: one inbox for conflicts, proposals, the learnt batch, and proposed facts and lessons."""

from collections.abc import Sequence
from itertools import groupby
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import CONFLICT, PROPOSAL
from hindbrain_store.base.text import counted
from hindbrain_store.kinds import DECIDABLE_KINDS, Kind
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.states import Action, FactKind, FactOrigin
from hindbrain_tui.app.background import Background
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.painter import joined, plain, unmarked
from hindbrain_tui.app.views.facts import settle_conflict
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import ACTION_NAMES, FINDING_NAMES, asked_in

_WORTH_AN_AUDIT = 10
_BATCH = "learnt batch"
"""Stands in the list for all that a model has learnt. It is no record's id."""
_GROUPS = {CONFLICT: "Conflicts", PROPOSAL: "Tidying up"}
_VERB_WIDTH = 8


class ReviewView(View):
    TITLE = "Review"
    EMPTY = (
        "Nothing to review.\n\nConflicts, doubtful facts and the audit's proposals wait here. "
        "Nothing changes until you approve. Press ! to audit now, or L to have a model learn from your history."
    )
    ACTIONS: ClassVar = {"approve": "approve", "reject": "reject", "edit": "edit", "down": "skip", "mark": "select"}
    KEYS = (
        Key("approve_all", "A", "Approve all tidying, or the batch"),
        Key("reject_all", "R", "Reject all of this sort"),
        Key("propose_habit", "M", "Add a habit to CLAUDE.md"),
        Key("audit", "!", "Audit now"),
    )
    COLUMNS = (Column(12),)
    SPLIT = 48

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._unaudited = 0
        self._waiting = 0
        self._learnt: list[str] = []
        self._left_out: set[str] = set()

    def ids(self) -> list[str]:
        scope = self.workspace.scope
        self.listing.columns = (Column(12), *self.COLUMNS) if self.workspace.all_projects else self.COLUMNS
        self._unaudited = self.browser.changes_since_audit(scope)
        waiting = self.browser.inbox_ids(scope)
        self._waiting = len(waiting)
        self._learnt = self.browser.learnt_ids(scope)
        in_batch = set(self._learnt)
        return list(dict.fromkeys(_BATCH if item in in_batch else item for item in waiting))

    def page(self, item: str) -> Page:
        if item != _BATCH:
            return super().page(item)
        from hindbrain_tui.app.pages.learnt import learnt_page

        return learnt_page(self.workspace, self._learnt, self._left_out)

    def page_title(self, item: str) -> str:
        return "Learnt by a model" if item == _BATCH else super().page_title(item)

    def record(self, item: str) -> str | None:
        return None if item == _BATCH else item

    def hints(self, *, reading: bool) -> dict[str, str]:
        if reading and self.listing.selected == _BATCH:
            return {"approve_all": "approve ticked", "mark": "untick", "reject": "reject", "edit": "edit"}
        return self.ACTIONS

    def tick(self, records: Sequence[str]) -> bool:
        statements = set(records).intersection(self._learnt)
        self._left_out ^= statements
        return bool(statements)

    def caption(self) -> str:
        caption = f"{self._waiting:,} waiting"
        if self._unaudited >= _WORTH_AN_AUDIT:
            caption += " · ! audits what is new"
        return caption

    def badge(self) -> int:
        return self.browser.count_waiting(self.workspace.scope)

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        def group(item: str) -> str:
            return "Learnt by a model" if item == _BATCH else _GROUPS.get(item[0], "Is this right?")

        return {next(items): Text(name) for name, items in groupby(ids, group)}

    def rows(self, ids: Sequence[str]) -> list[Row]:
        def row(item: str, verb: Text, title: str, why: str, project: str | None) -> Row:
            verb.align("left", _VERB_WIDTH)
            where = [joined(self.workspace.where(project))] if self.workspace.all_projects else []
            return Row(item, Text.assemble(verb, plain(unmarked(title))), cells=[*where, joined(why)])

        scope = self.workspace.scope
        return [
            row(_BATCH, Text("Skim", "accent"), counted(len(self._learnt), "learnt statement"), "", scope),
            *(
                row(p.id, Text(ACTION_NAMES[p.action], "warning"), self._title(p), FINDING_NAMES[p.finding], p.project)
                for p in self.browser.get_proposals(ids)
            ),
            *(
                row(c.id, Text("Settle", "error"), " or ".join(fact.text for fact in c.facts), "conflict", c.project)
                for c in self.browser.get_conflicts(ids)
            ),
            *(row(f.id, Text("New", "accent"), f.text, _sort(f), f.project) for f in self.browser.get_facts(ids)),
            *(
                row(each.id, Text("New", "accent"), each.statement or each.error, "lesson", each.project)
                for each in self.browser.get_lessons(ids)
            ),
        ]

    def do_approve(self, host: Host) -> None:
        self._decide(host, self._in_hand(host) or self.items(), approve=True)

    def do_reject(self, host: Host) -> None:
        self._decide(host, self._in_hand(host) or self.items(), approve=False)

    def do_approve_all(self, host: Host) -> None:
        self._decide(host, self._all(), approve=True)

    def do_reject_all(self, host: Host) -> None:
        proposed = self._proposed()
        on_one = self.listing.selected in proposed
        self._decide(host, proposed if on_one else self._all() or proposed, approve=False)

    def do_settle_conflict(self, host: Host) -> None:
        settle_conflict(self.memory, host, self.listing.selected or "")

    def do_edit(self, host: Host) -> None:
        selected = self.listing.selected
        habit = self._selected_habit(host)
        if habit and habit.origin == FactOrigin.REPEATED:
            host.edit_text(
                "Word it as a rule",
                habit.text,
                lambda text: host.changed("Reworded.", self.memory.reword_habit(habit.id, text).id),
            )
            return
        if not selected or selected == _BATCH or self.browser.look_up(selected).kind != Kind.PROPOSAL:
            super().do_edit(host)
            return
        proposal = self.browser.get_proposal(selected)
        if proposal.action not in (Action.MERGE, Action.ADD):
            raise InvalidInputError("Only a merge or an addition has a wording to edit.")
        host.edit_text(
            "Wording",
            proposal.text,
            lambda text: host.changed("Reworded.", self.memory.reword(selected, text).id),
        )

    def do_propose_habit(self, host: Host) -> None:
        habit = self._selected_habit(host)
        if not habit:
            raise InvalidInputError("Select a habit to add it to CLAUDE.md.")
        host.changed("Accepted; a writes this diff.", self.memory.propose_habit(habit.id).id)

    def _selected_habit(self, host: Host) -> Fact | None:
        facts = self.browser.get_facts(self._in_hand(host) or [self.listing.selected or ""])
        return next((fact for fact in facts if fact.kind == FactKind.HABIT), None)

    def do_audit(self, host: Host) -> None:
        host.audit()

    def _in_hand(self, host: Host) -> list[str]:
        """Inside the batch, a key acts on the statement under the cursor."""
        if self.items() != [_BATCH]:
            return []
        chosen = host.chosen()
        if not set(chosen).issubset(self._learnt):
            raise InvalidInputError("Go back to a statement of the batch to decide it.")
        return chosen

    def _all(self) -> list[str]:
        if self.listing.selected == _BATCH:
            return [_BATCH]
        return self.browser.pending_ids(self.workspace.scope)

    def _proposed(self) -> list[str]:
        """The facts and lessons that wait outside the batch."""
        return [ref.id for ref in self.browser.find_all(self.listing.ids, Kind.FACT, Kind.LESSON)]

    def _unpacked(self, items: Sequence[str], *, approve: bool) -> list[str]:
        """The batch is rejected whole, and approved without what is unticked."""
        if _BATCH not in items:
            return list(items)
        statements = [item for item in self._learnt if not (approve and item in self._left_out)]
        if not statements:
            raise InvalidInputError("None of the batch is ticked. Tick some, or reject it.")
        return [*(item for item in items if item != _BATCH), *statements]

    def _decide(self, host: Host, items: Sequence[str], *, approve: bool) -> None:
        is_batch_alone = list(items) == [_BATCH]
        items = self._unpacked(items, approve=approve)
        refs = [self.browser.look_up(item) for item in items]
        ids = [ref.id for ref in refs if ref.kind in DECIDABLE_KINDS]
        if not ids:
            if not refs:
                raise InvalidInputError("There is nothing here to decide.")
            settle_conflict(self.memory, host, refs[0].id)
        elif not approve:
            host.changed(f"Rejected {counted(len(self.memory.reject(ids)), 'item')}.")
        else:
            from hindbrain_tui.app.pages.records import run_report

            run = self.memory.approve(ids)
            sizes = f"{run.entries_before:,} → {run.entries_after:,} entries"
            if not run.complete:
                host.changed("Not all was applied.")
            elif is_batch_alone:
                host.changed(f"Approved {counted(len(ids), 'learnt statement')}.")
                return
            elif run.warning:
                host.changed(f"Approved; only added, {sizes}.")
            else:
                host.changed(f"Approved; {sizes}.")
            if len(run.rows) > 1 or not run.complete:
                host.report("Approval", run_report(run))

    def _title(self, proposal: Proposal) -> str:
        if proposal.action == Action.CLUSTER:
            return f"{proposal.text or 'The index'}: {counted(len(proposal.targets), 'entry', 'entries')}"
        wording = "" if proposal.action == Action.EDIT else proposal.text
        return wording or self.browser.brief_text(self.browser.look_up(proposal.targets[0]))


def _sort(fact: Fact) -> str:
    return asked_in(fact) if fact.origin == FactOrigin.REPEATED else fact.kind
