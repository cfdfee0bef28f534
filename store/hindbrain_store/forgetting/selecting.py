"""Choosing what to forget, never by likeness, and seeing what else would go with it."""

import json
import unicodedata
from collections.abc import Iterable, Sequence

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.files.edits import place_of
from hindbrain_store.forgetting.models import Effects
from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.journal import PERSON, changing
from hindbrain_store.json_values import strings_in
from hindbrain_store.lookup import Ref, resolve
from hindbrain_store.search.filters import scope_of
from hindbrain_store.search.query import parse_query
from hindbrain_store.store import Store, as_list
from hindbrain_store.text import storable
from hindbrain_store.times import to_datetime

_REFS = "SELECT r.id, kind, r.key, project, session, trashed"
# Leaves are most of what is derived, and only those of the sessions concerned can change.
_DERIVED = """SELECT id, kind, text FROM (SELECT record FROM facts UNION ALL SELECT record FROM lessons
    UNION ALL SELECT record FROM summaries WHERE depth
    UNION ALL SELECT key FROM records WHERE kind = 'summary' AND session IN (SELECT value FROM json_each(?)))
    JOIN texts USING (record) JOIN records ON key = record WHERE NOT trashed"""


class _TrialOver(Exception):
    pass


def selected(store: Store, project: str | None, text: str | None = None, filters: str = "") -> list[Ref]:
    """Live records that hold `text` literally, in any letter case, and pass the search `filters`.

    Of summaries, only those that a person worded are matched: the others are made again without what goes.
    """
    query = parse_query(filters, to_datetime(store.now()))
    scope = scope_of(store, query, project, every_fact=True)
    if query.chunks or query.phrases or query.excluded or query.pattern or query.values("like") or scope.notices:
        raise InvalidInputError(
            " ".join(scope.notices)
            or "Only filters such as kind: or since: can choose what to forget; give words as the text"
        )
    if not (query.filters or (text and text.strip())):
        raise InvalidInputError("Give some text, or a filter, to choose what to forget")
    # A filter alone chooses among a project's own records; text also finds global facts.
    own = "1" if text or project is None else "r.project NOT NULL"
    worded = f"(SELECT author FROM summary_wordings w WHERE w.record = r.key) = '{PERSON}'" if text else "0"
    rows = store.db.stream(
        f"{_REFS}, input, text, iif(kind = 'fact',"
        " (SELECT group_concat(quote, char(10)) FROM evidence WHERE fact = r.key),"
        " (SELECT group_concat(atom, char(10)) FROM json_tree(meta) WHERE type = 'text'))"
        f" FROM records r JOIN texts ON record = r.key WHERE {scope.condition} AND {own}"
        f" AND (kind != 'summary' OR {worded})"
    )
    needle = _folded(storable(text or ""))
    return [
        Ref(*ref)
        for *ref, arguments, body, extra in rows
        if any(needle in _folded(part) for part in (body, extra or "", *strings_in(json.loads(arguments or "{}"))))
    ]


def whole_project(store: Store, project: str) -> list[Ref]:
    """Its sessions, the facts and lessons that belong to none, and the summaries that were transplanted to it."""
    ids = store.db.column(
        f"SELECT id FROM sessions r WHERE {store.scope(project)} AND NOT trashed UNION ALL SELECT id FROM records r"
        f" WHERE {store.scope(project)} AND NOT trashed AND iif(kind = 'summary',"
        " r.project != (SELECT project FROM sessions WHERE key = r.session), session IS NULL)"
    )
    return forgettable(store, ids)


def forgettable(store: Store, ids: Iterable[str]) -> list[Ref]:
    refs = list(dict.fromkeys(resolve(store, given) for given in ids))
    for ref in refs:
        if ref.kind in ("proposal", "conflict", "journal"):
            raise InvalidInputError(f"{ref.id} is not something that can be forgotten")
    return refs


def effects_of(store: Store, refs: Sequence[Ref]) -> Effects:
    """Found by forgetting in a transaction that is then rolled back."""
    files = sorted({place[0] for ref in refs if (place := place_of(store, ref.id))})
    sessions = as_list({ref.session for ref in refs})
    before, chosen = store.db.rows(_DERIVED, sessions), {ref.id for ref in refs}
    try:
        with store.db.transaction():
            with changing(store, PERSON, "forget") as change:
                for ref in refs:
                    set_trashed(change, ref.id, True)
            after = {record: text for record, _, text in store.db.rows(_DERIVED, sessions)}
            raise _TrialOver
    except _TrialOver:
        others = [(record, text) for record, _, text in before if record not in chosen]
    return Effects(
        hidden=[record for record, _ in others if record not in after],
        rebuilt=[record for record, text in others if after.get(record, text) != text],
        files=files,
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
