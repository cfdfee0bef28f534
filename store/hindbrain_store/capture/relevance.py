"""How likely a tool call is to matter later, from 0 to 1."""

from collections.abc import Mapping

from hindbrain_store.capture.record import Outcome
from hindbrain_store.capture.tools import AGENT_TOOLS, EDIT_TOOLS, READ_TOOLS, SEARCH_TOOLS, file_of

_FOCUS_WORDS = frozenset(
    "bug bugs fix fixes error errors crash crashes crashing broken breaks fail fails failed failing failure "
    "regression debug exception wrong flaky design redesign architecture refactor decide decision tradeoff "
    "schema migrate migration".split()
)
_CONFIG_ENDINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".lock", "rc", "ignore", ".editorconfig", ".mod")
_BOOKKEEPING = ("Todo", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "ToolSearch", "Kill")
_SEARCH_COMMANDS = ("grep", "rg", "find", "fd", "ag")
_LOOKING_COMMANDS = ("ls", "cat", "pwd", "cd", "head", "tail", "echo", "which", "wc", *_SEARCH_COMMANDS)
_NOTHING_FOUND = ("No matches found", "No files found", "(Bash completed with no output)", "Found 0 ")
_FOCUS_BONUS = 0.2


def is_about_bug_or_design(prompt: str) -> bool:
    return any(word.strip(".,:;!?()'\"`") in _FOCUS_WORDS for word in prompt[:2000].lower().split())


def relevance(
    tool: str, arguments: Mapping[str, object], output: str, outcome: str, *, repeated: bool, focused: bool
) -> float:
    command = str(arguments.get("command", "")) if tool == "Bash" else ""
    program = command.lstrip().partition(" ")[0]
    searching = tool in SEARCH_TOOLS or program in _SEARCH_COMMANDS
    if outcome in (Outcome.FAILED, Outcome.REFUSED):
        score = 0.8
    elif (
        tool.startswith(_BOOKKEEPING)
        or (tool in READ_TOOLS and repeated)
        or (searching and outcome == Outcome.OK and (not output.strip() or output.startswith(_NOTHING_FOUND)))
    ):
        return 0.1
    elif tool in READ_TOOLS and file_of(arguments).endswith(_CONFIG_ENDINGS):
        return 0.2
    elif tool in EDIT_TOOLS or "git commit" in command or tool in ("AskUserQuestion", "ExitPlanMode"):
        score = 0.8
    elif tool in AGENT_TOOLS:
        score = 0.6
    elif tool in READ_TOOLS or searching or program in _LOOKING_COMMANDS:
        score = 0.4
    else:
        score = 0.5
    return round(score + _FOCUS_BONUS * focused, 2)
