"""Facts as a rules file, which Claude Code loads without any hook.

Only `publish` adds to the file, since it may be committed. A fact that is forgotten or no longer holds leaves at once.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.agents.claude_settings import FROM_FILES, RULES_FILE
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import ID_PATTERN
from hindbrain_store.base.paths import client_folder, log_fault, replace_user_file
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.facts import GONE
from hindbrain_store.ledger.told import EXCLUDED_IDS, quoted
from hindbrain_store.memory_files.markdown import GENERATED_MARK, as_markdown_text

_HEAD = (
    f"{GENERATED_MARK}\n# Facts recorded by Hindbrain\n\nWritten by `hindbrain publish`, which replaces any edits.\n\n"
)
_CLOSING_ID = re.compile(rf"\[({ID_PATTERN})\]\s*$".encode())
_ENDED = """SELECT value FROM json_each(?) WHERE value IN (SELECT id FROM tombstones WHERE state != 'restored')
    OR EXISTS (SELECT 1 FROM records r JOIN facts ON record = r.key
    WHERE r.id = value AND (trashed OR status != 'active'))"""


@dataclass(frozen=True, kw_only=True)
class Publication:
    path: str
    facts: int
    text: str


def publish(store: Store, project: str | None, *, dry_run: bool = False) -> Publication:
    """A project's file gets no global facts: those are one person's, and go to the client's own folder."""
    path = _path(project)
    rows = store.db.rows(
        "SELECT id, text FROM facts f CROSS JOIN records r ON key = f.record JOIN texts t ON t.record = key"
        f" WHERE status = 'active' AND NOT trashed AND NOT {FROM_FILES} AND id NOT IN {EXCLUDED_IDS} AND {GONE} IS NULL"
        f" AND {store.scope(project) if project else 'r.project IS NULL'} ORDER BY pinned DESC, at, id"
    )
    text = _HEAD + "".join(f"- {as_markdown_text(quoted(words))} [{fact_id}]\n" for fact_id, words in rows)
    if not (_is_published(path) or rows):
        raise InvalidInputError("There are no active facts to publish")
    if not dry_run:
        with store.db.transaction():
            store.db.run("INSERT OR IGNORE INTO publications VALUES (?)", str(path))
        _write(path, text.encode())
    return Publication(path=str(path), facts=len(rows), text=text)


def unpublish(store: Store, project: str | None) -> str:
    """Returns the path of the file that was removed."""
    path = _path(project)
    if not _is_published(path):
        raise InvalidInputError(f"Nothing is published at {path}")
    path.unlink()
    with store.db.transaction():
        store.db.run("DELETE FROM publications WHERE path = ?", str(path))
    return str(path)


def refresh_published(store: Store) -> None:
    """Take out of each published file the facts that have ended. Any other line, a colleague's perhaps, stays."""
    for path in map(Path, store.db.column("SELECT path FROM publications")):
        try:
            with suppress(FileNotFoundError, NotADirectoryError):  # Perhaps only on this branch, so it stays listed.
                data = path.read_bytes()
                if _is_marked(data):
                    _prune(store, path, data)
        except (OSError, InvalidInputError) as error:
            log_fault(store.home, f"published file {path}", error)


def _prune(store: Store, path: Path, data: bytes) -> None:
    lines = data.splitlines(keepends=True)
    fact_ids = [_fact_id(line) for line in lines]
    ended = set(store.db.column(_ENDED, as_list(fact_id for fact_id in fact_ids if fact_id)))
    if ended:
        _write(path, b"".join(line for line, fact_id in zip(lines, fact_ids, strict=True) if fact_id not in ended))


def _fact_id(line: bytes) -> str | None:
    found = _CLOSING_ID.search(line)
    return found[1].decode() if found else None


def _path(project: str | None) -> Path:
    if project is None:
        return Path(client_folder(), RULES_FILE)
    if not Path(project).is_dir():
        raise InvalidInputError(f"{project} is not a folder on this machine")
    return Path(project, ".claude", RULES_FILE)


def _is_published(path: Path) -> bool:
    """Whether the file is there. Refuses one that we did not write."""
    if path.exists() and not _is_marked(path.read_bytes()):
        raise InvalidInputError(f"{path} was not written by Hindbrain, so it was left alone")
    return path.exists()


def _is_marked(data: bytes) -> bool:
    return data.removeprefix(b"\xef\xbb\xbf").startswith(GENERATED_MARK.encode())


def _write(path: Path, data: bytes) -> None:
    try:
        replace_user_file(path, data)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written: {error.strerror}") from error
