"""Reading any agent's session file into the store, on from where the last read stopped."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.claude_layout import project_folder
from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead, UnknownFormatError
from hindbrain_store.agents.table import AGENTS, DocumentReader, LineParser, agent_of_path, line_readers, subagent_files
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import Visits, require_known
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.text import storable
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.database.store import Store
from hindbrain_store.events.gate import Gate
from hindbrain_store.events.record import Origin, Record
from hindbrain_store.events.whole_sessions import take_session
from hindbrain_store.events.writer import write_records
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.marks import PrivateMarks

# Parsing happens between transactions, and each is kept short enough that a hook can wait it out.
_BATCH_RECORDS = 1000
_BATCH_BYTES = 4 * 1024 * 1024
_CUT_SHORT = "cut_short"


def import_transcript(store: Store, path: Path, result: ImportResult, reached: Callable[[int], None]) -> None:
    """Import any agent's file. Adds to `result`, and tells `reached` the offset after each batch."""
    source = known.load(store, storable(str(path)), known.TRANSCRIPT)
    stamp = known.stamp_of(path)
    require_known(store.settings.exclude_projects)
    if stamp and stamp == source.stamp and not source.state.get(_CUT_SHORT):
        return
    agent = agent_of_path(path)
    if not agent or not isinstance(agent.reader, DocumentReader):
        _import_lines(store, path, source, stamp, result, reached)
        return
    if not path.stat().st_size:  # Its program has only just made it.
        return
    origin, records = agent.reader.read(store, path)
    origin.agent = agent.name
    if take_session(store, origin, records, result):
        source.project = origin.project
        source.stamp = stamp
        with store.db.transaction():
            known.save(store, source)


def _import_lines(
    store: Store,
    path: Path,
    source: known.Source,
    stamp: str | None,
    result: ImportResult,
    reached: Callable[[int], None],
) -> None:
    with path.open("rb") as file:
        lines = JsonLines(file)
        head = head_of(path, lines)
        if not head:
            if path.stat().st_size and not (source.project or _is_half_written(path, lines)):
                labels = " or ".join(agent.label for agent in AGENTS if agent.name in line_readers())
                raise InvalidInputError(f"{path} is not a {labels} transcript, nor an export")
            return
        origin = origin_of(head, path, source.project)
        moves = _Moves(store, head)
        began_at = (head.started_at or 0) if head.subagent else 0
        moves.visits.note(began_at, origin.project, origin.folder)
        moves.look_into_subagents(path)
        if moves.visits.bar(began_at):
            _cut_short(store, source, stamp)
            return
        offset = source.state.get("offset", 0)
        if offset and source.state.get("signature") != lines.signature(offset):  # Shortened or replaced.
            offset = 0
            source.state = {}
        saved = source.state.get("parser", {"at": head.started_at or int(path.stat().st_mtime * 1000)})
        parser = parser_for(head, path, lines, saved)
        gate = Gate(
            PrivateMarks(store.home, head.session_id),
            PrivacyFilter(store.settings),
            private=source.state.get("private", False),
            subagent=bool(head.subagent),
        )
        batch: list[Record] = []

        def commit(end: int, stamp: str | None) -> None:
            source.project = origin.project
            source.stamp = stamp
            source.state = {"offset": end, "signature": lines.signature(end), "private": gate.private}
            source.state["parser"] = asdict(parser.state)
            with store.db.transaction():
                sessions, events = write_records(store, origin, batch)
                known.save(store, source)
                store.note_remote(origin.project, head.remote)
            result.sessions += sessions
            result.events += events
            batch.clear()
            reached(end)

        end = offset
        for start, end, line in lines.read(offset):
            if line is None:
                result.skipped += 1
                continue
            if moves.bar(line, parser.state.at):
                commit(start, None)
                _cut_short(store, source, stamp)
                return
            try:
                batch += gate.admit_all(parser.parse(line, start))
            except UnknownFormatError:
                commit(start, None)
                raise
            if len(batch) >= _BATCH_RECORDS or end - offset > _BATCH_BYTES:
                commit(end, None)
                offset = end
        commit(end, stamp)


def _cut_short(store: Store, source: known.Source, stamp: str | None) -> None:
    """The file no longer waits to be read, but an import goes on in it if the exclusion is lifted."""
    if source.project:  # Else it is not known, and not even its path is kept.
        source.stamp = stamp
        source.state[_CUT_SHORT] = True
        with store.db.transaction():
            known.save(store, source)


def head_of(path: Path, lines: JsonLines) -> TranscriptHead | None:
    """None if the lines are no agent's."""
    for name, reader in line_readers().items():
        head = reader.read_head(path, lines)
        if head:
            return replace(head, agent=name)
    return None


def parser_for(head: TranscriptHead, path: Path, lines: JsonLines, saved: JsonObject) -> LineParser:
    return line_readers()[head.agent].make_parser(head, path, lines, saved)


def origin_of(head: TranscriptHead, path: Path, project: str | None = None) -> Origin:
    """`project` is what a hook was told, which is surer than the transcript's first `cwd`."""
    if not project or project.startswith(UNLINKED):
        project = project_of(head.folder) if head.folder else storable(UNLINKED + project_folder(path).name)
    return Origin(head.session_id, project, head.folder, head.agent)


def _is_half_written(path: Path, lines: JsonLines) -> bool:
    """A transcript whose first line is not whole yet."""
    with path.open("rb") as file:
        return path.suffix == ".jsonl" and file.read(2) in (b"{", b'{"') and next(lines.read(), None) is None


class _Moves:
    """Follows a session from folder to folder, to find where it enters an excluded one."""

    def __init__(self, store: Store, head: TranscriptHead) -> None:
        self._store = store
        self._folder_of_line = line_readers()[head.agent].folder_of_line
        self._projects: dict[str, str] = {}
        self.visits = Visits(store.home, head.session_id, store.settings.exclude_projects)

    def bar(self, line: JsonObject, previous_at: int) -> bool:
        """Whether reading must stop before this line. `previous_at` serves for a line without a time."""
        if not self._store.settings.exclude_projects:
            return False
        at = parse_timestamp(line.get("timestamp")) or previous_at
        folder = storable(self._folder_of_line(line))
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
                    if not line:
                        continue
                    if self.bar(line, at):
                        break
                    at = parse_timestamp(line.get("timestamp")) or at
