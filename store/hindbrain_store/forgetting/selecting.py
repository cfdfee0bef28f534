"""Choosing what to forget, never by likeness, and seeing what else would go with it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from hindbrain_store.capture import spool
from hindbrain_store.errors import InvalidInputError, StoreError
from hindbrain_store.files.edits import place_of
from hindbrain_store.forgetting.models import Effects, Whereabouts
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.traces import projects_holding, records_holding, traces_of
from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.forgetting.verifying import is_in_copies
from hindbrain_store.journal import changing
from hindbrain_store.lookup import Ref, resolve
from hindbrain_store.search.filters import scope_of
from hindbrain_store.search.query import parse_query
from hindbrain_store.states import Actor
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

# Leaves are most of what is derived, and only those of the sessions concerned can change.
_DERIVED = """SELECT id, kind, text FROM (SELECT record FROM facts UNION ALL SELECT record FROM lessons
    UNION ALL SELECT record FROM summaries WHERE depth
    UNION ALL SELECT key FROM records WHERE kind = 'summary' AND session IN (SELECT value FROM json_each(?)))
    JOIN texts USING (record) JOIN records ON key = record WHERE NOT trashed"""


class _TrialOver(Exception):
    pass


def selected(store: Store, project: str | None, text: str | None = None, filters: str = "") -> list[Ref]:
    """Live records that hold `text`, however it is spelt, and pass the search `filters`.

    Of summaries, only those that a person worded are matched: the others are made again without what goes.
    """
    with suppress(StoreError):  # If the store is busy, the purge finds them.
        spool.drain(store)
    phrase = Phrase(text or "")
    query = parse_query(filters, to_datetime(store.now()))
    scope = scope_of(store, query, project, every_fact=True)
    if query.chunks or query.phrases or query.excluded or query.pattern or query.values("like") or scope.notices:
        raise InvalidInputError(
            " ".join(scope.notices)
            or "Only filters such as kind: or since: can choose what to forget; give words as the text"
        )
    if not (query.filters or phrase.text):
        raise InvalidInputError("Give some text, or a filter, to choose what to forget")
    # A filter alone chooses among a project's own records; text also finds global facts.
    if not phrase.text:
        own = "1" if project is None else "r.project NOT NULL"
        rows = store.db.rows(
            "SELECT r.id, kind, r.key, project, session, trashed FROM records r JOIN texts ON record = r.key"
            f" WHERE {scope.condition} AND {own} AND kind != 'summary'"
        )
        return [Ref(*row) for row in rows]
    worded = "(SELECT author FROM summary_wordings w WHERE w.record = r.key) = 'person'"
    return records_holding(store, phrase, f"{scope.condition} AND (kind != 'summary' OR {worded})")


def whereabouts(store: Store, text: str, project: str | None) -> Whereabouts:
    """Where a phrase stands, apart from the records that `selected` gives."""
    phrase = Phrase(text)
    here = store.scope_with_global(project)
    return Whereabouts(
        traces=traces_here(store, phrase, project),
        projects=projects_holding(store, phrase, f"NOT {here}"),
    )


def traces_here(store: Store, phrase: Phrase, project: str | None) -> list[str]:
    """The sorts of thing, other than live records, from which a purge would erase it."""
    key = None
    if project is not None:
        key = store.db.value("SELECT key FROM projects WHERE path = ?", project) or 0
    traces = traces_of(store, phrase, key)
    if records_holding(store, phrase, f"trashed AND {store.scope_with_global(project)}"):
        traces.append("record in the trash")
    if is_in_copies(store, phrase):
        traces.append("backup or log")
    return traces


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
            with changing(store, Actor.PERSON, "forget") as change:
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
