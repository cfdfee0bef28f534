"""Help while typing a query: earlier queries, and the names and values of filters."""

from contextlib import suppress

from hindbrain_store.errors import StoreError
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import withholds_turn
from hindbrain_store.projects import project_name
from hindbrain_store.search.filters import KINDS, STATES
from hindbrain_store.search.query import FILTER_NAMES
from hindbrain_store.store import Store

_KEPT = 50
_DATES = ("today", "yesterday", "last week", "last month")
_RECENT = "(SELECT * FROM records ORDER BY key DESC LIMIT 3000)"
_STORED_VALUES = {
    "tool": f"SELECT form FROM {_RECENT} WHERE kind = 'tool' AND NOT trashed GROUP BY 1 ORDER BY count(*) DESC",
    "branch": "SELECT branch FROM sessions WHERE branch NOT NULL AND NOT trashed ORDER BY updated_at DESC",
    "agent": "SELECT DISTINCT agent FROM sessions",
    "project": "SELECT path FROM projects",
    "file": f"""SELECT input ->> 'file_path' AS path FROM {_RECENT} JOIN texts ON record = key
        WHERE form IN ('Edit', 'Write') AND NOT trashed AND typeof(path) = 'text' GROUP BY 1 ORDER BY count(*) DESC""",
}


def earlier_queries(store: Store) -> list[str]:
    """Latest first."""
    return store.db.column("SELECT text FROM queries ORDER BY at DESC")


def keep_query(store: Store, text: str) -> None:
    if withholds_turn(text) or not (text := PrivacyFilter(store.settings).text(text, typed=True).strip()):
        return
    with suppress(StoreError), store.db.transaction():
        store.db.run(
            "INSERT OR REPLACE INTO queries SELECT ?, max(?, ifnull(max(at) + 1, 0)) FROM queries", text, store.now()
        )
        store.db.run("DELETE FROM queries WHERE text NOT IN (SELECT text FROM queries ORDER BY at DESC LIMIT ?)", _KEPT)


def complete(store: Store, text: str) -> str | None:
    """`text`, continued by a filter's name or value, or else into an earlier query."""
    word = text.rpartition(" ")[2].lstrip("-")
    name, colon, begun = word.partition(":")
    values = _values(store, name) if colon else [f"{each}:" for each in FILTER_NAMES if len(word) > 1]
    begun = begun if colon else word
    if value := next((value for value in values if value.lower().startswith(begun.lower())), None):
        return text + value[len(begun) :]
    return next((query for query in earlier_queries(store) if text and query.startswith(text)), None)


def _values(store: Store, name: str) -> list[str]:
    if name not in _STORED_VALUES:
        return list({"kind": KINDS, "is": tuple(STATES), "since": _DATES, "until": _DATES}.get(name, ()))
    values = store.db.column(_STORED_VALUES[name])
    return list(map(project_name, values)) if name in ("project", "file") else values
