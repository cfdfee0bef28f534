"""Following a session from folder to folder in its transcripts, for the sake of exclusions."""

from contextlib import suppress
from pathlib import Path

from hindbrain_store.json_values import mapping, string
from hindbrain_store.privacy.exclusions import Visits
from hindbrain_store.projects import project_of
from hindbrain_store.sources import known
from hindbrain_store.sources.claude_layout import subagent_files
from hindbrain_store.sources.json_lines import JsonLines, JsonObject
from hindbrain_store.store import Store
from hindbrain_store.text import storable
from hindbrain_store.times import parse_timestamp


class Moves:
    def __init__(self, store: Store, session_id: str) -> None:
        self._store = store
        self._projects: dict[str, str] = {}
        self.visits = Visits(store.home, session_id, store.settings.exclude_projects)

    def bar(self, line: JsonObject, previous_at: int) -> bool:
        """Whether reading must stop before this line. `previous_at` serves for a line without a time."""
        if not self._store.settings.exclude_projects:
            return False
        at = parse_timestamp(line.get("timestamp")) or previous_at
        folder = storable(string(line.get("cwd")) or string(mapping(line.get("payload")).get("cwd")))
        if folder:
            if folder not in self._projects:
                self._projects[folder] = project_of(folder)
            self.visits.note(at, folder, self._projects[folder])
        return self.visits.bar(at)

    def look_into_subagents(self, transcript: Path) -> None:
        """Before their session is read, because what they saw comes back to it in their reports."""
        if not self._store.settings.exclude_projects:
            return
        for path in subagent_files(str(transcript)):
            state = known.load(self._store, storable(path), known.TRANSCRIPT).state
            with suppress(FileNotFoundError), open(path, "rb") as file:
                lines = JsonLines(file)
                offset = state.get("offset", 0)
                if state.get("signature") != lines.signature(offset):
                    offset = 0
                at = 0
                for _, _, line in lines.read(offset):
                    if line and self.bar(line, at):
                        break
                    at = parse_timestamp(mapping(line).get("timestamp")) or at
