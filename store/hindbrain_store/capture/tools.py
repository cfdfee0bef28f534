"""What tool calls have in common, however they are spelt."""

from collections.abc import Mapping

from hindbrain_store.json_values import strings_in
from hindbrain_store.text import one_line

EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"})
READ_TOOLS = frozenset({"Read", "NotebookRead", "LS"})
SEARCH_TOOLS = frozenset({"Grep", "Glob", "WebSearch", "ToolSearch"})
AGENT_TOOLS = frozenset({"Agent", "Task"})
_FILE_FIELDS = ("file_path", "notebook_path")
_SUBJECT_FIELDS = ("command", *_FILE_FIELDS, "pattern", "query", "url", "description", "subject", "skill", "path")


def file_of(arguments: Mapping[str, object]) -> str:
    return _first(arguments, _FILE_FIELDS)


def subject_of(arguments: Mapping[str, object]) -> str:
    """The command, file or query that a call is about."""
    return _first(arguments, _SUBJECT_FIELDS) or next(iter(strings_in(arguments)), "")


def headline(tool: str, arguments: Mapping[str, object], limit: int = 120) -> str:
    return f"{tool} {one_line(subject_of(arguments), limit)}".rstrip()


def _first(arguments: Mapping[str, object], names: tuple[str, ...]) -> str:
    return next((value for name in names if isinstance(value := arguments.get(name), str) and value), "")
