"""Telling shell commands apart. The hook runs this, so it imports little."""

import re

_LOOKING = frozenset(
    "ls ll cat pwd cd head tail echo printf which type wc grep rg find fd ag tree file stat du df ps pgrep lsof ss "
    "netstat env printenv whoami id uname date diff less more jq yq awk sort uniq cut tr test [ true sleep man "
    "hindbrain nl od xxd realpath readlink dirname basename column".split()
)
_LOOKING_VERBS = frozenset(
    "status log logs diff show list ls ps view info inspect blame grep rev-parse ls-files cat-file describe get "
    "help version freeze outdated why images reflog fsck".split()
)
_PLUMBING = r"\s*(?:2>&1|[12&]?>\s*/dev/null|\|\s*(?:head|tail|cat|less|tee|grep)\b[^|;&]*)"


def plain_command(command: str) -> str:
    """Without what only trims or redirects its output."""
    return " ".join(re.sub(_PLUMBING, "", command[:4000]).split())


def command_words(command: str) -> list[str]:
    return [word for word in re.split(r"[\s()]+|&&|\|\|?|;", plain_command(command)) if word]


def only_looks(command: str) -> bool:
    """Whether it changes nothing, and so cannot have mended anything."""
    bare = re.sub(r"'[^']*'|\"[^\"]*\"", "''", plain_command(command.replace("\n", " ; ")))
    return ">" not in bare and all(_looks(part.strip("() ").split()) for part in re.split(r"&&|\|\|?|;", bare))


def _looks(words: list[str]) -> bool:
    if not words:
        return True
    program, rest = words[0].rpartition("/")[2], words[3:] if words[1:2] == ["-C"] else words[1:]
    if program == "sed":
        return not any(word.startswith("-i") for word in rest)
    if program == "curl":
        return not {"-o", "-O", "-X", "-d", "--data"} & set(rest)
    if program in _LOOKING:
        return not {"-delete", "-exec"} & set(rest)
    return bool(_LOOKING_VERBS & set(rest[:2]) or {"--help", "--version", "--list", "--dry-run"} & set(rest))
