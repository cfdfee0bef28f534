"""What keys do to facts and conflicts, in whichever tab shows them."""

from collections.abc import Sequence

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.facts.conflicts import conflicts_about, decide_conflict, get_conflicts
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.facts.writing import promote, set_pinned
from hindbrain_store.ledger.lookup import find
from hindbrain_store.memory import Memory
from hindbrain_tui.app.views.view import Host


def decide(store: Store, host: Host, ids: Sequence[str], *, approve: bool) -> None:
    memory = Memory(store)
    chosen = [ref.id for item in ids if (ref := find(store, item)) and ref.kind in ("fact", "lesson")]
    if not chosen:
        raise InvalidInputError("Select a fact first.")
    (memory.approve if approve else memory.reject)(chosen)
    host.changed(f"{'Approved' if approve else 'Rejected'} {counted(len(chosen), 'fact')}.")


def toggle_pin(store: Store, host: Host, ids: Sequence[str]) -> None:
    facts = _facts(store, ids)
    pinning = not all(fact.pinned for fact in get_facts(store, facts))
    set_pinned(store, facts, pinning)
    host.changed(f"{'Pinned' if pinning else 'Unpinned'} {counted(len(facts), 'fact')}.")


def make_global(store: Store, host: Host, ids: Sequence[str]) -> None:
    if len(facts := _facts(store, ids)) > 1:
        raise InvalidInputError("Select one fact to make it global.")
    host.changed("Now true in every project.", promote(store, facts[0]).id)


def settle_conflict(store: Store, host: Host, target: str) -> None:
    """Ask how to settle a conflict, named by its id or by one of its facts."""
    conflicts = get_conflicts(store, conflicts_about(store, target) or [target])
    if not conflicts:
        raise InvalidInputError("This is in no conflict. Disputed facts are marked ▲.")
    conflict = conflicts[0]
    options = [f"Keep “{one_line(fact.text, 52)}”" for fact in conflict.facts]

    def finish(*, keep: str | None = None, both: bool = False, text: str | None = None) -> None:
        standing = decide_conflict(store, conflict.id, keep=keep, both=both, text=text)
        host.changed("Settled.", standing[0].id)

    def chosen(index: int) -> None:
        if index < len(options):
            finish(keep=conflict.facts[index].id)
        elif index == len(options):
            finish(both=True)
        else:
            host.ask("What is true? It replaces both", conflict.facts[-1].text, lambda text: finish(text=text))

    host.choose("Which is true?", [*options, "Keep both", "Write a third…"], chosen)


def _facts(store: Store, ids: Sequence[str]) -> list[str]:
    facts = [ref.id for item in ids if (ref := find(store, item)) and ref.kind == "fact"]
    if not facts:
        raise InvalidInputError("Select a fact first.")
    return facts
