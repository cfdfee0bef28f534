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

MOST_SUGGESTIONS = 15
"""For each project. The next best take the places of those that are decided."""

_HABIT = "habit"
_LEARNT_KINDS = ("rule", _HABIT, "decision", "gotcha", "procedure")
_PROPOSED = "CROSS JOIN records x ON x.key = record WHERE status = 'proposed' AND NOT trashed"
_KIND_OF_FACT = f"iif(form = '{_HABIT}', form, kind)"
# A lesson has no confidence, so it ranks with an agent's claims: higher if its error has really been seen.
_SUGGESTED = f"""SELECT id, {_KIND_OF_FACT} AS kind, project, confidence AS worth, at
    FROM facts {_PROPOSED} AND origin != 'distilled'
    UNION ALL SELECT id, kind, project, iif(seen, 0.6, 0.4), at FROM lessons {_PROPOSED}"""
_BEST_FIRST = "worth DESC, kind, at DESC, id"
_MOST_QUOTED = 3
_QUOTE_WIDTH = 200


def count_waiting(store: Store, project: str | None) -> tuple[int, int]:
    """How many conflicts wait, and how many other things the inbox lists."""
    sections = (_conflicts, _proposals, _learnt, _suggestions)
    conflicts, *others = (store.db.value(f"SELECT count(*) FROM {section(store, project)}") for section in sections)
    return conflicts, sum(others)


def inbox_ids(store: Store, project: str | None) -> list[str]:
    return [item_id for item_id, _ in _listed(store, project)]


def inbox(store: Store, project: str | None) -> list[tuple[str, str, str]]:
    """Each item's id, its kind (a `Kind`, or "habit"), and what would be believed or changed."""
    return [(item_id, kind, _describe(store, item_id, kind)) for item_id, kind in _listed(store, project)]


def proposal_ids(store: Store, project: str | None) -> list[str]:
    """The audit's pending proposals, most valuable first, global ones included."""
    from hindbrain_store.models import FINDINGS

    order = f"instr('{','.join(FINDINGS)}', finding), key"
    return store.db.column(f"SELECT id FROM {_proposals(store, project)} ORDER BY {order}")


def learnt_ids(store: Store, project: str | None) -> list[str]:
    return [fact_id for fact_id, _ in _learnt_by_kind(store, project)]


def _learnt_by_kind(store: Store, project: str | None) -> list[tuple[str, str]]:
    places = " ".join(f"WHEN '{kind}' THEN {place}" for place, kind in enumerate(_LEARNT_KINDS))
    by_kind = f"CASE form {places} END NULLS LAST, form, confidence DESC, at DESC, key"
    return store.db.rows(f"SELECT id, {_KIND_OF_FACT} FROM {_learnt(store, project)} ORDER BY {by_kind}")


def _listed(store: Store, project: str | None) -> list[tuple[str, str]]:
    """Ids and kinds, most valuable first: a conflict holds back two facts."""
    conflicts = store.db.column(f"SELECT id FROM {_conflicts(store, project)} ORDER BY key DESC")
    return [
        *((conflict_id, Kind.CONFLICT) for conflict_id in conflicts),
        *((proposal_id, Kind.PROPOSAL) for proposal_id in proposal_ids(store, project)),
        *_learnt_by_kind(store, project),
        *store.db.rows(f"SELECT id, kind FROM {_suggestions(store, project)} ORDER BY {_BEST_FIRST}"),
    ]


def _conflicts(store: Store, project: str | None) -> str:
    return f"conflicts x WHERE {STILL_OPEN} AND {_in_scope(store, project)}"


def _proposals(store: Store, project: str | None) -> str:
    return f"proposals x WHERE {STILL_PENDING} AND {_in_scope(store, project)}"


def _learnt(store: Store, project: str | None) -> str:
    return f"facts {_PROPOSED} AND origin = 'distilled' AND {_in_scope(store, project)}"


def _suggestions(store: Store, project: str | None) -> str:
    """In one project's inbox, global suggestions compete for the same places as its own."""
    partition = "" if project else "PARTITION BY project"
    return (
        f"(SELECT *, row_number() OVER ({partition} ORDER BY {_BEST_FIRST}) AS place FROM ({_SUGGESTED}) x"
        f" WHERE {_in_scope(store, project)}) WHERE place <= {MOST_SUGGESTIONS}"
    )


def _in_scope(store: Store, project: str | None) -> str:
    return store.scope_with_global(project, "x.project")


def _describe(store: Store, item_id: str, kind: str) -> str:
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
    elif action == Action.EDIT:
        change = f"Correct {_quote(store, targets)} in {file_name}"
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
