"""Finding each session's commits in its repository, by their content, and the pull requests that merged them.

People often commit by hand, afterwards, and open their pull requests in a browser.
"""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.changes.matching import Matcher
from hindbrain_store.database.pending import Work
from hindbrain_store.database.store import Progress, Store, to_json
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.repository.branches import MAIN_LINES, branch_tips
from hindbrain_store.repository.git import Git
from hindbrain_store.repository.lines import read_commit
from hindbrain_store.repository.merges import pull_request_of
from hindbrain_store.states import Confidence
from hindbrain_store.summaries.leaves import resummarise
from hindbrain_store.summaries.outcomes import MERGED_IN
from hindbrain_store.summaries.titles import is_upkeep, tidy

Forgotten = Callable[[str], Callable[[str], bool]]
"""Gives a project's test for the phrases that were forgotten in it."""

_GIT_SECONDS = 20
_BATCH = 25
_MOST_COMMITS = "--max-count=5000"
_PULL_REQUEST = re.compile(r" \(#\d+\)$")
_EDITS = "FROM edits CROSS JOIN records r ON r.key = record"
_FOUND = """SELECT c.rowid, c.session, path, subject, withheld FROM session_commits c
    JOIN sessions s ON s.key = c.session JOIN projects p ON p.key = s.project WHERE from_git"""
# Work goes on from one branch to the next, and the first pull request is the one that is about it.
_NOT_YET_MERGED = f"""SELECT record, session, min(at) FROM session_commits c JOIN sessions s ON s.key = session
    WHERE project = ? AND from_git = 1 AND hash IN (SELECT value FROM json_each(?))
    AND NOT EXISTS (SELECT 1 FROM session_commits WHERE record = c.record AND from_git = {MERGED_IN}) GROUP BY record"""


@dataclass
class _Place:
    """How far a project's repository has been read. It holds no words."""

    last_edit: int = 0
    first_edit_at: int = 0
    tips: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    merges: list[str] = field(default_factory=list)
    """Those not yet read. They wait for the commits that they brought."""


def find_commits(store: Store, progress: Progress, forgotten: Forgotten) -> None:
    for key, project in store.db.rows("SELECT key, path FROM projects"):
        if is_excluded(store.settings.exclude_projects, project):
            continue
        name = f"commits read:{key}"
        saved = store.property(name)
        place = _Place(**json.loads(saved or "{}"))
        if _look_for_new(store, key, Git(project, _GIT_SECONDS), place):
            store.set_property(name, json.dumps(asdict(place)))
        if not (place.unread or place.merges):
            continue
        matcher = Matcher(store, project)
        is_forgotten = forgotten(project)
        for activity, waiting, match in (
            ("Matching commits", place.unread, partial(_match, store, matcher)),
            ("Reading merges", place.merges, partial(_match_merge, store, key)),
        ):
            total = len(waiting)
            while waiting:
                progress(activity, total - len(waiting), total)
                for commit in waiting[:_BATCH]:
                    match(Git(project, _GIT_SECONDS), commit, is_forgotten)
                del waiting[:_BATCH]
                store.set_property(name, json.dumps(asdict(place)))


def _look_for_new(store: Store, project: int, git: Git, place: _Place) -> bool:
    """Add the commits that are new, and those that an edit which is new to us could be in. Whether `place` moved."""
    head = git.head()
    select = f"SELECT max(record), min(at) {_EDITS} WHERE record > ? AND project = ?"
    last_edit, earliest = store.db.rows(select, place.last_edit, project)[0] if head else (None, None)
    if not head or not (last_edit or place.last_edit):
        return False
    # Other branches are left out, since tools keep snapshots of an agent's work on branches of their own.
    names = [*MAIN_LINES, *store.db.column("SELECT DISTINCT branch FROM sessions WHERE project = ?", project)]
    known = branch_tips(git)
    tips = sorted({head, *(known[name] for name in names if name in known)})
    if tips == place.tips and not last_edit:
        return False
    first_edit_at = min(at for at in (place.first_edit_at or None, earliest) if at is not None)
    arrived = _commits(git, first_edit_at, [*tips, *(f"^{tip}" for tip in place.tips)])
    reopened = _commits(git, earliest, tips) if last_edit else []
    if arrived is None or reopened is None:
        return False
    for commit, *parents in [*arrived, *reopened]:
        (place.merges if len(parents) > 1 else place.unread).append(commit)
    place.unread = list(dict.fromkeys(place.unread))
    place.merges = list(dict.fromkeys(place.merges))
    place.last_edit = last_edit or place.last_edit
    place.first_edit_at = first_edit_at
    place.tips = tips
    return True


