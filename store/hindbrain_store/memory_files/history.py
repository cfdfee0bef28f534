"""Reading instruction files through git: when each entry was written, by which commit, and what it said before."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.known import Unread, read_text
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import FACT, make_id
from hindbrain_store.base.text import one_line, storable
from hindbrain_store.database.store import Store
from hindbrain_store.facts.reading import leads_to
from hindbrain_store.facts.statements import add_fact
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find
from hindbrain_store.ledger.tombstones import Tombstone, tombstone_of
from hindbrain_store.memory_files.markdown import Document
from hindbrain_store.memory_files.reading import MemoryEntry, instructions_in
from hindbrain_store.memory_files.sync import hashes_of, places_of, successors
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.repository.git import Commit, Git
from hindbrain_store.repository.versions import FileHistory, Files, Version
from hindbrain_store.states import Actor, FactKind, FactOrigin, Manner, Quoted, Status

Forgotten = Callable[[str], bool]
"""Whether a text holds a phrase that the owner has had forgotten."""

_MAX_VERSIONS = 50
_MAX_CHARACTERS = 1_500_000
"""Of all the versions that are parsed in one reading."""
_SUBJECT_CHARACTERS = 100
_ORIGIN = FactOrigin.INSTRUCTION_FILE


@dataclass
class _Life:
    """The last unbroken period in which the files had an entry."""

    entry: MemoryEntry
    began: int | None = None
    """None for one that has not been committed."""
    written_by: Commit | None = None
    has_ended: bool = False
    ended_by: Commit | None = None
    successor: str | None = None


def commit_line(commit: Commit, privacy: PrivacyFilter, is_forgotten: Forgotten) -> str:
    """How evidence names a commit."""
    subject = privacy.text(commit.subject)
    return one_line(f"{commit.id[:8]} {'' if is_forgotten(subject) else subject}", _SUBJECT_CHARACTERS)


def read_history(store: Store, source: known.Source, root: Path, files: Sequence[Path], forgotten: Forgotten) -> None:
    """Call once `source` is in step with `files`. Only the commits since the last reading are parsed."""
    git = Git(root)
    # Each move of HEAD is noted there, which spares running git after every turn.
    stamp = known.stamp_of(root / ".git/logs/HEAD") or git.head()
    if not stamp or stamp == source.state.get("git_stamp"):
        return
    names = _names_in_git(store, root, files)
    history = FileHistory(git, names, _MAX_VERSIONS)
    commits = [version.commit.id for version in history.versions]
    last_read = source.state.get("commit") if source.state.get("git_files") == names else None
    lives = {}
    if commits and commits[-1] != last_read:
        start = commits.index(last_read) if last_read in commits else 0
        reader = _Reader(history, root, PrivacyFilter(store.settings))
        lives = reader.lives(start, names, source.state.get("entries", {}), is_new=last_read not in commits)
    with changing(store, Actor.SYSTEM, "read the history of instruction files") as change:
        source.state = known.load(store, source.path, source.format).state
        _Writer(change, source, root, forgotten).write(lives)
        source.state["git_stamp"] = stamp
        if commits and not git.timed_out:
            source.state |= {"commit": commits[-1], "git_files": names}
        known.save(store, source)


def _names_in_git(store: Store, root: Path, files: Sequence[Path]) -> list[str]:
    """A link's history is that of its target, and of the file that it may once have been."""
    real_root = Path(os.path.realpath(root))
    names = set()
    for file in filter(os.path.isfile, files):
        if is_excluded(store.settings.exclude_projects, os.path.dirname(os.path.realpath(file))):
            continue
        for path, top in ((file, root), (Path(os.path.realpath(file)), real_root)):
            if path.is_relative_to(top):
                names.add(storable(path.relative_to(top).as_posix()))
    return sorted(names)


