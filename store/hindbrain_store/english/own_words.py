"""Which parts of a message its sender wrote, and which they pasted or passed on. Layout decides, not subject."""

import re
from enum import Enum
from typing import NamedTuple


class Voice(Enum):
    OWN = "own"
    UNSURE = "unsure"
    PASTED = "pasted"


class Passage(NamedTuple):
    text: str
    voice: Voice


# A fence, a run of quoted lines, or an element. One that never closes runs to the end.
_SET_APART = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|\"\"\".*?(?:\"\"\"|\Z)|^[ \t]*>[^\n]*(?:\n[ \t]*>[^\n]*)*"
    r"|(?:^[ \t]*|(?=<\w{1,40}[-_]))<([A-Za-z][\w-]{0,40})(?:\s[^<>]{0,400})?(?<!/)>"
    r"(?:.*?</\1>|[ \t]*\n.*\Z)",
    re.DOTALL | re.MULTILINE,
)
_LEAD_IN = re.compile(r":\**(?:\s|$)|：|^[ \t]*(?:-{3,}|={3,}|_{3,})", re.MULTILINE)
_LINE_END = re.compile(r"\\?\n\s*")
_BLANK_LINE = re.compile(r"\n\s*\n")
_POINTS_ON = re.compile(
    r"(?i)\b(?:th(?:is|ese)(?! (?:repo\w*|project|codebase|app|team)\b)|following|below|here|attached|from(?! now)"
    r"|fwd?)\b"
)
_REPORTS = re.compile(
    r"(?i)(?<!\bi )(?<!\bwe )(?<!\byou )(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\balways )(?<!\bnever )"
    r"\b(?:says|said|wrote|sent|e-?mailed|told|posted|replied|commented|forwarded|pasted|copied|quot(?:e|ed|ing)"
    r"|suggest(?:s|ed)|recommend(?:s|ed)|according to|the above)\b"
)
# A letter opens with a greeting on a line of its own or closes with a name; a document opens with a heading.
_DOCUMENT = re.compile(
    r"(?i)\A\s*(?:(?:hi|hello|hey|dear) (?!claude)[^\n]{1,30}[,!][ \t]*\n|#{1,6} [^\n]+\n|(?:from|to|subject|title): )"
    r"|\n(?:(?:best|kind|warm) )?(?:regards|best|cheers|sincerely|thanks|thank you|--),?[ \t]*\n\s*\S[^\n]{0,40}\s*\Z"
)
# What people head their own rules with, as in "global rule:" or "a few conventions for this repo:".
_OWN_LABEL_WORDS = frozenset(
    "a also an and btw change codebase context convention conventions correction decision everywhere few for forward "
    "from future fyi general global going ground heads here house i important in keep mind more my new no note now ok "
    "okay on one our please preference preferences project record remember reminder repo rule rules so some stack the "
    "thing things this two up update we".split()
)
_MOST_TYPED_CHARACTERS = 1500


def own_words(message: str) -> str:
    """Only what its sender surely wrote."""
    return _joined(message, Voice.OWN)


def unpasted(message: str) -> str:
    """What its sender wrote, and what they may have."""
    return _joined(message, Voice.OWN, Voice.UNSURE)


def is_own(quote: str, message: str) -> bool:
    """Whether the sender of `message` surely wrote `quote`."""
    return _letters(quote) in _letters(own_words(message))


def passages(message: str) -> list[Passage]:
    """The whole message, in order."""
    loose = _SET_APART.sub("\n", message)
    if _DOCUMENT.search(loose):
        return [Passage(message, Voice.UNSURE)]
    voice = Voice.OWN
    if _REPORTS.search(loose) or len(_BLANK_LINE.split(loose.strip())[0]) > _MOST_TYPED_CHARACTERS:
        voice = Voice.UNSURE
    found = []
    done = 0
    for block in _SET_APART.finditer(message):
        found += _between_blocks(message[done : block.start()], voice)
        found.append(Passage(block[0], Voice.PASTED))
        done = block.end()
        # Text that was handed over may hold blocks of its own, and goes on after them.
        if any(passage.voice is not Voice.OWN and passage.text.strip() for passage in found[-2:-1]):
            voice = found[-2].voice
        elif voice is Voice.OWN and _announces(found[-3].text):
            voice = Voice.UNSURE  # The block may be only the start of what was announced.
    found += _between_blocks(message[done:], voice)
    return [passage for passage in found if passage.text]


def _announces(text: str) -> bool:
    last_line = text.rstrip().rpartition("\n")[2]
    return last_line.endswith(":") and bool(_POINTS_ON.search(last_line))


def _between_blocks(text: str, voice: Voice) -> list[Passage]:
    if voice is Voice.PASTED:
        return [Passage(text, voice)]
    start, following = _hand_over(text)
    return [Passage(text[:start], voice), Passage(text[start:], following)]


def _hand_over(text: str) -> tuple[int, Voice]:
    """Where the sender may have stopped writing, and whose words follow."""
    places = [(len(text), Voice.UNSURE)]
    for colon in _LEAD_IN.finditer(text):
        line = text[text.rfind("\n", 0, colon.start()) + 1 : colon.start()]
        label = re.split(r"[.!?]\s", line)[-1]
        words = set(re.findall(r"\w+", label.lower()))
        if not words or not words <= _OWN_LABEL_WORDS or words <= {"this", "from", "here", "context", "fyi"}:
            ends_line = not text[colon.start() + 1 :].partition("\n")[0].strip(" *\\\r")
            announced = _REPORTS.search(label) or (ends_line and _POINTS_ON.search(label))
            places.append((colon.end(), Voice.PASTED if announced else Voice.UNSURE))
            break
    opening = len(text) - len(text.lstrip())
    first_break = _LINE_END.search(text, opening)
    if first_break and _POINTS_ON.search(text, opening, first_break.start()):
        places.append((first_break.end(), Voice.UNSURE))
    gaps = list(_BLANK_LINE.finditer(text.rstrip(), opening))
    if len(gaps) > 1:
        places.append((gaps[0].end(), Voice.UNSURE))
    return min(places, key=lambda place: place[0])


def _joined(message: str, *voices: Voice) -> str:
    return "".join(passage.text if passage.voice in voices else "\n" for passage in passages(message)).strip()


def _letters(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
