"""The wording of a summary of summaries. Each depth has its own job, and keeps less than the one below."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from hindbrain_store.summaries.extract import INTERRUPTED, SUBSTANTIAL_PROMPT, named_files
from hindbrain_store.summaries.fields import SEPARATOR, leading, listed, parsed, sentences, spread, written

JOBS = ("what happened", "what changed", "goal, outcome and what carries on", "only what lasts")
_SAME_AS = {"Continues": "Goal", "Goals": "Goal", "Themes": "Goal", "Core files": "Changed", "Carries on": "Open"}


def job(depth: int) -> str:
    return JOBS[min(depth, len(JOBS) - 1)]


def condense(texts: Sequence[str], depth: int) -> str:
    """`texts` are in order of time."""
    children = [_items(text) for text in texts]

    def gathered(label: str) -> list[str]:
        return list(dict.fromkeys(item for child in children for item in child[label]))

    goals = _distinct(gathered("Goal"))
    files = [name for name, _ in Counter(name for child in children for name in child["Changed"]).most_common()]
    outcomes = [child["Outcome"][-1] for child in children if child["Outcome"]]
    left_open = [item for child in children[-2:] for item in child["Open"] if item != INTERRUPTED]
    if depth == 1:
        fields = {
            "Goals": listed(goals, 90),
            "Changed": named_files(files, 8),
            "Commits": listed(spread(gathered("Commits"), 6), 70),
            "Decided": listed(gathered("Decided")[-4:], 150),
            "Outcome": leading(sentences("".join(outcomes[-1:])), 200),
            "Open": listed(left_open[-1:], 140),
        }
    elif depth == 2:
        fields = {
            "Goals": listed(spread(goals, 6), 80),
            "Outcome": listed([leading(sentences(outcome), 130) for outcome in outcomes[-4:]], 130),
            "Decided": listed(gathered("Decided")[-4:], 150),
            "Core files": ", ".join(files[:6]),
            "Carries on": listed(left_open[-2:], 140),
        }
    else:
        fields = {
            "Themes": listed(spread(goals, 5), 70),
            "Decided": listed(spread(gathered("Decided"), 6), 150),
            "Core files": ", ".join(files[:5]),
        }
    return written(fields) or written({"Work": listed(spread(gathered("Work"), 4), 80)})


def _items(text: str) -> dict[str, list[str]]:
    items: dict[str, list[str]] = defaultdict(list)
    for label, value in parsed(text):
        label = _SAME_AS.get(label, label)
        if label == "Changed":
            items[label] += re.sub(r" and \d+ more$", "", value).split(", ")
        elif label:
            items[label] += value.split(SEPARATOR)
        elif items["Goal"]:
            items["Outcome"].append(value)
        else:  # Free prose: its first sentence says what it is about, and the rest how it went.
            first, *rest = sentences(value)
            items["Goal"].append(first)
            items["Outcome"] += [" ".join(rest)] if rest else []
    return items


def _distinct(goals: Sequence[str]) -> list[str]:
    """The parts of a long session repeat its goal, cut at different lengths."""
    kept: list[str] = []
    for goal in goals:
        if not any(other[:60] == goal[:60] for other in kept):
            kept.append(goal)
    return [goal for goal in kept if len(goal.encode()) >= SUBSTANTIAL_PROMPT] or kept
