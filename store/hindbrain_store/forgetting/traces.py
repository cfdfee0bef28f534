"""Where a phrase stands: in records, in what is kept beside them, and in the owner's files."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import counted, decode
from hindbrain_store.database.store import Store
from hindbrain_store.forgetting.phrases import APART, HashedPhrase, Phrase, column_text
from hindbrain_store.ledger.journal import Change
from hindbrain_store.ledger.lookup import Ref

# The keys of `input` are the caller's words; those of the other JSON columns are ours.
_RECORDS = """SELECT r.id, kind, r.key, r.project, session, trashed, t.input, t.meta, l.details,
    concat_ws(char(1), t.text, iif(kind = 'tool', form, NULL), f.subject, f.object, f.reason, iif(kind = 'fact',
        (SELECT group_concat(quote, char(1)) FROM evidence WHERE fact = r.key), NULL))
    FROM records r JOIN texts t ON t.record = r.key
    LEFT JOIN facts f ON f.record = r.key LEFT JOIN lessons l ON l.record = r.key"""
_OF_RECORD = "(SELECT project FROM records WHERE key = {})"
_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
_MAX_FILE_BYTES = 20_000_000

_IN_TRASH = """SELECT id FROM tombstones t LEFT JOIN records r USING (id) LEFT JOIN sessions s USING (id)
    WHERE state = 'trashed' AND ifnull(r.key, s.key) IS NOT NULL"""


@dataclass(frozen=True)
class Trace:
    """A column that can hold a phrase although no record does."""

    noun: str
    table: str
    column: str
    erase: str | None
    """What is assigned to be rid of it. None deletes the row."""
    project: str = "project"
    only: str = "1"


_ENTRY = "(SELECT project FROM journal WHERE key = entry)"
_UNUSED = "NOT EXISTS (SELECT 1 FROM records WHERE id = statements.fact AND NOT trashed)"
_TRACES = (
    Trace("branch name", "sessions", "branch", "branch = NULL"),
    Trace("branch name", "records", "branch", "branch = NULL"),
    Trace("branch name", "statements", "words ->> 'branch'", "words = json_set(words, '$.branch', NULL)"),
    Trace("title", "sessions", "title", "title = 'Untitled session'", only="trashed"),
    Trace("project name", "projects", "name", "name = NULL", "key"),
    Trace("wording of a summary", "revisions", "text", None, _OF_RECORD.format("summary")),
    Trace(
        "wording of a summary",
        "summaries",
        "extract",
        "extract = '', version = 0, stale = 1",
        _OF_RECORD.format("record"),
        "(SELECT trashed FROM records WHERE key = record)",
    ),
    Trace("proposal", "proposals", "text", None),
    Trace("proposal", "proposals", "reason", "reason = ''"),
    Trace("journal entry", "journal_details", "changes", None, _ENTRY),
    Trace("journal entry", "journal_details", "reason", "reason = ''", _ENTRY),
    Trace("line taken out of a file", "retired_text", "json_array(heading, text ->> '$')", None, "NULL"),
    Trace("parsed statement", "statements", "words", "words = NULL", only=_UNUSED),
    Trace("saved query", "queries", "text", None, "NULL"),
    Trace("error message", "summaries", "fallback", "fallback = ''", "NULL"),
    Trace("error message", "summary_failures", "error", "error = ''", "NULL"),
    Trace("error message", "model_calls", "problem", "problem = 'erased'", "NULL"),
)


def in_scope(project: int | None, column: str) -> str:
    """An SQL condition for a project's rows and the global ones."""
    return "1" if project is None else f"ifnull({column}, {project}) = {project}"


def records_holding(store: Store, phrase: Phrase, condition: str) -> list[Ref]:
    """`condition` is on `records r`, `texts t` and `facts f`."""
    found = []
    for *ref, arguments, meta, details, text in store.db.stream(f"{_RECORDS} WHERE {condition}"):
        fields = (text, column_text(arguments), column_text(meta, keys=False), column_text(details, keys=False))
        if phrase.is_in(APART.join(fields)):
            found.append(Ref(*ref))
    return found


def traces_of(store: Store, phrase: Phrase, project: int | None) -> list[str]:
    """What sorts of thing hold it, besides records."""
    return list(dict.fromkeys(trace.noun for trace in _TRACES if _values_holding(store, phrase, project, trace)))


def erase_traces(change: Change, phrase: Phrase, project: int | None) -> None:
    store = change.store
    for session, branch in store.db.rows(f"SELECT key, branch FROM sessions WHERE {in_scope(project, 'project')}"):
        if phrase.is_in(branch):  # Its summaries may name the branch.
            change.sessions.add(session)
    for trace in _TRACES:
        action = f"UPDATE {trace.table} SET {trace.erase}" if trace.erase else f"DELETE FROM {trace.table}"
        for value in _values_holding(store, phrase, project, trace):
            store.db.run(f"{action} WHERE {_rows(trace, project)} AND {trace.column} = ?", value)


