"""The work log: what was done, by week and branch. It is read from the events, so it has today's work too."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import NamedTuple

from hindbrain_store.base.projects import distinct_name
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.base.times import to_millis
from hindbrain_store.database.store import Store
from hindbrain_store.events.items import inline
from hindbrain_store.events.sessions import get_session
from hindbrain_store.models import Session
from hindbrain_store.summaries.card import merge_state
from hindbrain_store.summaries.outcomes import Outcomes, SessionWork, pull_requests_of
from hindbrain_store.summaries.periods import WEEK, period_name, week_of
from hindbrain_store.summaries.steps import Step
from hindbrain_store.summaries.titles import is_upkeep
from hindbrain_store.summaries.todos import open_todos

_END_OF_TIME = 2**62
_MOST_TODOS = 3
# A script's run is work only if it changed something.
_SHOWN = """s.title IS NOT NULL AND NOT s.trashed
    AND (NOT automated OR EXISTS (SELECT 1 FROM records r JOIN edits ON record = r.key WHERE session = s.key))"""
_LAST_MESSAGE = """SELECT at FROM records WHERE session = s.key AND kind IN ('prompt', 'reply') AND thread = ''
    AND trashed = 0 AND NOT rewound AND at < ?1 ORDER BY at DESC LIMIT 1"""


class Line(NamedTuple):
    label: str
    """Empty for what was done."""
    text: str
    session: str


@dataclass
class Strand:
    """One branch's share of a week."""

    name: str
    merge_state: str = ""
    lines: list[Line] = field(default_factory=list)


class Week(NamedTuple):
    name: str
    strands: list[Strand]


def worklog(store: Store, project: str | None, since: int | None = None, until: int | None = None) -> list[Week]:
    """The latest week first. Without `since`, only the last week before `until` that has any work."""
    until = _END_OF_TIME if until is None else until
    sessions = f"FROM sessions s WHERE {store.scope(project, 's.project')} AND {_SHOWN} AND started_at < ?1"
    if since is None:
        latest = store.db.value(
            f"SELECT max(({_LAST_MESSAGE})) FROM (SELECT key {sessions} ORDER BY updated_at DESC LIMIT 50) s",
            until,
        )
        if latest is None:
            return []
        since = to_millis(datetime.combine(week_of(latest), time()))
    projects = store.db.column("SELECT path FROM projects")
    weeks: dict[date, dict[str, Strand]] = defaultdict(dict)
    for key, session_id in store.db.rows(
        f"SELECT key, id {sessions} AND updated_at >= ?2 ORDER BY started_at", until, since
    ):
        session = get_session(store, session_id)
        work = SessionWork(store, key)
        for monday, steps, found in _parts(work, [step for step in work.steps if since <= step.at < until]):
            name = found.branch or "No branch"
            if project is None:
                name = f"{distinct_name(session.project, projects)}: {name}"
            strand = weeks[monday].setdefault(name, Strand(name))
            if found.files or found.commits:
                strand.merge_state = merge_state(session, found)
            todos = open_todos(work.steps) if steps[-1] is work.steps[-1] else []
            _add_lines(strand, _lines(session, steps, found, todos))
    return [Week(period_name(monday, WEEK), _in_order(weeks[monday])) for monday in sorted(weeks, reverse=True)]


def _parts(work: SessionWork, steps: Sequence[Step]) -> list[tuple[date, list[Step], Outcomes]]:
    """By week and branch. Talk on a branch that was only passed through is left out."""
    grouped: dict[date, dict[str, list[Step]]] = defaultdict(lambda: defaultdict(list))
    branch = next((step.branch for step in steps if step.branch), "")
    for step in steps:
        branch = step.branch or branch  # A hook does not say.
        grouped[week_of(step.at)][branch].append(step)
    found = []
    for monday, by_branch in grouped.items():
        parts = [(monday, part, work.outcomes(part)) for part in by_branch.values()]
        fruitful = [(monday, part, each) for _, part, each in parts if each.files or each.commits or each.pull_requests]
        found += fruitful or parts[:1]
    return found


def _lines(session: Session, steps: Sequence[Step], found: Outcomes, todos: list[str]) -> list[Line]:
    commits = [commit for commit in found.commits if not is_upkeep(commit.subject)] or found.commits[:1]
    entries = [("", f"{each.subject} ({each.hash[:7]})" if each.hash else each.subject) for each in commits]
    subject = found.title or session.title
    if not entries and found.files:
        entries.append(("", f"{subject} ({counted(len(found.files), 'file')} changed)"))
    if found.pull_requests or found.merged_in:
        entries += [("Pull request", each) for each in pull_requests_of(steps, found)]
    if not entries:
        entries.append(("Planned" if found.plans else "Looked into", subject))
    entries += [("Decided", decision) for decision in found.decided[-2:]]
    entries += [("Open", todo) for todo in todos[:_MOST_TODOS]]
    return [Line(label, one_line(text, 240), session.id) for label, text in entries]


def _add_lines(strand: Strand, lines: Sequence[Line]) -> None:
    told = {line.text for line in strand.lines}
    strand.lines += [line for line in lines if line.text not in told]
    strand.lines.sort(key=lambda line: bool(line.label))


def _in_order(strands: dict[str, Strand]) -> list[Strand]:
    """Where most was done comes first."""
    return sorted(strands.values(), key=lambda strand: -len([line for line in strand.lines if not line.label]))


def worklog_markdown(weeks: Sequence[Week]) -> str:
    blocks = []
    for week in weeks:
        blocks.append(f"## {week.name}")
        for strand in week.strands:
            state = f" ({strand.merge_state})" if strand.merge_state else ""
            blocks.append(f"### {inline(strand.name)}{state}")
            blocks.append("\n".join(map(_as_item, strand.lines)))
    return "\n\n".join(blocks)


def _as_item(line: Line) -> str:
    return f"- {line.label}: {inline(line.text)}" if line.label else f"- {inline(line.text)}"
