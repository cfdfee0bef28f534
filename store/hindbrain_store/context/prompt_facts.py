"""The few facts and lessons that clearly bear on a prompt. Most prompts get none.

Facts are scanned, not looked up in the index: that knows a new one only after `maintain`.
"""

import os
from collections import Counter

from hindbrain_store.agents.claude_settings import AT_START, FROM_FILES
from hindbrain_store.context.beliefs import loaded_words, loading_in, plain, published_text
from hindbrain_store.context.entries import FACTS, Entry, day
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.english.words import stems_in
from hindbrain_store.facts import GONE
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.told import EXCLUDED_IDS, already_told, quoted
from hindbrain_store.lessons.recall import SHOWN

MOST = 3
_WHY = "It shares the telling words of a prompt."
_PROMPT_END_CHARACTERS = 500
_STEMS = 24
_SCANNED = 5000
_WEIGHED = 30
_RECORD_CHARACTERS = 900
_MUCH = 0.4
_FAIR_PART = 0.14
_RARE = 4
"""A stem in more records than this, and in more than a twentieth of them, singles none out."""
_BODY_CHARACTERS = 4000
"""Of a topic file, whose body is the `input` beside its description."""
_MATCHES = f"""WITH scanned AS MATERIALIZED (
    SELECT key, iif(in_file AND input NOT NULL, text || substr(input, 1, {_BODY_CHARACTERS}), text) AS text FROM (
        SELECT * FROM (SELECT key, {FROM_FILES} AS in_file FROM facts f CROSS JOIN records r ON key = record
            WHERE status = 'active' AND NOT trashed AND {{scope}} AND {{loading}} != '{AT_START}' AND {GONE} IS NULL
            ORDER BY record DESC LIMIT {_SCANNED})
        UNION ALL SELECT * FROM (SELECT key, 0 FROM lessons CROSS JOIN records r ON key = record
            WHERE status = 'active' AND {SHOWN} AND {{scope}} ORDER BY record DESC LIMIT {_SCANNED}))
    CROSS JOIN texts ON record = key)
    SELECT key, {{mask}} FROM scanned"""
_RECORDS = f"""SELECT r.id, kind, at, substr(text, 1, {_RECORD_CHARACTERS + 1}),
    iif({FROM_FILES}, (SELECT file FROM evidence WHERE fact = r.key AND file NOT NULL), NULL),
    iif({FROM_FILES}, substr(input ->> 'body', 1, {_BODY_CHARACTERS}), NULL)
    FROM json_each(?) wanted CROSS JOIN records r ON r.key = wanted.value CROSS JOIN texts t ON t.record = r.key
    LEFT JOIN facts f ON f.record = r.key WHERE r.id NOT IN {EXCLUDED_IDS}"""


def bearing_on(store: Store, project: str, folder: str, session_id: str, prompt: str) -> list[Entry]:
    """Those that the session has not been told already."""
    stems = _asked(prompt)
    if not stems:
        return []
    loading = loading_in(project, folder)
    likely, rare = _scan(store, project, loading, stems)
    if not likely:
        return []
    records = store.db.rows(_RECORDS, as_list(likely))
    loaded = loaded_words(store, project, loading) if any(file for *_, file, _ in records) else set()
    weighed = []
    for record_id, kind, at, text, file, body in records:
        weight, words = _weigh(text, body or "", set(stems), rare)
        if weight and not (file and plain(words) in loaded):
            weighed.append((weight, at, record_id, _line(record_id, kind, at, words, file)))
    if not weighed:
        return []
    # Chosen before what was told is dropped, so that asking again does not dredge up the next best.
    best = sorted(weighed, reverse=True)[:MOST]
    told = already_told(store, session_id)
    published = published_text(project, folder)
    return [
        Entry(record_id, FACTS, line, _WHY)
        for _, _, record_id, line in best
        if record_id not in told and record_id not in published
    ]


def _scan(store: Store, project: str, loading: str, stems: list[str]) -> tuple[list[int], set[str]]:
    """The keys of the records that hold a rare stem, those with most stems first; and which stems are rare.

    For each record SQLite gives a mask, with a bit for each stem that it holds.
    """
    bits = " | ".join(f"((text LIKE ?) << {place})" for place in range(len(stems)))
    sql = _MATCHES.format(mask=bits, scope=store.scope_with_global(project), loading=loading)
    rows = store.db.rows(sql, *map(_pattern, stems))
    masks = Counter(mask for _, mask in rows if mask)
    most_holders = max(_RARE, len(rows) // 20)
    rare = set()
    rare_bits = 0
    for place, stem in enumerate(stems):
        bit = 1 << place
        holders = sum(count for mask, count in masks.items() if mask & bit)
        if holders <= most_holders:
            rare.add(stem)
            rare_bits |= bit
    stems_held = {key: mask.bit_count() for key, mask in rows if mask & rare_bits}
    return sorted(stems_held, key=lambda key: -stems_held[key])[:_WEIGHED], rare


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


def _weigh(text: str, body: str, asked: set[str], rare: set[str]) -> tuple[float, str]:
    """A record's weight, and the words to tell. A long body is told from its line that bears most on the prompt."""
    weight = _weight(asked, set(stems_in(text)), rare)
    if not body or plain(body) == plain(text):
        return weight, text
    lines = body.split("\n")
    weights = [_weight(asked, set(stems_in(line)), rare) for line in lines]
    if len(text) + len(body) > _RECORD_CHARACTERS and max(weights) > weight:
        body = "\n".join(lines[weights.index(max(weights)) :])
    words = body if plain(body).startswith(plain(text)) else f"{text} → {body}"
    return max(weight, *weights), words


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
