"""Moving things to the trash and back. Trashed rows stay where they are, so importing them again adds nothing."""

import json
from collections.abc import Iterable, Sequence

from hindbrain_store.capture.writer import WITH_SOURCE
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.forgetting.models import TrashItem
from hindbrain_store.items import brief_item
from hindbrain_store.journal import TRASH, Change, changing
from hindbrain_store.lookup import Ref, find, resolve
from hindbrain_store.models import Item
from hindbrain_store.privacy.filter import PrivacyFilter, storable
from hindbrain_store.store import Store, as_list
from hindbrain_store.text import strings_in
from hindbrain_store.times import to_datetime

TRASHED, RESTORED = "trashed", "restored"
_IN_TRASH = f"""FROM tombstones t LEFT JOIN records r USING (id) LEFT JOIN sessions s USING (id)
    LEFT JOIN journal j ON j.key = t.entry LEFT JOIN journal_details d ON d.entry = t.entry
    WHERE t.state = '{TRASHED}' AND ifnull(r.key, s.key) IS NOT NULL"""


def containing(store: Store, text: str, project: str | None) -> list[Ref]:
    """Live events and facts that hold `text` literally, in any letter case. Summaries are rebuilt, not matched."""
    if not text.strip():
        raise InvalidInputError("Give some text to forget")
    needle = storable(text).casefold()
    rows = store.db.stream(
        "SELECT id, kind, r.key, project, session, trashed, input, text,"
        " iif(kind = 'fact', (SELECT group_concat(quote, char(10)) FROM evidence WHERE fact = r.key), meta)"
        f" FROM records r JOIN texts ON record = r.key WHERE {store.scope_with_global(project)}"
        " AND NOT trashed AND kind != 'summary'"
    )
    return [
        Ref(*ref)
        for *ref, arguments, body, extra in rows
        if any(needle in part.casefold() for part in (body, extra or "", *strings_in(json.loads(arguments or "{}"))))
    ]


def forgettable(store: Store, ids: Iterable[str]) -> list[Ref]:
    refs = list(dict.fromkeys(resolve(store, given) for given in ids))
    for ref in refs:
        if ref.kind in ("proposal", "journal"):
            raise InvalidInputError(f"{ref.id} is not something that can be forgotten")
    return refs


def forget(store: Store, refs: Sequence[Ref], actor: str, reason: str = "") -> list[Item]:
    with changing(store, actor, "forget", PrivacyFilter(store.settings).text(reason, typed=True)) as change:
        items = [brief_item(store, ref) for ref in refs]
        return [item for item in items if set_trashed(change, item.id, True)]


def restore(store: Store, ids: Iterable[str], actor: str) -> list[Item]:
    with changing(store, actor, "restore") as change:
        refs = forgettable(store, ids)
        for ref in refs:
            if not set_trashed(change, ref.id, False):
                hint = "went to the trash with its source; restore that" if ref.trashed else "is not in the trash"
                raise InvalidInputError(f"{ref.id} {hint}")
    return [brief_item(store, ref._replace(trashed=0)) for ref in refs]


def set_trashed(change: Change, target: str, trashed: bool, at: int | None = None) -> bool:
    """False if it was so already, or is gone."""
    db, ref = change.store.db, find(change.store, target)
    if not ref or (ref.trashed == 1) == trashed:
        return False
    if ref.kind == "session":
        db.update("sessions", ref.key, trashed=trashed)
        before, after = (0, WITH_SOURCE) if trashed else (WITH_SOURCE, 0)
        db.run("UPDATE records SET trashed = ? WHERE session = ? AND trashed = ?", after, ref.key, before)
    else:
        session_trashed = db.value("SELECT trashed FROM sessions WHERE key = ?", ref.session)
        db.update("records", ref.key, trashed=1 if trashed else WITH_SOURCE if session_trashed else 0)
    db.run(
        # Always later than the operation it follows, whatever the clock says.
        "INSERT INTO tombstones VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (id) DO UPDATE SET state = ?2, at = max(?3, at + 1), entry = ?4",
        *(ref.id, TRASHED if trashed else RESTORED, at or change.at, change.key),
    )
    change.steps.append([TRASH, ref.id, trashed])
    change.touch(ref.id, ref.project)
    if ref.session:
        change.sessions.add(ref.session)
    return True


def trash_ids(store: Store, project: str | None) -> list[str]:
    """Latest first."""
    scope = store.scope_with_global(project, "ifnull(r.project, s.project)")
    return store.db.column(f"SELECT t.id {_IN_TRASH} AND {scope} ORDER BY t.at DESC, t.rowid")


def get_trash(store: Store, ids: Sequence[str]) -> list[TrashItem]:
    rows = store.db.rows(
        f"SELECT t.id, t.at, ifnull(j.actor, ''), ifnull(d.reason, ''), j.id {_IN_TRASH}"
        " AND t.id IN (SELECT value FROM json_each(?))",
        as_list(ids),
    )
    found = {}
    for target, at, actor, reason, batch in rows:
        item = brief_item(store, resolve(store, target))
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
