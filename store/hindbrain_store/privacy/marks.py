"""Which turns of a session are private. Kept in a file, so that it holds while the database is locked."""

import os
from contextlib import suppress

from hindbrain_store.ids import fingerprint
from hindbrain_store.places import append_line, private_folder

_FOLDER = "private"


class PrivateMarks:
    """One line a mark: `open TIME`, `close TIME`, or `key HASH` for a turn, tool call or subagent."""

    def __init__(self, home: str, session_id: str) -> None:
        self._home = home
        self._name = f"{fingerprint(session_id):x}"
        self._marks: set[tuple[str, int]] = set()
        with suppress(FileNotFoundError), open(os.path.join(home, _FOLDER, self._name), encoding="utf-8") as file:
            fields = (line.strip().partition(" ") for line in file)
            self._marks = {(word, int(number)) for word, _, number in fields if number.isdigit()}

    def __bool__(self) -> bool:
        return bool(self._marks)

    def __contains__(self, key: object) -> bool:
        return bool(self._marks and key) and ("key", fingerprint(key)) in self._marks

    def open_at(self, at: int) -> bool:
        earlier = [(time, word) for word, time in self._marks if word != "key" and time <= at]
        return bool(earlier) and max(earlier)[1] == "open"

    def open(self, at: int) -> None:
        self._add("open", at)

    def close(self, at: int) -> None:
        if self.open_at(at):
            self._add("close", at)

    def add(self, *keys: object) -> None:
        for key in filter(None, keys):
            self._add("key", fingerprint(key))

    def _add(self, word: str, number: int) -> None:
        if (word, number) not in self._marks:
            self._marks.add((word, number))
            append_line(os.path.join(private_folder(self._home, _FOLDER), self._name), f"{word} {number}")
