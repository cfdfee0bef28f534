"""The one search behind the app, the command line, the library and MCP."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.projects import project_name
from hindbrain_store.base.text import estimate_tokens, one_line, strings_in
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.english.words import STOP_WORDS, words_in
from hindbrain_store.events.items import brief_item
from hindbrain_store.events.record import headline, subject_of
from hindbrain_store.events.sessions import outline
from hindbrain_store.kinds import Note
from hindbrain_store.ledger.lookup import Ref, look_up
from hindbrain_store.models import Hit, Item
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import withholds_turn
from hindbrain_store.search.embedder import Embedder, ready_embedder
from hindbrain_store.search.index import INDEXES, catch_up_briefly, searchable_text
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import FILTER_NAMES, KINDS, STATES, Query, Scope, parse_query, scope_of
from hindbrain_store.search.ranking import Matches, Neighbour, match_terms, rank
from hindbrain_store.search.scanning import GREP_SECONDS, grep, newest_first, of_sessions, take_session_ids, within
from hindbrain_store.search.terms import Terms, fts_phrase, matcher_for, phrase_of, terms_of
from hindbrain_store.search.vectors import has_vectors, nearest, vector_backlog
from hindbrain_store.states import Status

# Postings scored in each index: few while keys are being pressed, more for the search that settles.
_WORDS_BUDGET = 800
_HYBRID_BUDGET = 5_000
# A nearest vector always exists. Below these similarities it is not shown, with and without words to back it.
_RELATED = 0.2
_RELATED_ALONE = 0.33
_LIKE_WORDS = 12
_MAX_SIGNS = 250
_QUICK_GREP_SECONDS = 0.25

_PREVIEW = 150
_HEADLINE = 60
_LABELLED_NOTES = (Note.THINKING, Note.TITLE, Note.RECAP, Note.PLAN, Note.COMPACTION)
_HITS = """SELECT r.key, r.id, r.kind, form, p.path, s.session_id, source_id, r.at, input, text, f.status
    FROM json_each(?) wanted CROSS JOIN records r ON r.key = wanted.value JOIN texts t ON t.record = r.key
    LEFT JOIN projects p ON p.key = r.project LEFT JOIN sessions s ON s.key = r.session
    LEFT JOIN facts f ON f.record = r.key"""

_SAID_IN = """SELECT r.id FROM evidence e JOIN records r ON r.id = e.event_id
    WHERE e.fact = ? AND NOT r.trashed ORDER BY e.at LIMIT 1"""

_KEPT = 50
_DATES = ("today", "yesterday", "last week", "last month")
_RECENT = "(SELECT * FROM records ORDER BY key DESC LIMIT 3000)"
_STORED_VALUES = {
    "tool": f"SELECT form FROM {_RECENT} WHERE kind = 'tool' AND NOT trashed GROUP BY 1 ORDER BY count(*) DESC",
    "branch": "SELECT branch FROM sessions WHERE branch NOT NULL AND NOT trashed ORDER BY updated_at DESC",
    "agent": "SELECT DISTINCT agent FROM sessions",
    "project": "SELECT path FROM projects",
    "file": f"""SELECT input ->> 'file_path' AS path FROM {_RECENT} JOIN texts ON record = key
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
    indexed = catch_up_briefly(store)
    scope = scope_of(store, query, project, kinds)
    results = Results(notices=[*scope.notices, *([] if indexed else ["The newest records are not indexed yet."])])
    scores: dict[int, float] = {}
    order: Iterable[int] = ()
    named = take_session_ids(store, query, scope)
    if named and (query.chunks or query.phrases or query.values("like")):
        scope = within(scope, named)
    has_words = any(map(words_in, (*query.chunks, *query.phrases))) or query.values("like")
    # The index has no emoji, and no `?.`
    signs = "" if has_words else " ".join([*query.phrases, *query.chunks]).strip()
    pattern = query.pattern or re.escape(signs[:_MAX_SIGNS])
    if pattern:
        seconds = GREP_SECONDS if semantic else _QUICK_GREP_SECONDS
        order, results.matcher, stopped = grep(store, pattern, scope, limit + 1, seconds)
        results.notices += [f"Stopped after {seconds} seconds; narrow it with a filter."] * (stopped and semantic)
    elif has_words:
        scores = _ranked(store, query, scope, results, semantic)
        order = sorted(scores, key=lambda key: (scores[key], key), reverse=True)
    elif named:
        order = of_sessions(store, scope, named)
    elif query.filters or query.excluded:
        order = newest_first(store, scope)
    keys = list(islice(filter(_admitted(store, query), order), limit + 1))
    results.hits = hits_for(store, {key: scores.get(key, 0) for key in keys[:limit]}, results.matcher)
    results.more = len(keys) > limit
    return results


