"""Recognising another memory tool's database by its tables, and taking in its facts."""

from collections.abc import Callable
from pathlib import Path

from hindbrain_store.agents.foreign_database import ForeignDatabase, Row, opened
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.projects import project_of
from hindbrain_store.database.store import Store
from hindbrain_store.facts.reading import leads_to
from hindbrain_store.facts.statements import close_fact
from hindbrain_store.facts.writing import claim
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.models import ImportResult
from hindbrain_store.states import UNCLOSED, Actor, FactKind, FactOrigin, Manner, Status
from hindbrain_store.transfer.peer_sessions import import_sessions

# The tables and columns that each tool's database must have.
_SESSION_TABLES = {"sdk_sessions": "content_session_id project", "user_prompts": "content_session_id prompt_text"}
_CLAUDE_RECALL = _SESSION_TABLES | {"raw_observations": "content_session_id tool_name tool_input tool_response"}
_CLAUDE_MEM = _SESSION_TABLES | {"observations": "memory_session_id"}
_CLAUDE_MEMORY = {
    "facts": "id predicate object_literal status",
    "entities": "id canonical_name",
    "provenance": "fact_id quote",
}

_FACT_COLUMNS = (
    "id subject_entity_id predicate object_literal object_entity_id polarity status valid_from valid_to created_at "
    "scope project_path"
)
# Predicate: our kind of fact, and how to say it and to deny it.
_WORDING = {
    "uses_database": (FactKind.STACK, "uses the database", "does not use the database"),
    "uses_framework": (FactKind.STACK, "uses the framework", "does not use the framework"),
    "uses_language": (FactKind.STACK, "uses the language", "does not use the language"),
    "deployment_platform": (FactKind.STACK, "deploys to", "does not deploy to"),
    "auth_method": (FactKind.STACK, "authenticates with", "does not authenticate with"),
}
_OLD_NAMES = {"has_convention": "convention", "primary_language": "uses_language"}
_CLOSED = {"superseded": Status.SUPERSEDED, "expired": Status.SUPERSEDED, "rejected": Status.REJECTED}


def import_peer(store: Store, path: Path, project: str | None, result: ImportResult, tick: Callable[[], None]) -> None:
    with opened(path) as peer:
        tables = peer.tables()
        if "raw_observations" in tables:
            peer.require("claude-recall", _CLAUDE_RECALL)
            import_sessions(store, peer, result, tick)
        elif "sdk_sessions" in tables:
            peer.require("claude-mem", _CLAUDE_MEM)
            import_sessions(store, peer, result, tick)
        elif {"records", "tombstones"} <= tables:
            raise InvalidInputError(f"{path} is a Hindbrain database; bring it in with `hindbrain backup --merge`")
        elif tables & _CLAUDE_MEMORY.keys():
            peer.require("claude_memory", _CLAUDE_MEMORY)
            import_facts(store, peer, project, result, tick)
        else:
            raise InvalidInputError(
                f"{path} is no known memory tool's database: it has no table raw_observations (claude-recall),"
                " sdk_sessions (claude-mem) or facts (claude_memory)"
            )


def import_facts(
    store: Store, peer: ForeignDatabase, fallback: str | None, result: ImportResult, tick: Callable[[], None]
) -> None:
    """`fallback` is the project for facts that name none, in a file that lies in no repository."""
    names = {row["id"]: row["canonical_name"] for row in peer.rows("entities", "id canonical_name")}
    quotes = peer.grouped("provenance", "quote strength", "fact_id")
    before = _count(store)
    ours: dict[str, str] = {}
    latest: dict[str, Row] = {}
    for row in sorted(peer.rows("facts", _FACT_COLUMNS), key=lambda row: _began(peer, row)):
        project = _project(peer, row, fallback)
        if project and is_excluded(store.settings.exclude_projects, project):
            continue
        text, kind = _sentence(row, names)
        try:
            for quote in [each["quote"] for each in quotes[row["id"]]] or [""]:
                fact = claim(
                    store,
                    text,
                    project,
                    actor=Actor.SYSTEM,
                    origin=FactOrigin.IMPORTED,
                    kind=kind,
                    quote=quote,
                    at=_began(peer, row),
                )
        except InvalidInputError:  # Empty, private, or forgotten here.
            if not text:
                result.skipped += 1
            continue
        # A value that was left and taken up again is two rows there and one fact here.
        ours[row["id"]] = fact.id
        latest[fact.id] = row
        tick()
    links = peer.rows("fact_links", "from_fact_id to_fact_id link_type")
    successors = {
        link["to_fact_id"]: ours.get(link["from_fact_id"]) for link in links if link["link_type"] == "supersedes"
    }
    with changing(store, Actor.SYSTEM, "import") as change:
        for fact_id, row in latest.items():
            stated = any(each["strength"] == "stated" for each in quotes[row["id"]])
            ended = peer.time(row["valid_to"] or row["created_at"])
            _follow(change, fact_id, row["status"], stated, ended, successors.get(row["id"]))
    result.facts += _count(store) - before


def _follow(change: Change, fact_id: str, theirs: str, stated: bool, ended: int, successor: str | None) -> None:
    """Give the fact the status that it has there, unless it is closed or a person has ruled on it here."""
    store = change.store
    fact = look_up(change.store, fact_id)
    current = store.db.value(
        "SELECT status FROM facts WHERE record = ? AND origin = ? AND approved_at IS NULL AND closed_at IS NULL",
        fact.key,
        FactOrigin.IMPORTED,
    )
    if current not in UNCLOSED:
        return
    closed = _CLOSED.get(theirs)
    if closed:
        close_fact(change, fact, ended, None if leads_to(store, successor, fact_id) else successor, closed)
    elif stated and theirs in ("active", "expiring") and current == Status.PROPOSED:
        change.set("facts", fact.key, status=Status.ACTIVE, confidence=0.8)
        store.db.run("UPDATE evidence SET manner = ? WHERE fact = ?", Manner.STATED, fact.key)
        change.touch(fact.id, fact.project)


def _began(peer: ForeignDatabase, row: Row) -> int:
    return peer.time(row["valid_from"] or row["created_at"])


def _count(store: Store) -> int:
    return int(store.db.value("SELECT count(*) FROM facts"))


def _project(peer: ForeignDatabase, row: Row, fallback: str | None) -> str | None:
    folder = peer.path.parent
    if row["scope"] == "global" or (not row["project_path"] and str(folder) == client_folder()):
        return None
    if row["project_path"]:
        return project_of(row["project_path"])
    return project_of(str(folder.parent)) if folder.name == ".claude" else fallback


def _sentence(row: Row, names: dict[str, str]) -> tuple[str, str]:
    """The fact as a statement, and its kind."""
    predicate = _OLD_NAMES.get(row["predicate"]) or row["predicate"]
    value = row["object_literal"] or names.get(row["object_entity_id"], "")
    denied = row["polarity"] == "negative"
    subject = names.get(row["subject_entity_id"], "")
    subject = "The project" if subject in ("", "repo", "project") else subject
    if not value:
        return "", ""
    if predicate in _WORDING:
        kind, affirmed, negated = _WORDING[predicate]
        return f"{subject} {negated if denied else affirmed} {value}", kind
    value = f"Not: {value}" if denied else value
    if predicate in (FactKind.CONVENTION, FactKind.DECISION, FactKind.PREFERENCE):
        return (value if subject in ("The project", "user") else f"{subject}: {value}"), predicate
    return f"{subject}, {predicate.replace('_', ' ')}: {value}", FactKind.NOTE
