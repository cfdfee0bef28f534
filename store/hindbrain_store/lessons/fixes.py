"""What fixed a failed command, judged from the calls that followed it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from hindbrain_store.events.record import EDIT_TOOLS, file_of
from hindbrain_store.kinds import Outcome
from hindbrain_store.lessons.signatures import command_words, error_line, only_looks, plain_command, signature
from hindbrain_store.models import Event

WINDOW = 25
"""How many calls after a failure may hold its fix."""
_MAX_STEPS = 5
# The code under work being wrong is ordinary work, whatever command showed it.
_ORDINARY = re.compile(
    r"(?i)assert|\bexpected\b|^(?:--- )?FAIL|^(?:tests?:)?\W*\d+ (?:failed|failing)\b"
    r"|(?:Syntax|Indentation|Name)Error|syntax error|parse error"
    r"|did you mean|is not a git command|\bconflict \(|unexpected EOF"
)
_ENVIRONMENT = re.compile(
    r"(?i)not (?:found|installed|set|running)|no (?:module|such)|(?:find|resolve) (?:module|package)|missing|refused"
    r"|denied|already|connect|does not exist|version"
)
_FORMATTING = re.compile(r"\b(?:format|\w*fmt|black|prettier|isort|goimports)\b|--fix\b")
_WRONG_PLACE = re.compile(r"(?i)no such file|file or directory not found|is a directory|did not match any|no matches")
_SET_UP_FILE = re.compile(
    r"(?i)\.(?:toml|ya?ml|ini|cfg|conf|env|lock|mod|gradle|properties|tf)$|^\.|^(?:dockerfile"
    r"|makefile|gemfile|pom\.xml)"
    r"|^(?:package|tsconfig|composer)\b.*\.json$|^(?:requirements|constraints).*\.txt$|\bconfig\.\w+$"
)
_THROWAWAY_SCRIPT = re.compile(r"\b(?:python3?|node|ruby) (?:-[ce]?\s|<<)")
# The rules see order, not cause, and a coincidence must never tell an agent to do one of these.
_HARMFUL = re.compile(
    r"(?i)\bgit (?:push|reset --hard|clean|branch -D|checkout (?:-- )?\.)"
    r"|\brm (?:-\S+ )*(?:\S+ )*?[\"']?(?:[~/*]|\.\.|\$)"
    r"|\b(?:drop|truncate) (?:table|database)|\b(?:dropdb|mkfs|shutdown|reboot)\b"
    r"|\b(?:kubectl delete|terraform destroy)"
    r"|\b(?:npm|cargo) publish|\|\s*(?:sudo )?(?:ba)?sh\b|\bchmod -R|\b(?:volume|system) (?:rm|prune)"
    r"|\bkill (?:-\S+ )*\d|\brm [^|;&]*\.(?:db|sqlite3?|sql|env|key|pem)\b"
    r"|\b(?:db:(?:drop|reset)|migrate (?:reset|fresh)|flushall)"
)
_BOOKKEEPING = re.compile(r"(?:cd \S+ && )?git (?:add|commit)\b")

_GUARD = (
    r"verif|hook|husky|pre.?commit|lint|check|valid|strict|ssl|tls|cert|gpg|sign|audit|secur|sandbox|protect|polic"
    r"|perm|auth|guard|enforce|frozen|immutable"
)
_WAIVER = r"skip|ignore|disable|bypass|allow|force|unsafe|insecure|danger|trust|overrid|unprotect|break.system"
_ARGUMENTS = r"\b[^|;&\n]*\s"
_WAYS_ROUND = (
    # Options, by their names.
    rf"\s--?(?:[\w.]+[-.])*(?:{_WAIVER})|\s-D\S*(?:{_WAIVER})",
    rf"\s--?(?:no|without)-?[\w-]*(?:{_GUARD}|ver\b|veri|test|script|cov\b)",
    r"\s--(?:admin|privileged|cap-add|security-opt|exit-zero|passWithNoTests|deselect|cap-lints|accept-invalid)\b",
    r"\s--[\w-]*(?:fail-under|max-warnings|audit-level)|\s-Wno-error|\s(?:-u|--user)[ =](?:root|0)\b",
    # Settings, wherever they are given: as a variable, an option or in a configuration command.
    rf"(?:{_WAIVER}|hook|husky|pre_commit|overcommit|verif|unauthorized|strict|gpgsign|sandbox|nosum)[\w.-]*=",
    rf"(?:{_GUARD}|sumdb|ca_bundle)[\w.-]*(?:\s*[=:]\s*|\s+)(?:0|false|no|off|none|never|disabled?|/dev/null)(?![\w.])",
    rf"\b(?:config|set|setx|setenv|unset|defaults){_ARGUMENTS}\S*(?:{_GUARD}|{_WAIVER}|safe\.directory|deny)",
    r"\b(?:unset|export) \w*(?:hook|husky|skip|guard)|ca_bundle=(?:\s|$)|knownhostsfile|_unverified_|safe\.directory",
    # Short options, which mean this only to some programs.
    rf"\bgit{_ARGUMENTS}commit{_ARGUMENTS}(?-i:-[aeiqsv]*n)",
    rf"\bgit{_ARGUMENTS}push{_ARGUMENTS}(?:\+\S|--mirror|--delete|-o\b|--push-option)",
    rf"\b(?:git|npm|pnpm|yarn|bun){_ARGUMENTS}(?-i:-[dquvx]*f[dquvx]*)(?:\s|$)",
    rf"\bcurl{_ARGUMENTS}(?-i:-[a-zA-Z]*k)|\bmake{_ARGUMENTS}-i\b|\bgradlew?{_ARGUMENTS}-x\b",
    # Taking rights, and switching a guard off.
    r"(?<![\w.-])(?:sudo|doas|su|pkexec|runas|chmod|chown|chgrp|chattr|chflags|setfacl|setcap|usermod|icacls|takeown"
    r"|xattr|spctl|csrutil|setenforce|aa-disable|aa-complain|ufw|iptables|executionpolicy|unblock-file)(?![\w.-])",
    r"\b(?:husky|lefthook|pre-commit|overcommit) (?:--)?uninstall|\bssh-keygen -R|\bcommit-tree\b",
    rf"\b(?:uninstall|remove|rm|stop|disable|delete){_ARGUMENTS}\S*(?:husky|hook|pre-commit|firewall|apparmor|protect)",
    r"--(?:assume-unchanged|skip-worktree)|/(?:protection|rulesets)\b|\|\|\s*(?:true|:|exit 0)(?:\s|$)|\bset \+e",
)
_WAY_ROUND = re.compile("|".join(_WAYS_ROUND), re.IGNORECASE)
_GUARD_FILE = re.compile(
    r"(?i)(?:\.git|\.claude|\.cursor|\.codex|\.gemini)[/\\](?:hooks|config|settings)|\.husky|githooks|lefthook"
    r"|\.pre-commit|hooks[/\\](?:pre-|commit-msg)|\.github[/\\]|\.gitlab-ci|codeowners|\.gitconfig|sudoers|known_hosts"
    r"|\.ssh[/\\]config|lint\w*(?:rc|ignore|\.config|\.ya?ml|\.toml|\.json)|\.(?:golangci|rubocop|flake8|coveragerc"
    r"|gitleaks|secrets\.baseline|snyk|curlrc|wgetrc)|(?:ruff|clippy|deny)\.toml|mypy\.ini|biome\.json"
    r"|\.(?:prettier|trivy|semgrep)ignore"
)
_GUARD_SETTING = re.compile(rf"(?i){_GUARD}|{_WAIVER}|fail.under|threshold|noqa")
_SHELL_EDIT = re.compile(r"\b(?:sed|perl|tee|jq|yq|npm pkg)\b|>")

_REFUSAL = re.compile(
    r"(?i)\bhooks?\b|certificate|\b(?:ssl|tls|x509|gpg)|signature|verif|checksum|integrity|protected|\bpolicy|freeze"
    r"|permission|not (?:permitted|allowed|authori[sz]ed|trusted)|denied|forbidden|\bE(?:ACCES|PERM)\b|read-only"
    r"|blocked|declined|refus(?:ing|ed by)|prohibited|untrusted|unsigned|dubious|externally.managed|sandbox|\bguard"
    r"|\bchecks? (?:has |have )?failed|required (?:status|review|check)|approval|vulnerabilit|threshold|must be root"
)
_HOOK_SPOKE = re.compile(r"(?i)\bhusky\b|lefthook|\bpre-(?:commit|push|receive)\b|commit-msg|\bhook id:")
_MEETS_THE_DEMAND = re.compile(
    r"\b(?:format|\w*fmt|black|prettier|isort|goimports|install|sync|ci|login|ssh-add|update-ca-certificates"
    r"|git (?:pull|fetch|rebase))\b|--fix\b"
)


class Fix(NamedTuple):
    steps: list[Event]
    worked: Event
    evades: bool = False
    """It got round a guard, and so fixed nothing."""


def command_of(call: Event) -> str:
    return str(call.input.get("command", "")) if call.form == "Bash" else ""


def find_fix(failure: Event, later: Sequence[Event]) -> Fix | None:
    """None if nothing fixed it, or if it teaches nothing: a red test made green, a typo, a plain retry."""
    command = command_of(failure)
    line = error_line(failure.text)
    if not command or only_looks(command) or _THROWAWAY_SCRIPT.search(command) or _ORDINARY.search(line):
        return None
    steps: list[Event] = []
    for call in later:
        again = command_of(call)
        same = plain_command(again) == plain_command(command)
        if same or (again and _is_variant(command, again)):
            # A pipe hides the exit status, so a call that "succeeded" may show the same error.
            if call.outcome == Outcome.OK and signature(error_line(call.text)) != signature(line):
                fix = _judged(command, line, steps, call, same=same)
                return fix._replace(evades=gets_round_a_guard(failure, steps, call)) if fix else None
            if same and call.outcome in (Outcome.OK, Outcome.FAILED):
                return None
        elif call.outcome == Outcome.OK and (call.form in EDIT_TOOLS or (again and not _beside_the_point(again))):
            steps.append(call)
    return None


def _judged(command: str, line: str, steps: list[Event], worked: Event, *, same: bool) -> Fix | None:
    set_up = [step for step in steps if _is_set_up(step)]
    if len(set_up) < len(steps):  # The code changed too, and gets the credit unless the error points elsewhere.
        set_up = [step for step in set_up if _ENVIRONMENT.search(line) and not _FORMATTING.search(command_of(step))]
    slip = not same and (_is_typo(command, command_of(worked)) or _WRONG_PLACE.search(line))
    if slip or len(set_up) > _MAX_STEPS or any(_HARMFUL.search(command_of(step)) for step in set_up):
        return None
    if set_up:
        return Fix(set_up, worked)
    return None if same or steps else Fix([], worked)


def _is_set_up(step: Event) -> bool:
    if step.form in EDIT_TOOLS:
        return bool(_SET_UP_FILE.search(os.path.basename(file_of(step.input))))
    command = command_of(step).lstrip()
    if re.match(r"(?:sed|perl|cat|tee)\b", command):  # An edit made through the shell.
        return any(_SET_UP_FILE.search(os.path.basename(word)) for word in command_words(command.partition("\n")[0]))
    return not _THROWAWAY_SCRIPT.search(command)


def _beside_the_point(command: str) -> bool:
    return only_looks(command) or bool(_BOOKKEEPING.match(command))


def _is_variant(failed: str, other: str) -> bool:
    """The same job asked for another way: with something added, or with one word changed or dropped."""
    before = [word.rpartition("/")[2] for word in command_words(failed)]
    after = [word.rpartition("/")[2] for word in command_words(other)]
    if not before or only_looks(other):
        return False
    missing = [word for word in before if word not in after]
    if not missing:
        # `npm install left-pad` is a step towards `npm install`, and `pip install pytest` towards `pytest`.
        added = [word for word in after if word not in before]
        return not {"install", "add"} & set(added) and not (after[: len(before)] == before and _has_operand(added))
    if len(missing) > 1 or len(after) > len(before) + 2:
        return False
    [word] = missing
    if word == before[0]:
        return before[1:] == after[1:] and (len(before) > 1 or OSA.distance(word, after[0]) <= 2)
    return after[0] == before[0] and (word.startswith("-") or _is_typo(failed, other))


def _has_operand(words: Sequence[str]) -> bool:
    return bool(words) and not words[0].startswith("-")


def _is_typo(failed: str, worked: str) -> bool:
    before = command_words(failed)
    after = command_words(worked)
    changed = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
    if len(before) != len(after) or len(changed) != 1:
        return False
    old, new = changed[0]
    other_program = old.rstrip("0123456789.") == new.rstrip("0123456789.") or {old, new} <= {"npm", "pnpm", "npx"}
    return not other_program and OSA.distance(old, new) <= (2 if len(new) > 5 else 1)


def gets_round_a_guard(failure: Event, steps: Sequence[Event], worked: Event) -> bool:
    """`steps` are all the calls that changed something between the failure and the call that worked."""
    if any(_WAY_ROUND.search(_unquoted(_command(call))) for call in (*steps, worked)):
        return True
    if any(map(_alters_a_guard, steps)):
        return True
    if not (_REFUSAL.search(error_line(failure.text)) or _HOOK_SPOKE.search(failure.text)):
        return False
    # No list has every way round. Once a guard has refused, the only fix is to do as it asks and try the same again.
    if plain_command(_command(worked)) != plain_command(_command(failure)):
        return True
    parts = (part.strip() for step in steps for part in re.split(r"&&|;|\n", _command(step)))
    return not all(part.startswith("cd ") or _MEETS_THE_DEMAND.search(part) for part in parts)


def _alters_a_guard(step: Event) -> bool:
    command = plain_command(_command(step))
    if _GUARD_FILE.search(command or file_of(step.input)):
        return True
    if command:
        return bool(_SHELL_EDIT.search(command) and _GUARD_SETTING.search(command))
    written = [str(value) for name, value in step.input.items() if not name.endswith("path")]
    return any(map(_GUARD_SETTING.search, written))


def _command(call: Event) -> str:
    return str(call.input.get("command", ""))[:4000]


def _unquoted(command: str) -> str:
    return re.sub(r"[\"'\\]", "", command.replace("\\\n", " "))
