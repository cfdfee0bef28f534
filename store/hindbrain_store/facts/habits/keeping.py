"""A stored habit's text: the owner's rewording, or else that of an example which has not been forgotten.

A rewording is kept in `texts.meta`, and the text follows it outside the journal, whose details must not keep an
example's words.
"""

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.database.pending import Work, mark_done, pending_items
from hindbrain_store.database.store import Store, to_json
from hindbrain_store.facts.habits.asking import FEWEST_SESSIONS, LONGEST, as_rule
from hindbrain_store.facts.habits.wording import typical_wording
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.statements import index_entities
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.models import Fact
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.states import Actor, FactOrigin, Status

UNTOUCHED = "(status = 'proposed' AND trashed != 1 AND meta IS NULL)"
"""An SQL condition on a habit: the owner has done nothing with it, so it may be changed or withdrawn."""
_HABIT = f"""SELECT text, meta ->> 'wording', {UNTOUCHED} FROM records CROSS JOIN facts f ON f.record = key
    CROSS JOIN texts t ON t.record = key WHERE key = ?"""
_EXAMPLES = "SELECT quote, trashed FROM evidence CROSS JOIN records ON id = event_id WHERE fact = ?"


def reword_habit(store: Store, given: str, text: str) -> Fact:
    """It goes on waiting, with its examples."""
    with changing(store, Actor.PERSON, "reword") as change:
        ref = look_up(store, given, Kind.FACT)
        habit = get_fact(store, ref.id)
        if habit.origin != FactOrigin.REPEATED or habit.status != Status.PROPOSED or ref.trashed:
            raise InvalidInputError(f"{ref.id} is no habit that waits for review; `remember --replaces` edits a fact")
        wording = " ".join(checked_text(store, text, what="A wording", project=habit.project).split())
        if len(wording) > LONGEST:
            raise InvalidInputError(f"A habit is at most {LONGEST} characters long")
        change.set("texts", ref.key, meta=to_json({"wording": wording}))
        change.touch(ref.id, ref.project)
    return get_fact(store, ref.id)


def follow_examples(store: Store) -> None:
    """For the habits that were reworded, or whose examples have gone or returned. Call inside a transaction."""
    for key in pending_items(store.db, Work.EXAMPLES):
        habit = store.db.row(_HABIT, key)
        if habit:
            _follow(store, key, *habit)
        mark_done(store.db, Work.EXAMPLES, key)


def _follow(store: Store, key: int, text: str, rewording: str | None, untouched: int) -> None:
    examples = store.db.rows(_EXAMPLES, key)
    live = [quote for quote, trashed in examples if not trashed]
    quotes = live or [quote for quote, _ in examples]  # With none live, it is in the trash along with them.
    if not quotes or (untouched and len(live) < FEWEST_SESSIONS):
        store.db.run("DELETE FROM records WHERE key = ?", key)
    elif rewording:
        set_text(store, key, rewording)
    elif text not in map(as_rule, quotes):
        set_text(store, key, typical_wording(quotes))


def set_text(store: Store, key: int, text: str) -> None:
    habit_id, old = store.db.rows("SELECT id, text FROM records JOIN texts ON record = key WHERE key = ?", key)[0]
    if text == old:
        return
    store.db.update("texts", key, text=text)
    store.db.update("records", key, digest=fingerprint(text))
    store.db.update("facts", key, object=text)
    store.db.run("UPDATE proposals SET text = ? WHERE text = ? AND instr(targets, ?)", text, old, habit_id)
    index_entities(store, key, text)
