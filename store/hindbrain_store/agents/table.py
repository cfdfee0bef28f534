"""The table of agents: where each keeps its sessions, how they are recognised and read, and how one is resumed."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from hindbrain_store.agents import claude_layout, claude_transcript, codex, copilot, gemini, opencode
from hindbrain_store.agents.foreign_database import ForeignDatabase, WholeSession
from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE, CODEX, COPILOT, GEMINI, OPENCODE, Origin, Record

if TYPE_CHECKING:  # The hook reads a turn through this table, and the models are slow to load.
    from hindbrain_store.models import Session


class LineParser(Protocol):
    @property
    def state(self) -> Any:
        """A dataclass, with the latest time as `at`. It is saved unfiltered, so it must hold no content."""

    def parse(self, line: JsonObject, offset: int) -> list[Record]: ...


@dataclass(frozen=True)
class LineReader:
    """For JSON Lines files that grow at the end, and are read on from an offset."""

    read_head: Callable[[Path, JsonLines], TranscriptHead | None]
    """None if the file is not this agent's."""
    make_parser: Callable[[TranscriptHead, Path, JsonLines, JsonObject], LineParser]
    """Its last argument is the state that was saved, or only `at` for a new file."""
    folder_of_line: Callable[[JsonObject], str]
    """The working folder, if the line names one. Reading stops where a session enters an excluded folder."""


@dataclass(frozen=True)
class DocumentReader:
    """For files that are rewritten as the session grows, and are read whole each time."""

    suffix: str
    """A file with this suffix that a person names is read this way, whatever else it is called."""
    read: Callable[[Store, Path], tuple[Origin, list[Record]]]
    """The records are in reading order, each with a key that is the same at every reading."""
    folder_of: Callable[[Path], str]
    """The session's working folder, or ''."""


@dataclass(frozen=True)
class DatabaseReader:
    """For one SQLite file that holds every session."""

    read: Callable[[ForeignDatabase, dict[str, str]], Iterator[WholeSession]]
    """Its second argument has the stamps of what was stored, by id."""


def _never(path: Path) -> bool:
    return False


def _no_files(path: object) -> list[Any]:
    return []


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    """Stored with its sessions, and matched by the `agent:` filter."""
    label: str
    home: Callable[[], Path]
    usual_home_name: str
    """Of a folder with this name, an import reads only the history folders."""
    history_folders: tuple[str, ...]
    """In `home`. For a database, its file."""
    is_session_file: Callable[[Path], bool]
    """Judged by the path alone."""
    reader: LineReader | DocumentReader | DatabaseReader
    resume: str = ""
    """The command that resumes a session, when followed by its id."""
    fork: str = ""
    """The command that goes on in a copy of the session `{id}`."""
    session_file: str = ""
    """A glob, under `home`, for the file that the client needs to resume `{id}`, which begins with `{short_id}`."""
    has_folder_per_project: bool = False
    names_sort_by_time: bool = False
    """If not, its files are read in the order in which they were last written."""
    is_ignored_file: Callable[[Path], bool] = _never
    is_subagent_file: Callable[[Path], bool] = _never
    subagent_files: Callable[[str], list[str]] = _no_files
    parent_files: Callable[[Path], list[Path]] = _no_files
    """Where a subagent's session may be. It is read first, since only it says whether the turn was private."""


AGENTS = [
    Agent(
        name=CLAUDE_CODE,
        label="Claude Code",
        home=claude_layout.home,
        usual_home_name=".claude",
        history_folders=("projects",),
        is_session_file=claude_layout.is_transcript,
        reader=LineReader(claude_layout.read_head, claude_transcript.make_parser, claude_layout.folder_of_line),
        resume="claude --resume",
        fork="claude --resume {id} --fork-session",
        session_file="projects/*/{id}.jsonl",
        has_folder_per_project=True,
        is_ignored_file=claude_layout.is_compaction_agent,
        is_subagent_file=claude_layout.is_subagent_file,
        subagent_files=claude_layout.subagent_files,
        parent_files=claude_layout.parent_files,
    ),
    Agent(
        name=CODEX,
        label="Codex",
        home=codex.home,
        usual_home_name=".codex",
        history_folders=("sessions", "archived_sessions"),
        is_session_file=codex.is_rollout,
        reader=LineReader(codex.read_head, codex.make_parser, codex.folder_of_line),
        resume="codex resume",
        fork="codex fork {id}",
        session_file="sessions/*/*/*/rollout-*{id}*",
        names_sort_by_time=True,
        parent_files=codex.parent_files,
    ),
    Agent(
        name=GEMINI,
        label="Gemini CLI",
        home=gemini.home,
        usual_home_name=".gemini",
        history_folders=("tmp",),
        is_session_file=gemini.is_chat_file,
        reader=DocumentReader(".json", gemini.read_chat, gemini.folder_of_chat),
        resume="gemini --resume",
        session_file="tmp/*/chats/session-*{short_id}*",
        has_folder_per_project=True,
        is_subagent_file=gemini.is_subagent_file,
        subagent_files=gemini.subagent_files,
        parent_files=gemini.parent_files,
    ),
    Agent(
        name=COPILOT,
        label="Copilot CLI",
        home=copilot.home,
        usual_home_name=".copilot",
        history_folders=(copilot.FOLDER,),
        is_session_file=copilot.is_events_file,
        reader=LineReader(copilot.read_head, copilot.make_parser, copilot.folder_of_line),
        resume="copilot --resume",
        session_file=copilot.FOLDER + "/{id}*",
        is_ignored_file=copilot.is_working_file,
    ),
    Agent(
        name=OPENCODE,
        label="OpenCode",
        home=opencode.home,
        usual_home_name="opencode",
        history_folders=(opencode.FILE,),
        is_session_file=opencode.is_store,
        reader=DatabaseReader(opencode.read_sessions),
        resume="opencode --session",
        fork="opencode --session {id} --fork",
        session_file=opencode.FILE,
    ),
]
"""Add an agent at the end. Later ones are asked first whether a file is theirs: Claude Code's tests are the loosest."""


def agent_named(name: str) -> Agent | None:
    """None for an agent that is known only from an export or another memory tool."""
    return next((agent for agent in AGENTS if agent.name == name), None)


def agent_of_path(path: Path) -> Agent | None:
    """Whose file this seems to be. For JSON Lines the first lines have the last word."""
    for agent in reversed(AGENTS):
        if agent.is_session_file(path):
            return agent
    for agent in AGENTS:
        if isinstance(agent.reader, DocumentReader) and path.suffix.lower() == agent.reader.suffix:
            return agent
    return None


def line_readers() -> dict[str, LineReader]:
    """By agent's name, in the order in which to try them."""
    return {agent.name: agent.reader for agent in reversed(AGENTS) if isinstance(agent.reader, LineReader)}


def subagent_files(transcript: str) -> list[str]:
    return [path for agent in AGENTS for path in agent.subagent_files(transcript)]


def resume_command(session: "Session") -> str:
    """For a shell. Only the session's id, if its agent has no such command."""
    agent = agent_named(session.agent)
    if not agent or not agent.resume:
        return session.session_id
    command = f"{agent.resume} {shlex.quote(session.session_id)}"
    if session.folder:
        return f"cd {shlex.quote(session.folder)} && {command}"
    return command