class _Reader:
    """Walks back from the files as they are now, so that an entry keeps the id that it has."""

    def __init__(self, history: FileHistory, root: Path, privacy: PrivacyFilter) -> None:
        self._history = history
        self._root = root
        self._privacy = privacy
        self._parsed: dict[tuple[str, str], list[MemoryEntry]] = {}
        self._characters = 0
        self._private: list[str] = []

    def lives(self, start: int, names: list[str], hashes: dict[str, str], *, is_new: bool) -> dict[str, _Life]:
        """By hash, latest first. Unless `is_new`, the version at `start` has been read before."""
        versions = self._history.versions[start:]
        self._history.load(blob for version in versions for blob in version.files.values())
        on_disk = self._on_disk(names)
        if on_disk is None:
            return {}
        later, hashes = _identified(on_disk, hashes)
        lives = {hashed: _Life(entry) for hashed, entry in later.items()}
        running = set(lives)
        later_version = None
        for version in reversed(versions):
            entries = self._entries(version.files) if self._characters < _MAX_CHARACTERS else None
            if entries is None:
                return lives
            earlier, hashes = _identified(entries, hashes)
            arrived = {hashed: entry for hashed, entry in later.items() if hashed not in earlier}
            left = {hashed: entry for hashed, entry in earlier.items() if hashed not in later}
            self._note_births(lives, running & arrived.keys(), later_version)
            running -= arrived.keys()
            follows = successors(left, arrived)
            for hashed, entry in left.items():
                if hashed not in lives and not self._is_private(entry, follows.get(hashed), lives):
                    ended_by = self._author(later_version, entry, is_there=False)
                    lives[hashed] = _Life(entry, has_ended=True, ended_by=ended_by, successor=follows.get(hashed))
                    running.add(hashed)
            for hashed in running:
                lives[hashed].began = version.commit.at
            later = earlier
            later_version = version
        if is_new and self._history.is_whole:
            self._note_births(lives, running, later_version)
        return lives

    def _note_births(self, lives: dict[str, _Life], born: set[str], version: Version | None) -> None:
        for hashed in born:
            life = lives[hashed]
            life.written_by = self._author(version, life.entry, is_there=True)
            if life.written_by:
                life.began = life.written_by.at

    def _author(self, version: Version | None, entry: MemoryEntry, *, is_there: bool) -> Commit | None:
        def is_done(files: Files) -> bool:
            return any(other.quote == entry.quote for other in self._entries(files) or []) == is_there

        return self._history.author_of(version, is_done) if version else None

    def _is_private(self, entry: MemoryEntry, successor: str | None, lives: dict[str, _Life]) -> bool:
        """What a later version marks as private was not meant to be read in an earlier one, in any wording."""
        from rapidfuzz import fuzz

        if successor and successor not in lives:
            return True
        return any(fuzz.partial_ratio(entry.quote, hidden, score_cutoff=80) for hidden in self._private)

    def _on_disk(self, names: list[str]) -> list[MemoryEntry] | None:
        unread = Unread()
        entries = []
        for name in names:
            with unread.guard(self._root / name):
                entries += self._parse(name, read_text(self._root / name))
        return None if unread.problems else entries

    def _entries(self, files: Files) -> list[MemoryEntry] | None:
        """None if one of the files cannot be read."""
        entries = []
        for name, blob in files.items():
            text = self._history.text(blob)
            if text is not None and (name, blob) not in self._parsed:
                with Unread().guard(Path(name)):
                    self._parsed[name, blob] = self._parse(name, text)
            if (name, blob) not in self._parsed:
                return None
            entries += self._parsed[name, blob]
        return entries

    def _parse(self, name: str, text: str) -> list[MemoryEntry]:
        self._characters += len(text)
        document = Document(self._root / name, self._privacy, text)
        shown = set(document.text.split("\n"))
        hidden = [line for line in text.split("\n") if line not in shown]
        if hidden:
            self._private.append(" ".join(" ".join(hidden).split()))
        return instructions_in(document, name)


