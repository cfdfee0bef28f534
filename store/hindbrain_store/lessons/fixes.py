"""What fixed a failed command, judged from the calls that followed it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from hindbrain_store.events.record import EDIT_TOOLS, file_of
from hindbrain_store.kinds import Outcome
from hindbrain_store.lessons.commands import Part, is_check, is_utility, job_of, only_looks, parts_of, program_of
from hindbrain_store.lessons.guards import (
    does_harm,
    drops_a_safeguard,
    gets_round_a_guard,
    is_refusal,
    meets_the_demand,
)
from hindbrain_store.lessons.signatures import complains, error_lines, signature
from hindbrain_store.lessons.variants import Variant, as_variant
from hindbrain_store.models import Event

WINDOW = 25
"""How many calls after a failure may hold its fix."""
_MAX_STEPS = 3
_SHORT_COMMAND = 40
_MAX_DETOUR = 3
"""How many commands may succeed between a failure and another form of it."""
_SET_UP_FILE = re.compile(
    r"(?i)\.(?:toml|ya?ml|ini|cfg|conf|env|lock|mod|gradle|properties|tf)$|^\.|^(?:dockerfile"
    r"|makefile|gemfile|pom\.xml)"
    r"|^(?:package|tsconfig|composer)\b.*\.json$|^(?:requirements|constraints).*\.txt$|\bconfig\.\w+$"
)
_SCRIPT = re.compile(r"\b(?:python3?|node|ruby|bun|(?:ba)?sh) (?:-[ce]?\s|<<)|^(?:for|while|if|do|then)\b|…")
_WRITES_A_FILE = re.compile(r"^(?:sed|perl|tee|patch|git apply)\b|\s>")
_SWAPS_THE_CODE = re.compile(r"git (?:stash|checkout|switch|reset|revert|merge|rebase)\b")
_BOOKKEEPING = (("git", "add"), ("git", "commit"))
_HIDES_OUTPUT = re.compile(r"\|\s*(?:grep|rg|wc)\b|2>\s*/dev/null|&\s*$")


class Failure(NamedTuple):
    call: Event
    error: str
    root: str
    """The project's folder."""


class Step(NamedTuple):
    text: str
    change: str
    """The same for the same step in another session."""
    call: Event
    command: str = ""
    """Empty for an edit, and for another form of the command that failed."""


class Fix(NamedTuple):
    failed: str
    """The part of the command that failed."""
    steps: list[Step]
    retry: Event
    worked: bool = True
    evades: bool = False
    """It got round a guard, and so fixed nothing."""

    @property
    def text(self) -> str:
        return ", then ".join(step.text for step in self.steps)

    @property
    def is_rewrite(self) -> bool:
        """Whether the command itself changed, which is surer evidence than that a step came before a success."""
        return self.steps[0].call is self.retry and not self.steps[0].command


def command_of(call: Event) -> str:
    return str(call.input.get("command", "")) if call.form == "Bash" else ""


def real_error(failure: Event, later: Sequence[Event]) -> str:
    """The likeliest line that the command does not also print when it succeeds."""
    lines = error_lines(failure.text)
    if len(lines) > 1:
        parts = _main_parts(failure)
        for call in later:
            if call.outcome == Outcome.OK and "|" not in command_of(call) and _is_rerun(parts, call):
                return next((line for line in lines if not _shows(call, line)), lines[0])
    return lines[0] if lines else ""


def find_fix(failure: Failure, later: Sequence[Event]) -> Fix | None:
    """What was tried, and whether it worked. None if that teaches nothing: the code was mended, or a retry passed."""
    parts = _main_parts(failure.call)
    other_way = None
    for place, call in enumerate(later):
        between = later[:place]
        if _is_rerun(parts, call):
            if _shows(call, failure.error):
                tried = _by_steps(failure, between, call)
                return other_way or (tried._replace(worked=False) if tried else None)
            if _succeeded(call, failure):
                # `fmt --write` is a step, and no other way, if `fmt --check` then passes.
                return _by_steps(failure, between, call) or other_way
            if call.outcome == Outcome.FAILED:
                break
        elif not other_way and command_of(call) and _succeeded(call, failure) and not _shows(call, failure.error):
            other_way = _by_variant(failure, between, call)
    return other_way


def _main_parts(call: Event) -> list[Part]:
    """Those that can have failed in a way worth knowing."""
    parts = parts_of(command_of(call))
    return [part for part in parts if not is_utility(part) and job_of(part)[:2] != ("git", "add")] or parts


def _is_rerun(parts: list[Part], call: Event) -> bool:
    again = parts_of(command_of(call))
    return bool(parts) and all(part in again for part in parts)


def _shows(call: Event, error: str) -> bool:
    return error in call.text or signature(error) in map(signature, error_lines(call.text))


def _succeeded(call: Event, failure: Failure) -> bool:
    """A pipe hides the exit status, so then the output has to be there and to look well."""
    command = command_of(call)
    if call.outcome != Outcome.OK or call.input.get("run_in_background"):
        return False
    if _HIDES_OUTPUT.search(command) and not _HIDES_OUTPUT.search(command_of(failure.call)):
        return False
    return "|" not in command or not complains(call.text)


