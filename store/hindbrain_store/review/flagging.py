"""Flagging the beliefs that name what the checkout has lost, so that a hook can withhold them without running git."""

import os

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.facts.reading import LIVE, get_facts
from hindbrain_store.repository.git import Git
from hindbrain_store.repository.losses import names_in
from hindbrain_store.review.staleness import lost_names

_CHECKED = "stale facts"
# The client reads instruction files by itself, so the audit offers to correct those. To reject the audit's proposal
# to remove a stale fact is to vouch for it.
_BELIEFS = f"""SELECT id, key, (SELECT text FROM texts WHERE record = key) {LIVE} AND project = ? AND status = 'active'
    AND origin NOT IN ('instruction-file', 'repository') AND id NOT IN (
        SELECT value FROM proposals, json_each(targets) WHERE finding = 'STALE' AND state = 'rejected') ORDER BY key"""
_CLEAR = "DELETE FROM stale_facts WHERE (SELECT project FROM records WHERE key = fact) = ?"
# A purge can come between reading and writing.
_FLAG = "INSERT OR REPLACE INTO stale_facts SELECT record, ?2 FROM texts WHERE record = ?1 AND instr(text, ?2)"


def flag_stale_facts(store: Store, progress: Progress) -> None:
    projects = store.db.rows("SELECT key, path FROM projects")
    for done, (project, path) in enumerate(projects):
        progress("Checking facts against repositories", done, len(projects))
        if os.path.isdir(path) and not is_excluded(store.settings.exclude_projects, path):
            _flag(store, project, Git(path))


def _flag(store: Store, project: int, git: Git) -> None:
    """Git is searched only when the commit or the beliefs have changed."""
    naming = [row for row in store.db.rows(_BELIEFS, project) if names_in(row[2])]
    head = git.head() if naming else None
    stamp = fingerprint(head, *naming) if head else None
    if stamp == store.property(f"{_CHECKED}:{project}"):
        return
    keys = {fact_id: key for fact_id, key, _ in naming}
    gone = lost_names(git, get_facts(store, list(keys))) if head else {}
    with store.db.transaction():
        if not git.timed_out:  # A search that was cut short clears nothing.
            store.db.run(_CLEAR, project)
        for fact_id, name in gone.items():
            store.db.run(_FLAG, keys[fact_id], name)
        store.set_property(f"{_CHECKED}:{project}", stamp)
