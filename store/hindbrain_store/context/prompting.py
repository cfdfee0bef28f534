"""The few facts and lessons that clearly bear on a prompt. Most prompts get none.

Facts are scanned, not looked up in the index: that knows a new one only after `maintain`.
"""

from collections import Counter

from hindbrain_store.context.beliefs import FROM_FILES, published_text
from hindbrain_store.context.entries import EXCLUDED_IDS, FACTS, Entry, day
from hindbrain_store.context.topics import stems_in
from hindbrain_store.injection import already_told, quoted
from hindbrain_store.lessons.recall import STANDING
from hindbrain_store.privacy.spans import remove_spans, withholds_turn
from hindbrain_store.store import Store, as_list

MOST = 3
_WHY = "It shares the telling words of a prompt."
_PROMPT_END_CHARACTERS, _STEMS = 500, 24
_SCANNED, _WEIGHED, _RECORD_CHARACTERS = 5000, 30, 900
_MUCH, _FAIR_PART = 0.4, 0.14
_RARE = 4
"""A stem in more records than this, and in more than a twentieth of them, singles none out."""
_MATCHES = f"""SELECT key, {{mask}} FROM (
    SELECT * FROM (SELECT key FROM facts f CROSS JOIN records r ON key = record WHERE status = 'active' AND NOT trashed
        AND NOT {FROM_FILES} AND {{scope}} ORDER BY record DESC LIMIT {_SCANNED})
    UNION ALL SELECT * FROM (SELECT key FROM lessons CROSS JOIN records r ON key = record WHERE status = 'active'
        AND {STANDING} AND {{scope}} ORDER BY record DESC LIMIT {_SCANNED})) CROSS JOIN texts ON record = key"""
_RECORDS = f"""SELECT r.id, kind, at, substr(text, 1, {_RECORD_CHARACTERS + 1}) FROM json_each(?) wanted
    CROSS JOIN records r ON r.key = wanted.value CROSS JOIN texts ON record = r.key WHERE r.id NOT IN {EXCLUDED_IDS}"""


def bearing_on(store: Store, project: str, folder: str, session_id: str, prompt: str) -> list[Entry]:
    """Those that the session has not been told already."""
    if withholds_turn(prompt) or not (stems := _asked(remove_spans(prompt, typed=True))):
        return []
    # LIKE folds the case of ASCII only, so another script's first letter, which may be a capital, is left off.
    patterns = [f"%{stem if stem[0].isascii() or stem[0].upper() == stem[0] else stem[1:]}%" for stem in stems]
    mask = " | ".join(f"((text LIKE ?) << {place})" for place in range(len(stems)))
    rows = store.db.rows(_MATCHES.format(mask=mask, scope=store.scope_with_global(project)), *patterns)
    masks = Counter(found for _, found in rows if found)
    holders = [sum(count for found, count in masks.items() if found >> place & 1) for place in range(len(stems))]
    rare = {stem for stem, count in zip(stems, holders, strict=True) if count <= max(_RARE, len(rows) // 20)}
    rare_mask = sum(1 << place for place, stem in enumerate(stems) if stem in rare)
    likely = sorted((row for row in rows if row[1] & rare_mask), key=lambda row: -row[1].bit_count())[:_WEIGHED]
    weighed = [
        (weight, at, record_id, kind, text)
        for record_id, kind, at, text in store.db.rows(_RECORDS, as_list(key for key, _ in likely))
        if (weight := _weight(set(stems), set(stems_in(text)), rare))
    ]
    if not weighed:
        return []
    # Chosen before what was told is dropped, so that asking again does not dredge up the next best.
    best, told, published = (
        sorted(weighed, reverse=True)[:MOST],
        already_told(store, session_id),
        published_text(project, folder),
    )
    return [
        Entry(record_id, FACTS, _line(record_id, kind, at, text), _WHY)
        for _, at, record_id, kind, text in best
        if record_id not in told and record_id not in published
    ]


def _asked(prompt: str) -> list[str]:
    """What is pasted is seldom the question, which stands at one end or the other."""
    prompt = " ".join(prompt.split("```")[::2])
    if len(prompt) <= 2 * _PROMPT_END_CHARACTERS and len(stems := stems_in(prompt)) <= _STEMS:
        return stems
    head, tail = stems_in(prompt[:_PROMPT_END_CHARACTERS]), stems_in(prompt[-_PROMPT_END_CHARACTERS:])
    return list(dict.fromkeys([*head[: _STEMS // 2], *tail[-_STEMS // 2 :]]))


def _weight(asked: set[str], held: set[str], rare: set[str]) -> float:
    """Zero unless the shared words are much of the record, or much of the prompt and a fair part of the record."""
    shared = asked & held
    if not shared & rare:
        return 0
    of_prompt, of_record = len(shared) / len(asked), len(shared) / len(held)
    if len(shared) == 1:
        enough = of_prompt == 1 and of_record >= _FAIR_PART
    else:
        enough = of_record >= _MUCH or (of_record >= _FAIR_PART and (of_prompt >= _MUCH or len(shared) > 3))
    identifier = any("_" in stem for stem in shared & rare)
    return len(shared) + len(shared & rare) + of_record if enough or identifier else 0


def _line(record_id: str, kind: str, at: int, text: str) -> str:
    words = quoted(text[:_RECORD_CHARACTERS]) + "…" * (len(text) > _RECORD_CHARACTERS)
    return f"- {'Lesson: ' * (kind == 'lesson')}{words} [{record_id}, {day(at)}]"
