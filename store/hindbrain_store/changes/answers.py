"""Telling a match: its session, its turn and its diff, and the changes that came before it."""

import json
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from hindbrain_store.base.times import to_datetime
from hindbrain_store.changes.edit_index import Call, file_name, line_hash, weight
from hindbrain_store.changes.edits import edits_of
from hindbrain_store.changes.matching import Match
from hindbrain_store.changes.turns import turn_around
from hindbrain_store.database.store import Store
from hindbrain_store.models import Blame
from hindbrain_store.repository.lines import Revision
from hindbrain_store.states import Confidence

_DIFF_LINES = 16
_MOST_EARLIER = 4
_DISTINCT_LINE = 20
_ABOUT = """SELECT r.id AS event, session_id, ifnull(title, session_id) AS title
    FROM records r JOIN sessions s ON s.key = r.session WHERE r.key = ?"""


class Finding(NamedTuple):
    match: Match
    revision: Revision | None
    basis: str
    path: str | None = None
    numbers: Sequence[int] = ()
    texts: Sequence[str] = ()
    """The lines in question, by which the part of the edit to show is chosen."""
    names: Collection[str] = ()
    """What else the file has been called."""
    is_earlier: bool = False


class _Hunk(NamedTuple):
    removed: Sequence[str]
    added: Sequence[str]


def tell(store: Store, finding: Finding) -> Blame:
    call = finding.match.call
    hunk = _hunk(store, finding)
    subject = finding.revision.subject if finding.revision else ""
    changed = [finding.path or subject, *hunk.removed, *hunk.added]
    turn = turn_around(store, call.key, changed)
    about = next(store.db.named_rows(_ABOUT, call.key))
    return Blame(
        session=about["session_id"],
        title=about["title"],
        prompt=turn.prompt,
        event=about["event"],
        commit=finding.revision.id if finding.revision else None,
        subject=subject,
        at=to_datetime(call.at),
        confidence=finding.match.confidence,
        basis=finding.basis,
        prompt_event=turn.prompt_event,
        explanation=turn.explanation,
        path=finding.path,
        lines=list(finding.numbers),
        diff=_diff(hunk, finding.texts),
        earlier=finding.is_earlier,
    )


def earlier_than(store: Store, finding: Finding, calls: Sequence[Call]) -> Iterator[Finding]:
    """The call that wrote what this one replaced, and so on back. `calls` are the file's, oldest first."""
    for _ in range(_MOST_EARLIER):
        replaced = [line for line in _hunk(store, finding).removed if weight(line) >= _DISTINCT_LINE]
        hashes = set(map(line_hash, replaced))
        before = [call for call in calls if call.at < finding.match.call.at]
        writers = [call for call in before if call.added & hashes and not call.is_elsewhere]
        if not writers:
            return
        match = Match(writers[-1], Confidence.LIKELY)
        basis = "wrote lines that the change above replaced"
        finding = Finding(match, None, basis, finding.path, texts=replaced, names=finding.names, is_earlier=True)
        yield finding


def _hunk(store: Store, finding: Finding) -> _Hunk:
    """The part of the call's edit that has most of the lines in question."""
    if not finding.path:
        return _Hunk([], [])
    call = "SELECT form, input FROM records JOIN texts ON record = key WHERE key = ?"
    tool, arguments = store.db.rows(call, finding.match.call.key)[0]
    names = {file_name(path) for path in (finding.path, *finding.names)}
    edits = edits_of(tool, json.loads(arguments))
    hunks = []
    for edit in [edit for edit in edits if file_name(edit.path) in names] or edits:
        steps = SequenceMatcher(None, edit.before, edit.after).get_opcodes()
        hunks += [_Hunk(edit.before[a:b], edit.after[c:d]) for tag, a, b, c, d in steps if tag != "equal"]
    wanted = set(map(line_hash, finding.texts))

    def overlap(hunk: _Hunk) -> int:
        return sum(weight(line) for line in (*hunk.removed, *hunk.added) if line_hash(line) in wanted)

    return max(hunks, key=overlap, default=_Hunk([], []))


def _diff(hunk: _Hunk, texts: Sequence[str]) -> str:
    """A long hunk is cut down to the lines around those in question."""
    removed = _around(hunk.removed, texts, _DIFF_LINES // 2, "-")
    return "\n".join([*removed, *_around(hunk.added, texts, _DIFF_LINES - len(removed), "+")])


def _around(lines: Sequence[str], texts: Sequence[str], room: int, sign: str) -> list[str]:
    wanted = {line_hash(text) for text in texts if weight(text)}
    first = next((place for place, line in enumerate(lines) if line_hash(line) in wanted), 0)
    start = max(0, min(first - room // 4, len(lines) - room))
    shown = [f"{sign}{line}" for line in lines[start : start + room]]
    if start:
        shown.insert(0, "…")
    if start + room < len(lines):
        shown.append("…")
    return shown
