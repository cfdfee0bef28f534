"""Instructions that give a command which no longer works."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store
from hindbrain_store.english.likeness import wording_of
from hindbrain_store.lessons.commands import parts_of
from hindbrain_store.lessons.signatures import error_line, first_sentence, signature
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.review.corrections import correction, is_instruction
from hindbrain_store.states import Finding

_COMMAND = re.compile(r"`((?:[a-z][\w-]* |\./)[^`<>{}\n]+)`")
_LATEST_CALLS = 5000
_FAILURES = 3
_SESSIONS = 2
_CALLS = """SELECT key, id, session, at, outcome = 'failed', input ->> 'command' FROM records JOIN texts ON record = key
    WHERE project = ? AND kind = 'tool' AND form = 'Bash' AND outcome IN ('ok', 'failed') AND NOT trashed
    ORDER BY at DESC LIMIT ?"""


class _Call(NamedTuple):
    key: int
    id: str
    session: int
    at: int
    failed: bool
    command: str


def failing_findings(store: Store, project: str, facts: Sequence[Fact]) -> Iterator[Proposal]:
    lines = [fact for fact in facts if is_instruction(fact, project) and _COMMAND.search(fact.evidence[0].quote)]
    rows = store.db.rows(_CALLS, store.project_key(project), _LATEST_CALLS) if lines else []
    calls = [_Call(*row) for row in rows if isinstance(row[-1], str)]
    for fact in lines:
        quote = fact.evidence[0].quote
        since = fact.valid_from.timestamp() * 1000
        for command in _COMMAND.findall(quote):
            runs = [call for call in calls if call.at > since and command in call.command]
            reason = _why_broken(store, command, runs)
            # A line may warn against the command.
            proposal = (
                reason and not wording_of(quote).negated and correction(store, fact, command, reason, Finding.STALE)
            )
            if proposal:
                yield proposal
                break


def _why_broken(store: Store, command: str, calls: list[_Call]) -> str:
    """Every run of late met one error, and it is about the command. Tests that fail say nothing against theirs."""
    streak: list[_Call] = []
    error = ""
    for call in calls:
        parts = [" ".join(part) for part in parts_of(call.command)]
        if not any(f"{part} ".startswith(f"{command} ") for part in parts):
            continue
        line = error_line(store.db.value("SELECT text FROM texts WHERE record = ?", call.key))
        error = error or line
        hides_status = "|" in call.command
        if not (line and signature(line) == signature(error) and (call.failed or hides_status)):
            break
        if command in parts and not any(part.startswith("cd ") for part in parts):
            streak.append(call)
    sessions = {call.session for call in streak}
    if len(streak) < _FAILURES or len(sessions) < _SESSIONS or not any(call.failed for call in streak):
        return ""
    if not _complains_of(error, command):
        return ""
    return (
        f"`{command}` failed the last {len(streak)} times that it was run, in {counted(len(sessions), 'session')}:"
        f" “{first_sentence(error)}” ({streak[0].id})"
    )


def _complains_of(error: str, command: str) -> bool:
    """A program names the argument that it does not know, and a shell the program, in quotes or beside a colon."""
    words = [re.escape(word.removeprefix("./")) for word in command.split()]
    program = rf"[:/] ?{words[0]}(?::|$)|^{words[0]}: command"
    arguments = [rf"(?:[\"'`‘]|: ){word}(?![\w-])" for word in words[1:]]
    options = [rf" {word}(?![\w-])" for word in words[1:] if word.startswith(r"\-")]
    return bool(re.search("|".join([program, *arguments, *options]), error))
