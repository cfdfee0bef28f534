"""The Facts tab."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.base.times import to_datetime
from hindbrain_store.facts.reading import (
    SCOPES,
    VIEWS,
    Selection,
    get_facts,
    kinds_in_use,
    replacement_counts,
    select_ids,
    turning_points,
)
from hindbrain_store.states import STATUSES, FactOrigin, LessonKind, Status
from hindbrain_tui.app import fact_actions
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import status_mark
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import moment

_LESSONS = "Lessons"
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

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._name = "Active"
        self._wanted = Selection()

    def ids(self) -> list[str]:
        scope = self.workspace.scope
        from hindbrain_store.lessons.records import lesson_ids

        lessons = lesson_ids(self.store, scope) if self._name == _LESSONS else []
        return lessons + select_ids(self.store, scope, self._wanted)

    def caption(self) -> str:
        wanted = self._wanted
        count = len(self.listing.ids)
        if self._name == _LESSONS:
            return f"{self._name}: {count:,}"
        if wanted.as_of is not None:
            return f"{counted(count, 'fact')} on {moment(to_datetime(wanted.as_of))}"
        if self._name not in ("Active", "Everything", ""):
            return f"{self._name}: {counted(count, 'fact')}"
        noun = " ".join(filter(None, (wanted.status, wanted.scope, "/".join(wanted.kinds), "fact")))
        return counted(count, noun) + " in any state" * (wanted.status is None)

    def rows(self, ids: Sequence[str]) -> list[Row]:
        from hindbrain_tui.app.views.lessons import lesson_rows

        replaced = replacement_counts(self.store, ids)
        return lesson_rows(self.workspace, ids) + [
            Row(
                fact.id,
                status_mark(fact.status) + plain(fact.text),
                plain("  ")
                + joined(
                    None if fact.status == Status.ACTIVE else fact.status,
                    "pinned" if fact.pinned else None,
                    self._where(fact.project),
                    _FROM_FILES.get(fact.origin, fact.kind),
                    "has history" if replaced.get(fact.id) else None,
                ),
                self._age(fact.valid_from),
            )
            for fact in get_facts(self.store, ids)
        ]

    def do_filter(self, host: Host) -> None:
        names = list(LISTS)
        host.choose("Show", names, lambda index: self._show(host, LISTS[names[index]], names[index]))

    def do_narrow_facts(self, host: Host) -> None:
        now = replace(self._wanted, recent=False, pinned=False)
        kinds = kinds_in_use(self.store, self.workspace.scope)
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
        times = turning_points(self.store, self.workspace.scope)
        shown = self._wanted.as_of
        earlier = times[:-1] if shown is None else [time for time in times if time < shown]
        if not earlier:
            raise InvalidInputError("Nothing is known from before this.")
        self._show(host, replace(self._wanted, as_of=earlier[-1]), "" if self._name == _LESSONS else self._name)

    def do_later_facts(self, host: Host) -> None:
        shown = self._wanted.as_of
        if shown is None:
            raise InvalidInputError("This is the present.")
        later = [time for time in turning_points(self.store, self.workspace.scope)[:-1] if time > shown]
        self._show(host, replace(self._wanted, as_of=next(iter(later), None)), self._name)

    def do_approve(self, host: Host) -> None:
        fact_actions.decide(self.store, host, host.chosen(), approve=True)

    def do_reject(self, host: Host) -> None:
        fact_actions.decide(self.store, host, host.chosen(), approve=False)

    def do_pin_fact(self, host: Host) -> None:
        fact_actions.toggle_pin(self.store, host, host.chosen())

    def do_promote_fact(self, host: Host) -> None:
        fact_actions.make_global(self.store, host, host.chosen())

    def do_settle_conflict(self, host: Host) -> None:
        fact_actions.settle_conflict(self.store, host, next(iter(host.chosen()), ""))

    def _show(self, host: Host, wanted: Selection, name: str = "") -> None:
        self._name = name
        self._wanted = wanted
        host.reload()
