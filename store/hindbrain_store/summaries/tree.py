"""The shape of the tree, and how summaries are condensed into those above them.

Every summary has at most one `parent`, which is why an event is under one root only. A summary that is dissolved,
emptied or in the trash keeps its links but is looked through: its children stand in its place.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hindbrain_store.base.ids import SUMMARY, make_id
from hindbrain_store.database.store import Progress, Store, to_json
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.tombstones import WITH_SOURCE, add_derived, is_purged
from hindbrain_store.summaries.extract import (
    INTERRUPTED,
    SEPARATOR,
    SUBSTANTIAL_PROMPT,
    SUMMARISER_VERSION,
    leading,
    listed,
    named_files,
    parsed,
    split_sentences,
    spread,
    written,
)

LEAVES_PER_NODE = 8
NODES_PER_NODE = 4
KEPT_APART = 0
"""The `parent` of a summary that is not to be condensed until a person asks."""
_NODES = "SELECT r.key, r.id, m.depth, r.trashed, r.at, r.project FROM summaries m JOIN records r ON r.key = m.record"
# A link that leaves the project or does not go up is broken, and is not followed.
_CHILDREN = f"{_NODES} WHERE m.parent = ? AND r.project = ? AND m.depth < ?"
_PARENT = f"{_NODES} WHERE m.record = (SELECT parent FROM summaries WHERE record = ?) AND r.project = ? AND m.depth > ?"
_WAITING = """SELECT r.project, m.depth, r.key, r.id FROM summaries m JOIN records r ON r.key = m.record
    WHERE m.parent IS NULL AND NOT r.trashed
    AND NOT EXISTS (SELECT 1 FROM pending WHERE work = 'summaries' AND item = r.session) ORDER BY m.depth, r.at, r.id"""
_LOWEST_STALE = "SELECT record FROM summaries WHERE stale AND depth = (SELECT min(depth) FROM summaries WHERE stale)"

JOBS = ("what happened", "what changed", "goal, outcome and what carries on", "only what lasts")
_SAME_AS = {"Continues": "Goal", "Goals": "Goal", "Themes": "Goal", "Core files": "Changed", "Carries on": "Open"}


class Node(NamedTuple):
    key: int
    id: str
    depth: int
    trashed: int
    at: int
    project: int


class _Group(NamedTuple):
    """Enough waiting summaries of one project and depth to make a node."""

    project: int
    depth: int
    members: dict[int, str]
    """Their ids, by their keys."""


def get_node(store: Store, key: int) -> Node:
    return Node(*store.db.rows(f"{_NODES} WHERE m.record = ?", key)[0])


def linked_children(store: Store, node: Node) -> list[Node]:
    return [Node(*row) for row in store.db.rows(_CHILDREN, node.key, node.project, node.depth)] if node.depth else []


def children(store: Store, node: Node) -> list[Node]:
    """Those that show, oldest first."""
    found = []
    for child in linked_children(store, node):
        found += children(store, child) if child.trashed else [child]
    return sorted(found, key=lambda child: (child.at, child.key))


def subtree(store: Store, node: Node) -> list[Node]:
    """The node and all that is linked beneath it, hidden or not."""
    return [node, *(below for child in linked_children(store, node) for below in subtree(store, child))]


def ancestors(store: Store, node: Node) -> Iterator[Node]:
    """Nearest first, hidden or not."""
    while row := store.db.row(_PARENT, node.key, node.project, node.depth):
        node = Node(*row)
        yield node


def add_node(store: Store, summary_id: str, project: int, depth: int, session: int | None = None) -> int:
    key = add_derived(store, summary_id, Kind.SUMMARY, project, session=session)
    store.db.insert("summaries", record=key, depth=depth)
    return key


def refresh_tree(store: Store) -> None:
    """Bring stale summaries, and those above them, up to date. Call inside a transaction."""
    while keys := store.db.column(_LOWEST_STALE):
        for key in keys:
            _refresh_node(store, get_node(store, key))


def _refresh_node(store: Store, node: Node) -> None:
    db = store.db
    if node.depth:
        _recondense(store, node)
    db.update("summaries", node.key, stale=0)
    if node.trashed != 1:
        hidden = db.value(
            "SELECT dissolved OR extract = '' OR ifnull((SELECT s.trashed FROM records r JOIN sessions s"
            " ON s.key = r.session WHERE r.key = record), 0) FROM summaries WHERE record = ?",
            node.key,
        )
        db.update("records", node.key, trashed=WITH_SOURCE if hidden else 0)
        db.update("summaries", node.key, stale=0)
    for above in ancestors(store, node):
        db.run("UPDATE summaries SET stale = 1 WHERE record = ? AND NOT stale", above.key)


def _recondense(store: Store, node: Node) -> None:
    below = children(store, node)
    found = store.db.named_rows(
        "SELECT text, source_tokens, events, started_at FROM json_each(?) wanted"
        " JOIN summaries m ON m.record = wanted.value JOIN texts t ON t.record = m.record ORDER BY wanted.key",
        to_json([child.key for child in below]),
    )
    rows = list(found)
    texts = [row["text"] for row in rows]
    store.db.update("records", node.key, at=below[-1].at if below else node.at)
    store.db.update(
        "summaries",
        node.key,
        extract=condense(texts, node.depth) or "".join(texts[-1:]),
        sources=to_json([child.id for child in below]),
        source_tokens=sum(row["source_tokens"] for row in rows),
        events=sum(row["events"] for row in rows),
        started_at=min((row["started_at"] for row in rows), default=node.at),
        version=SUMMARISER_VERSION,
    )


def condense_all(store: Store, progress: Progress) -> int:
    """Gather waiting summaries, oldest first, into nodes of the next depth. Returns how many were made."""
    made = 0
    while groups := _full_groups(store):
        for done, group in enumerate(groups):
            progress("Condensing", done, len(groups))
            with store.db.transaction():
                if _condense_group(store, group):
                    made += 1
                refresh_tree(store)
    return made


def _full_groups(store: Store) -> list[_Group]:
    filling: dict[tuple[int, int], dict[int, str]] = {}
    groups = []
    for project, depth, key, summary_id in store.db.rows(_WAITING):
        members = filling.setdefault((project, depth), {})
        members[key] = summary_id
        if len(members) == (NODES_PER_NODE if depth else LEAVES_PER_NODE):
            groups.append(_Group(project, depth, filling.pop((project, depth))))
    # One depth at a time, so that the new nodes take their place in time among those that wait.
    return [group for group in groups if group.depth == groups[0].depth]


def _condense_group(store: Store, group: _Group) -> bool:
    """Whether a node was made."""
    project, depth, members = group
    db = store.db
    keys = to_json(list(members))
    still_waiting = db.value(
        "SELECT count(*) FROM summaries JOIN records ON key = record"
        " WHERE record IN (SELECT value FROM json_each(?)) AND parent IS NULL AND project = ?",
        keys,
        project,
    )
    if still_waiting != len(members):
        return False
    summary_id = make_id(SUMMARY, *members.values())
    while db.value("SELECT 1 FROM records WHERE id = ?", summary_id):  # Its members were moved out from under it.
        summary_id = make_id(SUMMARY, summary_id)
    parent = KEPT_APART if is_purged(store, summary_id) else add_node(store, summary_id, project, depth + 1)
    db.run("UPDATE summaries SET parent = ? WHERE record IN (SELECT value FROM json_each(?))", parent, keys)
    return parent != KEPT_APART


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
            "Outcome": leading(split_sentences("".join(outcomes[-1:])), 200),
            "Open": listed(left_open[-1:], 140),
        }
    elif depth == 2:
        fields = {
            "Goals": listed(spread(goals, 6), 80),
            "Outcome": listed([leading(split_sentences(outcome), 130) for outcome in outcomes[-4:]], 130),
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
            first, *rest = split_sentences(value)
            items["Goal"].append(first)
            if rest:
                items["Outcome"].append(" ".join(rest))
    return items


def _distinct(goals: Sequence[str]) -> list[str]:
    """The parts of a long session repeat its goal, cut at different lengths."""
    kept: list[str] = []
    for goal in goals:
        if not any(other[:60] == goal[:60] for other in kept):
            kept.append(goal)
    return [goal for goal in kept if len(goal.encode()) >= SUBSTANTIAL_PROMPT] or kept
