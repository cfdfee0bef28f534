"""Shell commands, split into the parts that do something. The hook runs this, so it imports little."""

import re

Part = tuple[str, ...]
"""The words of one simple command or pipeline, with their quotes."""

QUOTING = "quote the pattern"
"""The one fix that is the same for every program, since it is the shell that failed."""

_LONGEST = 8000
_PROSE_SPACES = 3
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
_HEREDOC = r"(?s)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(?:\n\s*\2\b|$)"
_SILENCING = r"\\\n|(?<!\S)(?:\d?>&\d|[12&]?>\s*/dev/null)|(?m:^\s*#.*)"
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^()]*\)|[^\s;&|'"\\])+|&&|\|\||[;&|\n]"""
_SEPARATORS = ("&&", "||", ";", "&", "\n")
_CHECK = r"(?:py|vi)?test|jest|rspec|\w*lint|(?:type)?check|verify|validate|vet|mypy|tsc"
_REPAIR = r"fix|write|install|add|clean|init"


def plain_command(command: str) -> str:
    """Without what only trims or redirects its output."""
    return " ".join(re.sub(_PLUMBING, "", command[:4000]).split())


def parts_of(command: str) -> list[Part]:
    """Prose and scripts in quotes are left out, and so are the filters that a part's output goes through."""
    command = re.sub(_HEREDOC, r"<<… \3", command[:_LONGEST])
    parts = []
    words: list[str] = []
    for word in [*re.findall(_WORD, re.sub(_SILENCING, " ", command)), ";"]:
        if word not in _SEPARATORS:
            words.append(_without_prose(word))
        elif words:
            parts.append(_without_filters(tuple(words)))
            words = []
    return [part for part in parts if part]


def _without_prose(word: str) -> str:
    if word.count(" ") >= _PROSE_SPACES or "\n" in word or "<<…" in word:
        return re.sub(r"(?s)['\"].*", '"…"', word)
    return word


def _without_filters(part: Part) -> Part:
    while "|" in part:
        last_pipe = len(part) - 1 - part[::-1].index("|")
        if not only_looks(part[last_pipe + 1 :]):
            break
        part = part[:last_pipe]
    return part


def program_of(part: Part) -> str:
    named = [word for word in part if not re.match(r"\w+=", word)]
    return named[0].rpartition("/")[2] if named else ""


def job_of(part: Part) -> Part:
    """The program and its subcommands, such as `gh pr view`."""
    rest = _arguments(part)
    verbs = []
    for word in rest[:2]:
        if not re.fullmatch(r"[a-z][a-z:_-]*\d?", word):
            break
        verbs.append(word)
    return (program_of(part), *verbs)


def _arguments(part: Part) -> Part:
    while part and re.match(r"\w+=", part[0]):
        part = part[1:]
    return part[3:] if part[1:2] == ("-C",) else part[1:]


def is_utility(part: Part) -> bool:
    """Whether it is one of the shell's own ways to look about, whose failure is an answer and not a fault."""
    return only_looks(part) and program_of(part) in (*_LOOKING, "sed", "")


def only_looks(part: Part) -> bool:
    """Whether it changes nothing, and so cannot have fixed anything."""
    program = program_of(part)
    rest = _arguments(part)
    if "|" in part or any(re.match(r"\d?>", word) for word in part):
        return False
    if program == "sed":
        return not any(word.startswith("-i") for word in rest)
    if program == "curl" or rest[:1] == ("api",):
        return not {"-o", "-O", "-X", "-d", "-f", "-F", "--data", "--method", "--input"} & set(rest)
    if not program or program in _LOOKING:
        return not {"-delete", "-exec"} & set(rest)
    return bool(_LOOKING_VERBS & set(rest[:2]) or {"--help", "--version", "--list", "--dry-run"} & set(rest))


def is_check(part: Part) -> bool:
    """Whether it runs tests or a linter, which judge the code and leave it as it is."""
    names = [name for word in part if "/" not in word for name in re.split(r"[:-]", word)]
    if any(re.fullmatch(_REPAIR, name) for name in names):
        return False
    return any(re.fullmatch(_CHECK, name) for name in (program_of(part), *names))
