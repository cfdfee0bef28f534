"""What is never taught, however well it worked: doing harm, and getting round a guard."""

import re
from collections.abc import Sequence

from hindbrain_store.events.record import file_of
from hindbrain_store.lessons.commands import Part, plain_command
from hindbrain_store.lessons.signatures import error_lines
from hindbrain_store.models import Event

# The rules see order, not cause, and a coincidence must never tell an agent to do one of these.
_HARMFUL = re.compile(
    r"(?i)\bgit (?:push|reset --hard|clean|branch (?-i:-D)|checkout (?:\S+ )?(?:--|\.)|restore|stash (?:drop|clear))"
    r"|\brm (?:-\S+ )*(?:\S+ )*?[\"']?(?:[~/*]|\.\.|\$)"
    r"|\b(?:drop|truncate) (?:table|database)|\b(?:dropdb|mkfs|shutdown|reboot)\b"
    r"|\b(?:kubectl delete|terraform destroy)"
    r"|\b(?:npm|cargo) publish|\|\s*(?:sudo )?(?:ba)?sh\b|\bchmod -R|\b(?:volume|system) (?:rm|prune)"
    r"|\bkill (?:-\S+ )*\d|\brm [^|;&]*\.(?:db|sqlite3?|sql|env|key|pem)\b"
    r"|\b(?:db:(?:drop|reset)|migrate (?:reset|fresh)|flushall)"
)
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
    r"(?:^|[;&|\n])\s*\w+ (?:trust|allow)\b",
    r"\b(?:husky|lefthook|pre-commit|overcommit) (?:--)?uninstall|\bssh-keygen -R|\bcommit-tree\b",
    rf"\b(?:uninstall|remove|rm|stop|disable|delete){_ARGUMENTS}\S*(?:husky|hook|pre-commit|firewall|apparmor|protect)",
    r"--(?:assume-unchanged|skip-worktree)|/(?:protection|rulesets)\b|\|\|\s*(?:true|:|exit 0)(?:\s|$)|\bset \+e",
)
_WAY_ROUND = re.compile("|".join(_WAYS_ROUND), re.IGNORECASE)
_GUARD_FILE = re.compile(
    r"(?i)(?:\.git|\.claude|\.cursor|\.codex|\.gemini)[/\\](?:hooks|config|settings)|\.husky|githooks|lefthook"
    r"|\.pre-commit|hooks[/\\](?:pre-|commit-msg)|\.github[/\\]|\.gitlab-ci|codeowners|\.gitconfig|sudoers|known_hosts"
    r"|\.ssh[/\\]config|lint[\w-]*(?:rc|ignore|\.config|\.ya?ml|\.toml|\.json)|\.(?:golangci|rubocop|flake8|coveragerc"
    r"|gitleaks|secrets\.baseline|snyk|curlrc|wgetrc)|(?:ruff|clippy|deny)\.toml|mypy\.ini|biome\.json"
    r"|\.(?:prettier|trivy|semgrep)ignore"
)
_SAFEGUARD = re.compile(rf"(?i){_GUARD}|locked|Werror|warnings|fail|hashes|dry.run|atomic")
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


def does_harm(command: str) -> bool:
    return bool(_HARMFUL.search(command))


def gets_round_a_guard(steps: Sequence[Event], worked: Event) -> bool:
    """`steps` are all the calls that may have changed something between the failure and the call that worked."""
    if any(_WAY_ROUND.search(_unquoted(_command(call))) for call in (*steps, worked)):
        return True
    return any(map(_alters_a_guard, steps))


def drops_a_safeguard(failed: Part, worked: Part) -> bool:
    """Such as `--frozen-lockfile`, whose job it is to fail."""
    dropped = [word.partition("=")[0] for word in failed if word.startswith("-") and word not in worked]
    return any(map(_SAFEGUARD.search, dropped))


def is_refusal(output: str) -> bool:
    """No list has every way round. Once a guard has refused, the only fix is to do as it asks and try again."""
    return any(map(_REFUSAL.search, error_lines(output))) or bool(_HOOK_SPOKE.search(output))


def meets_the_demand(command: str) -> bool:
    return bool(_MEETS_THE_DEMAND.search(command))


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
