"""One of the client's JSON files, edited in memory and then replaced atomically."""

import difflib
import json
import os
import stat
from pathlib import Path

from hindbrain_hooks.json_edit import JsonPath, JsonText
from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.places import PRIVATE_FILE, AtomicFile
from hindbrain_store.text import detect_encoding


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = self._read()
        self.existed = self._data is not None
        self._codec, self._mark = detect_encoding(self._data or b"")
        try:
            self.before = (self._data or b"")[len(self._mark) :].decode(self._codec)
            self.json = JsonText(self.before if self.before.strip() else "{}\n")
            if not isinstance(self.json.get([]), dict):
                raise ValueError("it should hold one object")
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"{path} is not valid JSON ({error}), so it was left alone") from None
        self._unedited = self.json.text

    @property
    def changed(self) -> bool:
        return self.json.text != self._unedited

    def ensure(self, path: JsonPath, empty: list[object] | dict[str, object]) -> None:
        """Make the container at `path`, and the objects above it, if they are missing."""
        if len(path) > 1:
            self.ensure(path[:-1], {})
        if path[-1] not in self.json.get(path[:-1]):
            self.json.add(path[:-1], empty, str(path[-1]))
        elif not isinstance(self.json.get(path), type(empty)):
            wanted = "a list" if isinstance(empty, list) else "an object"
            raise InvalidInputError(f"{self.path}: {'.'.join(map(str, path))} should be {wanted}, so it was left alone")

    def diff(self) -> str:
        before, after = self.before.splitlines(), self.json.text.splitlines()
        return "\n".join(difflib.unified_diff(before, after, str(self.path), str(self.path), n=1, lineterm=""))

    def save(self, *, delete: bool = False) -> None:
        if not self.changed:
            return
        json.loads(self.json.text.strip() or "{}")
        if self._read() != self._data:
            raise OutOfDateError(f"{self.path} changed while it was being edited; try again")
        target = os.path.realpath(self.path)  # Settings are often a link into a dotfiles repository.
        try:
            if delete:
                os.unlink(target)
                return
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with AtomicFile(target, stat.S_IMODE(os.stat(target).st_mode) if self.existed else PRIVATE_FILE) as file:
                file.write(self._mark + self.json.text.encode(self._codec))
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be written: {error.strerror}") from error

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be read: {error.strerror}") from error
