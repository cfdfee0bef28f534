"""Tags that keep text out of memory."""

import re
from bisect import bisect_right
from contextlib import suppress

CONTEXT_TAG = "hindbrain-memory"
WITHHELD = "[the rest is withheld]"
_BEGINNING_WITHHELD = "[the beginning is withheld]"
_PRIVATE_TAGS = ("private", "no-memory", "secret")
_ATTACHMENT = r"(?i)\[(?:image|document|audio)(?: #\d+)?\]"

_FENCE = r"(?m)^[ \t>\d→+-]{0,20}+(`{3,}+|~{3,}+)([^`\n]*+)$"
_CODE_SPAN = r"(?<![A-Za-z0-9`])(`{1,3})(?!`)(?:[^`\n]|(?!\1)`){1,300}+\1(?!`)"

Stretch = tuple[int, int]


def remove_spans(text: str, *, typed: bool = False) -> str:
    """`text` without its tagged spans. A lone opening tag takes all that follows, a lone closing tag all before it.

    `<secret>` is also a common placeholder in manuals, so a lone one counts only in what a person `typed`.
    """
    kept, unopened, unclosed = _split(text, (*_PRIVATE_TAGS, CONTEXT_TAG), typed)
    if unopened:
        kept = _BEGINNING_WITHHELD + kept
    return kept + WITHHELD if unclosed else kept


def withholds_turn(prompt: str) -> bool:
    """Whether a prompt asks that neither it nor what follows from it be recorded."""
    if "<" not in prompt:
        return False
    if _has_no_recall(prompt):
        return True
    kept, _, unclosed = _split(prompt, (*_PRIVATE_TAGS, CONTEXT_TAG), typed=True)
    if unclosed & {"private", "no-memory"}:
        return True
    return has_private_span(prompt) and not re.sub(_ATTACHMENT, "", kept).strip()


def has_private_span(text: str) -> bool:
    kept, _, _ = _split(text, _PRIVATE_TAGS, typed=True)
    return kept != text


def file_has_private_tag(path: str) -> bool:
    """A quick look through a transcript, without parsing it."""
    markers = [f"{bracket}{tag}".encode() for tag in (*_PRIVATE_TAGS, "no-recall") for bracket in ("<", "</")]
    tail = b""
    with suppress(OSError), open(path, "rb") as file:
        while chunk := file.read(1 << 20):
            window = tail + chunk.lower()
            if any(marker in window for marker in markers):
                return True
            tail = window[-16:]
    return False


def remove_element(text: str, tag: str) -> str:
    """`text` without any whole `<tag>…</tag>`: the client's own insertions, which do not nest."""
    opening = f"<{tag}>"
    closing = f"</{tag}>"
    kept = []
    done = 0
    while (start := text.find(opening, done)) >= 0:
        end = text.find(closing, start)
        if end < 0:
            break
        kept.append(text[done:start])
        done = end + len(closing)
    return "".join(kept) + text[done:]


def _has_no_recall(prompt: str) -> bool:
    if "<no-recall" not in prompt.lower():
        return False

    code = Code(prompt)
    return any(tag.start() not in code for tag in re.finditer(r"(?i)<no-recall\s*/?>", prompt))


def _split(text: str, names: tuple[str, ...], typed: bool) -> tuple[str, bool, set[str]]:
    """The text outside every span, whether a closing tag had no opening, and the tags still open at the end."""
    if "<" not in text or not re.search(f"</?(?ai:{'|'.join(names)})", text):
        return text, False, set()

    pairs, lone = pair_up(find_tags(text, names, typed=typed))
    lone = [tag for tag in lone if tag.name != CONTEXT_TAG]
    hidden = [(0, tag.end) if tag.closing else (tag.start, len(text)) for tag in lone]
    for opening, closing in pairs:
        is_example = opening.doubtful and closing.doubtful and closing.start - opening.end <= 5
        if not is_example or text[opening.end : closing.start].strip(" .…"):
            hidden.append((opening.start, closing.end))
    kept = []
    done = 0
    for start, end in sorted(hidden):
        kept.append(text[done:start])
        done = max(done, end)
    kept.append(text[done:])
    return "".join(kept), any(tag.closing for tag in lone), {tag.name for tag in lone if not tag.closing}


