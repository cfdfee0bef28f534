"""Wording a summary afresh: by the model if one is on, else from its sources."""

from hindbrain_store.errors import OutOfDateError
from hindbrain_store.journal import changing
from hindbrain_store.language_model.errors import BadReplyError
from hindbrain_store.language_model.spending import is_on
from hindbrain_store.states import Actor
from hindbrain_store.store import Store
from hindbrain_store.summaries.editing import EXTRACT, MODEL, basis, live_node, reword
from hindbrain_store.summaries.models import Rewrite
from hindbrain_store.summaries.reading import get_summaries


def draft(store: Store, given: str) -> Rewrite:
    """Changes no summary."""
    node = live_node(store, given)
    drafted_on, [summary] = basis(store, node), get_summaries(store, [node.id])
    text, author, fallback = store.db.value("SELECT extract FROM summaries WHERE record = ?", node.key), EXTRACT, ""
    if is_on(store):
        from hindbrain_store.language_model.wording import model_wording

        try:
            text, author = model_wording(store, summary), MODEL
        except BadReplyError as error:
            fallback = str(error)
    return Rewrite(id=node.id, old=summary.text, new=text, author=author, fallback=fallback, basis=drafted_on)


def accept(store: Store, rewrite: Rewrite) -> None:
    with changing(store, Actor.PERSON, "rewrite") as change:
        node = live_node(store, rewrite.id)
        if basis(store, node) != rewrite.basis:
            raise OutOfDateError(f"{node.id} has changed since the new wording was drafted; rewrite it again")
        reword(change, node, rewrite.new, rewrite.author)
