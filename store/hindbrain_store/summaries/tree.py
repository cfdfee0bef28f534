"""The shape of the tree, and keeping each summary in step with those beneath it.

Every summary has at most one `parent`, which is why an event is under one root only. A summary that is dissolved,
emptied or in the trash keeps its links but is looked through: its children stand in its place.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from hindbrain_store.database.store import Store, to_json
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.tombstones import WITH_SOURCE, add_derived
from hindbrain_store.states import Actor
from hindbrain_store.summaries.extract import SUMMARISER_VERSION
from hindbrain_store.summaries.highlights import Piece, highlights
from hindbrain_store.summaries.periods import WEEK, period_name

_LINES_OF_A_WEEK = 10
_LINES_OF_A_MONTH = 20
KEPT_APART = 0
"""The `parent` of a summary that is not to be condensed until a person asks."""
_NODES = "SELECT r.key, r.id, m.depth, r.trashed, r.at, r.project FROM summaries m JOIN records r ON r.key = m.record"
# A link that leaves the project or does not go up is broken, and is not followed.
_CHILDREN = f"{_NODES} WHERE m.parent = ? AND r.project = ? AND m.depth < ?"
_PARENT = f"{_NODES} WHERE m.record = (SELECT parent FROM summaries WHERE record = ?) AND r.project = ? AND m.depth > ?"
_LOWEST_STALE = "SELECT record FROM summaries WHERE stale AND depth = (SELECT min(depth) FROM summaries WHERE stale)"
_WORDINGS = """SELECT author, text, extract FROM json_each(?) wanted CROSS JOIN summaries m ON m.record = wanted.value
    CROSS JOIN summary_wordings w ON w.record = m.record ORDER BY wanted.key"""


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
    found = []
    for child in linked_children(store, node):
        found += children(store, child) if child.trashed else [child]
    return sorted(found, key=lambda child: (child.at, child.id))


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
        "SELECT source_tokens, events, started_at FROM json_each(?) wanted JOIN summaries ON record = wanted.value",
        to_json([child.key for child in below]),
    )
    rows = list(found)
    store.db.update("records", node.key, at=below[-1].at if below else node.at)
    store.db.update(
        "summaries",
        node.key,
        extract=_wording(store, node, below),
        sources=to_json([child.id for child in below]),
        source_tokens=sum(row["source_tokens"] for row in rows),
        events=sum(row["events"] for row in rows),
        started_at=min((row["started_at"] for row in rows), default=node.at),
        version=SUMMARISER_VERSION,
    )


def _wording(store: Store, node: Node, below: Sequence[Node]) -> str:
    if not below:
        return ""
    heading = "Earlier work"
    with suppress(ValueError):  # Format 1 has no periods.
        start = date.fromisoformat(store.db.value("SELECT period FROM summaries WHERE record = ?", node.key))
        heading = period_name(start, node.depth)
    sessions = store.db.value(
        "SELECT count(DISTINCT session) FROM records WHERE key IN (SELECT value FROM json_each(?)) AND NOT trashed",
        to_json([each.key for each in subtree(store, node)]),
    )
    most = _LINES_OF_A_WEEK if node.depth == WEEK else _LINES_OF_A_MONTH
    return highlights(list(_pieces(store, below)), heading, sessions, most)


def _pieces(store: Store, nodes: Sequence[Node]) -> Iterator[Piece]:
    """A month is made from its leaves, which know how large each piece of work was."""
    rows = store.db.rows(_WORDINGS, to_json([node.key for node in nodes]))
    for node, (author, text, extract) in zip(nodes, rows, strict=True):
        if author == Actor.PERSON:
            yield Piece(text, is_edited=True)
        elif node.depth:
            yield from _pieces(store, children(store, node))
        else:
            yield Piece(extract, is_edited=False)
