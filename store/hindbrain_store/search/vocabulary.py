"""The store's own words: completing, correcting and inflecting what was typed."""

from hindbrain_store.store import Store, as_list

_BEGINNING = "FROM words WHERE word >= ?1 AND word < ?1 || char(1114111)"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_MIN_CORRECTABLE, _TWO_EDITS_FROM = 4, 8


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

    edits = 1 + (len(word) >= _TWO_EDITS_FROM)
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
    return [found for found, _ in sorted(rows, key=lambda row: (distances[row[0]], -row[1]))[:5]]


def inflections(store: Store, word: str) -> list[str]:
    """The stored words that the index takes for this one."""
    if not (word.isascii() and word.isalpha()) or len(stem := stem_of(store, word)) < 2:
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
