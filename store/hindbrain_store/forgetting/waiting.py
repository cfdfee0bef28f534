"""A forgotten phrase, from the `forget` that names it to the purge that erases it.

The schema's triggers drop it when that `forget` is undone, or anything that it trashed is restored.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from hindbrain_store.forgetting.phrases import HashedPhrase, Phrase
from hindbrain_store.forgetting.traces import in_scope, records_holding
from hindbrain_store.journal import Change
from hindbrain_store.lookup import Ref
from hindbrain_store.store import Store

_IN_TRASH = """SELECT id FROM tombstones t LEFT JOIN records r USING (id) LEFT JOIN sessions s USING (id)
    WHERE state = 'trashed' AND ifnull(r.key, s.key) IS NOT NULL"""


@dataclass(frozen=True)
class Waiting:
    entry: int
    project: int | None
    at: int
    phrase: Phrase


def keep_waiting(change: Change, phrase: Phrase, project: str | None) -> None:
    key = None if project is None else change.store.project_key(project)
    change.store.db.insert("waiting_phrases", entry=change.key, project=key, at=change.at, text=phrase.text)
    if not change.targets:  # No record holds it, and yet there is something to undo.
        change.touch(change.id, key)


def waiting_phrases(store: Store) -> list[Waiting]:
    rows = store.db.rows("SELECT entry, project, at, text FROM waiting_phrases")
    return [Waiting(entry, project, at, Phrase(text)) for entry, project, at, text in rows]


def due(store: Store, refs: Sequence[Ref], *, asked: bool = True) -> list[Waiting]:
    """Those whose last records are among `refs`.

    One that has no records goes when a person has `asked` for a purge that leaves its project's trash empty.
    """
    going = {ref.id for ref in refs}
    found = []
    for each in waiting_phrases(store):
        needed = store.db.column(f"{_IN_TRASH} AND entry = ?", each.entry)
        if not needed:
            if not asked:
                continue
            needed = store.db.column(f"{_IN_TRASH} AND {in_scope(each.project, 'ifnull(r.project, s.project)')}")
        if going.issuperset(needed):
            found.append(each)
    return found


def stragglers(store: Store, waiting: Waiting) -> list[Ref]:
    """Records that hold it and are in the trash, or are from before it was forgotten but arrived later.

    What has been said or restored since then was never chosen, and stays.
    """
    restored = f"SELECT id FROM tombstones WHERE state = 'restored' AND at > {waiting.at}"
    earlier = (
        f"ifnull(f.recorded_at, r.at) <= {waiting.at} AND r.id NOT IN ({restored})"
        f" AND ifnull(session, 0) NOT IN (SELECT key FROM sessions WHERE id IN ({restored}))"
    )
    scope = in_scope(waiting.project, "r.project")
    return records_holding(store, waiting.phrase, f"{scope} AND kind != 'summary' AND (trashed OR {earlier})")


def bar(store: Store, phrase: HashedPhrase, project: int | None, at: int) -> None:
    same = "FROM barred_phrases WHERE spaced = ? AND project IS ?"
    if (store.db.value(f"SELECT at {same}", phrase.spaced, project) or -1) < at:
        store.db.run(f"DELETE {same}", phrase.spaced, project)
        store.db.insert("barred_phrases", project=project, at=at, **asdict(phrase))
