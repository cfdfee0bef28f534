"""From what was typed to the terms that are looked up."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from hindbrain_store.database.store import Store, as_list
from hindbrain_store.english.words import STOP_WORDS, UNSPACED, camel_parts, words_in
from hindbrain_store.search.index import INDEXES
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import Query

_MAX_TERMS = 24
_MAX_BARE_PHRASE = 8
_COMPLETIONS = 8
_CORRECTIONS = 5
_MAX_PREFIX_POSTINGS = 5_000
_PART_WEIGHT = 0.4
_CORRECTED_WEIGHT = 0.8
_COMPLETED_WEIGHT = 0.5

_BEGINNING = "FROM words WHERE word >= ?1 AND word < ?1 || char(1114111)"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{6,64}")
_MIN_CORRECTABLE = 4
_TWO_EDITS_FROM = 8


@dataclass
class Term:
    phrase: str
    weight: float = 1.0
    exact: bool = False
    """An identifier or a quoted phrase: a record that has it beats any that has not."""
    variants: list[str] = field(default_factory=list)
    """Other phrases that count for it, at `variant_weight`."""
    variant_weight: float = 1.0
    prefix: bool = False

    @property
    def is_whole(self) -> bool:
        """It was typed as such, and is no part of an identifier or guess at a phrase."""
        return self.weight > 0.5


@dataclass
class Terms:
    terms: list[Term] = field(default_factory=list)
    corrected: dict[str, str] = field(default_factory=dict)


def fts_phrase(phrase: str) -> str:
    return f'"{phrase}"'  # Only letters, digits and spaces get here.


def phrase_of(text: str) -> str:
    return " ".join(words_in(text))


def phrases_of(texts: Iterable[str]) -> list[str]:
    """Of those that have any words."""
    return [phrase for phrase in map(phrase_of, texts) if phrase]


def terms_of(store: Store, query: Query, condition: str, is_word: Callable[[str], bool]) -> Terms:
    """`is_word` spares real words that the store happens to lack from being corrected."""
    terms = [Term(phrase, exact=True) for phrase in phrases_of(query.phrases)]
    last: Term | None = None
    for chunk in query.chunks:
        found = _chunk_terms(chunk)
        terms += found
        last = next((term for term in reversed(found) if " " not in term.phrase), None)
    if not query.unfinished:
        last = None
    significant = [term for term in terms if term.exact or term.phrase not in STOP_WORDS]
    by_phrase = {term.phrase: term for term in significant or terms}
    result = Terms(list(by_phrase.values())[:_MAX_TERMS])

    def occurs(phrase: str, suffix: str = "") -> bool:
        select = "SELECT 1 FROM {0}(?) CROSS JOIN records r ON r.key = {0}.rowid WHERE {1} LIMIT 1"
        return any(store.db.value(select.format(index, condition), fts_phrase(phrase) + suffix) for index in INDEXES)

    if 1 < len(query.chunks) <= _MAX_BARE_PHRASE and len(significant) > 1 and not query.phrases:
        # A few words may be a phrase that was not put in quotes, such as part of an error message.
        result.terms.append(Term(phrase_of(" ".join(query.chunks)), _PART_WEIGHT, exact=len(query.chunks) > 2))
    for term in result.terms:
        word = term.phrase
        if term.prefix or " " in word or word in map(phrase_of, query.phrases) or re.match(f"[{UNSPACED}]", word):
            continue
        known = any(store.db.value(f"SELECT 1 FROM {index}(?) LIMIT 1", fts_phrase(word)) for index in INDEXES)
        if len(word) > 1 and (term is last or not (known or is_word(word))):
            longer = completions(store, word, _COMPLETIONS)
            term.variants += longer
            term.variant_weight = _COMPLETED_WEIGHT if known else 1
            # The vocabulary has no words with digits, and FTS5's own prefix search reads all that it matches.
            few = len(word) > 3 and len(longer) < _COMPLETIONS
            term.prefix = few and records_beginning(store, word) < _MAX_PREFIX_POSTINGS
            known = known or bool(longer) or (term.prefix and occurs(word, "*"))
        if known or is_word(word):
            continue
        # Only to a word of this scope, so that no other project's vocabulary shows.
        meant = next(filter(occurs, corrections(store, word)), None)
        if meant:
            result.corrected[word] = meant
            term.phrase = meant
            term.weight *= _CORRECTED_WEIGHT
    return result


def matcher_for(store: Store, terms: list[Term]) -> Matcher:
    phrases = [phrase for term in terms for phrase in (term.phrase, *term.variants, *inflections(store, term.phrase))]
    return Matcher(phrases, [term.phrase for term in terms if term.prefix])


def _chunk_terms(chunk: str) -> list[Term]:
    if re.search(f"[{UNSPACED}]", chunk) and not chunk.isascii():
        terms = []
        for piece in re.findall(f"[{UNSPACED}]+|[^{UNSPACED}]+", chunk):
            is_unspaced = re.match(f"[{UNSPACED}]", piece)
            terms += _unspaced_terms(piece) if is_unspaced else _chunk_terms(piece)
        return terms
    words = words_in(re.sub(r"(?<=\w)['’](?:s|t|re|ve|ll|d|m)\b", "", chunk))
    if len(words) == 1 and _HASH.fullmatch(words[0]):  # Its runs of letters and digits mean nothing apart.
        return [Term(words[0], exact=True, prefix=True)]
    parts = [part.lower() for token in re.findall("[A-Za-z0-9]+", chunk) for part in camel_parts(token) or [token]]
    if len(words) == 1 and len(parts) <= 1:
        return [Term(words[0])]
    if not words:
        return []
    if re.fullmatch(r"\W*[^\W_]+(?:[-/,'’][^\W_]+)\W*", chunk) and len(parts) <= len(words):  # opt-in, and/or
        return [Term(" ".join(words), _PART_WEIGHT), *(Term(word) for word in words)]
    whole = Term(" ".join(words), exact=True)
    if parts != words and chunk.isascii():
        whole.variants.append(" ".join(parts))
    split = dict.fromkeys(parts if chunk.isascii() else words)
    return [whole, *(Term(word, _PART_WEIGHT) for word in split if len(word) > 1 and word != whole.phrase)]


def _unspaced_terms(run: str) -> list[Term]:
    """Where its words begin is unknown, so a longer run is also sought by each pair of characters."""
    characters = words_in(run)
    if not characters:
        return []
    pairs = [" ".join(pair) for pair in pairwise(characters)] if len(characters) > 2 else []
    return [Term(" ".join(characters), exact=True), *(Term(pair, _PART_WEIGHT) for pair in pairs)]


def completions(store: Store, prefix: str, limit: int) -> list[str]:
    """The commonest first."""
    return store.db.column(f"SELECT word {_BEGINNING} AND word != ?1 ORDER BY records DESC LIMIT ?2", prefix, limit)


def records_beginning(store: Store, prefix: str) -> int:
    """About how many postings a prefix search would read. FTS5 stems the prefix first."""
    return int(store.db.value(f"SELECT total(records) {_BEGINNING}", stem_of(store, prefix)))


def corrections(store: Store, word: str) -> list[str]:
    """The nearest first, and of those equally near, the commonest."""
    if len(word) < _MIN_CORRECTABLE or not word.isalpha():
        return []
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    edits = 2 if len(word) >= _TWO_EDITS_FROM else 1
    # Reading the whole vocabulary would take too long, so a slip in the first letter must be the only one.
    slips = [
        word[1:],
        word[1] + word[0] + word[2:],
        *(letter + word[cut:] for letter in _LETTERS for cut in (0, 1)),
    ]
    similar = store.db.value(
        f"SELECT group_concat(word, ' ') {_BEGINNING} AND length(word) BETWEEN ?2 - ?3 AND ?2 + ?3",
        word[0],
        len(word),
        edits,
    )
    near = extract(word, [*(similar or "").split(), *slips], scorer=OSA.distance, score_cutoff=edits, limit=None)
    distances = {found: distance for found, distance, _ in near if distance}
    rows = store.db.rows(
        "SELECT word, records FROM words WHERE word IN (SELECT value FROM json_each(?))", as_list(distances)
    )
    records: dict[str, int] = dict(rows)
    return sorted(records, key=lambda found: (distances[found], -records[found]))[:_CORRECTIONS]


def inflections(store: Store, word: str) -> list[str]:
    """The stored words that the index takes for this one."""
    if not (word.isascii() and word.isalpha()):
        return []
    stem = stem_of(store, word)
    if len(stem) < 2:
        return []
    shared = stem[:-1] if len(stem) > 3 else stem
    words = store.db.column(
        f"SELECT word {_BEGINNING} AND length(word) < ?2 ORDER BY records DESC LIMIT 100", shared, len(stem) + 8
    )
    words = [each for each in words if each.isascii()]
    return [each for each, its_stem in zip(words, _stems(store, " ".join(words)), strict=True) if its_stem == stem]


def stem_of(store: Store, phrase: str) -> str:
    """Phrases with one stem are the same to the index."""
    return " ".join(_stems(store, phrase))


def _stems(store: Store, text: str) -> list[str]:
    tokenizer = store.db.connection.fts5_tokenizer("porter", ["unicode61"])
    return [str(stem) for stem in tokenizer(text.encode(), 4, None, include_offsets=False, include_colocated=False)]
