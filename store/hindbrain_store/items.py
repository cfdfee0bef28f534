"""Any record as text."""

import json

from hindbrain_store.audit.proposals import get_proposal
from hindbrain_store.capture.tools import headline
from hindbrain_store.facts.conflicts import get_conflicts
from hindbrain_store.journal import get_entry
from hindbrain_store.kinds import Kind
from hindbrain_store.lookup import Ref
from hindbrain_store.models import Item
from hindbrain_store.sessions.markdown import call_as_text, session_as_markdown
from hindbrain_store.sessions.reading import get_session
from hindbrain_store.store import Store
from hindbrain_store.text import one_line
from hindbrain_store.times import to_datetime

_PREVIEW_LENGTH = 160


def whole_item(store: Store, ref: Ref) -> Item:
    match ref.kind:
        case "session":
            text = session_as_markdown(store, get_session(store, ref.id))
        case "proposal":
            proposal = get_proposal(store, ref.id)
            text = f"{proposal.action} {' '.join(proposal.targets)} ({proposal.finding}): {proposal.reason}"
        case "conflict":
            [conflict] = get_conflicts(store, [ref.id])
            text = "\n".join([conflict.reason, *(f"{fact.id}: {fact.text}" for fact in conflict.facts)])
        case "journal":
            entry = get_entry(store, ref.id)
            text = f"{entry.actor}: {entry.action} {' '.join(entry.targets)}\n{entry.reason}".rstrip()
        case _:
            form, arguments, text = _content(store, ref)
            text = call_as_text(form, json.loads(arguments), text) if ref.kind == Kind.TOOL else text
    return _item(store, ref, text)


def brief_item(store: Store, ref: Ref) -> Item:
    """With one line as its text."""
    if ref.kind == "session":
        text = store.db.value("SELECT ifnull(title, session_id) FROM sessions WHERE key = ?", ref.key)
    elif ref.kind == Kind.TOOL:
        form, arguments, _ = _content(store, ref)
        text = headline(form, json.loads(arguments))
    else:
        text = whole_item(store, ref).text
    return _item(store, ref, one_line(text, _PREVIEW_LENGTH))


def _content(store: Store, ref: Ref) -> tuple[str, str, str]:
    return store.db.rows("SELECT form, input, text FROM records JOIN texts ON record = key WHERE key = ?", ref.key)[0]


def _item(store: Store, ref: Ref, text: str) -> Item:
    time = {
        "session": "started_at FROM sessions",
        "proposal": "created_at FROM proposals",
        "conflict": "opened_at FROM conflicts",
        "journal": "at FROM journal",
    }
    return Item(
        id=ref.id,
        kind=ref.kind,
        text=text,
        project=store.db.value("SELECT path FROM projects WHERE key = ?", ref.project),
        at=to_datetime(store.db.value(f"SELECT {time.get(ref.kind, 'at FROM records')} WHERE key = ?", ref.key)),
        trashed=bool(ref.trashed),
    )
