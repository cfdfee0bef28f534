"""A person's say in what sessions are told."""

from collections.abc import Iterable

from hindbrain_store.journal import changing
from hindbrain_store.lookup import resolve
from hindbrain_store.states import Actor
from hindbrain_store.store import Store


def set_excluded(store: Store, ids: Iterable[str], excluded: bool) -> list[str]:
    """An excluded record is never volunteered to the agent, which can still search for it."""
    with changing(store, Actor.PERSON, "exclude" if excluded else "include") as change:
        kinds = "fact", "lesson", "summary", "session", "prompt", "reply"
        refs = list(dict.fromkeys(resolve(store, given, *kinds) for given in ids))
        for ref in refs:
            store.db.run("INSERT OR IGNORE INTO context_choices (id) VALUES (?)", ref.id)
            key, before = store.db.rows("SELECT key, excluded FROM context_choices WHERE id = ?", ref.id)[0]
            if bool(before) != excluded:
                change.set("context_choices", key, excluded=int(excluded))
                change.touch(ref.id, ref.project)
    return [ref.id for ref in refs]


def is_excluded_from_context(store: Store, record_id: str) -> bool:
    return bool(store.db.value("SELECT excluded FROM context_choices WHERE id = ?", record_id))
