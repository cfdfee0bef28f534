"""The shape of the tree.

Every summary has at most one `parent`, which is why an event is under one root only. A summary that is dissolved,
emptied or in the trash keeps its links but is looked through: its children stand in its place.
"""

from collections.abc import Iterator
from typing import NamedTuple

from hindbrain_store.ids import SUMMARY, make_id
from hindbrain_store.store import Progress, Store, to_json
from hindbrain_store.summaries.condensing import condense
from hindbrain_store.summaries.fields import VERSION
from hindbrain_store.tombstones import WITH_SOURCE, Tombstone, is_purged, tombstone_of

LEAVES_PER_NODE, NODES_PER_NODE = 8, 4
KEPT_APART = 0
"""The `parent` of a summary that is not to be condensed until a person asks."""
_NODES = "SELECT r.key, r.id, m.depth, r.trashed, r.at, r.project FROM summaries m JOIN records r ON r.key = m.record"
# A link that leaves the project or does not go up is broken, and is not followed.
_CHILDREN = f"{_NODES} WHERE m.parent = ? AND r.project = ? AND m.depth < ?"
_PARENT = f"{_NODES} WHERE m.record = (SELECT parent FROM summaries WHERE record = ?) AND r.project = ? AND m.depth > ?"
_WAITING = """SELECT r.project, m.depth, r.key, r.id FROM summaries m JOIN records r ON r.key = m.record
    LEFT JOIN sessions s ON s.key = r.session
    WHERE m.parent IS NULL AND NOT r.trashed AND ifnull(s.summarised_by, 1) > 0 ORDER BY m.depth, r.at, r.id"""


class Node(NamedTuple):
    key: int
    id: str
    depth: int
    trashed: int
    at: int
    project: int


def get_node(store: Store, key: int) -> Node:
    return Node(*store.db.rows(f"{_NODES} WHERE m.record = ?", key)[0])


def linked_children(store: Store, node: Node) -> list[Node]:
    return [Node(*row) for row in store.db.rows(_CHILDREN, node.key, node.project, node.depth)] if node.depth else []


def children(store: Store, node: Node) -> list[Node]:
    """Those that show, oldest first."""
    found = [
        shown
        for child in linked_children(store, node)
        for shown in (children(store, child) if child.trashed else [child])
    ]
    return sorted(found, key=lambda child: (child.at, child.key))


def subtree(store: Store, node: Node) -> list[Node]:
    """The node and all that is linked beneath it, hidden or not."""
    return [node, *(below for child in linked_children(store, node) for below in subtree(store, child))]


def ancestors(store: Store, node: Node) -> Iterator[Node]:
    """Nearest first, hidden or not."""
    while row := store.db.row(_PARENT, node.key, node.project, node.depth):
        yield (node := Node(*row))


def add_derived(store: Store, record_id: str, kind: str, project: int, **columns: object) -> int:
    """A record without words yet. It starts in the trash if it was put there on another machine."""
    trashed = tombstone_of(store, record_id) == Tombstone.TRASHED
    key = store.db.insert("records", id=record_id, kind=kind, project=project, at=0, trashed=trashed, **columns)
    store.db.insert("texts", record=key, text="")
    return key


def add_node(store: Store, summary_id: str, project: int, depth: int, session: int | None = None) -> int:
    key = add_derived(store, summary_id, "summary", project, session=session)
    store.db.insert("summaries", record=key, depth=depth)
    return key


def settle(store: Store) -> None:
    """Bring stale summaries, and those above them, up to date. Call inside a transaction."""
    while keys := store.db.column(
        "SELECT record FROM summaries WHERE stale AND depth = (SELECT min(depth) FROM summaries WHERE stale)"
    ):
        for key in keys:
            _settle_node(store, get_node(store, key))


def _settle_node(store: Store, node: Node) -> None:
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
    rows = store.db.rows(
        "SELECT text, source_tokens, events, started_at FROM json_each(?) wanted"
        " JOIN summaries m ON m.record = wanted.value JOIN texts t ON t.record = m.record ORDER BY wanted.key",
        to_json([child.key for child in below]),
    )
    texts = [row[0] for row in rows]
    store.db.update("records", node.key, at=below[-1].at if below else node.at)
    store.db.update(
        "summaries",
        node.key,
        extract=condense(texts, node.depth) or "".join(texts[-1:]),
        sources=to_json([child.id for child in below]),
        source_tokens=sum(row[1] for row in rows),
        events=sum(row[2] for row in rows),
        started_at=min((row[3] for row in rows), default=node.at),
        version=VERSION,
    )


def condense_all(store: Store, progress: Progress) -> int:
    """Gather waiting summaries, oldest first, into nodes of the next depth. Returns how many were made."""
    made = 0
    while groups := _full_groups(store):
        for done, (project, depth, members) in enumerate(groups):
            progress("Condensing", done, len(groups))
            with store.db.transaction():
                made += _condense_group(store, project, depth, members)
                settle(store)
    return made


def _full_groups(store: Store) -> list[tuple[int, int, dict[int, str]]]:
    filling: dict[tuple[int, int], dict[int, str]] = {}
    groups = []
    for project, depth, key, summary_id in store.db.rows(_WAITING):
        members = filling.setdefault((project, depth), {})
        members[key] = summary_id
        if len(members) == (NODES_PER_NODE if depth else LEAVES_PER_NODE):
            groups.append((project, depth, filling.pop((project, depth))))
    # One depth at a time, so that the new nodes take their place in time among those that wait.
    return [group for group in groups if group[1] == groups[0][1]]


def _condense_group(store: Store, project: int, depth: int, members: dict[int, str]) -> bool:
    db, keys = store.db, to_json(list(members))
    still_waiting = db.value(
        "SELECT count(*) FROM summaries JOIN records ON key = record"
        " WHERE record IN (SELECT value FROM json_each(?)) AND parent IS NULL AND project = ?",
        *(keys, project),
    )
    if still_waiting != len(members):
        return False
    summary_id = make_id(SUMMARY, *members.values())
    while db.value("SELECT 1 FROM records WHERE id = ?", summary_id):  # Its members were moved out from under it.
        summary_id = make_id(SUMMARY, summary_id)
    parent = KEPT_APART if is_purged(store, summary_id) else add_node(store, summary_id, project, depth + 1)
    db.run("UPDATE summaries SET parent = ? WHERE record IN (SELECT value FROM json_each(?))", parent, keys)
    return parent != KEPT_APART
