"""Edits to files, held in memory until a change commits.

Only the changed lines are kept for undo, with hashes of the whole, so the rest of a file never enters the store.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.own_files import INTENT, files_named
from hindbrain_store.base.paths import AtomicFile, private_folder, replace_user_file
from hindbrain_store.base.text import detect_encoding
from hindbrain_store.database.store import Store

Lines = list[str]
Patch = dict[str, Any]
_INTENTS = "applying"
_MAX_BYTES = 4 << 20


@dataclass
class _Draft:
    path: str
    original: Lines | None
    lines: Lines | None
    codec: str
    mark: str
    serials: list[int] = field(default_factory=list)
    """A number for each line, which stays with it as others come and go."""


class Drafts:
    """Lines keep their own endings. None stands for a file that does not exist."""

    def __init__(self) -> None:
        self._drafts: dict[str, _Draft] = {}
        self._targets: dict[str, str] = {}
        self._numbers = count()
        self._before_attempt: dict[str, _Draft] | None = None

    def target(self, path: str) -> str:
        """Paths that lead to one file share its draft."""
        if path not in self._targets:
            self._targets[path] = os.path.realpath(path)
        return self._targets[path]

    def read(self, path: str) -> Lines | None:
        lines = self._draft(path).lines
        return None if lines is None else list(lines)

    def serials(self, path: str) -> list[int]:
        """Every edit makes a new list."""
        return self._draft(path).serials

    def write(self, path: str, lines: Lines | None) -> None:
        self._set(path, lines, self._new_serials(lines))

    def splice(self, path: str, start: int, end: int, new: Lines) -> None:
        draft = self._draft(path)
        lines = list(draft.lines or [])
        serials = list(draft.serials)
        lines[start:end] = new
        serials[start:end] = self._new_serials(new)
        self._set(path, lines, serials)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Edits made in here are dropped if it fails. Attempts do not nest."""
        self._before_attempt = {}
        try:
            yield
        except BaseException:
            self._drafts.update(self._before_attempt)
            raise
        finally:
            self._before_attempt = None

    def patches(self) -> list[Patch]:
        return [_patch(draft) for draft in self._drafts.values() if draft.lines != draft.original]

    def revert(self, patch: Patch) -> bool:
        """False if the file is no longer as the patch left it."""
        draft = self._draft(patch["file"])
        if _hash(draft.lines) != patch["after"]:
            return False
        lines = list(draft.lines or [])
        for start, old, new in reversed(patch["edits"]):
            lines[start : start + len(new)] = old
        draft.codec = patch["codec"]
        draft.mark = patch["mark"]
        self.write(patch["file"], None if patch["before"] is None else lines)
        return True

    def save(self) -> None:
        """Write each file atomically, then read it back."""
        for draft in self._drafts.values():
            path = draft.path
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
        target = self.target(path)
        if target not in self._drafts:
            loaded = _load(path)
            self._drafts[target] = replace(loaded, serials=self._new_serials(loaded.lines))
        return self._drafts[target]

    def _set(self, path: str, lines: Lines | None, serials: list[int]) -> None:
        draft = self._draft(path)
        if self._before_attempt is not None:
            self._before_attempt.setdefault(self.target(path), draft)
        self._drafts[self.target(path)] = replace(draft, path=path, lines=lines, serials=serials)

    def _new_serials(self, lines: Lines | None) -> list[int]:
        return [next(self._numbers) for _ in lines or []]


def declare_intent(home: str, entry_id: str, patches: list[Patch]) -> None:
    """Written before any file is touched, so that `recover` can undo a run that dies before its commit."""
    with AtomicFile(os.path.join(private_folder(home, _INTENTS), f"{entry_id}.json")) as file:
        file.write(json.dumps(patches).encode())


def recover(store: Store) -> None:
    """Roll back the files of every run that did not commit. A file edited since is left as it is."""
    folder = os.path.join(store.home, _INTENTS)
    if not files_named(folder, INTENT):
        return
    with store.db.transaction():  # While this lock is held, no run is under way.
        for path in files_named(folder, INTENT):
            name = os.path.basename(path)
            drafts = Drafts()
            committed = store.db.value("SELECT 1 FROM journal WHERE id = ?", name.removesuffix(".json"))
            if name.endswith(".json") and not committed:
                with open(path, "rb") as file:
                    for patch in json.load(file):
                        drafts.revert(patch)
                        _remove_half_written(patch["file"])
                drafts.save()
            os.unlink(path)


def _remove_half_written(path: str) -> None:
    folder, name = os.path.split(os.path.realpath(path))
    for draft in files_named(folder, re.escape(name) + r"\.[0-9a-f]{8}\.tmp"):
        with suppress(OSError):
            os.unlink(draft)


def _load(path: str) -> _Draft:
    if os.path.exists(path) and not (os.path.isfile(path) and os.path.getsize(path) <= _MAX_BYTES):
        raise InvalidInputError(
            f"{path} is not an ordinary file of at most {_MAX_BYTES >> 20} MB, so it was left alone"
        )
    try:
        with open(path, "rb") as file:
            data = file.read()
        codec, mark = detect_encoding(data)
        # Bytes that are not UTF-8 pass through unchanged.
        text = data[len(mark) :].decode(codec, "surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return _Draft(path, None, None, "utf-8", "")
    except (OSError, UnicodeError) as error:
        raise InvalidInputError(f"{path} cannot be read: {error}") from error
    lines = split_lines(text)
    return _Draft(path, lines, lines, codec, mark.hex())


def split_lines(text: str) -> Lines:
    """As Markdown counts them, unlike `splitlines`, which also breaks at form feeds and the like."""
    return [line.decode(errors="surrogatepass") for line in text.encode(errors="surrogatepass").splitlines(True)]


def _store(path: str, draft: _Draft) -> None:
    if draft.lines is None:
        os.unlink(path)
        folder = os.path.dirname(path)
        if os.path.basename(folder) == "clusters" and not os.listdir(folder):
            os.rmdir(folder)
        return
    text = "".join(draft.lines)
    replace_user_file(path, bytes.fromhex(draft.mark) + text.encode(draft.codec, "surrogateescape"))


def _hash(lines: Lines | None) -> int | None:
    return None if lines is None else fingerprint(ascii("".join(lines)))


def _patch(draft: _Draft) -> Patch:
    from rapidfuzz.distance import Indel

    old = draft.original or []
    new = draft.lines or []
    edits = [
        [code.dest_start, old[code.src_start : code.src_end], new[code.dest_start : code.dest_end]]
        for code in Indel.opcodes(old, new)
        if code.tag != "equal"
    ]
    hashes = {"before": _hash(draft.original), "after": _hash(draft.lines)}
    return {"file": draft.path, "codec": draft.codec, "mark": draft.mark, "edits": edits, **hashes}
