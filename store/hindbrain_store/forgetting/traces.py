"""Where a phrase stands: in records, in what is kept beside them, and in the owner's files."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import counted, decode
from hindbrain_store.database.store import Store
from hindbrain_store.database.tables import OBJECTS, TABLES, Column, Holds, Table, Trace
from hindbrain_store.forgetting.phrases import APART, HashedPhrase, Phrase, Sought, column_text
from hindbrain_store.ledger.journal import Change
from hindbrain_store.ledger.lookup import Ref

HIDDEN_QUOTE = "EXISTS (SELECT 1 FROM records WHERE id = event_id AND trashed)"
"""An SQL condition on `evidence`."""

_RECORDS = "FROM records r JOIN texts t ON t.record = r.key LEFT JOIN facts f ON f.record = r.key"
_ALIASES = {"records": "r", "texts": "t"}
_REF = "r.id, kind, r.key, r.project, session, trashed"
_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md")
_MAX_FILE_BYTES = 20_000_000

_IN_TRASH = """SELECT id FROM tombstones t LEFT JOIN records r USING (id) LEFT JOIN sessions s USING (id)
    WHERE state = 'trashed' AND ifnull(r.key, s.key) IS NOT NULL"""


@dataclass(frozen=True)
class Waiting:
    """A phrase that was forgotten by the journal's `entry`, and waits for its purge."""

    entry: int
    project: int | None
    at: int
    phrase: Phrase


def in_scope(project: int | None, column: str) -> str:
    """An SQL condition for a project's rows and the global ones."""
    return "1" if project is None else f"ifnull({column}, {project}) = {project}"


def records_holding(store: Store, phrase: Phrase, condition: str, *, live_quotes: bool = False) -> list[Ref]:
    """`condition` is on `records r`, `texts t` and `facts f`. `live_quotes` passes over those of trashed events."""
    searched = [(table, column) for table in TABLES.values() for column in table.searched()]
    selected = ", ".join(_of_record(table, column, live_quotes) for table, column in searched)
    width = len(Ref._fields)
    found = []
    for row in store.db.stream(f"SELECT {_REF}, {selected} {_RECORDS} WHERE {condition}"):
        values = zip(searched, row[width:], strict=True)
        words = [_words(column, value) for (_, column), value in values if value]
        if phrase.is_in(APART.join(words)):
            found.append(Ref(*row[:width]))
    return found


def _of_record(table: Table, column: Column, live_quotes: bool) -> str:
    """SQL for what the column says of the record `r`."""
    if table.name in _ALIASES:
        value = f"{_ALIASES[table.name]}.{column.name}"
    else:
        rows = f"{table.record} = r.key"
        if live_quotes and table.name == "evidence":
            rows += f" AND NOT {HIDDEN_QUOTE}"
        value = f"(SELECT group_concat({column.name}, char(1)) FROM {table.name} WHERE {rows})"
    if table.kind:  # Spares every other record the subquery.
        value = f"iif(r.kind = '{table.kind}', {value}, NULL)"
    if column.only:
        value = f"iif({column.only}, {value}, NULL)"
    return value


def _words(column: Column, value: str) -> str:
    if column.holds in OBJECTS:
        return column_text(value, keys=column.holds == Holds.ARGUMENTS)
    return value


def traces_of(store: Store, phrase: Phrase, project: int | None) -> list[str]:
    """What sorts of thing hold it, besides records."""
    nouns = [place.trace.noun for place in _places(project) if place.values_holding(store, phrase)]
    return list(dict.fromkeys(nouns))


def erase_traces(change: Change, phrase: Phrase, project: int | None) -> None:
    store = change.store
    scope = in_scope(project, "project")
    names = store.db.rows(
        f"SELECT key, branch FROM sessions WHERE {scope}"
        f" UNION SELECT session, branch FROM records WHERE {scope} AND branch IS NOT NULL"
        f" UNION SELECT key, name FROM sessions WHERE {scope} AND name IS NOT NULL"
    )
    for session, name in names:
        if phrase.is_in(name):  # Its title and summaries may repeat it.
            change.sessions.add(session)
    for place in _places(project):
        place.erase(store, phrase)
    of_project = in_scope(project, TABLES["evidence"].project_sql())
    for key, quote in store.db.rows(f"SELECT key, quote FROM evidence WHERE {HIDDEN_QUOTE} AND {of_project}"):
        if phrase.is_in(quote):
            store.db.run("DELETE FROM evidence WHERE key = ?", key)


