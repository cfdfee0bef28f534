"""The Facts tab, and what keys do to facts and conflicts in whichever tab shows them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.base.times import Period, parse_date, to_datetime, to_millis
from hindbrain_store.browsing.facts import SCOPES, VIEWS, Mark, Selection
from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import Decision, Fact, Lesson
from hindbrain_store.states import STATUSES, FactOrigin, LessonKind, Status
from hindbrain_tui.app.background import Background
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import status_mark, status_name
from hindbrain_tui.app.painter import joined, plain, unmarked
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import file_name, moment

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
_FILE = "file:"
"""Begins the item that stands for a file in the list. It is no record's id."""
_COLUMNS = (Column(12), Column(8, right=True))


class FactsView(View):
    TITLE = "Facts"
    EMPTY = (
        "No facts here.\n\nThey come from what you tell the agent, from the repository, and from memory and "
        "instruction files. Press + to add one, or v for another view."
    )
    ACTIONS: ClassVar = {"edit": "edit", "add": "add", "trash": "trash", "look_back": "look back", "filter": "view"}
    KEYS = (
        Key("narrow_facts", "V", "Choose a state, scope or kind"),
        Key("pin_fact", "P", "Pin or unpin"),
        Key("promote_fact", "^", "Make it true in every project"),
        Key("settle_conflict", "s", "Settle a conflict"),
        Key("fold_file", "o", "List a file's lines, or fold it"),
        Key("look_back", "@", "Look back to a date"),
        Key("earlier_facts", "<", "Step back in time"),
        Key("later_facts", ">", "Step forward in time"),
    )
    COLUMNS = _COLUMNS
    SPLIT = 48

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._name = "Active"
        self._wanted = Selection()
        self._count = 0
        self._files: dict[str, list[str]] = {}
        """The facts of each file's item."""
        self._unfolded: set[str] = set()
        self._groups: dict[str, str] = {}
        self._marks: dict[str, Mark] = {}

    def ids(self) -> list[str]:
        """What was learnt, what the repository shows, and then the files."""
        scope = self.workspace.scope
        self.listing.columns = (Column(12), *_COLUMNS) if self.workspace.all_projects else _COLUMNS
        self._files = {}
        self._groups = {}
        if self._name == _DECISION_LOG:
            return self.browser.decision_ids(scope)
        lessons = self.browser.lesson_ids(scope) if self._name == _LESSONS else []
        facts = self.browser.select_ids(scope, self._wanted)
        self._count = len(facts)
        if self._wanted.recent or lessons:
            return lessons + facts
        self._marks = self.browser.marks(scope)
        by_file = self.browser.entries_by_file(facts)
        of_repository = self.browser.of_origin(facts, FactOrigin.REPOSITORY)
        unlearnt = of_repository.union(*by_file.values())
        self._groups = dict.fromkeys([each for each in facts if each not in unlearnt], "Learnt")
        self._groups |= dict.fromkeys([each for each in facts if each in of_repository], "Seen in the repository")
        for path, entries in by_file.items():
            self._groups |= self._file_items(path, entries)
        return list(self._groups)

    def _file_items(self, path: str, entries: list[str]) -> dict[str, str]:
        """A file on disk is today's and is whole, so any other list has its lines one by one."""
        if self._wanted != Selection() or self.filter_text:
            return dict.fromkeys(entries, file_name(path, self.workspace.scope))
        item = _FILE + path
        self._files[item] = entries
        return dict.fromkeys([item, *entries] if item in self._unfolded else [item], "Files")

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        return {next(items): plain(name) for name, items in groupby(ids, self._groups.get) if name}

    def caption(self) -> str:
        wanted = self._wanted
        if self._name in (_LESSONS, _DECISION_LOG):
            return self._name.lower()
        if wanted.as_of is not None:
            return f"{self._count:,} on {moment(to_datetime(wanted.as_of))}"
        if self._name not in ("Active", "Everything", ""):
            return f"{self._name.lower()}: {self._count:,}"
        words = (f"{self._count:,}", wanted.status or "in any state", wanted.scope, "/".join(wanted.kinds))
        return " ".join(word for word in words if word)

    def rows(self, ids: Sequence[str]) -> list[Row]:
        if self._name == _DECISION_LOG:
            return [self._decision_row(decision) for decision in self.browser.get_decisions(ids)]
        return [
            *(self._file_row(item) for item in ids if item in self._files),
            *map(self._lesson_row, self.browser.get_lessons(ids)),
            *map(self._fact_row, self.browser.get_facts(ids)),
        ]

    def page(self, item: str) -> Page:
        if item.startswith(_FILE):
            from hindbrain_tui.app.pages.memory_file import FilePage

            try:
                return FilePage(self.memory, item.removeprefix(_FILE), self.workspace.scope)
            except InvalidInputError as error:
                return Page(blocks=[Block(plain(f"▲ {error}", "warning"))])
        if self._name != _DECISION_LOG:
            return super().page(item)
        from hindbrain_tui.app.pages.records import decision_page

        return decision_page(self.memory, item)

    def record(self, item: str) -> str | None:
        return None if item.startswith(_FILE) else item

    def items(self) -> list[str]:
        """A file stands for all its lines."""
        return list(dict.fromkeys(each for item in super().items() for each in self._files.get(item, [item])))

    def hints(self, *, reading: bool) -> dict[str, str]:
        if self._wanted.as_of is None:
            return self.ACTIONS
        return {"changes": "what changed since", "back": "back to now", "look_back": "another date"}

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

    def do_fold_file(self, host: Host) -> None:
        selected = self.listing.selected
        item = next((item for item, entries in self._files.items() if selected in (item, *entries)), None)
        if not item:
            raise InvalidInputError("Select a file to list its lines.")
        self._unfolded ^= {item}
        self.listing.cursor = self.listing.ids.index(item)
        host.reload()

    def do_edit(self, host: Host) -> None:
        from hindbrain_tui.app.pages.fact_editing import edit_file

        selected = self.listing.selected or ""
        if selected in self._files and not self.listing.marked and host.chosen() == self._files[selected]:
            edit_file(self.memory, host, selected.removeprefix(_FILE), self.workspace.scope)
        else:
            super().do_edit(host)

    def do_look_back(self, host: Host) -> None:
        def go(period: Period) -> None:
            if period.start > self.workspace.now():
                raise InvalidInputError("That is still to come.")
            last_moment = max(to_millis(period.start), to_millis(period.end) - 1)
            self._go_to(host, min(last_moment, to_millis(self.workspace.now())))

        self._ask_date(host, "Look back to a date", go)

    def do_changes(self, host: Host) -> None:
        from hindbrain_tui.app.pages.fact_changes import changes_page

        def show(since: datetime) -> None:
            host.open_page(partial(changes_page, self.workspace, since))

        if self._wanted.as_of is None:
            self._ask_date(host, "Changes since a date", lambda period: show(period.start))
        else:
            show(to_datetime(self._wanted.as_of + 1))

    def do_earlier_facts(self, host: Host) -> None:
        times = self.browser.turning_points(self.workspace.scope)
        shown = self._wanted.as_of
        earlier = times[:-1] if shown is None else [time for time in times if time < shown]
        if not earlier:
            raise InvalidInputError("Nothing is known from before this.")
        self._go_to(host, earlier[-1])

    def do_later_facts(self, host: Host) -> None:
        shown = self._wanted.as_of
        if shown is None:
            raise InvalidInputError("This is the present.")
        later = [time for time in self.browser.turning_points(self.workspace.scope)[:-1] if time > shown]
        self._go_to(host, next(iter(later), None))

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

    def _fact_row(self, fact: Fact) -> Row:
        mark = self._marks.get(fact.id) if fact.status == Status.ACTIVE else None
        is_past = self._wanted.as_of is not None
        sign = status_mark(Status.ACTIVE if is_past and self._wanted.status == Status.ACTIVE else fact.status)
        note = joined(fact.kind if fact.project or self.workspace.all_projects else "global")
        if fact.status != Status.ACTIVE:
            note = status_name(fact.status)
        elif mark or fact.gone:
            sign = Text("▲ ", "warning")
            note = Text(mark.doubt if mark else "stale", "warning")
        elif fact.pinned:
            sign = Text("★ ", "accent")
            note = Text("pinned", "accent")
        is_under_its_file = bool(self._files) and self._groups.get(fact.id) == "Files"
        title = Text("  " if is_under_its_file else "") + sign + plain(unmarked(fact.text))
        return self._row(fact.id, title, fact.project, note, self._age(fact.valid_from))

    def _file_row(self, item: str) -> Row:
        entries = self._files[item]
        [first] = self.browser.get_facts(entries[:1])
        name = plain(file_name(item.removeprefix(_FILE), first.project), "bold")
        title = Text("▾ " if item in self._unfolded else "▸ ", "muted") + name
        doubts = sum(each in self._marks for each in entries)
        if doubts:
            title += Text(f"  ▲ {doubts}", "warning")
        if len(entries) == 1:
            title += plain(f"  {unmarked(first.text)}", "muted")
        return self._row(item, title, first.project, joined(counted(len(entries), "entry", "entries")), None)

    def _lesson_row(self, lesson: Lesson) -> Row:
        title = status_mark(lesson.status) + plain(unmarked(lesson.statement or lesson.error))
        note = f"seen {lesson.seen}×" if lesson.seen else lesson.kind
        return self._row(lesson.id, title, lesson.project, joined(note), self._age(lesson.at))

    def _decision_row(self, decision: Decision) -> Row:
        title = plain(unmarked(decision.text.partition("\n")[0]))
        return self._row(decision.id, title, decision.project, joined(decision.source), self._age(decision.at))

    def _row(self, item: str, title: Text, project: str | None, *cells: Text | None) -> Row:
        where = [joined(self.workspace.where(project))] if self.workspace.all_projects else []
        return Row(item, title, cells=[*where, *cells])

    def _ask_date(self, host: Host, title: str, then: Callable[[Period], None]) -> None:
        question = f"{title}, such as 2026-03-01, friday or 2 weeks ago"
        host.ask(question, "", lambda text: then(parse_date(text, self.workspace.now())))

    def _go_to(self, host: Host, as_of: int | None) -> None:
        name = "" if self._name in (_LESSONS, _DECISION_LOG) else self._name
        self._show(host, replace(self._wanted, as_of=as_of), name)

    def _show(self, host: Host, wanted: Selection, name: str = "") -> None:
        self._name = name
        self._wanted = wanted
        host.reload()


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