def _ranked(store: Store, query: Query, scope: Scope, results: Results, semantic: bool) -> dict[int, float]:
    embedder = _embedder(store, results.notices) if semantic else None
    examples = dict(_example(store, given) for given in query.values("like"))
    sample = "\n".join(filter(None, examples.values()))
    telling = sorted(
        {word for word in words_in(sample) if word.isalpha()} - STOP_WORDS, key=lambda word: (-len(word), word)
    )
    query.chunks += telling[:_LIKE_WORDS]
    found = terms_of(store, query, scope.condition, embedder.knows if embedder else lambda word: False)
    results.notices[:0] = [f"Showing {meant} for {typed}." for typed, meant in found.corrected.items()]
    results.matcher = matcher_for(store, found.terms)
    matches = match_terms(store, found.terms, scope, _HYBRID_BUDGET if semantic else _WORDS_BUDGET)
    near: list[Neighbour] = []
    if embedder and (meaning := sample or _meaning(query, found, matches, embedder)):
        floor = _RELATED if len(matches.sessions) and len(found.terms) > 2 else _RELATED_ALONE
        near = [each for each in nearest(store, embedder.embed([meaning])[0], scope) if each[2] >= floor]
    scores = rank(store, found.terms, matches, near, scope)
    return {key: score for key, score in scores.items() if key not in examples}


def _example(store: Store, given: str) -> tuple[int, str]:
    """The key and the opening of what `like:` names."""
    # Showing any record takes much of the library, which would slow the start of every search.
    from hindbrain_store.events.items import whole_item

    ref = look_up(store, given)
    return ref.key, "" if ref.trashed else whole_item(store, ref).text[:2000]


def _meaning(query: Query, found: Terms, matches: Matches, embedder: Embedder) -> str:
    """The text to embed; empty where nearness would only add noise: for nonsense, and for a lone identifier."""
    plain = [(term, scores) for term, scores in zip(found.terms, matches.by_term, strict=True) if term.weight > 0.5]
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
    if not store.settings.embeddings:
        return None
    embedder = has_vectors(store) and ready_embedder(store.settings)
    if not embedder:
        notices.append("Searched words only: `hindbrain maintain` fetches the model and makes the vectors.")
        return None
    waiting = vector_backlog(store)
    if waiting > 50:
        notices.append(f"{waiting:,} records have no vectors yet, and are found by their words only.")
    return embedder


def _admitted(store: Store, query: Query) -> Callable[[int], bool]:
    """Whether a record has every quoted phrase and no excluded word. Asked only of the best, one at a time."""

    def has(key: int, expression: str) -> bool:
        return any(store.db.value(f"SELECT 1 FROM {index}(?) WHERE rowid = ?", expression, key) for index in INDEXES)

    required = " AND ".join(fts_phrase(phrase) for text in query.phrases if (phrase := phrase_of(text)))
    excluded = " OR ".join(fts_phrase(phrase) for text in set(query.excluded) if (phrase := phrase_of(text)))
    return lambda key: (not required or has(key, required)) and not (excluded and has(key, excluded))


def hits_for(store: Store, scores: dict[int, float], matcher: Matcher) -> list[Hit]:
    """In the order of `scores`."""
    return [
        Hit(
            id=hit_id,
            kind=kind,
            project=project,
            session_id=session_id,
            source_id=source_id,
            at=to_datetime(at),
            preview=_call_preview(form, arguments, text, matcher)
            if kind == "tool"
            else _label(kind, form, status) + _preview(text, arguments, matcher),
            tokens=estimate_tokens(searchable_text(arguments, text)),
            score=round(scores[key], 4),
        )
        for key, hit_id, kind, form, project, session_id, source_id, at, arguments, text, status in store.db.rows(
            _HITS, as_list(scores)
        )
    ]


