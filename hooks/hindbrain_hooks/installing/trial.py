"""Finding out whether an installed command can start."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

from hindbrain_hooks.handling import PROBE
from hindbrain_hooks.installing.hook_groups import TIMEOUT_SECONDS, Hook
from hindbrain_store.base.text import decode, mapping, one_line, strings_in


def why_silent(hook: Hook, *, prefers_bash: bool = False) -> str:
    """Starts the hook as its client would, with an event that stores nothing. Empty if it answers."""
    command = hook["command"]
    words = [command, *strings_in(hook["args"])] if "args" in hook else [*_shell(prefers_bash), command]
    payload = json.dumps({"hook_event_name": PROBE}).encode()
    try:
        done = subprocess.run(words, input=payload, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return f"{command} did not answer in {TIMEOUT_SECONDS} seconds"
    except (OSError, ValueError) as error:
        return f"{command} cannot be started: {getattr(error, 'strerror', error)}"
    with suppress(ValueError):
        if PROBE in mapping(json.loads(done.stdout)):
            return ""
    said = decode(done.stderr).strip().rpartition("\n")[2]
    return f"{command} fails: {one_line(said, 200)}" if said else f"{command} starts, but does not answer"


def _shell(prefers_bash: bool) -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c"]
    bash = git_bash() if prefers_bash else None
    return [bash, "-c"] if bash else ["powershell", "-NoProfile", "-Command"]


def git_bash() -> str | None:
    """Claude Code's shell on Windows. The `bash` on the PATH there may be WSL's."""
    git = shutil.which("git")
    beside_git = os.path.join(os.path.dirname(git), os.pardir, "bin", "bash.exe") if git else ""
    return next(filter(os.path.isfile, (os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), beside_git)), None)


def why_missing(named: str) -> str:
    """Why the program cannot start; empty if it can."""
    program = shutil.which(named)
    if not program:
        return f"{named} is no longer there"
    with suppress(OSError, ValueError, IndexError), open(program, "rb") as script:
        first = os.fsdecode(script.readline(4096))
        second = os.fsdecode(script.readline(4096))
        # Where the interpreter's path is long or has spaces, installers start it from a second line, through sh.
        words = shlex.split(second)[1:] if second.startswith("'''exec'") else first[2:].split()
        if first.startswith("#!") and os.path.isabs(words[0]) and not os.path.exists(words[0]):
            return f"{named} needs {words[0]}, which is no longer there"
    return ""
