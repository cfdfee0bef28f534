"""Finding the tags in a text, and telling those that are meant from those that may be code or talk about a tag."""

import re
from bisect import bisect_right

_FENCE = r"(?m)^[ \t>\d→+-]{0,20}+(`{3,}+|~{3,}+)([^`\n]*+)$"
_CODE_SPAN = r"(?<![A-Za-z0-9`])(`{1,3})(?!`)(?:[^`\n]|(?!\1)`){1,300}+\1(?!`)"

Stretch = tuple[int, int]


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
            (doubtful if tag.doubtful else certain)[tag.name].append(tag)
        elif tag.code_span:
            waiting = doubtful[tag.name]
            if waiting and waiting[-1].code_span == tag.code_span:
                pairs.append((waiting.pop(), tag))
        elif waiting := _openings_for(tag, certain[tag.name], doubtful[tag.name]):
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
