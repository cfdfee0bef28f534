"""Connecting an agent to Hindbrain, and taking that back so that each file ends as it began."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from hindbrain_hooks.installing import claude, codex, gemini
from hindbrain_hooks.installing.claude_setup import hooks_disabled, plugin_enabled, settings_path, variable
from hindbrain_hooks.installing.commands import HOME_VARIABLE
from hindbrain_hooks.installing.edited_file import Edits
from hindbrain_hooks.installing.hook_groups import our_hooks, recorded_home
from hindbrain_hooks.installing.receipts import Receipts
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import absolute

__all__ = [
    "CLAUDE_CODE",
    "OTHER_AGENTS",
    "Edits",
    "OtherAgent",
    "home_in_use",
    "hooks_disabled",
    "install",
    "is_installed",
    "plugin_enabled",
    "settings_path",
    "uninstall",
]

CLAUDE_CODE = "claude-code"


class OtherAgent(Protocol):
    """A module of `installing`."""

    NAME: str
    LABEL: str

    @property
    def EVENTS(self) -> Sequence[str]: ...

    def hooks_path(self) -> Path: ...

    def hooks_file(self) -> SettingsFile: ...

    def server(self) -> object: ...

    def obstacle(self) -> tuple[str, str] | None: ...

    def install(self, home: str, guarded: Sequence[str], receipts: Receipts) -> Edits: ...

    def uninstall(self, receipts: Receipts) -> Edits: ...


OTHER_AGENTS: dict[str, OtherAgent] = {codex.NAME: codex, gemini.NAME: gemini}


def install(
    home: str, project: str | None, guarded: Sequence[str] = (), *, dry_run: bool = False, agent: str = CLAUDE_CODE
) -> Edits:
    """`guarded` names the commands that the agent is to ask about."""
    receipts = Receipts(home)
    receipts.take_over(Receipts(home_in_use(agent, project) or home))
    if agent == CLAUDE_CODE:
        edits = claude.install(home, project, guarded, receipts)
    else:
        edits = OTHER_AGENTS[agent].install(home, guarded, receipts)
    if not dry_run:
        receipts.save()  # First, so that an install that fails half way can be taken back.
        edits.save()
    return edits


def uninstall(
    home: str, project: str | None, guarded: Sequence[str] = (), *, dry_run: bool = False, agent: str = CLAUDE_CODE
) -> Edits:
    receipts = Receipts(home_in_use(agent, project) or home)
    if agent == CLAUDE_CODE:
        edits = claude.uninstall(project, guarded, receipts)
    else:
        edits = OTHER_AGENTS[agent].uninstall(receipts)
    if dry_run:
        return edits
    edits.save()
    if edits.settings.changed and edits.settings.path in receipts:
        receipts.drop(edits.settings.path)
        receipts.save()
    if edits.changed and (project or agent != CLAUDE_CODE):
        with suppress(OSError):  # Goes only if nothing else is in it.
            edits.settings.path.parent.rmdir()
    return edits


def is_installed(project: str | None, agent: str = CLAUDE_CODE) -> bool:
    """For the user, or for that project."""
    for scope in dict.fromkeys((None, project)):
        with suppress(InvalidInputError):
            if our_hooks(_hooks_file(agent, scope)):
                return True
    return False


def is_any_connected(project: str | None) -> bool:
    return is_installed(project) or any(is_installed(None, agent) for agent in OTHER_AGENTS)


def _hooks_file(agent: str, project: str | None) -> SettingsFile:
    if agent == CLAUDE_CODE:
        return SettingsFile(settings_path(project))
    if project is not None:  # Its project settings are shared, and the command holds a path of this machine.
        raise InvalidInputError(f"{OTHER_AGENTS[agent].LABEL} is connected for the user only; leave out --project")
    return OTHER_AGENTS[agent].hooks_file()


def home_in_use(agent: str, project: str | None) -> str:
    """The store that an earlier install named, which has its receipts. Empty if it named none."""
    for_plugin = variable(project, HOME_VARIABLE) if agent == CLAUDE_CODE and plugin_enabled(project) else ""
    return recorded_home(_hooks_file(agent, project)) or (for_plugin and absolute(for_plugin))
