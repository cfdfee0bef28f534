"""What a session's shell commands did: commit, open a pull request, run the tests."""

import re
import shlex
from contextlib import suppress

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.changes.reasons import commit_message
from hindbrain_store.kinds import Outcome
from hindbrain_store.summaries.steps import Step
from hindbrain_store.summaries.titles import tidy

COMMIT_LINE = re.compile(r"^\[[^\]\n]{1,100} ([0-9a-f]{7,12})\] (.+)$", re.MULTILINE)
_COMMAND_START = r"(?:^|[;&|(])[ \t]*(?:\w+=\S* +)*"
_COMMITS = re.compile(rf"(?m){_COMMAND_START}git(?: +-[cC] +\S+| +--\S+)* +commit\b")
_SCRATCH = re.compile(r"\bgit init\b|\bmktemp\b")
_MOVES_TO = re.compile(r"(?:\bcd|\bgit -C) +[\"']?(/[^\s\"';&|]*)")
_OPENS_PULL_REQUEST = re.compile(rf"(?m){_COMMAND_START}(?:gh pr|glab mr) create\b")
_RUNS_TESTS = re.compile(
    rf"(?m){_COMMAND_START}(?:(?:uv run|poetry run|npx|bunx|bundle exec|python3? -m|timeout \d+) +)?((?:\S*/)?"
    r"(?:pytest|jest|vitest|rspec|phpunit|ctest|tox|unittest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|make|just|mise|mvn|gradlew?|dotnet|mix|swift|rake)(?: run)? test)"
    r"\b[^\n;&|>]*)"
)
_FAILURES = re.compile(r"(?m)^(?:--- )?FAIL|\b[1-9]\d* (?:fail(?:ed|ing|ures?)?)\b")
_SUCCESSES = re.compile(r"(?m)^(?:ok|OK|PASS)\b|\b[1-9]\d* pass(?:ed|ing)?\b")
_HEREDOC_BODY = re.compile(r"(?ms)(<<-?\s*['\"]?(\w+)['\"]?[^\n]*)\n.*?^\s*\2\b")


def commit_made(call: Step, project: str, folder: str) -> tuple[str, str] | None:
    """Its hash, if that was printed, and its subject. That is the command's, since a git hook can print anything."""
    command = call.command
    committing = _COMMITS.search(command) if "commit" in command else None
    if not committing or _is_elsewhere(command[: committing.end()], project, folder):
        return None
    printed = COMMIT_LINE.search(call.text)
    message = commit_message(command[committing.start() :])
    if not message or not (printed or call.outcome == Outcome.OK):
        return None
    return printed[1] if printed else "", tidy(message.title)


def _is_elsewhere(command: str, project: str, folder: str) -> bool:
    """Agents try things out in scratch repositories."""
    moves = _MOVES_TO.findall(command)
    if moves and path_in_project(f"{moves[-1]}/", project, folder) is None:
        return True
    return bool(_SCRATCH.search(command))


def pull_request_title(call: Step) -> str:
    opening = _OPENS_PULL_REQUEST.search(call.command) if " create" in call.command else None
    if not opening or call.outcome != Outcome.OK:
        return ""
    words = shlex.shlex(call.command[opening.end() :], posix=True)
    words.whitespace_split = True
    words.commenters = ""
    with suppress(ValueError):  # A quote that never closes.
        for word in words:
            if word in ("--title", "-t"):
                return tidy(next(words, ""))
            if word.startswith("--title="):
                return tidy(word.removeprefix("--title="))
    return ""


def tests_verdict(call: Step) -> str:
    """How a run of the tests went, in our words and with its command. Empty if it was none, or that cannot be told."""
    if call.outcome not in (Outcome.OK, Outcome.FAILED):
        return ""
    command = _HEREDOC_BODY.sub(r"\1", call.command[:4000])
    run = _RUNS_TESTS.search(command)
    if not run:
        return ""
    # In a pipeline or a chain, the exit status may be another command's.
    is_alone = not re.search(r"[;|\n]|&&", command[run.end() :].strip())
    if _FAILURES.search(call.text) or (is_alone and call.outcome == Outcome.FAILED):
        verdict = "failed"
    elif is_alone or _SUCCESSES.search(call.text):
        verdict = "passed"
    else:
        return ""
    return f"{verdict} ({tidy(run[1].removesuffix(' 2'))})"
