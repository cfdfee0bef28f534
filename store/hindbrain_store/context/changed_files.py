"""The few files that a brief names, out of all that its stretches changed, and what has become of each."""

import os

from hindbrain_store.base.projects import path_in_project, top_of
from hindbrain_store.context.related import Stretch, count_stretches, holders_of, rarity
from hindbrain_store.context.tasks import file_endings, named_files, telling_stems, word_term
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.told import quoted

_MOST = 5
_MOST_LOOKED_AT = 10
_VOTERS = 10
_NAME_WEIGHT = 4
_ENOUGH_CALLS = 4
_MAX_FILE_BYTES = 1 << 19
_GONE = " (gone)"
_CHANGED = " (changed since)"
_EDIT = """SELECT ifnull(input ->> 'file_path', input ->> 'notebook_path'), folder,
    substr(ifnull(input ->> 'new_string', input ->> 'content'), 1, 400)
    FROM records r CROSS JOIN texts ON record = r.key CROSS JOIN sessions s ON s.key = r.session
    WHERE r.id = ? AND NOT r.trashed"""
_EDITED_LATER = """SELECT 1 FROM stretch_terms t CROSS JOIN stretches w ON w.key = t.stretch
    WHERE t.project = ? AND term = ? AND ended_at > ? LIMIT 1"""


class ChangedFiles:
    def __init__(self, store: Store, project: str, folder: str) -> None:
        self._store = store
        self._project = project
        self._key = store.known_project(project) or 0
        self._checkout = top_of(folder) or folder

    def lines(self, chosen: list[Stretch], ranked: list[Stretch], prompt: str) -> dict[Stretch, str]:
        """For each stretch, a line or nothing. A file is named once, under the latest that changed it."""
        votes = self._votes(ranked, prompt)
        known = named_files(prompt)
        latest_last = sorted(chosen, key=lambda each: each.at)
        edits = {term: (stretch, call) for stretch in latest_last for call, term, _, _ in stretch.edits}
        names: dict[Stretch, list[str]] = {stretch: [] for stretch in chosen}
        news = 0
        for term in sorted(edits, key=lambda term: -votes.get(term, 0))[:_MOST_LOOKED_AT]:
            stretch, call = edits[term]
            row = self._store.db.row(_EDIT, call)
            path = path_in_project(row[0], self._project, row[1]) if row else None
            if not row or not path:
                continue
            since = self._since(stretch, term, path, str(row[2] or ""))
            names[stretch].append(path[-100:] + since)
            if since != _GONE and not any(ending in known for ending in file_endings(path)):
                news += 1
            if news == _MOST:
                break
        return {stretch: _line(listed, len(stretch.edits)) for stretch, listed in names.items()}

    def _votes(self, ranked: list[Stretch], prompt: str) -> dict[int, float]:
        """A file counts for more if the likely stretches dwelt on it, few others did, and the prompt has its name."""
        asked = set(map(word_term, telling_stems(prompt)))
        votes: dict[int, float] = {}
        for stretch in ranked[:_VOTERS]:
            for _, term, calls, name in stretch.edits:
                attention = (min(calls, _ENOUGH_CALLS) / len(stretch.edits)) ** 0.5
                named = len(asked.intersection(name)) / max(len(name), 1)
                votes[term] = votes.get(term, 0) + stretch.likelihood * attention * (1 + _NAME_WEIGHT * named)
        total = count_stretches(self._store, self._key)
        holders = holders_of(self._store, self._key, list(votes))
        return {term: vote * rarity(holders[term], total) for term, vote in votes.items()}

    def _since(self, stretch: Stretch, term: int, path: str, written: str) -> str:
        """Judged by content and by later work: a checkout or a new worktree resets the times of files."""
        file = os.path.join(self._checkout, path)
        if os.path.isdir(self._checkout) and not os.path.isfile(file):
            return _GONE
        is_edited = self._store.db.value(_EDITED_LATER, self._key, term, stretch.at)
        return _CHANGED if is_edited or _has_lost(file, written) else ""


def _line(names: list[str], total: int) -> str:
    if not names:
        return ""
    more = f" · {total - len(names)} more" if total > len(names) else ""
    return f"\nChanged: {quoted(' · '.join(names))}{more}"


def _has_lost(file: str, written: str) -> bool:
    """Whether the file lacks a word of what was last written to it. The last may be cut, and one may be redacted."""
    try:
        if os.path.getsize(file) > _MAX_FILE_BYTES:
            return False
        with open(file, encoding="utf-8", errors="replace") as opened:
            content = opened.read()
    except (OSError, ValueError):
        return False
    return not all(word in content for word in written.split()[:-1] if "[" not in word)
