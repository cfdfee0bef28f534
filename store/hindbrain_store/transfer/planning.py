"""The order of an import: each session with its subagents, and in a long one, the most useful first."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.batches import head_of, origin_of, parser_for
from hindbrain_store.agents.discovery import status_of
from hindbrain_store.agents.json_lines import COMPRESSED, open_lines
from hindbrain_store.agents.table import LineReader, agent_of_path
from hindbrain_store.agents.transcripts import is_read, source_of
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import Visits, is_excluded
from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import USAGE, Origin, Record
from hindbrain_store.events.session_row import list_ahead, opening_line
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.ledger.tombstones import tombstone_of
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import withholds_turn

_UNTITLED = "Not read yet"
_OPENING_LINES = 200
_USUAL_COMPRESSION = 10
_NOT_AN_OPENING = (Note.COMMAND, Note.CUSTOM_TITLE, Note.LINK, Note.TITLE)


@dataclass
class Family:
    """A session's files. They are read in order, by one process, since each needs to know what was private before."""

    sources: dict[Path, known.Source] = field(default_factory=dict)
    main: Path | None = None
    """If it fails, its subagents wait: it has not said which of their turns were private."""
    size: int = 0
    """The bytes that are still to be read."""
    origin: Origin | None = None
    """Only if they are JSON Lines transcripts."""
    start: int = 0
    end: int = 0
    opening: Record | None = None
    """Its first message, not yet filtered."""
    may_be_quoted: bool = False


def families_of(store: Store, files: Iterable[Path]) -> list[Family]:
    """Of the files that have something new. `files` are in reading order, and so are the families."""
    families: dict[object, Family] = {}
    for path in files:
        source = source_of(store, path)
        if is_read(source, path):
            continue
        found = _glance(path, source)
        agent = agent_of_path(path)
        parents = agent.parent_files(path) if agent and not found.origin else []
        name = found.origin.session_id if found.origin else next(iter(parents), path)
        family = families.setdefault(name, found)
        family.sources[path] = source
        size = status_of(path).st_size * (_USUAL_COMPRESSION if path.suffix == COMPRESSED else 1)
        family.size += max(0, size - source.state.get("offset", 0))
    return list(families.values())


def _glance(path: Path, source: known.Source) -> Family:
    """Whatever is wrong with the file is told when it is read."""
    end = status_of(path).st_mtime_ns // 1_000_000
    agent = agent_of_path(path)
    family = Family(start=end, end=end, main=None if agent and agent.is_subagent_file(path) else path)
    if not agent or not isinstance(agent.reader, LineReader):
        return family
    with suppress(OSError, InvalidInputError, RecursionError), open_lines(path) as lines:
        head = head_of(path, lines)
        if not head:
            return family
        family.origin = origin_of(head, path, source.project)
        family.start = head.started_at or 0
        family.main = None if head.subagent else path
        family.may_be_quoted = not head.subagent
        parser = parser_for(head, path, lines, {"at": head.started_at or end})
        for offset, _, line in islice(lines.read(), _OPENING_LINES):
            for record in parser.parse(line or {}, offset):
                family.start = min(family.start, record.at)
                family.may_be_quoted = family.may_be_quoted and not withholds_turn(record.text)
                if record.kind != USAGE and record.form not in _NOT_AN_OPENING:
                    family.opening = record
                    return family
    return family


def most_useful_first(families: list[Family], project: str | None) -> list[Family]:
    """That project's, then the newest. Each may be a fork, so it follows those that ran when it seems to begin."""
    by_age = sorted(families, key=lambda family: family.end)
    is_own = [family.origin is not None and family.origin.project == project for family in by_age]
    order: dict[int, Family] = {}
    for place in sorted(range(len(by_age)), key=lambda place: (is_own[place], place), reverse=True):
        if place in order:
            continue
        needed = [place]
        start = by_age[place].start
        for earlier in reversed(range(place)):
            if by_age[earlier].end < start:
                break
            if earlier not in order and by_age[earlier].start <= by_age[place].start:
                needed.append(earlier)
                start = min(start, by_age[earlier].start)
        order |= {each: by_age[each] for each in reversed(needed)}
    return list(order.values())


def list_sessions(store: Store, families: list[Family]) -> None:
    """Show the new sessions at once. Their files are then known, so `maintain` finishes what a kill cuts short."""
    patterns = store.settings.exclude_projects
    # Only the whole filter can tell whether a first message was forgotten, or said in an excluded folder.
    may_quote = not patterns and not store.db.value("SELECT 1 FROM tombstones LIMIT 1")
    with store.db.transaction():
        for family in families:
            origin = family.origin
            if not (origin and family.opening and _is_new(store, origin)):
                continue
            title = _title(store, family.opening) if may_quote and family.may_be_quoted else ""
            list_ahead(store, origin, family.opening.at, title.strip() or _UNTITLED)
            for source in family.sources.values():
                source.project = source.project or origin.project
                known.save(store, source)


def _is_new(store: Store, origin: Origin) -> bool:
    patterns = store.settings.exclude_projects
    session = make_id(SESSION, origin.session_id)
    if store.db.value("SELECT 1 FROM sessions WHERE id = ?", session) or tombstone_of(store, session):
        return False
    was_kept_out = Visits(store.home, origin.session_id, patterns).first_at is not None
    return not (was_kept_out or is_excluded(patterns, origin.project, origin.folder))


def _title(store: Store, opening: Record) -> str:
    if opening.sighting or not (opening.kind == Kind.PROMPT or opening.form == Note.PLAN):
        return ""
    return opening_line(PrivacyFilter(store.settings).text(opening.text, typed=True), opening.form)
