"""The line of a failure that says what went wrong, and a hash that is the same when it goes wrong again.

The hook runs this, so it imports little.
"""

import re

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import one_line

_WIDTH = 200
_TOLD_WIDTH = 80
_SENTENCE_END = r"(?<!ERR)[.!?…][\"'`)\]]*(?=\s)|[。！？]"
_ENDS = 80
"""Lines read at each end of the output."""
_NOISE = (
    r"(?i)exit code \d+$|\[output evicted|sibling tool call|cancelled: parallel|traceback \(most"
    r"|(?:npm )?warn(?:ing)?\b"
    r"|make(?:\[\d+\])?: \*\*\* .*error \d+$|npm (?:err!|error)(?: (?:code|errno|syscall|path|a complete log)\b.*)?$"
    r"|.{0,40}\b(?:task|command) failed\.?(?: with exit code \d+\.?)?$|(?:error|failed|fail)\W*$|found \d+ \w+\.?$"
    r"|.{0,20}elifecycle|usage:|hint:|at \S|file \"|raise |\W*$"
)
_EXCEPTION = r"(?:E\s+)?(?:Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: \S"
_TROUBLE = (
    r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|^(?:npm )?(?:error|err!) |not found|no such "
    r"|cannot |can't |could ?n[o']t |unable to |denied|refused|timed out"
    r"|already (?:in use|exists|allocated)|not (?:installed|recognized|permitted|set)"
    r"|failed to |\bE(?:NOENT|ACCES|ADDRINUSE|CONNREFUSED|RESOLVE)\b|\bconflict \(|\[rejected\]|undefined|is not a "
)
_VARYING = (
    (r"^(?:E\s+|(?:/\S*/)?(?:ba|z|da)?sh: (?:line )?(?:\d+: )?|\(eval\):(?:\w+:)?\d+: )", ""),
    (r"^command not found: (\S+)$", r"\1: command not found"),
    (r"(?:/tmp|/var/folders)/[^\s'\":]+", "TMP"),
    (r"(?<![\w:/.@])(?:[A-Za-z]:|~)?(?:[/\\][\w.@+-]+)+[/\\]", ""),
    (r"\b(?:0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f-]{7,})\b", "0"),
    # A status, a port or an error's code tells errors apart; a line number or a duration does not.
    (r"(?i)(?<![\w.])(?<!code )(?<!status )(?<!http )(?<!port )(?<!errno )(?<!error )\d+(?:\.\d+)*", "0"),
)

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


def error_line(output: str) -> str:
    """Empty if the output does not say what went wrong."""
    lines = re.sub(r"\x1b\[[0-9;?]{0,30}[A-Za-z]", "", output).splitlines()
    lines = [line.strip()[:400] for line in (lines if len(lines) <= 2 * _ENDS else lines[:_ENDS] + lines[-_ENDS:])]
    lines = [line for line in lines if not re.match(_NOISE, line)]
    raised = (line for line in reversed(lines) if re.match(_EXCEPTION, line))
    troubled = (line for line in lines if re.search(_TROUBLE, line))
    return one_line(next(raised, "") or next(troubled, "") or (lines[0] if len(lines) == 1 else ""), _WIDTH)


def first_sentence(line: str) -> str:
    """All of a tool's output that may be passed on. What follows it may be addressed to the agent."""
    line = "".join(character if character.isprintable() else " " for character in line)
    end = re.search(_SENTENCE_END, line)
    return one_line(line[: end.end()] if end else line, _TOLD_WIDTH)


def signature(line: str) -> int:
    for pattern, replacement in _VARYING:
        line = re.sub(pattern, replacement, line)
    return fingerprint(*line.lower().split())


def plain_command(command: str) -> str:
    """Without what only trims or redirects its output."""
    return " ".join(re.sub(_PLUMBING, "", command[:4000]).split())


def command_words(command: str) -> list[str]:
    return [word for word in re.split(r"[\s()]+|&&|\|\|?|;", plain_command(command)) if word]


def only_looks(command: str) -> bool:
    """Whether it changes nothing, and so cannot have fixed anything."""
    bare = re.sub(r"'[^']*'|\"[^\"]*\"", "''", plain_command(command.replace("\n", " ; ")))
    return ">" not in bare and all(_looks(part.strip("() ").split()) for part in re.split(r"&&|\|\|?|;", bare))


def _looks(words: list[str]) -> bool:
    if not words:
        return True
    program = words[0].rpartition("/")[2]
    rest = words[3:] if words[1:2] == ["-C"] else words[1:]
    if program == "sed":
        return not any(word.startswith("-i") for word in rest)
    if program == "curl":
        return not {"-o", "-O", "-X", "-d", "--data"} & set(rest)
    if program in _LOOKING:
        return not {"-delete", "-exec"} & set(rest)
    return bool(_LOOKING_VERBS & set(rest[:2]) or {"--help", "--version", "--list", "--dry-run"} & set(rest))
