"""`doctor`'s checks of each agent: its hooks, its server and its rules."""

import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hindbrain_hooks import installer
from hindbrain_hooks.handling import EVENTS
from hindbrain_hooks.installer import CLAUDE_CODE, OTHER_AGENTS, OtherAgent
from hindbrain_hooks.installing import claude_setup
from hindbrain_hooks.installing.claude import PLAN_MATCHER
from hindbrain_hooks.installing.claude_rules import allow_rules, ask_rules
from hindbrain_hooks.installing.commands import HOME_VARIABLE, HOOK_PROGRAM, usual_home
from hindbrain_hooks.installing.hook_groups import Installed, our_hooks
from hindbrain_hooks.installing.receipts import Receipts
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_hooks.installing.trial import git_bash, why_missing, why_silent
from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import counted, mapping, string
from hindbrain_store.models import FIX, Check, check

_CORRECT = "Correct the file, then run `hindbrain install{option}`."


@dataclass(frozen=True)
class _Install:
    """One agent's, for the user or for the project `scope`."""

    home: str
    guarded: Sequence[str]
    scope: str | None = None
    agent: str = CLAUDE_CODE

    @property
    def option(self) -> str:
        if self.scope:
            return f" --project {shlex.quote(self.scope)}"
        return "" if self.agent == CLAUDE_CODE else f" --agent {self.agent}"

    def again(self, progress: object) -> None:
        """A repair never moves the hooks to another store."""
        home = installer.home_in_use(self.agent, self.scope) or self.home
        installer.install(home, self.scope, self.guarded, agent=self.agent)

    def elsewhere(self, name: str) -> Check | None:
        named = installer.home_in_use(self.agent, self.scope)
        if not named or os.path.realpath(named) == os.path.realpath(self.home):
            return None
        remedy = f"Set {HOME_VARIABLE} to that folder, or run `hindbrain install{self.option}` to record here."
        return Check(name, False, f"the hooks record in {named}, not in {self.home}", remedy)

    def offer(self, name: str, detail: str, gains: Sequence[str]) -> Check:
        """It works as it is, so it passes."""
        if not gains:
            return Check(name, True, detail)
        return Check(name, True, detail, f"`hindbrain doctor --fix` would {' and '.join(gains)}.", self.again)


def check_connections(home: str, project: str, guarded: Sequence[str]) -> Iterator[Check]:
    """Of the agents that are connected. If none is, Claude Code is taken to be the one that should be."""
    folder = project if os.path.isdir(project) else None
    others = [found for agent in OTHER_AGENTS.values() for found in _other(agent, home, guarded)]
    is_connected = installer.is_installed(folder) or installer.plugin_enabled(folder)
    for_user = installer.is_installed(None) or installer.plugin_enabled(None) or not is_connected
    install = _Install(home, guarded, None if for_user else folder)
    if is_connected or not others:
        yield _hooks(install, folder)
        yield _server(install, folder)
    if is_connected:
        yield _rules(install, folder)
    yield from others


def _hooks(install: _Install, folder: str | None) -> Check:
    try:
        files = {scope: SettingsFile(installer.settings_path(scope)) for scope in (None, folder)}
    except HindbrainError as error:
        return Check("hooks", False, str(error), _CORRECT.format(option=""))
    if installer.hooks_disabled(folder):
        return Check("hooks", False, "the client runs no hooks", "Take `disableAllHooks` out of its settings.")
    scopes = [scope for scope, file in files.items() if our_hooks(file)]
    if installer.plugin_enabled(folder):
        return _plugin(install, scopes)
    if not scopes:
        return Check("hooks", False, "not installed", "Run `hindbrain install`.")
    if len(scopes) > 1:
        return Check("hooks", False, "installed twice: for the user and for this project", _uninstall_from(folder))
    file = files[install.scope]
    hooks = our_hooks(file)
    # A project's settings may have come with a clone, and `doctor` must not run a stranger's command.
    problem = _fault(hooks, EVENTS, install.agent, may_run=not install.scope or file.path in Receipts(install.home))
    if any(each.hook.get("args") for each in hooks) and not claude_setup.takes_arguments():
        problem = problem or "this version of the client ignores a hook's `args`"
    if problem:
        return Check("hooks", False, problem, FIX, install.again)
    gains = []
    if any(each.event == "PostToolUse" and each.matcher != PLAN_MATCHER for each in hooks):
        gains.append("drop the hook on every tool call, which the transcript makes needless")
    gains += _unnamed_home(install)
    return install.elsewhere("hooks") or install.offer("hooks", f"installed in {file.path}", gains)


