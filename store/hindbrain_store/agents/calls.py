"""Other agents' tool calls in Claude Code's terms, so that commands, failures and edits mean the same from all."""

import re

from hindbrain_store.agents.claude_records import read_call
from hindbrain_store.agents.json_lines import JsonObject
from hindbrain_store.base.text import storable, string
from hindbrain_store.events.record import Record

_TOOLS = {
    "Bash": "bash powershell run_shell_command",
    "Read": "read view read_file",
    "Write": "write create write_file",
    "Edit": "edit replace",
    "Grep": "grep rg grep_search search_file_content",
    "Glob": "glob",
    "LS": "list list_directory",
    "WebSearch": "websearch web_search google_web_search",
    "WebFetch": "webfetch",
    "Task": "task invoke_agent",
    "TodoWrite": "todowrite",
}
_OUR_NAMES = {theirs: ours for ours, names in _TOOLS.items() for theirs in names.split()}
_FILE_TOOLS = ("Read", "Write", "Edit")
_FILE_ARGUMENTS = {
    "path": "file_path",
    "filePath": "file_path",
    "absolute_path": "file_path",
    "file_text": "content",
    "old_str": "old_string",
    "oldString": "old_string",
    "new_str": "new_string",
    "newString": "new_string",
}
_OWN_TOOL = re.compile(r"^(?:mcp_)?hindbrain[-_]")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)")


def translated_call(call_id: str, tool: str, arguments: JsonObject) -> Record:
    tool = _OUR_NAMES.get(tool) or _OWN_TOOL.sub("mcp__hindbrain__", tool)
    if tool in _FILE_TOOLS:
        arguments = {_FILE_ARGUMENTS.get(name, name): value for name, value in arguments.items()}
    elif tool == "apply_patch":
        patch = string(arguments.get("input") or arguments.get("patchText") or arguments.get("patch"))
        first = _PATCHED_FILE.search(patch)
        arguments = {"file_path": first[1] if first else "", "patch": patch}
    return read_call(call_id, tool, arguments)


def with_exit_code(status: object, output: str) -> str:
    return f"Exit code {status}\n{output}" if status else output


def with_id(ids: str, call_id: str) -> str:
    """Adds to the latest ids, which a parser keeps between spaces."""
    return f"{ids[-2000:]} {storable(call_id)}"