def _label(kind: str, form: str, status: str | None) -> str:
    if status and status != Status.ACTIVE:
        return f"[{status}] "
    return f"[{form}] " if kind == "note" and form in _LABELLED_NOTES else ""


def _preview(text: str, more: str | None, matcher: Matcher) -> str:
    """`more` has the body of the topic file that a fact describes."""
    if more and not matcher.finds(text) and matcher.finds(body := searchable_text(more, "")):
        return f"{one_line(text, _HEADLINE)} → {matcher.excerpt(body, _PREVIEW - _HEADLINE // 2)}"
    return matcher.excerpt(text, _PREVIEW)


def _call_preview(tool: str, arguments: str, output: str, matcher: Matcher) -> str:
    fields = json.loads(arguments)
    subject = subject_of(fields)
    if len(subject) > _HEADLINE and subject.startswith("/") and " " not in subject:  # A path tells most at its end.
        fields = {"path": "…" + subject[1 - _HEADLINE :]}
    lead = headline(tool, fields, _HEADLINE)
    rest = [text for text in strings_in(json.loads(arguments)) if text != subject or text not in lead]
    places = [output, *rest]
    shown = output if matcher.spans(lead) else next((text for text in places if matcher.finds(text)), output)
    return " → ".join(filter(None, (lead, matcher.excerpt(shown, _PREVIEW - _HEADLINE // 2))))


def timeline(store: Store, ref: Ref, before: int, after: int) -> list[Item]:
    """A line for each event around `ref`; for a fact, around where it was first said; for a session, from its start."""
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash")
    if ref.kind == "fact" and (said_in := store.db.value(_SAID_IN, ref.key)):
        ref = look_up(store, said_in)
    if not ref.session:
        raise InvalidInputError(f"{ref.id} belongs to no session, so nothing happened around it")
    ids = [entry.id for entry in outline(store, store.db.value("SELECT id FROM sessions WHERE key = ?", ref.session))]
    place = ids.index(ref.id) if ref.id in ids else 0
    return [
        brief_item(store, look_up(store, each))
        for each in ids[max(0, place - max(0, before)) : place + max(0, after) + 1]
    ]


def earlier_queries(store: Store) -> list[str]:
    """Latest first."""
    return store.db.column("SELECT text FROM queries ORDER BY at DESC")


def keep_query(store: Store, text: str) -> None:
    if withholds_turn(text) or not (text := PrivacyFilter(store.settings).text(text, typed=True).strip()):
        return
    with suppress(StoreError), store.db.transaction():
        store.db.run(
            "INSERT OR REPLACE INTO queries SELECT ?, max(?, ifnull(max(at) + 1, 0)) FROM queries", text, store.now()
        )
        store.db.run("DELETE FROM queries WHERE text NOT IN (SELECT text FROM queries ORDER BY at DESC LIMIT ?)", _KEPT)


def complete(store: Store, text: str) -> str | None:
    """`text`, continued by a filter's name or value, or else into an earlier query."""
    word = text.rpartition(" ")[2].lstrip("-")
    name, colon, begun = word.partition(":")
    values = _values(store, name) if colon else [f"{each}:" for each in FILTER_NAMES if len(word) > 1]
    begun = begun if colon else word
    value = next((value for value in values if value.lower().startswith(begun.lower())), None)
    if value:
        return text + value[len(begun) :]
    return next((query for query in earlier_queries(store) if text and query.startswith(text)), None)


def _values(store: Store, name: str) -> list[str]:
    if name not in _STORED_VALUES:
        return list({"kind": KINDS, "is": tuple(STATES), "since": _DATES, "until": _DATES}.get(name, ()))
    values = store.db.column(_STORED_VALUES[name])
    return list(map(project_name, values)) if name in ("project", "file") else values