def _plugin(install: _Install, also_in: list[str | None]) -> Check:
    def leave_to_plugin(progress: object) -> None:
        for scope in also_in:
            _Install(install.home, install.guarded, scope).again(progress)

    if also_in:
        return Check("hooks", False, "installed twice: by the plugin and in the settings", FIX, leave_to_plugin)
    if sys.platform == "win32" and not git_bash():
        remedy = "Install Git for Windows, or disable the plugin and run `hindbrain install`."
        return Check("hooks", False, "the plugin's hooks need Git Bash", remedy)
    program = shutil.which(HOOK_PROGRAM) or shutil.which(HOOK_PROGRAM, path=absolute("~/.local/bin"))
    problem = why_silent({"command": program, "args": []}) if program else f"{HOOK_PROGRAM} is not on the PATH"
    if problem:
        remedy = "Put it on the PATH, or disable the plugin and run `hindbrain install`."
        return Check("hooks", False, f"the plugin cannot run: {problem}", remedy)
    return install.elsewhere("hooks") or install.offer("hooks", "installed by the plugin", _unnamed_home(install))


def _unnamed_home(install: _Install) -> list[str]:
    if install.home == usual_home() or installer.home_in_use(install.agent, install.scope):
        return []
    return [f"name {install.home} for a client that starts without your shell's variables"]


def _fault(hooks: list[Installed], events: Sequence[str], agent: str, *, may_run: bool = True) -> str:
    """The first thing that keeps these hooks from working; empty if nothing does."""
    # Those that carry further parts of the context, or the brief for a plan, are no second install.
    first = [each for each in hooks if each.command.part.partition("/")[0] in ("", "1")]
    counts = Counter(each.event for each in first if each.matcher != PLAN_MATCHER)
    problems = [
        *filter(None, map(why_missing, {each.command.program for each in hooks})),
        *(f"missing for {event}" for event in events if all(each.event != event for each in first)),
        *(f"installed twice for {event}" for event, count in counts.items() if count > 1),
    ]
    if problems or not may_run:
        return "".join(problems[:1])
    distinct = {each.command.program: each.hook for each in first}
    answers = (why_silent(hook, prefers_bash=agent == CLAUDE_CODE) for hook in distinct.values())
    return next(filter(None, answers), "")


def _server(install: _Install, folder: str | None) -> Check:
    try:
        servers = claude_setup.mcp_registrations(folder)
    except HindbrainError as error:
        return Check("mcp", False, str(error), _CORRECT.format(option=""))
    if installer.plugin_enabled(folder):
        detail = "registered twice: by the plugin and by `install`" if servers else "registered by the plugin"
        return check("mcp", servers, detail, FIX, install.again)
    if len(servers) > 1:
        return Check("mcp", False, "registered twice: for the user and for this project", _uninstall_from(folder))
    if not servers:
        return Check("mcp", False, "not registered", "Run `hindbrain install`.")
    problem = why_missing(servers[0][0])
    return check("mcp", problem, problem or "registered", FIX, install.again)


def _rules(install: _Install, folder: str | None) -> Check:
    asked = claude_setup.rules_in_force(folder, "ask")
    missing = [rule for rule in ask_rules(install.guarded) if rule not in asked]
    # Elsewhere the PowerShell tool is off unless asked for.
    if any(sys.platform == "win32" or not rule.startswith("PowerShell") for rule in missing):
        detail = f"an agent could act in your name: {counted(len(missing), 'ask rule')} missing, such as {missing[0]}"
        return Check("ask rules", False, detail, FIX, install.again)
    gains = ["have it ask in PowerShell too"] if missing else []
    if not claude_setup.rules_in_force(folder, "allow") >= set(allow_rules(by_plugin=installer.plugin_enabled(folder))):
        gains.append("allow the tools that only read memory")
    return install.offer("ask rules", "the client asks before an agent acts in your name", gains)


def _uninstall_from(folder: str | None) -> str:
    return f"Run `hindbrain uninstall --project {shlex.quote(folder or os.curdir)}`."


def _other(agent: OtherAgent, home: str, guarded: Sequence[str]) -> list[Check]:
    """Nothing for an agent that is not connected, even if its files do not parse."""
    install = _Install(home, guarded, agent=agent.NAME)
    try:
        hooks = our_hooks(agent.hooks_file())
        return [_check_other(agent, hooks, install)] if hooks else []
    except HindbrainError as error:
        was_connected = agent.hooks_path() in Receipts(home)
        return [Check(agent.NAME, False, str(error), _CORRECT.format(option=install.option))] if was_connected else []


def _check_other(agent: OtherAgent, hooks: list[Installed], install: _Install) -> Check:
    server = string(mapping(agent.server()).get("command"))
    problem = _fault(hooks, agent.EVENTS, agent.NAME)
    problem = problem or (why_missing(server) if server else "the MCP server is not registered")
    if problem:
        return Check(agent.NAME, False, problem, FIX, install.again)
    obstacle = agent.obstacle()
    if obstacle:
        return Check(agent.NAME, False, *obstacle)
    detail = f"hooks and server installed in {agent.hooks_path().parent}"
    return install.elsewhere(agent.NAME) or install.offer(agent.NAME, detail, _unnamed_home(install))
