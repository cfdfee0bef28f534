"""Edits to files, held in memory until a change commits.

Only the changed lines are kept for undo, with hashes of the whole, so the rest of a file never enters the store.
"""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.ids import fingerprint
from hindbrain_store.places import AtomicFile, private_folder
from hindbrain_store.store import Store
from hindbrain_store.text import detect_encoding

Lines = list[str]
Patch = dict[str, Any]
_INTENTS = "applying"
_NEW_FILE_MODE = 0o644


@dataclass
class _Draft:
    original: Lines | None
    lines: Lines | None
    codec: str
    mark: str


class Drafts:
    """Lines keep their own endings. None stands for a file that does not exist."""

    def __init__(self) -> None:
        self._drafts: dict[str, _Draft] = {}

    def read(self, path: str) -> Lines | None:
        lines = self._draft(path).lines
        return None if lines is None else list(lines)

    def write(self, path: str, lines: Lines | None) -> None:
        self._draft(path).lines = lines

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Edits made in here are dropped if it fails."""
        before = {path: draft.lines for path, draft in self._drafts.items()}
        try:
            yield
        except BaseException:
            for path, draft in self._drafts.items():
                draft.lines = before.get(path, draft.original)
            raise

    def patches(self) -> list[Patch]:
        return [_patch(path, draft) for path, draft in self._drafts.items() if draft.lines != draft.original]

    def revert(self, patch: Patch) -> bool:
        """False if the file is no longer as the patch left it."""
        draft = self._draft(patch["file"])
        if _hash(draft.lines) != patch["after"]:
            return False
        lines = list(draft.lines or [])
        for start, old, new in reversed(patch["edits"]):
            lines[start : start + len(new)] = old
        draft.lines, draft.codec, draft.mark = None if patch["before"] is None else lines, patch["codec"], patch["mark"]
        return True

    def save(self) -> None:
        """Write each file atomically, then read it back."""
        for path, draft in self._drafts.items():
            if draft.lines == draft.original:
                continue
            if _load(path).lines != draft.original:
                raise OutOfDateError(f"{path} changed while it was being edited; nothing was applied")
            try:
                _store(path, draft)
            except OSError as error:
                raise InvalidInputError(f"{path} cannot be written: {error.strerror}; nothing was applied") from error
            if _load(path).lines != draft.lines:
                raise OutOfDateError(f"{path} did not read back as it was written; nothing was applied")

    def _draft(self, path: str) -> _Draft:
        if path not in self._drafts:
            self._drafts[path] = _load(path)
        return self._drafts[path]


def declare_intent(home: str, entry_id: str, patches: list[Patch]) -> None:
    """Written before any file is touched, so that `recover` can undo a run that dies before its commit."""
    with AtomicFile(os.path.join(private_folder(home, _INTENTS), f"{entry_id}.json")) as file:
        file.write(json.dumps(patches).encode())


def recover(store: Store) -> None:
    """Roll back the files of every run that did not commit. A file edited since is left as it is."""
    folder = os.path.join(store.home, _INTENTS)
    if not (os.path.isdir(folder) and os.listdir(folder)):
        return
    with store.db.transaction():  # While this lock is held, no run is under way.
        for name in os.listdir(folder):
            path, drafts = os.path.join(folder, name), Drafts()
            if name.endswith(".json") and not store.db.value("SELECT 1 FROM journal WHERE id = ?", name[:-5]):
                with open(path, "rb") as file:
                    for patch in json.load(file):
                        drafts.revert(patch)
                        _remove_half_written(patch["file"])
                drafts.save()
            os.unlink(path)


def _remove_half_written(path: str) -> None:
    folder, name = os.path.split(os.path.realpath(path))
    with suppress(OSError):
        for entry in os.scandir(folder):
            if entry.name.startswith(f"{name}.") and entry.name.endswith(".tmp") and len(entry.name) == len(name) + 13:
                os.unlink(entry.path)


def _load(path: str) -> _Draft:
    try:
        with open(path, "rb") as file:
            data = file.read()
        codec, mark = detect_encoding(data)
        # Bytes that are not UTF-8 pass through unchanged.
        text = data[len(mark) :].decode(codec, "surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return _Draft(None, None, "utf-8", "")
    except (OSError, UnicodeError) as error:
        raise InvalidInputError(f"{path} cannot be read: {error}") from error
    return _Draft(lines := split_lines(text), lines, codec, mark.hex())


def split_lines(text: str) -> Lines:
    """As Markdown counts them, unlike `splitlines`, which also breaks at form feeds and the like."""
    return [line.decode(errors="surrogatepass") for line in text.encode(errors="surrogatepass").splitlines(True)]


def _store(path: str, draft: _Draft) -> None:
    if draft.lines is None:
        os.unlink(path)
        if os.path.basename(folder := os.path.dirname(path)) == "clusters" and not os.listdir(folder):
            os.rmdir(folder)
        return
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    with AtomicFile(
        target, _NEW_FILE_MODE if draft.original is None else stat.S_IMODE(os.stat(target).st_mode)
    ) as file:
        file.write(bytes.fromhex(draft.mark) + "".join(draft.lines).encode(draft.codec, "surrogateescape"))


def _hash(lines: Lines | None) -> int | None:
    return None if lines is None else fingerprint(ascii("".join(lines)))


def _patch(path: str, draft: _Draft) -> Patch:
    from difflib import SequenceMatcher

    old, new = draft.original or [], draft.lines or []
    changed = (code for code in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if code[0] != "equal")
    edits = [[start, old[old_start:old_end], new[start:end]] for _, old_start, old_end, start, end in changed]
    hashes = {"before": _hash(draft.original), "after": _hash(draft.lines)}
    return {"file": path, "codec": draft.codec, "mark": draft.mark, "edits": edits, **hashes}
