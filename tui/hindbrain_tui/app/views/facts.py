"""The Facts tab, and what keys do to facts and conflicts in whichever tab shows them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.base.times import to_datetime
from hindbrain_store.browsing.facts import SCOPES, VIEWS, Selection
from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import Decision
from hindbrain_store.states import STATUSES, FactOrigin, LessonKind, Status
from hindbrain_tui.app.background import Background
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import status_mark
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import ago, moment, track_record

_LESSONS = "Lessons"
_DECISION_LOG = "Decision log"
# What `v` offers.
LISTS: dict[str, Selection] = {
    "Active": Selection(),
    "Decisions": VIEWS["decisions"],
    "Conventions": VIEWS["conventions"],
    "Architecture": VIEWS["architecture"],
    "Recent changes": VIEWS["changes"],
    "Conflicts": VIEWS["conflicts"],
    "Pinned": VIEWS["pinned"],
    _LESSONS: Selection(kinds=(LessonKind.SOLUTION, LessonKind.PATTERN)),
    "Everything": Selection(status=None),
    _DECISION_LOG: Selection(),
}
_FROM_FILES: dict[str, str] = {
    FactOrigin.MEMORY_FILE: "memory file",
    FactOrigin.INSTRUCTION_FILE: "instructions",
    FactOrigin.REPOSITORY: "repository",
}


class FactsView(View):
    TITLE = "Facts"
    EMPTY = (
        "No facts here.\n\nThey come from what you tell the agent, from the repository, and from memory and "
        "instruction files. Press + to add one, or v for another view."
    )
    ACTIONS: ClassVar = {"filter": "view", "edit": "edit", "add": "add", "pin_fact": "pin", "trash": "trash"}
    KEYS = (
        Key("narrow_facts", "F", "Filter by state, scope or kind"),
        Key("pin_fact", "P", "Pin or unpin"),
        Key("promote_fact", "w", "Make global: true in every project"),
        Key("settle_conflict", "s", "Settle a conflict"),
        Key("earlier_facts", "<", "Step back in time"),
        Key("later_facts", ">", "Step forward in time"),
    )

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._name = "Active"
        self._wanted = Selection()

    def ids(self) -> list[str]:
        scope = self.workspace.scope
        if self._name == _DECISION_LOG:
            return self.browser.decision_ids(scope)
        lessons = self.browser.lesson_ids(scope) if self._name == _LESSONS else []
        return lessons + self.browser.select_ids(scope, self._wanted)

    def caption(self) -> str:
        wanted = self._wanted
        count = len(self.listing.ids)
        if self._name in (_LESSONS, _DECISION_LOG):
            return f"{self._name}: {count:,}"
        if wanted.as_of is not None:
            return f"{counted(count, 'fact')} on {moment(to_datetime(wanted.as_of))}"
        if self._name not in ("Active", "Everything", ""):
            return f"{self._name}: {counted(count, 'fact')}"
        words = (wanted.status, wanted.scope, "/".join(wanted.kinds), "fact")
        caption = counted(count, " ".join(word for word in words if word))
        return f"{caption} in any state" if wanted.status is None else caption

    def rows(self, ids: Sequence[str]) -> list[Row]:
        if self._name == _DECISION_LOG:
            return [self._decision_row(decision) for decision in self.browser.get_decisions(ids)]
        replaced = self.browser.replacement_counts(ids)
        return lesson_rows(self.workspace, ids) + [
            Row(
                fact.id,
                status_mark(fact.status) + plain(fact.text),
                plain("  ")
                + joined(
                    None if fact.status == Status.ACTIVE else fact.status,
                    "pinned" if fact.pinned else None,
                    "▲ stale" if fact.gone else None,
                    self.workspace.where(fact.project),
                    _FROM_FILES.get(fact.origin, fact.kind),
                    "has history" if replaced.get(fact.id) else None,
                ),
                self._age(fact.valid_from),
            )
            for fact in self.browser.get_facts(ids)
        ]

    def page(self, item: str) -> Page:
        if self._name != _DECISION_LOG:
            return super().page(item)
        from hindbrain_tui.app.pages.records import decision_page

        return decision_page(self.memory, item)

    def step_out(self) -> bool:
        was_in_the_past = self._wanted.as_of is not None
        self._wanted = replace(self._wanted, as_of=None)
        return was_in_the_past

    def do_filter(self, host: Host) -> None:
        names = list(LISTS)
        host.choose("Show", names, lambda index: self._show(host, LISTS[names[index]], names[index]))

    def do_narrow_facts(self, host: Host) -> None:
        now = replace(self._wanted, recent=False, pinned=False)
        kinds = self.browser.kinds_in_use(self.workspace.scope)
        choices = {
            "State": {name or "any": replace(now, status=name) for name in (None, *STATUSES)},
            "Scope": {name or "any": replace(now, scope=name) for name in (None, *SCOPES)},
            "Kind": {"any": replace(now, kinds=())} | {name: replace(now, kinds=(name,)) for name in kinds},
        }

        def narrow(index: int) -> None:
            title, options = list(choices.items())[index]
            host.choose(title, list(options), lambda chosen: self._show(host, list(options.values())[chosen]))

        host.choose("Filter by", list(choices), narrow)

    def do_earlier_facts(self, host: Host) -> None:
        times = self.browser.turning_points(self.workspace.scope)
        shown = self._wanted.as_of
        earlier = times[:-1] if shown is None else [time for time in times if time < shown]
        if not earlier:
            raise InvalidInputError("Nothing is known from before this.")
        name = "" if self._name in (_LESSONS, _DECISION_LOG) else self._name
        self._show(host, replace(self._wanted, as_of=earlier[-1]), name)

    def do_later_facts(self, host: Host) -> None:
        shown = self._wanted.as_of
        if shown is None:
            raise InvalidInputError("This is the present.")
        later = [time for time in self.browser.turning_points(self.workspace.scope)[:-1] if time > shown]
        self._show(host, replace(self._wanted, as_of=next(iter(later), None)), self._name)

    def do_approve(self, host: Host) -> None:
        decide(self.memory, host, host.chosen(), approve=True)

    def do_reject(self, host: Host) -> None:
        decide(self.memory, host, host.chosen(), approve=False)

    def do_pin_fact(self, host: Host) -> None:
        toggle_pin(self.memory, host, host.chosen())

    def do_promote_fact(self, host: Host) -> None:
        make_global(self.memory, host, host.chosen())

    def do_settle_conflict(self, host: Host) -> None:
        settle_conflict(self.memory, host, next(iter(host.chosen()), ""))

    def _decision_row(self, decision: Decision) -> Row:
        files = ", ".join(PurePosixPath(file).name for file in decision.files)
        details = joined(self.workspace.where(decision.project), decision.source, files)
        return Row(decision.id, plain(decision.text.partition("\n")[0]), plain("  ") + details, self._age(decision.at))

    def _show(self, host: Host, wanted: Selection, name: str = "") -> None:
        self._name = name
        self._wanted = wanted
        host.reload()


def lesson_rows(workspace: Workspace, ids: Sequence[str]) -> list[Row]:
    return [
        Row(
            lesson.id,
            status_mark(lesson.status) + plain(lesson.statement or lesson.error),
            plain("  ")
            + joined(
                Status.PROPOSED if lesson.status == Status.PROPOSED else None,
                workspace.where(lesson.project),
                lesson.kind,
                track_record(lesson),
            ),
            Text(ago(lesson.at, workspace.now()), "muted"),
        )
        for lesson in workspace.browser.get_lessons(ids)
    ]


def decide(memory: Memory, host: Host, ids: Sequence[str], *, approve: bool) -> None:
    chosen = [ref.id for ref in memory.browser.find_all(ids, Kind.FACT, Kind.LESSON)]
    if not chosen:
        raise InvalidInputError("Select a fact first.")
    if approve:
        memory.approve(chosen)
        host.changed(f"Approved {counted(len(chosen), 'fact')}.")
    else:
        memory.reject(chosen)
        host.changed(f"Rejected {counted(len(chosen), 'fact')}.")


def toggle_pin(memory: Memory, host: Host, ids: Sequence[str]) -> None:
    facts = _chosen_facts(memory, ids)
    pinning = not all(fact.pinned for fact in memory.browser.get_facts(facts))
    memory.pin(facts, pinned=pinning)
    host.changed(f"{'Pinned' if pinning else 'Unpinned'} {counted(len(facts), 'fact')}.")


def make_global(memory: Memory, host: Host, ids: Sequence[str]) -> None:
    facts = _chosen_facts(memory, ids)
    if len(facts) > 1:
        raise InvalidInputError("Select one fact to make it global.")
    host.changed("Now true in every project.", memory.promote(facts[0]).id)


def settle_conflict(memory: Memory, host: Host, target: str) -> None:
    """Ask how to settle a conflict, named by its id or by one of its facts."""
    conflicts = memory.browser.get_conflicts(memory.browser.conflicts_about(target) or [target])
    if not conflicts:
        raise InvalidInputError("This is in no conflict. Disputed facts are marked ▲.")
    conflict = conflicts[0]
    options = [f"Keep “{one_line(fact.text, 52)}”" for fact in conflict.facts]

    def finish(*, keep: str | None = None, both: bool = False, text: str | None = None) -> None:
        kept = memory.resolve(conflict.id, keep=keep, both=both, text=text)
        host.changed("Settled.", kept[0].id)

    def chosen(index: int) -> None:
        if index < len(options):
            finish(keep=conflict.facts[index].id)
        elif index == len(options):
            finish(both=True)
        else:
            host.ask("What is true? It replaces both", conflict.facts[-1].text, lambda text: finish(text=text))

    host.choose("Which is true?", [*options, "Keep both", "Write a third…"], chosen)


def _chosen_facts(memory: Memory, ids: Sequence[str]) -> list[str]:
    facts = [ref.id for ref in memory.browser.find_all(ids, Kind.FACT)]
    if not facts:
        raise InvalidInputError("Select a fact first.")
    return facts
