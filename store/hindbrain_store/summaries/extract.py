"""A leaf's wording without a model, as labelled lines; and reading such lines back."""

import re
from collections.abc import Iterable, Mapping, Sequence

from hindbrain_store.base.text import one_line
from hindbrain_store.summaries.ending import ending
from hindbrain_store.summaries.outcomes import Outcomes
from hindbrain_store.summaries.steps import Step
from hindbrain_store.summaries.titles import is_upkeep
from hindbrain_store.summaries.todos import open_todos

SUMMARISER_VERSION = 6
"""Raising it has every extract made again."""
SEPARATOR = " · "
BULLET = "- "
_LABELLED = re.compile(r"([A-Z][a-z]+(?: [a-z]+)?): ")
_MORE = re.compile(r"and (\d{1,6}) more")


def summarise(found: Outcomes, steps: Sequence[Step], session_title: str, *, is_last: bool) -> str:
    """The line that says most comes first. Only a session's last leaf knows what was left open."""
    subjects = [commit.subject for commit in found.commits]
    telling = [subject for subject in subjects if not is_upkeep(subject)]
    fields = {
        "Pull request": listed(found.pull_requests, 2),
        "Planned": listed(found.plans, 2),
        "Committed": listed(telling, 4, len(subjects)) if telling else "",
        "Session": "" if found.title else session_title,
        "Asked" if found.is_owners else "Prompt": one_line(found.asked, 140),
        "Why": found.why,
        "Decided": listed(found.decided[-2:], 2),
        "Ended": ending(steps, 200),
        "Open": listed(open_todos(steps), 3) if is_last else "",
        "Merged in": "" if found.pull_requests else listed(found.merged_in, 2),
        "Files": listed(found.files, 3),
    }
    if not any(value for label, value in fields.items() if label != "Session"):
        return ""
    return written(fields | {"Branch": found.branch})


def written(fields: Mapping[str, str]) -> str:
    return "\n".join(f"{label}: {value}" for label, value in fields.items() if value)


def listed(items: Iterable[str], most: int, total: int = 0) -> str:
    """`total` counts any that were left out beforehand."""
    distinct = list(dict.fromkeys(item.replace(SEPARATOR, ", ") for item in items))
    shown = distinct[:most]
    more = max(total, len(distinct)) - len(shown)
    return SEPARATOR.join([*shown, f"and {more} more"] if more else shown)


def unlisted(value: str) -> tuple[list[str], int]:
    """The items that are shown, and how many there were in all."""
    items = value.split(SEPARATOR) if value else []
    more = _MORE.fullmatch(items[-1]) if items else None
    if more:
        return items[:-1], len(items) - 1 + int(more[1])
    return items, len(items)


def parsed(text: str) -> list[tuple[str, str]]:
    """Each line's label, which may be empty, and its value."""
    fields = []
    for line in map(str.strip, text.splitlines()):
        found = _LABELLED.match(line)
        if found:
            fields.append((found[1], line[found.end() :]))
        elif line:
            fields.append(("", line))
    return fields


def first_field(text: str) -> str:
    return next((value.removeprefix(BULLET) for _, value in parsed(text)), "")
