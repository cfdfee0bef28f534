"""Reading a JSON Lines transcript into filtered batches. It needs no database, so another process can do it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from hindbrain_store.agents.claude_layout import project_folder
from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead, UnknownFormatError, open_lines
from hindbrain_store.agents.known import Source, stamp_of
from hindbrain_store.agents.table import AGENTS, LineParser, line_readers, subagent_files
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import Visits
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import storable
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.gate import Gate
from hindbrain_store.events.record import USAGE, Origin, Record
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.marks import PrivateMarks

# Each batch is one transaction, and is kept short enough that a hook can wait it out.
_BATCH_RECORDS = 1000
_BATCH_BYTES = 4 * 1024 * 1024
UNFINISHED = "cut_short"
"""In a source's state: an import reads it again even if its stamp is the same."""


@dataclass(frozen=True)
class Reading:
    """All that it takes to read on in a file."""

    home: str
    settings: Settings
    path: Path
    source: Source
    subagent_states: dict[str, JsonObject]
    """How far its subagents' files were read, by path."""


@dataclass
class Batch:
    origin: Origin
    source: Source
    """As it is once the records are stored."""
    records: list[Record] = field(default_factory=list)
    remote: str = ""
    skipped: int = 0


def batches_of(reading: Reading) -> Iterator[Batch]:
    path = reading.path
    source = reading.source
    stamp = stamp_of(path)
    with open_lines(path) as lines:
        head = head_of(path, lines)
        if not head:
            if path.stat().st_size and not (source.project or _is_half_written(path, lines)):
                labels = " or ".join(agent.label for agent in AGENTS if agent.name in line_readers())
                raise InvalidInputError(f"{path} is not a {labels} transcript, nor an export")
            return
        origin = origin_of(head, path, source.project)
        moves = _Moves(reading, head)
        began_at = (head.started_at or 0) if head.subagent else 0
        moves.visits.note(began_at, origin.project, origin.folder)
        moves.look_into_subagents()
        if moves.visits.bar(began_at):
            if source.project:  # Else it is not known, and not even its path is kept.
                yield Batch(origin, _cut_short(source, stamp))
            return
        offset = _resumed_offset(lines, source.state)
        state = source.state if offset else {}
        saved = state.get("parser", {"at": head.started_at or int(path.stat().st_mtime * 1000)})
        parser = parser_for(head, path, lines, saved)
        marks = PrivateMarks(reading.home, head.session_id)
        privacy = PrivacyFilter(reading.settings)
        gate = Gate(marks, privacy, private=state.get("private", False), subagent=bool(head.subagent))
        records: list[Record] = []
        skipped = 0

        def read_to(end: int, stamp: str | None = None) -> Batch:
            now: JsonObject = {"offset": end, "signature": lines.signature(end), "private": gate.private}
            now["parser"] = asdict(parser.state)
            reached = replace(source, project=origin.project, stamp=stamp, state=now)
            return Batch(origin, reached, _without_repeated_usage(records), head.remote, skipped)

        end = offset
        for start, end, line in lines.read(offset):
            if line is None:
                skipped += 1
                continue
            if moves.bar(line, parser.state.at):
                last = read_to(start)
                yield replace(last, source=_cut_short(last.source, stamp))
                return
            try:
                records += gate.admit_all(parser.parse(line, start))
            except UnknownFormatError:
                yield read_to(start)
                raise
            if len(records) >= _BATCH_RECORDS or end - offset > _BATCH_BYTES:
                yield read_to(end)
                offset = end
                records = []
                skipped = 0
        yield read_to(end, stamp)


def _without_repeated_usage(records: list[Record]) -> list[Record]:
    """Each line of a reply has its token counts."""
    kept = []
    last = None
    for record in records:
        if record.kind == USAGE:
            usage = (record.key, record.sighting, record.meta)
            if usage == last:
                continue
            last = usage
        kept.append(record)
    return kept


def _resumed_offset(lines: JsonLines, state: JsonObject) -> int:
    """Zero if the file was shortened or replaced."""
    offset: int = state.get("offset", 0)
    return offset if offset and state.get("signature") == lines.signature(offset) else 0


def _cut_short(source: Source, stamp: str | None) -> Source:
    """The file no longer waits to be read, but an import goes on in it if the exclusion is lifted."""
    return replace(source, stamp=stamp, state=source.state | {UNFINISHED: True})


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

    def __init__(self, reading: Reading, head: TranscriptHead) -> None:
        self._reading = reading
        self._patterns = reading.settings.exclude_projects
        self._folder_of_line = line_readers()[head.agent].folder_of_line
        self._projects: dict[str, str] = {}
        self.visits = Visits(reading.home, head.session_id, self._patterns)

    def bar(self, line: JsonObject, previous_at: int) -> bool:
        """Whether reading must stop before this line. `previous_at` serves for a line without a time."""
        if not self._patterns:
            return False
        at = parse_timestamp(line.get("timestamp")) or previous_at
        folder = storable(self._folder_of_line(line))
        if folder:
            if folder not in self._projects:
                self._projects[folder] = project_of(folder)
            self.visits.note(at, folder, self._projects[folder])
        return self.visits.bar(at)

    def look_into_subagents(self) -> None:
        """Before their session is read, because what they saw comes back to it in their reports."""
        if not self._patterns:
            return
        for path in subagent_files(str(self._reading.path)):
            with suppress(FileNotFoundError), open(path, "rb") as file:
                lines = JsonLines(file)
                offset = _resumed_offset(lines, self._reading.subagent_states.get(path, {}))
                at = 0
                for _, _, line in lines.read(offset):
                    if not line:
                        continue
                    if self.bar(line, at):
                        break
                    at = parse_timestamp(line.get("timestamp")) or at
