"""Choosing what to forget, and moving it to the trash and back."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.ids import FACT
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.events import spool
from hindbrain_store.events.items import brief_item
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.traces import keep_waiting, projects_holding, records_holding, traces_of
from hindbrain_store.forgetting.verifying import is_in_copies
from hindbrain_store.kinds import FORGETTABLE_KINDS, Kind
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import Ref, find_all, look_up
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.models import Effects, Fact, Item, Proposal, TrashItem, Whereabouts
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.review.proposals import file_proposal
from hindbrain_store.search.query import parse_query, scope_of
from hindbrain_store.states import UNCLOSED, Action, Actor, Finding, ProposalState

_IN_TRASH = """FROM tombstones t LEFT JOIN records r USING (id) LEFT JOIN sessions s USING (id)
    LEFT JOIN journal j ON j.key = t.entry LEFT JOIN journal_details d ON d.entry = t.entry
    WHERE t.state = 'trashed' AND ifnull(r.key, s.key) IS NOT NULL"""

# Leaves are most of what is derived, and only those of the sessions concerned can change.
_DERIVED = """SELECT id, kind, text FROM (SELECT record FROM facts UNION ALL SELECT record FROM lessons
    UNION ALL SELECT record FROM summaries WHERE depth
    UNION ALL SELECT key FROM records WHERE kind = 'summary' AND session IN (SELECT value FROM json_each(?)))
    JOIN texts USING (record) JOIN records ON key = record WHERE NOT trashed"""


class _TrialOver(Exception):
    """Rolls back a trial of forgetting."""


def forget(
    store: Store,
    refs: Sequence[Ref],
    actor: str,
    reason: str = "",
    *,
    edit_files: bool = False,
    phrase: Phrase | None = None,
    project: str | None = None,
    in_place: bool = False,
) -> list[Item]:
    """`phrase` waits for the purge, which erases it from the rest of `project`. `in_place` keeps the other words."""
    from hindbrain_store.memory_files.edits import FileEditor

    with changing(store, actor, "forget", PrivacyFilter(store.settings).text(reason, typed=True)) as change:
        items = [brief_item(store, ref) for ref in refs]
        editor = FileEditor(store, change.files)
        for ref in refs:
            if not ref.trashed:  # Left from a removal that was undone; a restore must not act on it.
                store.db.run("DELETE FROM retired_text WHERE fact = ?", ref.id)
            if edit_files and editor.retire(ref.id):
                change.touch(ref.id, ref.project)
        if phrase and in_place:
            from hindbrain_store.forgetting.replacing import replace_phrase

            replace_phrase(change, refs, phrase)
            moved = [item for item in items if not item.trashed]
        else:
            moved = [item for item in items if set_trashed(change, item.id, True)]
        if phrase:
            keep_waiting(change, phrase, project)
        return moved


def restore(store: Store, ids: Iterable[str], actor: str) -> list[Item]:
    from hindbrain_store.memory_files.edits import FileEditor

    with changing(store, actor, "restore") as change:
        refs = list(dict.fromkeys(ref for given in ids for ref in _with_batch(store, look_up(store, given))))
        editor = FileEditor(store, change.files)
        for ref in refs:
            if not set_trashed(change, ref.id, False):
                hint = "went to the trash with its source; restore that" if ref.trashed else "is not in the trash"
                raise InvalidInputError(f"{ref.id} {hint}")
            editor.put_back(ref.id)
    return [brief_item(store, ref) for ref in find_all(store, [each.id for each in refs])]


def _with_batch(store: Store, ref: Ref) -> list[Ref]:
    """For a journal entry, what it trashed; if nothing is left of that, the entry itself, which is then refused."""
    if ref.kind != Kind.JOURNAL:
        return [ref]
    batch = store.db.column(f"SELECT t.id {_IN_TRASH} AND t.entry = ?", ref.key)
    return [look_up(store, each) for each in batch] or [ref]


def trash_ids(store: Store, project: str | None) -> list[str]:
    """Latest first."""
    scope = store.scope_with_global(project, "ifnull(r.project, s.project)")
    return store.db.column(f"SELECT t.id {_IN_TRASH} AND {scope} ORDER BY t.at DESC, t.rowid")


def first_of_batches(store: Store, ids: Sequence[str]) -> list[str]:
    """Those that did not go to the trash together with the one before them."""
    rows = store.db.rows("SELECT t.id, entry FROM json_each(?) j CROSS JOIN tombstones t ON t.id = value", as_list(ids))
    return [next(batch)[0] for _, batch in groupby(rows, lambda row: row[1])]


def get_trash(store: Store, ids: Sequence[str]) -> list[TrashItem]:
    rows = store.db.rows(
        f"SELECT t.id, t.at, ifnull(j.actor, ''), ifnull(d.reason, ''), j.id {_IN_TRASH}"
        " AND t.id IN (SELECT value FROM json_each(?))",
        as_list(ids),
    )
    found = {}
    for target, at, actor, reason, batch in rows:
        item = brief_item(store, look_up(store, target))
        found[target] = TrashItem(
            id=target,
            kind=item.kind,
            preview=item.text,
            project=item.project,
            trashed_at=to_datetime(at),
            actor=actor,
            reason=reason,
            batch=batch,
        )
    return [found[target] for target in ids if target in found]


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
    return records_holding(store, phrase, f"{scope.condition} AND (kind != 'summary' OR {worded})", live_quotes=True)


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
    refs = list(dict.fromkeys(look_up(store, given) for given in ids))
    for ref in refs:
        if ref.kind not in FORGETTABLE_KINDS:
            raise InvalidInputError(f"{ref.id} is not something that can be forgotten")
    return refs


def effects_of(store: Store, refs: Sequence[Ref]) -> Effects:
    """Found by forgetting in a transaction that is then rolled back."""
    from hindbrain_store.memory_files.edits import place_of

    places = [place_of(store, ref.id) for ref in refs]
    files = sorted({place[0] for place in places if place})
    sessions = as_list({ref.session for ref in refs})
    before = store.db.rows(_DERIVED, sessions)
    chosen = {ref.id for ref in refs}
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


def protected_facts(store: Store, refs: Sequence[Ref]) -> list[str]:
    """The pinned or published facts that forgetting `refs` would remove or reword."""
    effects = effects_of(store, refs)
    touched = [*(ref.id for ref in refs), *effects.hidden, *effects.rebuilt]
    facts = get_facts(store, [each for each in touched if each.startswith(FACT)])
    files = {path: _read(path) for path in map(Path, store.db.column("SELECT path FROM publications"))}
    return [fact.id for fact in facts if fact.status in UNCLOSED and (fact.pinned or _is_published(fact, files))]


def request_removal(store: Store, refs: Sequence[Ref], protected: Sequence[str], project: str) -> str:
    """Files the whole request as one proposal, and returns its id."""
    others = [ref for ref in refs if ref.id not in protected]
    reason = "The agent asked to forget what you pinned or published."
    if others:
        named = one_line(", ".join(f"{ref.kind} {ref.id}" for ref in others), 300)
        reason += f" Approving also trashes {counted(len(others), 'other record')}: {named}"
    targets = [*protected, *(ref.id for ref in others)]
    proposal = Proposal(
        action=Action.REMOVE,
        finding=Finding.REQUESTED,
        targets=targets,
        reason=reason,
        project=project,
        actor=Actor.AGENT,
    )
    with store.db.transaction():
        proposal_id = file_proposal(store, proposal)
        # It takes the place of a finding about the same facts, which a pin would keep out of Review.
        pending = store.db.column(
            "UPDATE proposals SET finding = ?, reason = ?, actor = ?, kept = NULL WHERE id = ? AND state = ?"
            " RETURNING id",
            Finding.REQUESTED,
            reason,
            Actor.AGENT,
            proposal_id,
            ProposalState.PENDING,
        )
    if not pending:
        raise InvalidInputError("The user has decided on this before, so only they can forget it now")
    return proposal_id


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _is_published(fact: Fact, files: dict[Path, bytes | None]) -> bool:
    for path, content in files.items():
        if content is None:  # It may be on another branch, with any of its project's facts.
            if fact.project and path.is_relative_to(Path(fact.project, ".claude")):
                return True
        elif f"[{fact.id}]".encode() in content:
            return True
    return False
