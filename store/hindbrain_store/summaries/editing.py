"""A person's changes to the tree. Each is one journal entry, which undo takes back."""

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Store, as_list, no_progress
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.states import Actor
from hindbrain_store.summaries.condensing import condense_all
from hindbrain_store.summaries.reading import get_summaries
from hindbrain_store.summaries.tree import KEPT_APART, Node, get_node, refresh_tree, subtree

EXTRACT = "extract"
MODEL = "model"
MAX_CHARACTERS = 20_000


def live_node(store: Store, given: str) -> Node:
    ref = look_up(store, given, Kind.SUMMARY)
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash, or was dissolved")
    return get_node(store, ref.key)


def add_revision(store: Store, node: Node, text: str, author: str) -> int:
    """Store a wording, tied to every session that it could be quoting."""
    db = store.db
    keys = as_list(below.key for below in subtree(store, node))
    revision = db.insert("revisions", summary=node.key, author=author, text=text)
    db.run(
        "INSERT INTO revision_sessions SELECT session, ?1 FROM records"
        " WHERE key IN (SELECT value FROM json_each(?2)) AND session IS NOT NULL"
        " UNION SELECT session, ?1 FROM summaries JOIN revision_sessions USING (revision)"
        " WHERE record IN (SELECT value FROM json_each(?2))",
        revision,
        keys,
    )
    return revision


def edit(store: Store, given: str, text: str) -> str:
    with changing(store, Actor.PERSON, "edit") as change:
        node = live_node(store, given)
        project = store.db.value("SELECT path FROM projects WHERE key = ?", node.project)
        text = checked_text(store, text, what="A summary", project=project, limit=MAX_CHARACTERS)
        if text != get_summaries(store, [node.id])[0].text:
            reword(change, node, text, Actor.PERSON)
    return node.id


def reword(change: Change, node: Node, text: str, author: str) -> None:
    revision = None if author == EXTRACT else add_revision(change.store, node, text, author)
    change.set("summaries", node.key, revision=revision)
    change.touch(node.id, node.project)
    refresh_tree(change.store)


def subtree_hash(store: Store, node: Node) -> int:
    """A hash that changes whenever a wording drafted for the node might no longer suit it."""
    return fingerprint(
        *store.db.rows(
            "SELECT m.record, sources, text FROM summaries m JOIN texts t ON t.record = m.record"
            " JOIN records r ON r.key = m.record WHERE m.record IN (SELECT value FROM json_each(?)) AND NOT trashed",
            as_list(below.key for below in subtree(store, node)),
        )
    )


def dissolve(store: Store, given: str) -> list[str]:
    """Returns the summaries that now stand in its place."""
    with changing(store, Actor.PERSON, "dissolve") as change:
        node = live_node(store, given)
        if not node.depth:
            raise InvalidInputError(f"{node.id} summarises events, not other summaries, so it cannot be dissolved")
        freed = get_summaries(store, [node.id])[0].sources
        change.set("summaries", node.key, dissolved=1)
        change.touch(node.id, node.project)
        refresh_tree(store)
    return freed


def transplant(store: Store, given: str, project: str) -> int:
    """Move a summary and all beneath it. Their sessions stay where they are. Returns how many moved."""
    if is_excluded(store.settings.exclude_projects, project):
        raise InvalidInputError(f"{project} is excluded from memory")
    with changing(store, Actor.PERSON, "transplant") as change:
        node = live_node(store, given)
        target = store.project_key(storable(project))
        if target == node.project:
            raise InvalidInputError(f"{node.id} is in that project already")
        moved = subtree(store, node)
        change.set("summaries", node.key, parent=KEPT_APART)
        for each in moved:
            change.set("records", each.key, project=target)
            change.touch(each.id, target if each is node else node.project)
        refresh_tree(store)
    return len([each for each in moved if not each.trashed])


def condense_again(store: Store, project: str | None) -> int:
    """Form again what was dissolved, and let what was transplanted join the tree. Returns the nodes gained."""
    formed_again = 0
    with changing(store, Actor.PERSON, "condense") as change:
        rows = store.db.rows(
            "SELECT key, id, project, dissolved, parent FROM summaries JOIN records r ON key = record"
            f" WHERE {store.scope(project)} AND (dissolved OR parent = {KEPT_APART})"
        )
        for key, summary_id, project_key, dissolved, parent in rows:
            if parent == KEPT_APART:
                change.set("summaries", key, dissolved=0, parent=None)
            else:
                change.set("summaries", key, dissolved=0)
            if dissolved:
                formed_again += 1
            change.touch(summary_id, project_key)
        refresh_tree(store)
    return formed_again + condense_all(store, no_progress)
