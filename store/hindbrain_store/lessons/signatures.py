"""The line of a failure that says what went wrong, and a hash that is the same when it goes wrong again.

The hook runs this, so it imports little.
"""

import re
from functools import lru_cache

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import one_line

_WIDTH = 200
_TOLD_WIDTH = 80
_SENTENCE_END = r"(?<=.)(?<!ERR)[.!?…][\"'`)\]]*(?=\s)|[。！？]"
_ENDS = 80
"""Lines read at each end of the output."""
_CANDIDATES = 4
_COLOUR = r"\x1b\[[0-9;?]{0,30}[A-Za-z]"
_TASK_LABEL = r"^(?:\[(?!rejected|warn|output evicted)[a-z][\w:-]*\] |@[\w/-]+[: ][\w:-]+: |[a-z][\w-]*:[a-z][\w:-]*: )"
# Lines that are about something other than the cause.
_NOISE = (
    # The client's and the task runners' word that something failed.
    r"(?i)exit code \d+$|\[output evicted|sibling tool call|cancelled: parallel|.{0,20}elifecycle"
    r"|make(?:\[\d+\])?: \*\*\* .*error \d+$|npm (?:err!|error)(?: (?:code|errno|syscall|path|a complete log)\b.*)?$"
    r"|.{0,40}\b(?:task|command|script) failed\.?(?: with exit code \d+\.?| \(code \d+\))?$"
    r"|.{0,60}\bexited (?:with code \d+|\(\d+\))$|(?:error|failed|fail)\W*$|found \d+ \w+\.?$"
    # Warnings, logs, hints, headings and what went well.
    r"|(?:npm )?warn(?:ing)?\b|\S*warning: |[\d/:.TZ -]*\[?(?-i:INFO|DEBUG|WARN)|usage:|hint:|[$>#] "
    r"|(?!.*[^\W\d]{2})|===|---\S|.*[━─═]{3}"
    r"|[✓✔√]|\W*(?:ok|pass|passed)\b|.* (?-i:PASSED)\b"
    # Stack frames and lines of source.
    r"|traceback \(most|at \S|file \"|raise |throw |\d+ *[|│]|[\w.]+\(.*[)\],{;]$|.*[{;]$|.* :?= .*\)$"
)
_EXCEPTION = r"(?:E\s+)?(?:Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: \S"
_TROUBLE = (
    r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|^(?:npm )?(?:error|err!)\s|not found|no (?:such|module|matches) "
    r"|cannot |can't |could ?n[o']t |unable to |denied|refused|timed out"
    r"|already (?:in use|exists|allocated)|not (?:installed|recognized|permitted|set)"
    r"|failed to |\bE(?:NOENT|ACCES|ADDRINUSE|CONNREFUSED|RESOLVE)\b|\bconflict \(|\[rejected\]|undefined|is not a "
    r"|(?:^|: )(?:unknown|unrecognized|invalid|illegal) |^\w+ (?-i:ERROR)\s"
)
_VERDICT = r"[\w./-]+\.\w+:\d+(?::\d+)?:? \S|\W*(?:FAIL(?:ED)?\b|\(fail\))"
_VARYING = (
    (r"^(?:E\s+|(?:/\S*/)?(?:ba|z|da)?sh: (?:line )?(?:\d+: )?|\(eval\):(?:\w+:)?\d+: )", ""),
    (r"^command not found: (\S+)$", r"\1: command not found"),
    (r" (?:imported )?from '?/\S+$", ""),
    (r"(?<=: )\S*[*?[]\S*$", "PATTERN"),
    (r"\S+ -> \S+", ""),
    (r"(?:/tmp|/var/folders)/[^\s'\":]+", "TMP"),
    (r"(?<![\w:/.@])(?:[A-Za-z]:|~)?(?:[/\\][\w.@+-]+)+[/\\]", ""),
    (r"\b(?:0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f-]{7,})\b", "0"),
    # A status, a port or an error's code tells errors apart; a line number or a duration does not.
    (r"(?i)(?<![\w.])(?<!code )(?<!status )(?<!http )(?<!port )(?<!errno )(?<!error )\d+(?:\.\d+)*", "0"),
)


def error_lines(output: str) -> list[str]:
    """The lines that may say what went wrong, likeliest first. Wording ranks them; it rules none out."""
    lines = _lines(output)
    # Failing any complaint, a program's last word is why it stopped. What is indented only adds to it.
    ranked = _complaints(lines) or [line for line in lines if not line[0].isspace()][-1:] or lines[-1:]
    return [one_line(line, _WIDTH) for line in list(dict.fromkeys(ranked))[:_CANDIDATES]]


def error_line(output: str) -> str:
    """Empty if the output says nothing."""
    return next(iter(error_lines(output)), "")


def complains(output: str) -> bool:
    """Whether it reads as a failure, whatever its exit status was."""
    return bool(_complaints(_lines(output)))


@lru_cache(maxsize=64)  # A call is looked at again for each failure before it.
def _lines(output: str) -> list[str]:
    lines = re.sub(_COLOUR, "", output).splitlines()
    if len(lines) > 2 * _ENDS:
        lines = lines[:_ENDS] + lines[-_ENDS:]
    lines = [re.sub(_TASK_LABEL, "", line[:400].rstrip()) for line in lines]
    return [line for line in lines if re.match(_EXCEPTION, line.strip()) or not re.match(_NOISE, line.strip())]


def _complaints(lines: list[str]) -> list[str]:
    lines = [line.strip() for line in lines]
    raised = [line for line in reversed(lines) if re.match(_EXCEPTION, line)]
    troubled = [line for line in lines if re.search(_TROUBLE, line)]
    verdicts = [line for line in lines if re.match(_VERDICT, line)]
    return raised + troubled + verdicts


def first_sentence(line: str) -> str:
    """All of a tool's output that may be passed on. What follows it may be addressed to the agent."""
    line = "".join(character if character.isprintable() else " " for character in line)
    end = re.search(_SENTENCE_END, line)
    return one_line(line[: end.end()] if end else line, _TOLD_WIDTH)


def signature(line: str) -> int:
    for pattern, replacement in _VARYING:
        line = re.sub(pattern, replacement, line)
    return fingerprint(*line.lower().split())
