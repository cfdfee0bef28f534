"""Reading summaries back."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hindbrain_store.base.text import estimate_tokens
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.models import Summary
from hindbrain_store.summaries.tree import ancestors, children, get_node, subtree

_SUMMARIES = """SELECT r.key, w.text, sources, r.at, m.started_at, p.path AS project, s.id AS session,
    source_tokens, events, w.author, version, iif(w.author = 'extract', fallback, '') AS fallback
    FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value JOIN summaries m ON m.record = r.key
    JOIN summary_wordings w ON w.record = r.key JOIN projects p ON p.key = r.project
    LEFT JOIN sessions s ON s.key = r.session"""


class _Link(NamedTuple):
    key: int
    id: str
    parent: int | None
    trashed: int
    project: int
    depth: int


def summary_ids(store: Store, project: str | None) -> list[str]:
    """Newest first, at every depth."""
    return store.db.column(
        f"SELECT id FROM summaries CROSS JOIN records r ON key = record WHERE {store.scope(project)} AND NOT trashed"
        " ORDER BY at DESC, key DESC"
    )


def get_summaries(store: Store, ids: Sequence[str]) -> list[Summary]:
    found = []
    for row in list(store.db.named_rows(_SUMMARIES, as_list(ids))):
        node = get_node(store, row.pop("key"))
        stored = row.pop("sources")
        row |= {name: to_datetime(row[name]) for name in ("at", "started_at")}
        found.append(
            Summary(
                id=node.id,
                depth=node.depth,
                sources=[child.id for child in children(store, node)] if node.depth else json.loads(stored),
                parent=next((above.id for above in ancestors(store, node) if not above.trashed), None),
                descendants=len([below for below in subtree(store, node)[1:] if not below.trashed]),
                tokens=estimate_tokens(row["text"]),
                **row,
            )
        )
    return found


def branches(store: Store, project: str | None) -> dict[str | None, list[str]]:
    """The children of each summary, and under None the roots; newest first. Loads no text."""
    rows = store.db.rows(
        "SELECT key, id, parent, trashed, project, depth FROM summaries CROSS JOIN records r ON key = record"
        f" WHERE {store.scope(project)} ORDER BY at DESC, key DESC"
    )
    links = {link.key: link for link in map(_Link._make, rows)}
    found: dict[str | None, list[str]] = defaultdict(list)
    for link in links.values():
        if not link.trashed:
            found[_shown_under(link, links)].append(link.id)
    return dict(found)


def _shown_under(link: _Link, links: dict[int, _Link]) -> str | None:
    """The nearest summary above that is not hidden. A link that leaves the project or does not go up is broken."""
    while link.parent in links:
        above = links[link.parent]
        if above.project != link.project or above.depth <= link.depth:
            break
        if not above.trashed:
            return above.id
        link = above
    return None


def other_projects(store: Store, project: str) -> list[str]:
    """Where a summary could be transplanted to; the most recently active first."""
    return store.db.column(
        "SELECT path FROM projects p JOIN sessions s ON s.project = p.key WHERE path != ? AND NOT trashed"
        " GROUP BY path ORDER BY max(updated_at) DESC",
        project,
    )


def turn_openings(store: Store, leaf: Summary) -> list[str]:
    """The leaf's first event, and the prompts after it."""
    return store.db.column(
        "SELECT r.id FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value"
        " WHERE (wanted.key = 0 OR kind = 'prompt') AND NOT trashed",
        as_list(leaf.sources),
    )
