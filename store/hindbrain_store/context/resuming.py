"""How to take a session up again: in its own client if that still can, else as a new one that is told its card."""

import glob
import os
from dataclasses import dataclass

from hindbrain_store.agents.table import Agent, agent_named
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.database.store import Store
from hindbrain_store.events.sessions import get_session
from hindbrain_store.kinds import TRAITS, Kind
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.ledger.told import quoted, wrap
from hindbrain_store.models import Session
from hindbrain_store.summaries.card import card_of

_SESSION = "SELECT id FROM sessions WHERE key = ? AND NOT trashed"
_LAST_SAID_IN = """SELECT r.session FROM evidence e JOIN records r ON r.id = e.event_id
    WHERE e.fact = ? AND NOT r.trashed ORDER BY e.at DESC LIMIT 1"""
_PRIMING = "The user is taking up the work of an earlier session that can no longer be resumed. This is its card."


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    folder: str


def session_behind(store: Store, given: str) -> Session:
    """The session with this id, or that the record with this id belongs to. Of a fact, where it was last said."""
    ref = look_up(store, given)
    key = store.db.value(_LAST_SAID_IN, ref.key) if ref.kind == Kind.FACT else ref.session
    if not key:
        raise InvalidInputError(f"This {TRAITS[ref.kind].noun} belongs to no session")
    session_id = store.db.value(_SESSION, key)
    if not session_id:
        raise InvalidInputError("That session is in the trash; restore it first")
    return get_session(store, session_id)


def obstacle(session: Session, *, fork: bool) -> str:
    """Why its client cannot take it up, as a sentence. Empty if it can."""
    agent = agent_named(session.agent)
    if not agent or not agent.resume or session.session_id.startswith("-"):  # That would be read as an option.
        return f"It came from {session.agent}, which cannot resume it."
    if fork and not agent.fork:
        return f"{agent.label} cannot fork a session."
    if not session.folder:
        return "Its folder was never recorded."
    if not os.path.isdir(session.folder):
        return f"Its folder, {session.folder}, is gone."
    if not _has_transcript(agent, session.session_id):
        return f"{agent.label} no longer has its transcript."
    return ""


def _has_transcript(agent: Agent, session_id: str) -> bool:
    pattern = agent.session_file.format(id=glob.escape(session_id), short_id=glob.escape(session_id[:8]))
    return not pattern or bool(glob.glob(pattern, root_dir=agent.home()))


def resumption(session: Session, *, fork: bool) -> Launch:
    agent = agent_named(session.agent)
    problem = obstacle(session, fork=fork)
    if problem or not agent:
        raise InvalidInputError(problem)
    command = agent.fork if fork else f"{agent.resume} {{id}}"
    return Launch([word.format(id=session.session_id) for word in command.split()], session.folder)


def fresh_start(store: Store, session: Session) -> Launch:
    """The card is not given as a prompt, which would start a turn and be recorded as the owner's words."""
    card = card_of(store, session.id)
    fields = {"Title": [session.title], "Branch": [card.branch], **card.fields}
    lines = [f"- {label}: {quoted('; '.join(items))}" for label, items in fields.items() if any(items)]
    lines.append(f"`hindbrain show {session.id}` prints all of it.")
    primer = "\n".join([_PRIMING, wrap("\n".join(lines))])
    folder = next(filter(os.path.isdir, (session.folder, session.project)), os.curdir)
    return Launch(["claude", "--append-system-prompt", primer], os.path.abspath(folder))