def _commits(git: Git, since: int, revisions: list[str]) -> list[list[str]] | None:
    """Each with its parents. Oldest first, so that the hash from a rebase replaces the one before it."""
    options = ("--parents", "--reverse", "--ignore-missing", _MOST_COMMITS, f"--since=@{since // 1000 - 2} +0000")
    printed = git.run("rev-list", *options, "--stdin", given="\n".join(revisions).encode() + b"\n")
    return None if printed is None else [line.split() for line in printed.decode().splitlines()]


def _match(store: Store, matcher: Matcher, git: Git, commit: str, is_forgotten: Callable[[str], bool]) -> None:
    found = read_commit(git, commit)
    matches = [each.match for each in matcher.of_commit(*found)] if found else []
    if not found or not matches:
        return
    revision = found[0]
    whole = PrivacyFilter(store.settings).text(revision.subject)
    subject = tidy(_PULL_REQUEST.sub("", whole))
    if not subject or is_forgotten(whole):
        return
    db = store.db
    with db.transaction():
        for call in [match.call for match in matches if match is matches[0] or match.confidence is Confidence.SURE]:
            db.run(
                "DELETE FROM session_commits WHERE session = ? AND from_git = 1 AND (subject = ? OR hash = ?)",
                call.session,
                subject,
                commit,
            )
            db.run(  # The edit may have been purged since it was read.
                "INSERT INTO session_commits (record, session, hash, subject, at, from_git)"
                " SELECT key, session, ?, ?, ?, 1 FROM records WHERE key = ?",
                commit,
                subject,
                revision.authored_at,
                call.key,
            )
            db.run("INSERT OR REPLACE INTO pending (work, item) VALUES (?, ?)", Work.SUMMARIES, call.session)


def _match_merge(store: Store, project: int, git: Git, merge: str, is_forgotten: Callable[[str], bool]) -> None:
    found = pull_request_of(git, merge)
    if not found:
        return
    whole = PrivacyFilter(store.settings).text(found.title)
    if is_upkeep(whole) or is_forgotten(whole):
        return
    db = store.db
    with db.transaction():
        for record, session, at in db.rows(_NOT_YET_MERGED, project, to_json(found.commits)):
            subject = f"#{found.number} {tidy(whole)}"
            db.insert(
                "session_commits",
                record=record,
                session=session,
                hash=merge,
                subject=subject,
                at=at,
                from_git=MERGED_IN,
            )
            db.run("INSERT OR REPLACE INTO pending (work, item) VALUES (?, ?)", Work.SUMMARIES, session)


def follow_phrases(store: Store, forgotten: Forgotten) -> None:
    """No event holds these subjects, so forgetting a phrase cannot trash them. They are withheld while it waits."""
    db = store.db
    if not db.value("SELECT 1 FROM waiting_phrases UNION ALL SELECT 1 FROM session_commits WHERE withheld LIMIT 1"):
        return
    rows = db.rows(_FOUND)
    tests = {project: forgotten(project) for project in {row[2] for row in rows}}
    changed = set()
    for row, session, project, subject, withheld in rows:
        if tests[project](subject) != bool(withheld):
            db.run("UPDATE session_commits SET withheld = NOT withheld WHERE rowid = ?", row)
            changed.add(session)
    for session in changed:
        resummarise(store, session)
