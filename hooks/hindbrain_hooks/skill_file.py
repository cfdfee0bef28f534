"""The `learn` skill as `install` writes it, for those who do not use the plugin."""

import difflib
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import AtomicFile
from hindbrain_store.base.text import decode

_MARK = "<!-- `hindbrain install` and `uninstall` replace and remove this file. Delete this line to make it yours. -->"
_READABLE = 0o644


class SkillFile:
    """A file of that name without our mark is its owner's, and is left alone."""

    def __init__(self, client_folder: Path, *, wanted: bool) -> None:
        self.path = client_folder / "skills" / "hindbrain-learn" / "SKILL.md"
        self._before = self._read()
        if self._before and _MARK not in self._before:
            self._after = self._before
        elif wanted:
            skill = files("hindbrain_hooks").joinpath("skills/learn/SKILL.md").read_text(encoding="utf-8")
            self._after = f"{skill}\n{_MARK}\n"
        else:
            self._after = ""

    @property
    def changed(self) -> bool:
        return self._after != self._before

    def diff(self) -> str:
        name = str(self.path)
        lines = difflib.unified_diff(self._before.splitlines(), self._after.splitlines(), name, name, n=1, lineterm="")
        return "\n".join(lines)

    def save(self) -> None:
        if not self.changed:
            return
        try:
            if self._after:
                self._write()
            else:
                self._remove()
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be written: {error.strerror}") from error

    def _read(self) -> str:
        try:
            return decode(self.path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be read: {error.strerror}") from error

    def _write(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with AtomicFile(str(self.path.resolve()), _READABLE) as file:
            file.write(self._after.encode())

    def _remove(self) -> None:
        self.path.unlink()
        with suppress(OSError):  # Each folder goes only if nothing else is in it.
            self.path.parent.rmdir()
            self.path.parent.parent.rmdir()
