"""The one inbox: all that waits for a person. A hook counts it, so this imports little until it is listed."""

import json
import os

from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store
from hindbrain_store.facts import STILL_OPEN
from hindbrain_store.kinds import Kind

STILL_PENDING = """state = 'pending' AND NOT EXISTS (
    SELECT 1 FROM (SELECT value FROM json_each(x.targets) UNION ALL SELECT x.kept WHERE x.kept IS NOT NULL) named
    LEFT JOIN records r ON r.id = named.value LEFT JOIN facts f ON f.record = r.key
    WHERE ifnull(r.trashed, (SELECT s.trashed FROM sessions s WHERE s.id = named.value)) IS NOT 0
    OR (x.finding != 'REQUESTED'
        AND (f.status != 'active' OR (f.pinned AND r.id IS NOT x.kept AND action != 'ADD'))))"""
"""An SQL condition on `proposals x`: all that it names is still believed, and nothing it would retire is pinned.

A request to forget holds as long as all that it names is there.
"""

_PROPOSED = "CROSS JOIN records x ON x.key = record WHERE status = 'proposed' AND NOT trashed"
# Most valuable first: a conflict holds back two facts.
_WAITING = {
    Kind.CONFLICT: f"conflicts x WHERE {STILL_OPEN}",
    Kind.PROPOSAL: f"proposals x WHERE {STILL_PENDING}",
    Kind.FACT: f"facts {_PROPOSED}",
    Kind.LESSON: f"lessons {_PROPOSED}",
}
_MOST_QUOTED = 3
_QUOTE_WIDTH = 200


def count_waiting(store: Store, project: str | None) -> tuple[int, int]:
    """How many conflicts wait, and how many other things."""
    counts = {kind: store.db.value(f"SELECT count(*) FROM {_waiting(store, project, kind)}") for kind in _WAITING}
    conflicts = counts.pop(Kind.CONFLICT)
    return conflicts, sum(counts.values())


def inbox_ids(store: Store, project: str | None) -> list[str]:
    return [item_id for kind in _WAITING for item_id in waiting_ids(store, project, kind)]


def inbox(store: Store, project: str | None) -> list[tuple[str, Kind, str]]:
    """Each item's id and kind, and what would be believed or changed."""
    return [
        (item_id, kind, _describe(store, item_id, kind))
        for kind in _WAITING
        for item_id in waiting_ids(store, project, kind)
    ]


def waiting_ids(store: Store, project: str | None, kind: Kind) -> list[str]:
    """Those of one kind, most valuable first, global ones included."""
    from hindbrain_store.models import FINDINGS

    orders = {
        Kind.CONFLICT: "key DESC",
        Kind.PROPOSAL: f"instr('{','.join(FINDINGS)}', finding), key",
        Kind.FACT: "confidence DESC, at DESC",
        Kind.LESSON: "at DESC",
    }
    return store.db.column(f"SELECT id FROM {_waiting(store, project, kind)} ORDER BY {orders[kind]}")


def _waiting(store: Store, project: str | None, kind: Kind) -> str:
    return f"{_WAITING[kind]} AND {store.scope_with_global(project, 'x.project')}"


def _describe(store: Store, item_id: str, kind: Kind) -> str:
    if kind == Kind.PROPOSAL:
        return _describe_proposal(store, item_id)
    if kind == Kind.CONFLICT:
        earlier, later = store.db.rows("SELECT earlier, later FROM conflicts WHERE id = ?", item_id)[0]
        return f"Either {_quote(store, [earlier])} or {_quote(store, [later])}"
    text: str = store.db.value("SELECT text FROM records JOIN texts ON record = key WHERE id = ?", item_id)
    replaces = store.db.value(
        "SELECT old.id FROM records r JOIN facts ON record = r.key JOIN records old ON old.id = replaces"
        " WHERE r.id = ? AND NOT old.trashed",
        item_id,
    )
    if replaces:
        return f"{text} (in place of {_quote(store, [replaces])})"
    return text


def _describe_proposal(store: Store, proposal_id: str) -> str:
    from hindbrain_store.states import Action

    action, listed, kept, text, file, reason = store.db.rows(
        "SELECT action, targets, kept, text, file, reason FROM proposals WHERE id = ?", proposal_id
    )[0]
    targets = json.loads(listed)
    file_name = os.path.basename(file or "") or "the memory files"
    if action == Action.ADD:
        change = f"Add “{text}” to {file_name}"
    elif action == Action.CLUSTER:
        change = f"Move the section “{text}” of {file_name} to a file of its own"
    elif action == Action.MERGE:
        change = f"Merge {_quote(store, targets)} into “{text}”"
    elif kept:
        change = f"Remove {_quote(store, targets)} and keep {_quote(store, [kept])}"
    else:
        change = f"Remove {_quote(store, targets)}"
    return f"{change}. {reason}".strip()


def _quote(store: Store, ids: list[str]) -> str:
    """The words of the first few, and how many more there are."""
    from hindbrain_store.events.items import brief_item
    from hindbrain_store.ledger.lookup import look_up

    texts = [brief_item(store, look_up(store, each)).text for each in ids[:_MOST_QUOTED]]
    quotes = ", ".join(f"“{one_line(text, _QUOTE_WIDTH)}”" for text in texts)
    if len(ids) > _MOST_QUOTED:
        return f"{quotes} and {len(ids) - _MOST_QUOTED} more"
    return quotes