def _identified(entries: list[MemoryEntry], hashes: dict[str, str]) -> tuple[dict[str, MemoryEntry], dict[str, str]]:
    """The entries by hash, and their hashes by place."""
    placed = places_of(entries)
    hashes = hashes_of(placed, hashes, _ORIGIN, {})
    return {hashes[place]: entry for place, entry in placed.items()}, hashes


class _Writer:
    """Dates the facts that there are, and adds those that had ended before the files were first read."""

    def __init__(self, change: Change, source: known.Source, root: Path, forgotten: Forgotten) -> None:
        self._change = change
        self._store = change.store
        self._source = source
        self._root = root
        self._is_forgotten = forgotten
        self._privacy = PrivacyFilter(change.store.settings)

    def write(self, lives: dict[str, _Life]) -> None:
        barred = {hashed for hashed in lives if self._is_barred(hashed)}
        current = {hashed for hashed, life in lives.items() if not life.has_ended}
        if current and current <= barred:  # The owner has forgotten all that these files say.
            return
        for hashed, life in lives.items():
            if life.began is None:
                continue
            fact = find(self._store, self._id(hashed))
            if not fact and life.has_ended:
                # An earlier wording of what was forgotten says much the same.
                if barred & {hashed, life.successor} or self._is_forgotten(life.entry.text):
                    barred.add(hashed)
                    continue
                fact = self._add(hashed, life.entry)
            if fact:
                self._date(fact, life, min(life.began, self._change.at))

    def _id(self, hashed: str) -> str:
        return make_id(FACT, self._source.project, hashed)

    def _is_barred(self, hashed: str) -> bool:
        return tombstone_of(self._store, self._id(hashed)) in (Tombstone.TRASHED, Tombstone.PURGED)

    def _add(self, hashed: str, entry: MemoryEntry) -> Ref:
        now = self._change.at
        fact = add_fact(
            self._change,
            self._id(hashed),
            entry.text,
            self._store.project_key(self._source.project or ""),
            kind=FactKind.CONVENTION,
            origin=_ORIGIN,
            at=now,
            status=Status.SUPERSEDED,
            valid_to=now,
        )
        file = storable(str(self._root / entry.file))
        self._store.db.insert(
            "evidence", fact=fact.key, at=now, quote=entry.quote, file=file, line=entry.line, speaker=Quoted.FILE
        )
        self._source.state["gone"] = sorted({*self._source.state.get("gone", []), hashed})
        return fact

    def _date(self, fact: Ref, life: _Life, began: int) -> None:
        """An entry that was seen before it was committed keeps the earlier date."""
        db = self._store.db
        began = db.value("UPDATE records SET at = min(at, ?) WHERE key = ? RETURNING at", began, fact.key)
        db.run(
            "UPDATE evidence SET at = ?, commit_line = ifnull(?, commit_line)"
            " WHERE fact = ? AND file NOT NULL AND manner = ?",
            began,
            self._line(life.written_by),
            fact.key,
            Manner.STATED,
        )
        ended = db.value("SELECT valid_to FROM facts WHERE record = ? AND closed_at IS NULL", fact.key)
        if ended is None or not life.has_ended:
            return
        if life.ended_by:
            ended = max(began, min(ended, life.ended_by.at))
            self._change.set("facts", fact.key, valid_to=ended)
        successor = find(self._store, self._id(life.successor)) if life.successor else None
        if successor and not leads_to(self._store, successor.id, fact.id):
            self._change.set("facts", fact.key, superseded_by=successor.id)
        elif life.ended_by:
            db.run("DELETE FROM evidence WHERE fact = ? AND manner = ?", fact.key, Manner.RETRACTED)
            db.insert(
                "evidence",
                fact=fact.key,
                at=ended,
                quote=f"Removed from {life.entry.file}",
                file=storable(str(self._root / life.entry.file)),
                speaker=Quoted.FILE,
                manner=Manner.RETRACTED,
                commit_line=self._line(life.ended_by),
            )
        self._change.touch(fact.id, fact.project)

    def _line(self, commit: Commit | None) -> str | None:
        return commit_line(commit, self._privacy, self._is_forgotten) if commit else None
