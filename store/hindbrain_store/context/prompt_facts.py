"""The few facts and lessons that clearly bear on a prompt, and the near misses. Most prompts get none.

Facts are scanned, not looked up in the index: that knows a new one only after `maintain`.
"""

import os
from collections import Counter

from hindbrain_store.agents.claude_settings import AT_START, FROM_FILES
from hindbrain_store.base.text import counted
from hindbrain_store.context.beliefs import loaded_words, loading_in, plain, published_text
from hindbrain_store.context.entries import (
    DISPUTED,
    EXCLUDED,
    FACTS,
    FEW_WORDS,
    LOADED,
    OTHERS_CLOSER,
    PROPOSED,
    STALE,
    TENTATIVE_FIX,
    TOLD_ALREADY,
    Entry,
    day,
)
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.english.words import stems_in
from hindbrain_store.facts import GONE
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.told import EXCLUDED_IDS, already_told, quoted
from hindbrain_store.lessons.recall import SHOWN

MOST = 3
_NEAR_MISSES = 5
_WEAK_MISSES = 2
_PROMPT_END_CHARACTERS = 500
_STEMS = 24
_SCANNED = 5000
_SCANNED_BARRED = 300
"""Of the records that cannot be told. They are read only to say why, so they may cost little."""
_WEIGHED = 30
_WEIGHED_BARRED = 8
_RECORD_CHARACTERS = 900
_MUCH = 0.4
_FAIR_PART = 0.14
_RARE = 4
"""A stem in more records than this, and in more than a twentieth of them, singles none out."""
_BODY_CHARACTERS = 4000
"""Of a topic file, whose body is the `input` beside its description."""
_BARS = {"proposed": PROPOSED, "disputed": DISPUTED, "tentative": TENTATIVE_FIX, "stale": STALE, "loaded": LOADED}
# `bar` is what keeps a record from being told, whatever the prompt.
_MATCHES = f"""WITH fact AS MATERIALIZED (
    SELECT key, {FROM_FILES} AS in_file, CASE WHEN status != 'active' THEN status
        WHEN {{loading}} = '{AT_START}' THEN 'loaded' WHEN {GONE} NOT NULL THEN 'stale' ELSE '' END AS bar
    FROM facts f CROSS JOIN records r ON key = record
    WHERE status IN ('active', 'proposed', 'disputed') AND NOT trashed AND {{scope}}),
    known AS MATERIALIZED (SELECT * FROM fact UNION ALL SELECT key, 0, iif(status = 'active', '', status)
        FROM lessons CROSS JOIN records r ON key = record WHERE {SHOWN} AND {{scope}}),
    scanned AS MATERIALIZED (
    SELECT key, bar, iif(in_file AND input NOT NULL, text || substr(input, 1, {_BODY_CHARACTERS}), text) AS text FROM (
        SELECT * FROM (SELECT * FROM known WHERE bar = '' ORDER BY key DESC LIMIT {_SCANNED})
        UNION ALL SELECT * FROM (SELECT key, 0, bar FROM known WHERE bar != ''
            ORDER BY bar = 'loaded', key DESC LIMIT {_SCANNED_BARRED}))
    CROSS JOIN texts ON record = key)
    SELECT key, bar, {{mask}} FROM scanned"""
_RECORDS = f"""SELECT r.key, r.id, kind, at, r.id IN {EXCLUDED_IDS}, substr(text, 1, {_RECORD_CHARACTERS + 1}),
    iif({FROM_FILES}, (SELECT file FROM evidence WHERE fact = r.key AND file NOT NULL), NULL),
    iif({FROM_FILES}, substr(input ->> 'body', 1, {_BODY_CHARACTERS}), NULL)
    FROM json_each(?) wanted CROSS JOIN records r ON r.key = wanted.value CROSS JOIN texts t ON t.record = r.key
    LEFT JOIN facts f ON f.record = r.key"""


def bearing_on(store: Store, project: str, folder: str, session_id: str, prompt: str) -> list[Entry]:
    """Those to tell, the closest first; then the near misses, each with its `refusal`."""
    stems = _asked(prompt)
    if not stems:
        return []
    loading = loading_in(project, folder)
    bars, rare = _scan(store, project, loading, stems)
    if not bars:
        return []
    asked = set(stems)
    loaded = None
    close = []
    weak = []
    for key, record_id, kind, at, excluded, text, file, body in store.db.rows(_RECORDS, as_list(bars)):
        weight, shared, words = _weigh(text, body or "", asked, rare)
        why = f"It has {len(shared)} of the prompt's {counted(len(asked), 'telling word')}."
        entry = Entry(record_id, FACTS, _line(record_id, kind, at, words, file), why)
        entry.refusal = EXCLUDED if excluded else _BARS.get(bars[key], "")
        if weight and file and entry.included:
            loaded = loaded_words(store, project, loading) if loaded is None else loaded
            entry.refusal = LOADED if plain(words) in loaded else ""
        if weight:
            close.append((weight, at, record_id, entry))
        elif shared & rare and entry.included:
            entry.refusal = FEW_WORDS
            weak.append((len(shared), at, record_id, entry))
    entries = [entry for *_, entry in sorted(close, reverse=True)]
    _choose(store, project, folder, session_id, [entry for entry in entries if entry.included])
    entries += [entry for *_, entry in sorted(weak, reverse=True)[:_WEAK_MISSES]]
    missed = [entry for entry in entries if not entry.included]
    return [entry for entry in entries if entry.included] + missed[:_NEAR_MISSES]


