"""The facts that a session is given, and the note of what is still undecided."""

import os

from hindbrain_store.agents.claude_settings import (
    AT_START,
    FROM_FILES,
    NEVER,
    ON_DEMAND,
    RULES_FILE,
    memory_is_on,
    moved_memory,
)
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import counted, storable
from hindbrain_store.context.entries import EXCLUDED, FACTS, LOADED, STALE, Entry, day
from hindbrain_store.database.store import Store
from hindbrain_store.facts import GONE
from hindbrain_store.ledger.told import EXCLUDED_IDS, quoted

_IN_CHECKOUT = "checkout"
_REFUSALS = {
    _IN_CHECKOUT: "The agent sees it in the checkout, and a prompt can recall it.",
    AT_START: LOADED,
    ON_DEMAND: "Claude Code reads its file when needed, and a prompt can recall it.",
    NEVER: "",
}
_MAX_RULES_BYTES = 1 << 20
# Rules apply to any task, so they outrank what a prompt can call up; a person's word outranks a reading of it.
_USEFULNESS = """2 * (r.form IN ('convention', 'preference', 'feedback', 'instruction', 'rule', 'habit', 'gotcha'))
    + (r.form IN ('decision', 'stack', 'architecture', 'procedure'))
    + (f.origin = 'remembered' OR approved_at IS NOT NULL)
    + (SELECT count(*) FROM (SELECT 1 FROM evidence WHERE fact = r.key LIMIT 4))
    + (SELECT count(*) FROM (SELECT 1 FROM told WHERE record_id = r.id AND event = 'UserPromptSubmit' LIMIT 3))"""


def fact_entries(store: Store, project: str, folder: str, limit: int, since: int = 0) -> tuple[list[Entry], int]:
    """The best `limit` active facts, and how many more there are. With `since`, only the pinned and the newer."""
    chosen = (
        f"FROM facts f CROSS JOIN records r ON r.key = f.record WHERE status = 'active' AND NOT trashed"
        f" AND {store.scope_with_global(project)} AND (pinned OR ifnull(approved_at, recorded_at) >= {since:d})"
    )
    loading = f"iif(f.origin = 'repository', '{_IN_CHECKOUT}', {loading_in(project, folder)})"
    rows = store.db.rows(
        "SELECT id, at, is_global, pinned, excluded, gone, in_file, loads, text FROM (SELECT key, id, at, pinned,"
        f" {GONE} AS gone,"
        f" project IS NULL AS is_global, id IN {EXCLUDED_IDS} AS excluded, {FROM_FILES} AND NOT pinned AS in_file,"
        f" iif(pinned, '{NEVER}', {loading}) AS loads {chosen} ORDER BY excluded DESC, pinned DESC,"
        f" loads != '{NEVER}', in_file, {_USEFULNESS} DESC, confidence DESC, at DESC, key DESC LIMIT ?)"
        " CROSS JOIN texts ON record = key",
        limit,
    )
    published = published_text(project, folder) if rows else ""
    tells_of_files = any(in_file and loads == NEVER for *_, in_file, loads, _ in rows)
    loaded = loaded_words(store, project, loading) if tells_of_files else set()
    entries = []
    for fact_id, at, is_global, pinned, excluded, gone, in_file, loads, text in rows:
        if excluded:
            refusal = EXCLUDED
        elif fact_id in published or (in_file and plain(text) in loaded):
            refusal = LOADED
        elif gone and loads != AT_START:
            refusal = STALE
        else:
            refusal = _REFUSALS[loads]
        why = _why(pinned=pinned, unloaded=in_file and loads == NEVER, is_global=is_global)
        entry = Entry(fact_id, FACTS, f"- {quoted(text)} [{fact_id}, {day(at)}]", why, refusal=refusal)
        entry.pinned = bool(pinned)
        entries.append(entry)
    if len(rows) < limit:
        return entries, 0
    total = store.db.value(f"SELECT count(*) {chosen} AND (pinned OR {loading} = '{NEVER}')")
    return entries, max(0, total - limit)


def _why(*, pinned: bool, unloaded: bool, is_global: bool) -> str:
    if pinned:
        return "You pinned it."
    if unloaded:
        return "It is in a file, where Claude Code does not load it."
    return "An active global fact." if is_global else "An active fact of this project."


def waiting_note(store: Store, project: str) -> list[str]:
    from hindbrain_store.review.inbox import count_waiting  # A prompt's hook has no use for it.

    conflicts, reviews = count_waiting(store, project)
    waiting = []
    if conflicts:
        waiting.append(counted(conflicts, "open conflict"))
    if reviews:
        waiting.append(counted(reviews, "review"))
    if not waiting:
        return []
    return [f"Waiting for the user in `hindbrain review`, and not stated here: {' and '.join(waiting)}."]


def published_text(project: str, folder: str) -> str:
    """The published files that a session launched in `folder` has loaded. A worktree may lack the project's."""
    inside = (folder + os.sep).startswith(project + os.sep)
    roots = {client_folder(), os.path.join(folder, ".claude")}
    if inside:
        roots.add(os.path.join(project, ".claude"))
    text = ""
    for root in roots:
        try:
            with open(os.path.join(root, RULES_FILE), "rb") as file:
                text += file.read(_MAX_RULES_BYTES).decode("utf-8", "replace")
        except (OSError, ValueError):
            continue
    return text


def loading_in(project: str, folder: str) -> str:
    """An SQL expression on `facts f`: when the client loads it, in a session launched in `folder`.

    The settings are read now, so that turning the client's memory off counts from the next session.
    """
    in_use = "0"
    if memory_is_on(project, folder):
        memory = moved_memory(project, folder) or os.path.join(client_folder(), "projects")
        prefix = storable(memory + os.sep).replace("'", "''")
        in_use = f"EXISTS (SELECT 1 FROM evidence e WHERE e.fact = f.record AND instr(e.file, '{prefix}') = 1)"
    return f"""CASE WHEN NOT {FROM_FILES} OR (f.origin = 'memory-file' AND NOT {in_use}) THEN '{NEVER}'
        ELSE ifnull((SELECT loading FROM unloaded_facts u WHERE u.fact = f.record), '{AT_START}') END"""


def loaded_words(store: Store, project: str, loading: str) -> set[str]:
    """What the loaded entries say, as `plain` gives it. Another file may say the same."""
    rows = store.db.rows(
        "SELECT text, quote FROM facts f CROSS JOIN records r ON r.key = f.record CROSS JOIN texts USING (record)"
        f" CROSS JOIN evidence ON fact = f.record WHERE status = 'active' AND {FROM_FILES}"
        f" AND {store.scope_with_global(project)} AND {loading} = '{AT_START}'"
    )
    return {plain(words) for row in rows for words in row}


def plain(words: str) -> str:
    return " ".join(words.lower().split()).rstrip(".")
