"""How a piece of work ended, in the agent's words: the client's recap, or the reply that closed a turn."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from hindbrain_store.base.text import one_line
from hindbrain_store.changes.reasons import without_code
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.summaries.steps import Step

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])")
_FILLER = re.compile(
    r"(?i)(?:perfect|great|excellent|done|all done|good(?: \w+)?|yes|sure|you're (?:absolutely )?right)\W*$"
    r"|(?:(?:now|next|first|ok|good|great|perfect)\W+)?(?:let me|let's|i'll|i will|feel free|here(?:'s| is| are))\b"
    r"|(?:committed|pushed|would you like|want me to)\b"
    r"|(?:anything else|is there anything|do you want|should i|summary(?: of (?:the )?changes)?\W*$)"
)
# A sentence of these words alone reports the checks, or that the work is over, and not what it was.
_SIGN_OFF = frozenset(
    "all and are build builds checks clean cleanly compiles complete completed done everything fix fixed formatting "
    "green implementation integration interesting is issues lint linter linting no now pass passed passes passing "
    "still successfully tasks test tests the unit with".split()
)
_TURNS_LOOKED_AT = 3
_SHORTEST_ACCOUNT = 60


def ending(steps: Sequence[Step], width: int) -> str:
    """A last turn that only reports a push gives way to the one before."""
    accounts = [opening_sentences(step.text, width) for step in _last_words(steps)[-_TURNS_LOOKED_AT:]]
    accounts = [account for account in reversed(accounts) if account]
    full = [account for account in accounts if len(account) >= _SHORTEST_ACCOUNT]
    return next(iter(full or accounts), "")


def _last_words(steps: Sequence[Step]) -> list[Step]:
    """A reply that calls follow is narration."""
    own = [step for step in steps if not step.in_subagent and step.form != Note.LINK]
    return [
        step
        for step, after in zip_longest(own, own[1:])
        if step.form == Note.RECAP or (step.kind == Kind.REPLY and (after is None or after.is_request))
    ]


def opening_sentences(markdown: str, width: int) -> str:
    """As many whole sentences of its prose as fit; at least the start of one."""
    text = ""
    for sentence in _prose(markdown):
        if len(text) + len(sentence) > width and len(text) > width // 4:
            break
        text = f"{text} {sentence}".lstrip()
    return one_line(text, width).rstrip(";:")


def _prose(markdown: str) -> list[str]:
    """Without code, tables, headings and courtesies. The items of a list end in semicolons."""
    text = re.sub(r"\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)", r"\1", without_code(markdown)).replace("**", "")
    found = []
    for marked in text.splitlines():
        line = re.sub(r"^\s*(?:[-*>•]|\d+\.)\s+", "", marked).strip()
        if line.startswith(("#", "|", "`★")) or not any(char.isalnum() for char in line):
            continue
        found += split_sentences(line if line[-1] in ".:!?。！？" else f"{line};")
    return [sentence for sentence in found if not (_FILLER.match(sentence) or _is_sign_off(sentence))]


def _is_sign_off(sentence: str) -> bool:
    return _SIGN_OFF.issuperset(re.findall(r"[^\W\d]+", sentence.lower()))


def split_sentences(prose: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(prose) if part.strip()]