def _choose(store: Store, project: str, folder: str, session_id: str, entries: list[Entry]) -> None:
    if not entries:
        return
    told = already_told(store, session_id)
    published = published_text(project, folder)
    # Places are given out before what was told is dropped, so that asking again does not dredge up the next best.
    for place, entry in enumerate(entries):
        if entry.id in published:
            entry.refusal = LOADED
        elif entry.id in told:
            entry.refusal = TOLD_ALREADY
        elif place >= MOST:
            entry.refusal = OTHERS_CLOSER


def _scan(store: Store, project: str, loading: str, stems: list[str]) -> tuple[dict[int, str], set[str]]:
    """By key, the bar of each record that holds the most stems, a rare one among them; and which stems are rare.

    For each record SQLite gives a mask, with a bit for each stem that it holds.
    """
    bits = " | ".join(f"((text LIKE ?) << {place})" for place in range(len(stems)))
    sql = _MATCHES.format(mask=bits, scope=store.scope_with_global(project), loading=loading)
    rows = store.db.rows(sql, *map(_pattern, stems))
    masks = Counter(mask for _, bar, mask in rows if not bar)
    most_holders = max(_RARE, masks.total() // 20)
    rare = set()
    rare_bits = 0
    for place, stem in enumerate(stems):
        bit = 1 << place
        holders = sum(count for mask, count in masks.items() if mask & bit)
        if holders <= most_holders:
            rare.add(stem)
            rare_bits |= bit
    holding = sorted((row for row in rows if row[2] & rare_bits), key=lambda row: -row[2].bit_count())
    free = [(key, bar) for key, bar, _ in holding if not bar]
    barred = [(key, bar) for key, bar, _ in holding if bar]
    return dict(free[:_WEIGHED] + barred[:_WEIGHED_BARRED]), rare


def _pattern(stem: str) -> str:
    """LIKE folds the case of ASCII only, so another script's first letter, which may be a capital, is left off."""
    first = stem[0]
    if first.isascii() or first.upper() == first:
        return f"%{stem}%"
    return f"%{stem[1:]}%"


def _asked(prompt: str) -> list[str]:
    """What is pasted is seldom the question, which stands at one end or the other."""
    prompt = " ".join(prompt.split("```")[::2])
    if len(prompt) <= 2 * _PROMPT_END_CHARACTERS:
        stems = stems_in(prompt)
        if len(stems) <= _STEMS:
            return stems
    head = stems_in(prompt[:_PROMPT_END_CHARACTERS])
    tail = stems_in(prompt[-_PROMPT_END_CHARACTERS:])
    return list(dict.fromkeys([*head[: _STEMS // 2], *tail[-_STEMS // 2 :]]))


def _weigh(text: str, body: str, asked: set[str], rare: set[str]) -> tuple[float, set[str], str]:
    """A record's weight, the stems that it shares, and the words to tell.

    A long body is told from its line that bears most on the prompt.
    """
    held = set(stems_in(text))
    weight = _weight(asked, held, rare)
    if not body or plain(body) == plain(text):
        return weight, asked & held, text
    lines = body.split("\n")
    held_by_line = [set(stems_in(line)) for line in lines]
    weights = [_weight(asked, each, rare) for each in held_by_line]
    if len(text) + len(body) > _RECORD_CHARACTERS and max(weights) > weight:
        body = "\n".join(lines[weights.index(max(weights)) :])
    words = body if plain(body).startswith(plain(text)) else f"{text} → {body}"
    return max(weight, *weights), asked & held.union(*held_by_line), words


def _weight(asked: set[str], held: set[str], rare: set[str]) -> float:
    """Zero unless the shared words are much of the record, or much of the prompt and a fair part of the record."""
    shared = asked & held
    if not shared & rare:
        return 0
    of_prompt = len(shared) / len(asked)
    of_record = len(shared) / len(held)
    if len(shared) == 1:
        enough = of_prompt == 1 and of_record >= _FAIR_PART
    else:
        enough = of_record >= _MUCH or (of_record >= _FAIR_PART and (of_prompt >= _MUCH or len(shared) > 3))
    identifier = any("_" in stem for stem in shared & rare)
    if not (enough or identifier):
        return 0
    return len(shared) + len(shared & rare) + of_record


def _line(record_id: str, kind: str, at: int, text: str, file: str | None) -> str:
    words = quoted(text[:_RECORD_CHARACTERS])
    if len(text) > _RECORD_CHARACTERS:
        words += "…"
    if kind == Kind.LESSON:
        words = f"Lesson: {words}"
    if file:
        words += f" (from {quoted(os.path.basename(file))})"
    return f"- {words} [{record_id}, {day(at)}]"
