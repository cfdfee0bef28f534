"""Search that also knows commits and files: a query that names one leads with the calls behind it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.models import Hit
from hindbrain_store.search import searching
from hindbrain_store.search.searching import Results, hits_for

_COMMIT_OR_PATH = re.compile(r"[0-9a-f]{7,64}|\S*[./]\S+|\S+:\d+(?:-\d+)?")
_MOST_LEADS = 3
_PREVIEW = 150


def search(
    store: Store, text: str, project: str | None, kinds: Sequence[str] = (), limit: int = 20, *, semantic: bool = True
) -> Results:
    """The quick search, without `semantic`, runs at each key and so does not wait for git."""
    results = searching.search(store, text, project, kinds, limit, semantic=semantic)
    wants_calls = not kinds or Kind.TOOL in kinds
    if semantic and wants_calls:
        leads = blamed_hits(store, text, project, results)
        led = {hit.id for hit in leads}
        hits = [*leads, *(hit for hit in results.hits if hit.id not in led)]
        results.hits = hits[:limit]
        results.more = results.more or len(hits) > limit
    return results


def blamed_hits(store: Store, text: str, project: str | None, results: Results) -> list[Hit]:
    target = text.strip()
    if not (project and _COMMIT_OR_PATH.fullmatch(target)):
        return []
    from hindbrain_store.changes.blame import blame

    try:
        found = blame(store, target, project, only_in=project)[:_MOST_LEADS]
    except InvalidInputError:  # It was only a word after all.
        return []
    best = max((hit.score for hit in results.hits), default=0)
    hits = hits_for(store, {look_up(store, each.event).key: best for each in found}, results.matcher)
    previews = {each.event: f"[blame, {each.confidence}] {each.prompt or each.title}" for each in found}
    return [replace(hit, preview=one_line(previews[hit.id], _PREVIEW)) for hit in hits]