def projects_holding(store: Store, phrase: Phrase, condition: str) -> list[str]:
    """A line for each project that has it in records that meet `condition`."""
    counts = Counter(ref.project for ref in records_holding(store, phrase, f"kind != 'summary' AND {condition}"))
    lines = []
    for project, count in counts.most_common():
        path = store.db.value("SELECT path FROM projects WHERE key = ?", project)
        place = f"of the project {store.project_label(path)} ({path})" if path else "that belong to no project"
        lines.append(f"{counted(count, 'record')} {place}")
    return lines


def files_holding(store: Store, phrase: Phrase) -> list[str]:
    """Memory, instruction and published files, of any project, as they are now."""
    return [str(path) for path in sorted(set(_owners_files(store))) if file_holds(path, phrase)]


def file_holds(path: Path, phrase: Phrase) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file() and path.stat().st_size < _MAX_FILE_BYTES and phrase.is_in(decode(path.read_bytes()))
    return False


def _owners_files(store: Store) -> Iterator[Path]:
    named = "SELECT file FROM evidence WHERE file NOT NULL UNION SELECT path FROM publications"
    yield from map(Path, store.db.column(named))
    for folder in store.db.column("SELECT path FROM sources WHERE format = 'memory'"):
        yield from Path(folder).rglob("*.md")
    projects = filter(os.path.isabs, store.db.column("SELECT path FROM projects"))
    for folder in projects:
        yield from (Path(folder, name) for name in _INSTRUCTION_FILES)
        yield from Path(folder, ".claude", "rules").rglob("*.md")
    yield Path(client_folder(), "CLAUDE.md")
    yield from Path(client_folder(), "rules").rglob("*.md")


def _rows(trace: Trace, project: int | None) -> str:
    return f"{in_scope(project, trace.project)} AND {trace.only}"


def _values_holding(store: Store, phrase: Phrase, project: int | None, trace: Trace) -> list[str]:
    values = store.db.stream(f"SELECT DISTINCT {trace.column} FROM {trace.table} WHERE {_rows(trace, project)}")
    return [value for (value,) in values if phrase.is_in(column_text(value, keys=False))]


@dataclass(frozen=True)
class Waiting:
    entry: int
    project: int | None
    at: int
    phrase: Phrase


def keep_waiting(change: Change, phrase: Phrase, project: str | None) -> None:
    key = None if project is None else change.store.project_key(project)
    change.store.db.insert("waiting_phrases", entry=change.key, project=key, at=change.at, text=phrase.text)
    if not change.targets:  # No record holds it, and yet there is something to undo.
        change.touch(change.id, key)


def waiting_phrases(store: Store) -> list[Waiting]:
    rows = store.db.rows("SELECT entry, project, at, text FROM waiting_phrases")
    return [Waiting(entry, project, at, Phrase(text)) for entry, project, at, text in rows]


def due(store: Store, refs: Sequence[Ref], *, asked: bool = True) -> list[Waiting]:
    """Those whose last records are among `refs`.

    One that has no records goes when a person has `asked` for a purge that leaves its project's trash empty.
    """
    going = {ref.id for ref in refs}
    found = []
    for each in waiting_phrases(store):
        needed = store.db.column(f"{_IN_TRASH} AND entry = ?", each.entry)
        if not needed:
            if not asked:
                continue
            needed = store.db.column(f"{_IN_TRASH} AND {in_scope(each.project, 'ifnull(r.project, s.project)')}")
        if going.issuperset(needed):
            found.append(each)
    return found


def stragglers(store: Store, waiting: Waiting) -> list[Ref]:
    """Records that hold it and are in the trash, or are from before it was forgotten but arrived later.

    What has been said or restored since then was never chosen, and stays.
    """
    restored = f"SELECT id FROM tombstones WHERE state = 'restored' AND at > {waiting.at}"
    earlier = (
        f"ifnull(f.recorded_at, r.at) <= {waiting.at} AND r.id NOT IN ({restored})"
        f" AND ifnull(session, 0) NOT IN (SELECT key FROM sessions WHERE id IN ({restored}))"
    )
    scope = in_scope(waiting.project, "r.project")
    return records_holding(store, waiting.phrase, f"{scope} AND kind != 'summary' AND (trashed OR {earlier})")


def bar(store: Store, phrase: HashedPhrase, project: int | None, at: int) -> None:
    same = "FROM barred_phrases WHERE spaced = ? AND project IS ?"
    if (store.db.value(f"SELECT at {same}", phrase.spaced, project) or -1) < at:
        store.db.run(f"DELETE {same}", phrase.spaced, project)
        store.db.insert("barred_phrases", project=project, at=at, **asdict(phrase))
