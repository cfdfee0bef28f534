"""A summary's text is lines of `Label: value`, so that it reads well and can be condensed again."""

import re
from collections.abc import Iterable, Mapping, Sequence

from hindbrain_store.text import one_line

VERSION = 3
"""Of the summariser. Raising it has every extract made again."""
SEPARATOR = " · "
LABELS = (
    *("Goal", "Continues", "Then", "Goals", "Themes", "Outcome", "Decided"),
    *("Changed", "Core files", "Commits", "Open", "Carries on", "Work"),
)
_LABELLED = re.compile(rf"(?:^|(?<=\s))({'|'.join(LABELS)}): ")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])")


def written(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{label}: {value}" for label, value in fields.items() if value)


def parsed(text: str) -> list[tuple[str, str]]:
    """Each line's label and value. A line that a person or a model wrote may have no label."""
    lines = filter(None, (line.strip() for line in text.splitlines()))
    return [(found[1], line[found.end() :]) if (found := _LABELLED.match(line)) else ("", line) for line in lines]


def headline(text: str) -> str:
    return next((value for _, value in parsed(text)), "")


def listed(items: Iterable[str], width: int) -> str:
    return SEPARATOR.join(dict.fromkeys(one_line(item.replace(SEPARATOR, ", "), width) for item in items))


def spread(items: Sequence[str], most: int) -> Sequence[str]:
    """The first, the last, and others evenly between."""
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def sentences(prose: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(prose) if (sentence := part.strip())]


def leading(parts: Sequence[str], width: int) -> str:
    """As many whole sentences as fit; at least the start of one."""
    text = ""
    for part in parts:
        if len(text) + len(part) > width and len(text) > width // 4:
            break
        text = f"{text} {part}".lstrip()
    return one_line(text, width).rstrip(";:")
