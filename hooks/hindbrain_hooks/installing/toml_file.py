"""A TOML file whose tables come and go while its comments and layout stay."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hindbrain_hooks.installing.edited_file import EditedFile
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import mapping

_DOOMED = "hindbrain: this table goes"
# With the line break that `_append` put before it, unless that is all that parts two lines.
_DOOMED_HEADER = re.compile(rf"(?m)(?:^\r?\n|\r?\n(?=.*\n?\Z))?^.*# {_DOOMED}\r?\n?")


class TomlFile(EditedFile):
    """tomlkit is imported where it is used: the app asks only what is installed."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"{path} is not valid TOML ({error}), so it was left alone") from None

    def get(self, path: Sequence[str]) -> Any:
        """None if there is nothing there."""
        value: Any = tomllib.loads(self.text)
        for name in path:
            value = mapping(value).get(name)
        return value

    def put(self, path: Sequence[str], table: Mapping[str, object] | None) -> None:
        """None takes the table out."""
        present = self.get(path)
        if present == table:
            return
        try:
            if present is not None:
                self._remove(path)
            if table is not None:
                self._append(path, table)
            is_done = self.get(path) == table
        except (ValueError, TypeError, LookupError):
            is_done = False
        if not is_done:
            raise InvalidInputError(f"{self.path}: {'.'.join(path)} cannot be edited as written, so it was left alone")

    def _append(self, path: Sequence[str], table: Mapping[str, object]) -> None:
        """At the end, from where it can be taken without a trace."""
        import tomlkit

        lines = [f"[{tomlkit.key(path).as_string()}]"]
        for name, value in table.items():
            inline = tomlkit.inline_table()
            inline.update(mapping(value))
            item = inline if isinstance(value, dict) else tomlkit.item(value)
            lines.append(f"{tomlkit.key(name).as_string()} = {item.as_string()}")
        newline = "\r\n" if "\r\n" in self.text else "\n"
        appended = newline.join([self.text, *lines, ""] if self.text else [*lines, ""])
        try:
            tomllib.loads(appended)
        except ValueError:  # Its parent is an inline table, which a later header cannot add to.
            document = tomlkit.parse(self.text)
            _at(document, path[:-1])[path[-1]] = table
            appended = tomlkit.dumps(document)
        self.text = appended

    def _remove(self, path: Sequence[str]) -> None:
        """To tomlkit, the comments above the next table are part of this one. So it is emptied, and its header cut."""
        import tomlkit
        from tomlkit.items import Table

        def empty(parent: Any, name: str) -> None:
            table = parent[name]
            if not isinstance(table, Table):
                del parent[name]
                return
            for inner in list(table):
                empty(table, inner)
            table.comment(_DOOMED)

        document = tomlkit.parse(self.text)
        empty(_at(document, path[:-1]), path[-1])
        self.text = _DOOMED_HEADER.sub("", tomlkit.dumps(document))


def _at(document: Any, path: Sequence[str]) -> Any:
    for name in path:
        document = document[name]
    return document
