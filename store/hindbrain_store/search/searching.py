"""The one search behind the app, the command line, the library and MCP; its hits, their timelines, and suggestions.

A search is often a process of its own, so what only `like:`, a timeline or keeping a query needs is imported there.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.projects import project_name
from hindbrain_store.base.text import counted, estimate_tokens, one_line, strings_in
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.english.words import STOP_WORDS, words_in
from hindbrain_store.events.record import headline, subject_of
from hindbrain_store.events.session_row import LONG_IMPORT, count_listed_ahead
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.ledger.lookup import Ref, look_up
from hindbrain_store.models import Hit, Item
from hindbrain_store.search.embedder import Embedder, ready_embedder, uses_meaning
from hindbrain_store.search.index import INDEXES, catch_up_briefly, searchable_text
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import KINDS, STATES, FilterName, Query, Scope, parse_query, scope_of
from hindbrain_store.search.ranking import Matches, Neighbour, Scores, match_terms, rank
from hindbrain_store.search.scanning import (
    GREP_SECONDS,
    grep,
    newest_first,
    of_sessions,
    take_session_ids,
    with_every_term,
    within,
)
from hindbrain_store.search.terms import Term, Terms, fts_phrase, matcher_for, phrases_of, terms_of
from hindbrain_store.search.vectors import has_vectors, nearest
from hindbrain_store.states import Status

# Postings scored in each index: few while keys are being pressed, more for the search that follows.
_WORDS_BUDGET = 800
_HYBRID_BUDGET = 5_000
# A nearest vector always exists. Below these similarities it is not shown, with and without words to back it.
_RELATED = 0.2
_RELATED_ALONE = 0.33
_LIKE_WORDS = 12
_MAX_SIGNS = 250
_QUICK_GREP_SECONDS = 0.25
_WAITING_UNMENTIONED = 50
_MAX_WAITING_COUNTED = 10_000
_WAITING_FOR_VECTORS = "SELECT count(*) FROM (SELECT 1 FROM pending WHERE work = 'vectors' LIMIT ?)"

_PREVIEW = 150
_HEADLINE = 60
_LABELLED_NOTES = (Note.THINKING, Note.TITLE, Note.RECAP, Note.PLAN, Note.COMPACTION)
_HITS = """SELECT r.key, r.id, r.kind, form, p.path, s.session_id, source_id, r.at, input, text, f.status
    FROM json_each(?) wanted CROSS JOIN records r ON r.key = wanted.value JOIN texts t ON t.record = r.key
    LEFT JOIN projects p ON p.key = r.project LEFT JOIN sessions s ON s.key = r.session
    LEFT JOIN facts f ON f.record = r.key"""

_SAID_IN = """SELECT r.id FROM evidence e JOIN records r ON r.id = e.event_id
    WHERE e.fact = ? AND NOT r.trashed ORDER BY e.at LIMIT 1"""

_QUERIES_KEPT = 50
_DATES = ("today", "yesterday", "last week", "last month")
_RECENT = "(SELECT * FROM records ORDER BY key DESC LIMIT 3000)"
_FIXED_VALUES: dict[str, Iterable[str]] = {
    FilterName.KIND: KINDS,
    FilterName.IS: STATES,
    FilterName.SINCE: _DATES,
    FilterName.UNTIL: _DATES,
}
_STORED_VALUES: dict[str, str] = {
    FilterName.TOOL: f"""SELECT form FROM {_RECENT}
        WHERE kind = 'tool' AND NOT trashed GROUP BY 1 ORDER BY count(*) DESC""",
    FilterName.BRANCH: "SELECT branch FROM sessions WHERE branch NOT NULL AND NOT trashed ORDER BY updated_at DESC",
    FilterName.AGENT: "SELECT DISTINCT agent FROM sessions",
    FilterName.PROJECT: "SELECT path FROM projects",
    FilterName.FILE: f"""SELECT input ->> 'file_path' AS path FROM {_RECENT} JOIN texts ON record = key
        WHERE form IN ('Edit', 'Write') AND NOT trashed AND typeof(path) = 'text' GROUP BY 1 ORDER BY count(*) DESC""",
}


@dataclass
class Results:
    hits: list[Hit] = field(default_factory=list)
    matcher: Matcher = field(default_factory=Matcher)
    notices: list[str] = field(default_factory=list)
    """What a person should know of how the search was made."""
    more: bool = False


def search(
    store: Store, text: str, project: str | None, kinds: Sequence[str] = (), limit: int = 20, *, semantic: bool = True
) -> Results:
    """Without `semantic` it is the quick search for while keys are being pressed: by words, on a small budget."""
    if limit < 0:
        raise InvalidInputError("The limit cannot be negative")
    query = parse_query(text, to_datetime(store.now()))
    scope = scope_of(store, query, project, kinds)
    results = Results(notices=list(scope.notices))
    scores = found_keys(store, query, scope, results, limit, semantic=semantic)
    results.hits = hits_for(store, scores, results.matcher)
    return results


def found_keys(
    store: Store, query: Query, scope: Scope, results: Results, limit: int, *, semantic: bool, list_all: bool = False
) -> dict[int, float]:
    """With their scores, best first. Fills in all of `results` but its hits.

    With `list_all`, an empty query gives the whole scope.
    """
    results.notices += _not_searchable_yet(store)
    scores: dict[int, float] = {}
    order: Iterable[int] = ()
    named = take_session_ids(store, query, scope)
    if named and (query.chunks or query.phrases or query.values(FilterName.LIKE)):
        scope = within(scope, named)
    has_words = any(map(words_in, (*query.chunks, *query.phrases))) or bool(query.values(FilterName.LIKE))
    # The index has no emoji, and no `?.`
    signs = "" if has_words else " ".join([*query.phrases, *query.chunks]).strip()
    pattern = query.pattern or re.escape(signs[:_MAX_SIGNS])
    if pattern:
        seconds = GREP_SECONDS if semantic else _QUICK_GREP_SECONDS
        order, results.matcher, stopped = grep(store, pattern, scope, limit + 1, seconds)
        if stopped and semantic:
            results.notices.append(f"Stopped after {seconds} seconds; narrow it with a filter.")
    elif has_words:
        scores, terms = _ranked(store, query, scope, results, semantic)
        order = sorted(scores, key=lambda key: (scores[key], key), reverse=True)
        if not query.values(FilterName.LIKE):
            # Ranking weighs only so many. The others that have every word still count, and can be reached.
            order = chain(order, (key for key in with_every_term(store, terms, scope) if key not in scores))
    elif named:
        order = of_sessions(store, scope, named)
    elif query.filters or query.excluded or list_all:
        order = newest_first(store, scope)
    keys = list(islice(filter(_admitted(store, query), order), limit + 1))
    results.more = len(keys) > limit
    return {key: scores.get(key, 0) for key in keys[:limit]}


def _not_searchable_yet(store: Store) -> list[str]:
    """Indexes what is waiting, if that is quick, and no long import is there to do it."""
    unread = count_listed_ahead(store.db) if store.property(LONG_IMPORT) else 0
    if unread:
        return [f"Not searchable yet: tool output, and {counted(unread, 'session')}."]
    return [] if catch_up_briefly(store) else ["Some records, mostly tool output, are not searchable yet."]


def _ranked(store: Store, query: Query, scope: Scope, results: Results, semantic: bool) -> tuple[Scores, list[Term]]:
    embedder = _embedder(store, results.notices) if semantic else None
    examples = dict(_example(store, given) for given in query.values(FilterName.LIKE))
    sample = "\n".join(text for text in examples.values() if text)
    sample_words = {word for word in words_in(sample) if word.isalpha()} - STOP_WORDS
    query.chunks += sorted(sample_words, key=lambda word: (-len(word), word))[:_LIKE_WORDS]
    found = terms_of(store, query, scope.condition, embedder.knows if embedder else lambda word: False)
    results.notices[:0] = [f"Showing {meant} for {typed}." for typed, meant in found.corrected.items()]
    results.matcher = matcher_for(store, found.terms)
    matches = match_terms(store, found.terms, scope, _HYBRID_BUDGET if semantic else _WORDS_BUDGET)
    near: list[Neighbour] = []
    if embedder:
        meaning = sample or _meaning(query, found, matches, embedder)
        floor = _RELATED if matches.sessions and len(found.terms) > 2 else _RELATED_ALONE
        if meaning:
            closest = nearest(store, embedder.embed([meaning])[0], scope)
            near = [(key, session, similarity) for key, session, similarity in closest if similarity >= floor]
    scores = rank(store, found.terms, matches, near, scope)
    return {key: score for key, score in scores.items() if key not in examples}, found.terms


def _example(store: Store, given: str) -> tuple[int, str]:
    """The key and the opening of what `like:` names."""
    from hindbrain_store.events.items import whole_item

    ref = look_up(store, given)
    return ref.key, "" if ref.trashed else whole_item(store, ref).text[:2000]


def _meaning(query: Query, found: Terms, matches: Matches, embedder: Embedder) -> str:
    """The text to embed; empty where nearness would only add noise: for nonsense, and for a lone identifier."""
    plain = [(term, scores) for term, scores in zip(found.terms, matches.by_term, strict=True) if term.is_whole]
    if not any(not term.exact and (scores or embedder.knows(term.phrase)) for term, scores in plain):
        return ""
    text = " ".join([*query.phrases, *query.chunks])
    # A word that is in much of the scope would draw the vector toward all of it.
    swaps = {
        term.phrase: "" for number, term in enumerate(found.terms) if number in matches.everywhere and len(plain) > 2
    }
    swaps |= found.corrected
    return re.sub(r"([^\W\d_]+)(?:['’]s\b)?", lambda word: swaps.get(word[1].lower(), word[0]), text)


def _embedder(store: Store, notices: list[str]) -> Embedder | None:
    if not uses_meaning(store.settings):
        return None
    embedder = ready_embedder(store.settings) if has_vectors(store) else None
    if not embedder:
        notices.append("Searched words only: `hindbrain maintain` fetches the model and makes the vectors.")
        return None
    waiting = store.db.value(_WAITING_FOR_VECTORS, _MAX_WAITING_COUNTED + 1)
    if waiting > _WAITING_UNMENTIONED:
        amount = f"Over {_MAX_WAITING_COUNTED:,}" if waiting > _MAX_WAITING_COUNTED else f"{waiting:,}"
        notices.append(f"{amount} records have no vectors yet, and are found by their words only.")
    return embedder


def _admitted(store: Store, query: Query) -> Callable[[int], bool]:
    """Whether a record has every quoted phrase and no excluded word. Asked only of the best, one at a time."""

    def has(key: int, expression: str) -> bool:
        return any(store.db.value(f"SELECT 1 FROM {index}(?) WHERE rowid = ?", expression, key) for index in INDEXES)

    required = " AND ".join(map(fts_phrase, phrases_of(query.phrases)))
    excluded = " OR ".join(map(fts_phrase, phrases_of(set(query.excluded))))

    def is_admitted(key: int) -> bool:
        if required and not has(key, required):
            return False
        return not (excluded and has(key, excluded))

    return is_admitted


def hits_for(store: Store, scores: dict[int, float], matcher: Matcher) -> list[Hit]:
    """In the order of `scores`."""
    hits = []
    rows = store.db.rows(_HITS, as_list(scores))
    for key, hit_id, kind, form, project, session_id, source_id, at, arguments, text, status in rows:
        if kind == Kind.TOOL:
            preview = _call_preview(form, arguments, text, matcher)
        else:
            preview = _label(kind, form, status) + _preview(text, arguments, matcher)
        hits.append(
            Hit(
                id=hit_id,
                kind=kind,
                project=project,
                session_id=session_id,
                source_id=source_id,
                at=to_datetime(at),
                preview=preview,
                tokens=estimate_tokens(searchable_text(arguments, text)),
                score=round(scores[key], 4),
            )
        )
    return hits


def _label(kind: str, form: str, status: str | None) -> str:
    if status and status != Status.ACTIVE:
        return f"[{status}] "
    return f"[{form}] " if kind == Kind.NOTE and form in _LABELLED_NOTES else ""


def _preview(text: str, more: str | None, matcher: Matcher) -> str:
    """`more` has the body of the topic file that a fact describes."""
    if more and not matcher.finds(text):
        body = searchable_text(more, "")
        if matcher.finds(body):
            return f"{one_line(text, _HEADLINE)} → {matcher.excerpt(body, _PREVIEW - _HEADLINE // 2)}"
    return matcher.excerpt(text, _PREVIEW)


def _call_preview(tool: str, arguments: str, output: str, matcher: Matcher) -> str:
    fields = json.loads(arguments)
    subject = subject_of(fields)
    if len(subject) > _HEADLINE and subject.startswith("/") and " " not in subject:  # A path tells most at its end.
        fields = {"path": "…" + subject[1 - _HEADLINE :]}
    lead = headline(tool, fields, _HEADLINE)
    rest = [text for text in strings_in(json.loads(arguments)) if text != subject or text not in lead]
    shown = output
    if not matcher.spans(lead):
        shown = next((text for text in (output, *rest) if matcher.finds(text)), output)
    excerpt = matcher.excerpt(shown, _PREVIEW - _HEADLINE // 2)
    return " → ".join(part for part in (lead, excerpt) if part)


def timeline(store: Store, ref: Ref, before: int, after: int) -> list[Item]:
    """A line for each event around `ref`; for a fact, around where it was first said; for a session, from its start."""
    from hindbrain_store.events.items import brief_item
    from hindbrain_store.events.sessions import outline

    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash")
    said_in = store.db.value(_SAID_IN, ref.key) if ref.kind == Kind.FACT else None
    if said_in:
        ref = look_up(store, said_in)
    if not ref.session:
        raise InvalidInputError(f"{ref.id} belongs to no session, so nothing happened around it")
    session_id = store.db.value("SELECT id FROM sessions WHERE key = ?", ref.session)
    ids = [row.id for row in outline(store, session_id)]
    place = ids.index(ref.id) if ref.id in ids else 0
    start = max(0, place - max(0, before))
    end = place + max(0, after) + 1
    return [brief_item(store, look_up(store, each)) for each in ids[start:end]]


def earlier_queries(store: Store) -> list[str]:
    """Latest first."""
    return store.db.column("SELECT text FROM queries ORDER BY at DESC")


def keep_query(store: Store, text: str) -> None:
    from hindbrain_store.privacy.filter import PrivacyFilter
    from hindbrain_store.privacy.spans import withholds_turn

    if withholds_turn(text):
        return
    text = PrivacyFilter(store.settings).text(text, typed=True).strip()
    if not text:
        return
    with suppress(StoreError), store.db.transaction():
        store.db.run(
            "INSERT OR REPLACE INTO queries SELECT ?, max(?, ifnull(max(at) + 1, 0)) FROM queries", text, store.now()
        )
        store.db.run(
            "DELETE FROM queries WHERE text NOT IN (SELECT text FROM queries ORDER BY at DESC LIMIT ?)", _QUERIES_KEPT
        )


def complete(store: Store, text: str) -> str | None:
    """`text`, continued by a filter's name or value, or else into an earlier query."""
    word = text.rpartition(" ")[2].lstrip("-")
    name, colon, begun = word.partition(":")
    if colon:
        values = _values(store, name)
    else:
        begun = word
        values = [f"{each}:" for each in FilterName] if len(word) > 1 else []
    value = next((value for value in values if value.lower().startswith(begun.lower())), None)
    if value:
        return text + value[len(begun) :]
    return next((query for query in earlier_queries(store) if text and query.startswith(text)), None)


def _values(store: Store, name: str) -> list[str]:
    if name not in _STORED_VALUES:
        return list(_FIXED_VALUES.get(name, ()))
    values = store.db.column(_STORED_VALUES[name])
    return list(map(project_name, values)) if name in (FilterName.PROJECT, FilterName.FILE) else values
