"""A session's private turns and known secrets. Kept in a file, so that they hold while the database is locked."""

import os
from contextlib import suppress

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import AtomicFile, append_line, private_folder
from hindbrain_store.database.store import Store

_FOLDER = "private"

_LATELY_MS = 15 * 60_000


class PrivateMarks:
    """One line a mark: `open TIME`, `close TIME`, `key HASH` for a turn, call or subagent, or `secret TRACE TIME`."""

    def __init__(self, home: str, session_id: str) -> None:
        self._home = home
        self.name = f"{fingerprint(session_id):x}"
        self._marks: set[tuple[str, int]] = set()
        # The trace of each secret that the session has shown, and when it first did.
        self.secrets: dict[str, int] = {}
        path = os.path.join(home, _FOLDER, self.name)
        with suppress(FileNotFoundError), open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                match line.split():
                    case [word, number] if word != "secret" and number.isdecimal():
                        self._marks.add((word, int(number)))
                    case ["secret", trace, at] if at.isdecimal():
                        self.secrets[trace] = min(int(at), self.secrets.get(trace, int(at)))

    def __bool__(self) -> bool:
        return bool(self._marks)

    def __contains__(self, key: object) -> bool:
        return bool(self._marks and key) and ("key", fingerprint(key)) in self._marks

    def open_at(self, at: int) -> bool:
        earlier = [(time, word) for word, time in self._marks if word != "key" and time <= at]
        _, latest = max(earlier, default=(0, "close"))
        return latest == "open"

    def open(self, at: int) -> None:
        self._add("open", at)

    def close(self, at: int) -> None:
        if self.open_at(at):
            self._add("close", at)

    def add(self, *keys: object) -> None:
        for key in keys:
            if key:
                self._add("key", fingerprint(key))

    def add_secrets(self, traces: list[str], at: int) -> None:
        new = {trace: at for trace in traces if at < self.secrets.get(trace, at + 1)}
        if new:
            self.secrets.update(new)
            self._append("\n".join(f"secret {trace} {at}" for trace in new))

    def drop_secrets(self) -> None:
        """For a session that is purged. Its private turns stay marked, since a fork may repeat them."""
        if self.secrets:
            self.secrets.clear()
            with AtomicFile(os.path.join(self._home, _FOLDER, self.name)) as file:
                file.write("".join(f"{word} {number}\n" for word, number in sorted(self._marks)).encode())

    def _add(self, word: str, number: int) -> None:
        if (word, number) not in self._marks:
            self._marks.add((word, number))
            self._append(f"{word} {number}")

    def _append(self, lines: str) -> None:
        append_line(os.path.join(private_folder(self._home, _FOLDER), self.name), lines)


def private_turn_under_way(store: Store, project: str) -> bool:
    """In the project's latest session, or in any that was active in the last quarter of an hour."""
    now = store.now()
    rows = store.db.rows(
        f"SELECT session_id, updated_at FROM sessions WHERE {store.scope(project, 'project')}"
        " ORDER BY updated_at DESC LIMIT 20"
    )
    sessions = [session for place, (session, at) in enumerate(rows) if place == 0 or now - at < _LATELY_MS]
    return any(PrivateMarks(store.home, session).open_at(now) for session in sessions)
