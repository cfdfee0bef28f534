"""Finding and mending what is amiss in the tree."""

from hindbrain_store.journal import Change, changing
from hindbrain_store.language_model.spending import is_on
from hindbrain_store.lookup import find
from hindbrain_store.states import Actor
from hindbrain_store.store import Progress, Store, no_progress
from hindbrain_store.summaries.editing import MODEL, basis, reword
from hindbrain_store.summaries.fields import VERSION
from hindbrain_store.summaries.models import Rewrite, SummaryProblem
from hindbrain_store.summaries.pending import MAX_ATTEMPTS, try_session
from hindbrain_store.summaries.rewriting import draft
from hindbrain_store.summaries.tree import KEPT_APART, get_node, settle

SET_ASIDE, FALLBACK, BROKEN_LINK = "set aside", "fallback", "broken link"
_SHOWN = "FROM summaries m CROSS JOIN records r ON r.key = m.record WHERE NOT r.trashed"
_NO_PARENT, _NO_SOURCE = "Its parent is gone, or is not above it in this project", "Some of its events are gone"
_QUERIES = (
    (
        SET_ASIDE,
        "SELECT r.id, 'Summarising it failed ' || attempts || ' times: ' || error FROM summary_failures"
        f" JOIN sessions r ON key = session WHERE version = {VERSION} AND attempts >= {MAX_ATTEMPTS} AND NOT trashed",
    ),
    (FALLBACK, f"SELECT r.id, fallback {_SHOWN} AND fallback != '' AND revision IS NULL"),
    (
        BROKEN_LINK,
        f"""SELECT r.id, '{_NO_PARENT}' {_SHOWN} AND parent != {KEPT_APART} AND NOT EXISTS (
        SELECT 1 FROM summaries above JOIN records a ON a.key = above.record
        WHERE a.key = m.parent AND a.project = r.project AND above.depth > m.depth)""",
    ),
)
_LOST_EVENTS = f"""SELECT r.id, '{_NO_SOURCE}' {_SHOWN} AND depth = 0 AND EXISTS (
    SELECT 1 FROM json_each(sources) source
    WHERE NOT EXISTS (SELECT 1 FROM records e WHERE e.id = source.value AND e.session = r.session AND NOT e.trashed))"""


def problems(store: Store, project: str | None, *, thorough: bool = True) -> list[SummaryProblem]:
    """Being thorough looks up every summarised event."""
    return [
        SummaryProblem(id=found, kind=kind, detail=detail)
        for kind, query in (*_QUERIES, *[(BROKEN_LINK, _LOST_EVENTS)] * thorough)
        for found, detail in store.db.rows(f"{query} AND {store.scope(project)}")
    ]


def repair(store: Store, project: str | None, progress: Progress = no_progress) -> list[SummaryProblem]:
    """Returns the problems that were mended."""
    found = problems(store, project)
    refused = [problem.id for problem in found if problem.kind == FALLBACK and is_on(store)]
    drafts = {}
    for done, summary_id in enumerate(refused):
        progress("Rewording", done, len(refused))
        drafts[summary_id] = draft(store, summary_id)
    with changing(store, Actor.PERSON, "repair") as change:
        # Checked together and first: mending one summary changes the basis of those above it.
        usable = {key: each for key, each in drafts.items() if each.author == MODEL and _is_current(store, each)}
        mended = [problem for problem in found if _mend(change, problem, usable.get(problem.id))]
        settle(store)
    return mended


def _is_current(store: Store, rewrite: Rewrite) -> bool:
    ref = find(store, rewrite.id)
    return bool(ref and basis(store, get_node(store, ref.key)) == rewrite.basis)


def _mend(change: Change, problem: SummaryProblem, rewrite: Rewrite | None) -> bool:
    store = change.store
    if not (ref := find(store, problem.id)):
        return False
    if problem.kind == FALLBACK:
        if not rewrite:
            return False
        reword(change, get_node(store, ref.key), rewrite.new, MODEL)
    elif problem.detail == _NO_PARENT:
        change.set("summaries", ref.key, parent=None)
    elif not (ref.session and try_session(store, ref.session, afresh=True)):
        return False
    change.touch(ref.id, ref.project)
    return True