class Code:
    """Where a text's Markdown code spans and fenced blocks are. One that never closes is not code."""

    def __init__(self, text: str) -> None:
        self._spans = [match.span() for match in re.finditer(_CODE_SPAN, text)] if "`" in text else []
        self._blocks = _fenced_blocks(text) if "```" in text or "~~~" in text else []

    def span_at(self, position: int) -> Stretch | None:
        return _stretch_at(self._spans, position)

    def __contains__(self, position: int) -> bool:
        return bool(self.span_at(position) or _stretch_at(self._blocks, position))


class Tag:
    def __init__(self, match: re.Match[str], code: Code, typed: bool) -> None:
        self.start = match.start()
        self.end = match.end()
        self.closing = bool(match[1])
        self.name = match[2].lower()
        self.code_span = code.span_at(self.start)
        # A doubtful tag counts only as one of a pair.
        self.doubtful = self.start in code
        if not self.closing and not self.doubtful:
            self.doubtful = _is_type_argument(match) or (not typed and _reads_as_manual(match))


def find_tags(text: str, names: tuple[str, ...], *, typed: bool) -> list[Tag]:
    code = Code(text)
    pattern = rf"(?ai)<(/?)({'|'.join(names)})(\s[^<>]{{0,200}})?(?<!/)>"
    return [Tag(match, code, typed) for match in re.finditer(pattern, text)]


def pair_up(tags: list[Tag]) -> tuple[list[tuple[Tag, Tag]], list[Tag]]:
    """The opening and closing tags that belong together, and the lone tags that are beyond doubt."""
    pairs = []
    lone = []
    certain: dict[str, list[Tag]] = {tag.name: [] for tag in tags}
    doubtful: dict[str, list[Tag]] = {tag.name: [] for tag in tags}
    for tag in tags:
        if not tag.closing:
            openings = doubtful if tag.doubtful else certain
            openings[tag.name].append(tag)
        elif tag.code_span:
            waiting = doubtful[tag.name]
            if waiting and waiting[-1].code_span == tag.code_span:
                pairs.append((waiting.pop(), tag))
        else:
            waiting = _openings_for(tag, certain[tag.name], doubtful[tag.name])
            if waiting:
                pairs.append((waiting.pop(), tag))
            elif not tag.doubtful:
                lone.append(tag)
    return pairs, lone + [tag for waiting in certain.values() for tag in waiting]


def _openings_for(closing: Tag, certain: list[Tag], doubtful: list[Tag]) -> list[Tag]:
    """A pair in a fenced block must not end the span that holds the block."""
    if closing.doubtful and doubtful and (not certain or doubtful[-1].start > certain[-1].start):
        return doubtful
    return certain or doubtful


def _is_type_argument(tag: re.Match[str]) -> bool:
    """As in `PKey<Private>`, `parse::<Secret>()` and `<Secret as Debug>::fmt`."""
    if tag[2] not in ("Private", "Secret"):
        return False
    before = tag.string[max(0, tag.start() - 2) : tag.start()]
    follows_name = before[-1:].isascii() and (before[-1:].isalnum() or before.endswith(("_", "::")))
    return follows_name or tag.string.startswith(("::", "("), tag.end())


def _reads_as_manual(tag: re.Match[str]) -> bool:
    """A placeholder such as `<secret>` or `<private key>`, or talk of "the <private> tag"."""
    has_more_words = bool(tag[3] and tag[3].strip() and "=" not in tag[3])
    return tag[2].lower() == "secret" or has_more_words or tag.string.startswith((" tag ", " tag.", " tags"), tag.end())


def _fenced_blocks(text: str) -> list[Stretch]:
    blocks = []
    opening = None
    for fence in re.finditer(_FENCE, text):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            blocks.append((opening.end(), fence.start()))
            opening = None
    return blocks


def _stretch_at(stretches: list[Stretch], position: int) -> Stretch | None:
    following = bisect_right(stretches, position, key=lambda stretch: stretch[0])
    if following and position < stretches[following - 1][1]:
        return stretches[following - 1]
    return None