def _by_steps(failure: Failure, between: Sequence[Event], retry: Event) -> Fix | None:
    """The same command was run again, after others."""
    parts = _main_parts(failure.call)
    if all(is_utility(part) or _SCRIPT.search(" ".join(part[:2]) + " ") for part in parts):
        return None
    before = parts_of(command_of(failure.call))
    again = parts_of(command_of(retry))
    added = [part for part in again[: again.index(parts[-1])] if part not in before]
    done = [(call, parts_of(command_of(call))) for call in between if call.outcome == Outcome.OK]
    steps = _steps([*done, (retry, added)], failure.root)
    if not steps:
        return None
    if program_of(parts[-1]) != "git" and any(_SWAPS_THE_CODE.match(step.command) for step in steps):
        return None
    evades = is_refusal(failure.call.text) and not all(meets_the_demand(step.command) for step in steps)
    failed = _shown(parts, failure.root)
    if len(failed) > _SHORT_COMMAND:  # The steps mend the error, whatever the arguments were.
        failed = " && ".join(dict.fromkeys(" ".join(job_of(part)) for part in parts)) + " …"
    return Fix(failed, steps, retry, evades=evades or _evades(between, retry))


def _steps(done: list[tuple[Event, list[Part]]], root: str) -> list[Step] | None:
    """None if the code changed too, which then gets the credit, or if a step is not fit to teach."""
    steps: dict[str, Step] = {}
    for call, parts in done:
        if call.form in EDIT_TOOLS:
            path = file_of(call.input)
            if not _is_set_up(path):
                return None
            text = f"edit {path.removeprefix(root + '/')}"
            steps.setdefault(text, Step(text, text, call))
        folder = [part for part in parts if part[0] == "cd" and part[1:] != (root,)][:1]
        for part in filter(_changes_things, parts):
            command = " ".join(part)
            if _SCRIPT.search(command) or does_harm(command):
                return None
            if _WRITES_A_FILE.search(command) and not any(map(_is_set_up, part)):
                return None
            # Options and paths differ from one session to the next, and it is still the same fix.
            change = " ".join(word for word in part if re.fullmatch(r"\w[\w:=-]*", word))
            steps.setdefault(command, Step(f"run `{_shown([*folder, part], root)}`", change or command, call, command))
    return list(steps.values()) if len(steps) <= _MAX_STEPS else None


def _by_variant(failure: Failure, between: Sequence[Event], worked: Event) -> Fix | None:
    """Another form of the command was run."""
    variant = _variant(failure, worked)
    if not variant:
        return None
    if does_harm(" ".join(variant.worked)) and not does_harm(" ".join(variant.failed)):
        return None
    done = [call for call in between if call.outcome == Outcome.OK]
    if not variant.blamed:
        # Nothing ties the error to the change, so nothing else may have changed.
        if sum(bool(command_of(call)) for call in done) > _MAX_DETOUR or any(call.form in EDIT_TOOLS for call in done):
            return None
        earlier = [part for call in done for part in parts_of(command_of(call))]
        if any(_changes_things(part) and job_of(part) != job_of(variant.failed) for part in earlier):
            return None
    if variant.advice:
        text = variant.advice
        failed = " ".join(job_of(variant.failed))
    else:
        text = f"run `{_shown([variant.worked], failure.root)}` instead"
        failed = _shown([variant.failed], failure.root)
    evades = is_refusal(failure.call.text) or _evades(between, worked)
    evades = evades or drops_a_safeguard(variant.failed, variant.worked)
    return Fix(failed, [Step(text, variant.change, worked)], worked, evades=evades)


def _variant(failure: Failure, call: Event) -> Variant | None:
    before = parts_of(command_of(failure.call))
    after = parts_of(command_of(call))
    gone = [part for part in before if part not in after]
    new = [part for part in after if part not in before]
    found = [as_variant(old, other, failure.error) for old in gone for other in new]
    variants = [variant for variant in found if variant]
    blamed = [variant for variant in variants if variant.blamed]
    if blamed:
        return blamed[0]
    # If several parts changed, only the error could have said which of them failed.
    changed = [part for part in _main_parts(failure.call) if part in gone]
    return variants[0] if variants and len(changed) == 1 else None


def _evades(between: Sequence[Event], worked: Event) -> bool:
    return gets_round_a_guard([call for call in between if not _is_idle(call)], worked)


def _is_idle(call: Event) -> bool:
    return call.form not in EDIT_TOOLS and all(map(only_looks, parts_of(command_of(call))))


def _changes_things(part: Part) -> bool:
    if only_looks(part) or job_of(part)[:2] in _BOOKKEEPING:
        return False
    return program_of(part) in ("rm", "mv", "cp", "mkdir") or not is_check(part)


def _is_set_up(path: str) -> bool:
    return bool(_SET_UP_FILE.search(os.path.basename(path)))


def _shown(parts: Sequence[Part], root: str) -> str:
    """Paths are given from the project's root, so that they hold in any checkout."""
    command = " && ".join(" ".join(part) for part in parts)
    return command.replace(f" -C {root} ", " ").replace(f"{root}/", "")
