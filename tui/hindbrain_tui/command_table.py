"""Every command, and the file of `cli/` that has it. The app needs this too, to install the ask rules."""

from typing import NamedTuple


class _Entry(NamedTuple):
    name: str
    module: str
    """Loaded only when needed: loading every module would double the time of a quick command."""
    guarded: bool
    """With some options it acts as the owner, changes memory or a file, or spends money, so an agent must ask."""


# By section of the help.
SECTIONS = {
    "Set up": [
        _Entry("demo", "setup", guarded=False),
        _Entry("install", "setup", guarded=True),
        _Entry("uninstall", "setup", guarded=True),
        _Entry("doctor", "setup", guarded=True),
        _Entry("backup", "setup", guarded=True),
    ],
    "Bring in and take out": [
        _Entry("import", "transfer", guarded=True),
        _Entry("export", "transfer", guarded=True),
        _Entry("maintain", "transfer", guarded=True),
        _Entry("projects", "transfer", guarded=True),
    ],
    "Find": [
        _Entry("search", "finding", guarded=False),
        _Entry("blame", "blame", guarded=False),
        _Entry("timeline", "finding", guarded=False),
        _Entry("sessions", "finding", guarded=False),
        _Entry("show", "finding", guarded=False),
        _Entry("stats", "finding", guarded=False),
        _Entry("log", "finding", guarded=False),
        _Entry("lessons", "lessons", guarded=False),
        _Entry("insights", "lessons", guarded=False),
    ],
    "Sessions": [
        _Entry("resume", "sessions", guarded=True),
        _Entry("rename", "sessions", guarded=True),
        _Entry("star", "sessions", guarded=True),
    ],
    "Facts": [
        _Entry("facts", "facts", guarded=False),
        _Entry("remember", "facts", guarded=True),
        _Entry("explain", "facts", guarded=False),
        _Entry("decisions", "facts", guarded=False),
        _Entry("changes", "facts", guarded=False),
        _Entry("conflicts", "facts", guarded=False),
        _Entry("resolve", "facts", guarded=True),
        _Entry("pin", "facts", guarded=True),
        _Entry("promote", "facts", guarded=True),
    ],
    "Review": [
        _Entry("learn", "learning", guarded=True),
        _Entry("review", "review", guarded=False),
        _Entry("audit", "review", guarded=False),
        _Entry("approve", "review", guarded=True),
        _Entry("reject", "review", guarded=True),
        _Entry("reword", "review", guarded=True),
        _Entry("undo", "review", guarded=True),
    ],
    "Forget": [
        _Entry("forget", "forgetting", guarded=True),
        _Entry("trash", "forgetting", guarded=False),
        _Entry("restore", "forgetting", guarded=True),
        _Entry("purge", "forgetting", guarded=True),
    ],
    "What the agent is told": [
        _Entry("context", "context", guarded=False),
        _Entry("exclude", "context", guarded=True),
        _Entry("publish", "context", guarded=True),
        _Entry("mcp", "context", guarded=False),
    ],
    "Summaries": [
        _Entry("worklog", "summaries", guarded=False),
        _Entry("summaries", "summaries", guarded=False),
        _Entry("edit-summary", "summaries", guarded=True),
        _Entry("rewrite", "summaries", guarded=True),
        _Entry("dissolve", "summaries", guarded=True),
        _Entry("condense", "summaries", guarded=True),
        _Entry("transplant", "summaries", guarded=True),
        _Entry("repair-summaries", "summaries", guarded=True),
    ],
    "Size and cost": [
        _Entry("retention", "forgetting", guarded=True),
        _Entry("compact", "forgetting", guarded=True),
        _Entry("language-model", "learning", guarded=True),
    ],
}
MODULES = {entry.name: entry.module for section in SECTIONS.values() for entry in section}
GUARDED_COMMANDS = tuple(entry.name for section in SECTIONS.values() for entry in section if entry.guarded)
