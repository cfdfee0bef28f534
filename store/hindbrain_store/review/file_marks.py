"""A memory or instruction file as its owner reads it, with a mark on each line that is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hindbrain_store.agents.known import Unread
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import Word
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.facts import GONE
from hindbrain_store.memory_files.markdown import Document, Part, pointed_file
from hindbrain_store.memory_files.reading import entry_of
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.review.inbox import proposal_ids
from hindbrain_store.review.proposals import get_proposals
from hindbrain_store.states import FILE_ORIGINS, Action, Finding, Status

_ENTRIES = f"""FROM facts f CROSS JOIN records r ON r.key = f.record CROSS JOIN evidence e ON e.fact = r.key
    CROSS JOIN texts t ON t.record = r.key WHERE origin IN {FILE_ORIGINS} AND file NOT NULL"""
_WANTED = "r.id IN (SELECT value FROM json_each(?))"


class Doubt(Word):
    STALE = "stale"
    REPEATED = "repeated"
    CONTRADICTED = "contradicted"
    FORGOTTEN = "forgotten"


_DOUBTS: dict[str, Doubt] = {
    Finding.STALE: Doubt.STALE,
    Finding.LOW_VALUE: Doubt.STALE,
    Finding.REDUNDANT: Doubt.REPEATED,
    Finding.MERGE: Doubt.REPEATED,
    Finding.SUPERSEDED: Doubt.CONTRADICTED,
}


@dataclass(frozen=True)
class Mark:
    doubt: Doubt
    reason: str
    proposal: str | None = None
    """What would mend it."""
    other: str | None = None
    """The fact that repeats or contradicts it."""


@dataclass(frozen=True)
class MarkedPart:
    part: Part
    fact: str | None = None
    mark: Mark | None = None


@dataclass(frozen=True, kw_only=True)
class MarkedFile:
    text: str
    """Without private text and secrets."""
    parts: list[MarkedPart]
    topic: str | None
    """The one fact that the whole file is, if it is a topic file."""
    mark: Mark | None
    """That fact's."""


def entries_by_file(store: Store, ids: Sequence[str]) -> dict[str, list[str]]:
    """Those of the facts that are entries of files, in the order of their lines. Instruction files come first."""
    found: dict[str, list[str]] = {}
    order = "origin != 'instruction-file', r.project IS NULL, input NOT NULL, length(file), file, line"
    for file, fact_id in store.db.rows(f"SELECT file, r.id {_ENTRIES} AND {_WANTED} ORDER BY {order}", as_list(ids)):
        found.setdefault(file, []).append(fact_id)
    return found


def marks(store: Store, project: str | None) -> dict[str, Mark]:
    """By fact, from the audit's proposals that wait and from what the store itself has seen."""
    found = {}
    for fact_id, gone, status, trashed, closed_at, successor in store.db.rows(
        f"SELECT r.id, {GONE}, status, trashed, closed_at, superseded_by {_ENTRIES}"
        f" AND {store.scope_with_global(project)}"
    ):
        if trashed or status == Status.REJECTED:
            found[fact_id] = Mark(Doubt.FORGOTTEN, "Hindbrain has dropped it, but the client still reads it here.")
        elif status == Status.SUPERSEDED and closed_at is not None:
            found[fact_id] = Mark(Doubt.CONTRADICTED, "You have replaced it.", other=successor)
        elif status == Status.DISPUTED:
            found[fact_id] = Mark(Doubt.CONTRADICTED, "Something that was said disagrees.")
        elif gone:
            found[fact_id] = Mark(Doubt.STALE, f"{gone} is gone from the checkout.")
    for proposal in get_proposals(store, proposal_ids(store, project)):
        if proposal.finding in _DOUBTS and proposal.action != Action.CLUSTER:
            mark = Mark(_DOUBTS[proposal.finding], proposal.reason, proposal.id, proposal.kept)
            found |= dict.fromkeys(proposal.targets, mark)
    return found


def marked_file(store: Store, path: str, project: str | None) -> MarkedFile:
    """As it is on disk now. A line that has been written since the last reading has no fact yet."""
    unread = Unread()
    with unread.guard(Path(path)):
        document = Document(Path(path), PrivacyFilter(store.settings))
        passages = {passage.line: passage for passage in document.passages()}
    if unread.problems:
        raise InvalidInputError(unread.problems[0])
    by_fact = marks(store, project)
    topic = _topic_in(store, path)
    if topic:
        parts = [MarkedPart(part, topic) for part in document.parts()]
        return MarkedFile(text=document.text, parts=parts, topic=topic, mark=by_fact.get(topic))
    facts: dict[tuple[str, str], str] = {}
    select = f"SELECT r.id, quote, text {_ENTRIES} AND file = ? AND {store.scope_with_global(project)}"
    for fact_id, quote, text in store.db.rows(f"{select} ORDER BY valid_to IS NULL", path):
        facts[quote, text] = facts[quote, ""] = fact_id
    parts = []
    first_lines: dict[str, int] = {}
    for part in document.parts():
        marked = MarkedPart(part)
        passage = passages.get(part.line)
        if passage:
            fact = facts.get((passage.quote, entry_of(path, passage).text)) or facts.get((passage.quote, ""))
            fact = fact or _topic_in(store, pointed_file(passage.quote, path))
            marked = MarkedPart(part, fact, by_fact.get(fact or ""))
            if fact and first_lines.setdefault(fact, part.line) != part.line:
                marked = replace(marked, mark=Mark(Doubt.REPEATED, f"Line {first_lines[fact]} says the same."))
        parts.append(marked)
    return MarkedFile(text=document.text, parts=parts, topic=None, mark=None)


def _topic_in(store: Store, path: str | None) -> str | None:
    if not path:
        return None
    select = f"SELECT r.id {_ENTRIES} AND file = ? AND input NOT NULL AND valid_to IS NULL"
    fact_id: str | None = store.db.value(select, path)
    return fact_id