class _Place:
    """The rows of one project in which a `Trace` can stand."""

    def __init__(self, table: Table, column: Column, trace: Trace, project: int | None) -> None:
        self.trace = trace
        self._table = table.name
        self._value = trace.read or column.name
        self._rows = f"{in_scope(project, table.project_sql())} AND {trace.only}"

    def values_holding(self, store: Store, phrase: Phrase) -> list[str]:
        values = store.db.stream(f"SELECT DISTINCT {self._value} FROM {self._table} WHERE {self._rows}")
        return [value for (value,) in values if phrase.is_in(column_text(value, keys=False))]

    def erase(self, store: Store, phrase: Phrase) -> None:
        action = f"DELETE FROM {self._table}"
        if self.trace.erase:
            action = f"UPDATE {self._table} SET {self.trace.erase}"
        for value in self.values_holding(store, phrase):
            store.db.run(f"{action} WHERE {self._rows} AND {self._value} = ?", value)


def _places(project: int | None) -> Iterator[_Place]:
    for table in TABLES.values():
        for column in table.columns.values():
            for rule in column.purged:
                if isinstance(rule, Trace):
                    yield _Place(table, column, rule, project)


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


def keep_waiting(change: Change, phrase: Phrase, project: str | None) -> None:
    key = None if project is None else change.store.project_key(project)
    change.store.db.insert("waiting_phrases", entry=change.key, project=key, at=change.at, text=phrase.text)
    if not change.targets:  # No record holds it, and yet there is something to undo.
        change.touch(change.id, key)


def waiting_phrases(store: Store) -> list[Waiting]:
    rows = store.db.rows("SELECT entry, project, at, text FROM waiting_phrases")
    return [Waiting(entry, project, at, Phrase(text)) for entry, project, at, text in rows]


def forgotten_in(store: Store, project: str) -> Callable[[str], bool]:
    """A test for the phrases that have been forgotten in a project, whether or not they have been purged."""
    key = store.project_key(project)
    phrases: list[Sought] = [each.phrase for each in waiting_phrases(store) if each.project in (None, key)]
    barred = store.db.rows(
        f"SELECT length, sieve, unspaced, spaced FROM barred_phrases WHERE {in_scope(key, 'project')}"
    )
    phrases += [HashedPhrase(*row) for row in barred]
    return lambda text: any(phrase.is_in(text) for phrase in phrases)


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

    What has been said or restored since then was never chosen, and stays. So does a fact that has it only in a quote
    from the trash.
    """
    restored = f"SELECT id FROM tombstones WHERE state = 'restored' AND at > {waiting.at}"
    earlier = (
        f"ifnull(f.recorded_at, r.at) <= {waiting.at} AND r.id NOT IN ({restored})"
        f" AND ifnull(session, 0) NOT IN (SELECT key FROM sessions WHERE id IN ({restored}))"
    )
    scope = in_scope(waiting.project, "r.project")
    condition = f"{scope} AND kind != 'summary' AND (trashed OR {earlier})"
    return records_holding(store, waiting.phrase, condition, live_quotes=True)


def bar(store: Store, phrase: HashedPhrase, project: int | None, at: int) -> None:
    """Keep the hash of a purged phrase, by which a merge will know it."""
    same = "FROM barred_phrases WHERE spaced = ? AND project IS ?"
    barred_at = store.db.value(f"SELECT at {same}", phrase.spaced, project) or -1
    if barred_at < at:
        store.db.run(f"DELETE {same}", phrase.spaced, project)
        store.db.insert("barred_phrases", project=project, at=at, **asdict(phrase))
