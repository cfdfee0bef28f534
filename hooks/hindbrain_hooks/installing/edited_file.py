"""A person's file, edited in memory and then replaced atomically."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.paths import PRIVATE_FILE, replace_user_file
from hindbrain_store.base.text import detect_encoding


class EditedFile:
    mode = PRIVATE_FILE
    """For a new file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = self._read()
        self.existed = self._data is not None
        self._codec, self._mark = detect_encoding(self._data or b"")
        try:
            self.before = (self._data or b"")[len(self._mark) :].decode(self._codec)
        except ValueError:
            raise InvalidInputError(f"{path} is not text, so it was left alone") from None
        self.text = self.before
        self.to_delete = False

    @property
    def changed(self) -> bool:
        return self.text != self.before

    def diff(self) -> str:
        before = self.before.splitlines()
        after = [] if self.to_delete else self.text.splitlines()
        return "\n".join(difflib.unified_diff(before, after, str(self.path), str(self.path), n=1, lineterm=""))

    def save(self) -> None:
        if not self.changed:
            return
        if self._read() != self._data:
            raise OutOfDateError(f"{self.path} changed while it was being edited; try again")
        try:
            if self.to_delete and not self.path.is_symlink():  # Settings are often a link into a dotfiles repository.
                os.unlink(self.path)
            else:
                replace_user_file(self.path, self._mark + self.text.encode(self._codec), self.mode)
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be written: {error.strerror}") from error

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be read: {error.strerror}") from error


@dataclass(frozen=True)
class Edits:
    """What an install or an uninstall does. The hooks and the server may be in one file."""

    settings: EditedFile
    servers: EditedFile
    own: EditedFile

    @property
    def changed(self) -> list[EditedFile]:
        # The servers first: a running client rewrites that file often, and it may have to be tried again.
        return [file for file in dict.fromkeys((self.servers, self.settings, self.own)) if file.changed]

    def diff(self) -> str:
        return "\n".join(file.diff() for file in self.changed)

    def save(self) -> None:
        for file in self.changed:
            file.save()
