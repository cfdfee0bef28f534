"""The titles of plans, pull requests and commits, and which of them say what was built."""

import re
from collections.abc import Sequence

from hindbrain_store.base.text import one_line, printable

TITLE_LENGTH = 100
_PLAN_PREFIX = re.compile(r"(?i)^(?:\w+ )?plan\s*[:–—-]\s+")
_PLAN_SUFFIX = re.compile(r"(?i)(?:\s*[:–—-])?\s+(?:implementation\s+)?plan$")
_BARE_HEADING = re.compile(r"(?i)(?:implementation )?(?:plan|context|summary|overview|goal|problem)")
_UPKEEP = re.compile(
    r"(?i)^(?:chore|style|fixup|squash|wip|merge|bump|revert|regenerate)\b"
    r"|\b(?:lint\w*|\w*fmt|formatting|typos?|whitespace|nits?|merge conflicts?|changelog|release ?notes)\b"
    r"|\b(?:review|pr) (?:feedback|comments?|findings|fixes|suggestions)\b|\baddress\w* .*\b(?:review|feedback)\b"
    r"|\bfeedback$|^(?:update|extend)\w* \S+\.md$"
)

# Words that any change could be titled with.
_VAGUE = frozenset(
    "a add added again also and another better bug bugs change changes clean cleanup code errors few fix fixed fixes "
    "improve improvements issues merge minor misc more refactor refactoring small some stuff test tests the things "
    "tweaks up update updated updates".split()
)


def tidy(title: str) -> str:
    return one_line(printable(title).replace("**", ""), TITLE_LENGTH)


def plan_title(heading: str) -> str:
    """Without the word "plan". Empty if nothing else is left."""
    title = _PLAN_SUFFIX.sub("", _PLAN_PREFIX.sub("", tidy(heading)))
    return "" if _BARE_HEADING.fullmatch(title) else title


def is_upkeep(title: str) -> bool:
    """Whether it tells of tidying after the work, or says too little to tell of anything."""
    says_little = len(title.split()) < 2 or _VAGUE.issuperset(re.findall(r"\w+", title.lower()))
    return bool(_UPKEEP.search(title)) or (title.isascii() and says_little)


def first_telling(titles: Sequence[str]) -> str:
    return next((title for title in titles if not is_upkeep(title)), "")
