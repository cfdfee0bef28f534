"""The state that all parts of a merge share, and merging what was forgotten: tombstones and purged phrases."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import make_id
from hindbrain_store.base.projects import plain_remote, remote_of
from hindbrain_store.base.text import counted, storable
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.database.store import Store
from hindbrain_store.database.tables import TABLES, Holds
from hindbrain_store.forgetting.phrases import HashedPhrase, flattened
from hindbrain_store.forgetting.purging import purge
from hindbrain_store.forgetting.traces import bar, in_scope, records_holding, waiting_phrases
from hindbrain_store.kinds import FORGETTABLE_KINDS, TRAITS, Kind
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import find, find_all
from hindbrain_store.ledger.tombstones import Tombstone, purged_key, tombstone_of
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.filter import MAX_MESSAGE_BYTES, PrivacyFilter
from hindbrain_store.states import Actor
from hindbrain_store.summaries.editing import EXTRACT
from hindbrain_store.transfer.export import Line, stored

_SET_TOMBSTONE = """INSERT INTO tombstones (id, state, at) VALUES (?1, ?2, ?3)
    ON CONFLICT (id) DO UPDATE SET state = ?2, at = ?3"""
_MAX_PHRASE_LENGTH = 1_000_000
_LINES_WITH_WORDS = ("project", "session", "event", "fact", "statement", "proposal", "lesson", "summary")
_LABELS = {name for table in TABLES.values() for name in table.holding(Holds.LABEL)}
_RECORD_WORDS = [column for table in TABLES.values() for column in table.searched() if not column.only]


class LeftOut(Exception):
    """The line belongs to something that is excluded or purged here."""


class Merge:
    """Turns the paths, ids and values of another store into those of this one."""

    def __init__(
        self,
        store: Store,
        result: ImportResult,
        moves: Mapping[str, str],
        here: str | None = None,
        *,
        max_bytes: int = MAX_MESSAGE_BYTES,
    ) -> None:
        """`moves` maps folders there to folders here. `here` is one more folder to compare remotes with."""
        self.store = store
        self.db = store.db
        self.result = result
        self.privacy = PrivacyFilter(store.settings)
        self._moves = dict(sorted(moves.items(), key=lambda move: -len(move[0])))
        self._max_bytes = max_bytes
        self._paths: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        self.barred: set[str] = set()
        """Records that hold a purged phrase. They count as purged, but get no tombstone that would travel back."""
        self._remotes: dict[str, str | None] = {}
        if here:
            self._remotes[here] = remote_of(here)
        for path, remote in self.db.rows("SELECT path, remote FROM projects"):
            self._remotes[path] = remote_of(path) or remote

    def take_project(self, line: Line) -> None:
        theirs = storable(line["path"])
        remote = plain_remote(f"git://{storable(line.get('remote', ''))}")
        names = [theirs, *map(storable, line.get("former_paths", []))]
        self._paths[theirs] = self._moved(theirs) or self._same_project(names, remote) or theirs
        key = self.project({"project": theirs})
        self.store.note_remote(self._paths[theirs], f"git://{remote}")
        name = self.column("projects", "name", line.get("name"))
        self.db.run("UPDATE OR IGNORE projects SET name = ifnull(name, ?) WHERE key = ?", name, key)
        for path in names:
            if not (self.store.known_path(path) or os.path.isdir(path)):
                self.db.insert("former_paths", path=path, project=key)

    def take_derived_id(self, line: Line) -> None:
        path = self.path(line["project"])
        if path != line["project"]:
            self._ids[line["id"]] = make_id(line["id"][0], path, *line["parts"])

    def path(self, theirs: str) -> str:
        return self._paths.get(theirs) or self._moved(theirs) or storable(theirs)

    def project(self, line: Line) -> int | None:
        if "project" not in line:
            return None
        path = self.path(line["project"])
        if is_excluded(self.store.settings.exclude_projects, line["project"], path):
            raise LeftOut
        return self.store.project_key(path)

    def folder(self, line: Line) -> str:
        """Where a session would resume on this machine."""
        folder = storable(line.get("folder", ""))
        theirs = line["project"]
        inside = (folder + "/").replace("\\", "/").startswith(theirs.replace("\\", "/") + "/")
        return self.path(theirs) + folder[len(theirs) :] if inside else folder

    def id(self, theirs: str | None) -> Any:
        """The id that the record has here, which may be its alias there."""
        if theirs is None:
            return None
        ours = self._ids.get(theirs) or storable(theirs)
        ref = find(self.store, ours)
        return ref.id if ref else ours

    def tombstone(self, *ids: str | None) -> str | None:
        if not self.barred.isdisjoint(ids):
            return Tombstone.PURGED
        for each in ids:
            state = tombstone_of(self.store, each)
            if state:
                return state
        return None

    def columns(self, table: str, line: Line) -> dict[str, Any]:
        """What the line has of the table's exported columns, checked and filtered."""
        return {name: self.column(table, name, line[name]) for name in TABLES[table].exported if name in line}

    def column(self, table: str, name: str, value: object) -> Any:
        return stored(TABLES[table].columns[name], value, self.privacy, self._max_bytes)

    def insert(self, table: str, line: Line, /, **more: object) -> int:
        return self.db.insert(table, **self.columns(table, line) | more)

    def add_record(self, line: Line, **more: object) -> int:
        """It starts in the trash if its tombstone says so."""
        if not line["id"].startswith(TRAITS[line["kind"]].prefix):
            raise ValueError("the id is of another kind")
        state = self.tombstone(line["id"], line.get("alias"))
        if state == Tombstone.PURGED:
            raise LeftOut
        if state == Tombstone.TRASHED:
            more["trashed"] = 1
        key = self.insert("records", line, **more)
        self.insert("texts", line, record=key)
        return key

    def _same_project(self, names: list[str], remote: str | None) -> str | None:
        """The project here that has had one of those paths, or else the only clone of `remote`."""
        for name in names:
            path = self.store.known_path(name)
            if path:
                return path
        clones = [path for path, known in self._remotes.items() if remote and known == remote]
        return clones[0] if len(clones) == 1 else None

    def _moved(self, theirs: str) -> str | None:
        for old, new in self._moves.items():
            if theirs == old or theirs.startswith((f"{old}/", f"{old}\\")):
                path = storable(new + theirs[len(old) :].replace("\\", "/"))
                return self.store.known_path(path) or path
        return None


class TombstoneMerger:
    """The latest forget or restore wins, and a purge is final."""

    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self._db = merge.db
        self._has_purges = False

    def take(self, change: Change, line: Line) -> None:
        merge = self._merge
        state = line["state"]
        if state not in (Tombstone.TRASHED, Tombstone.RESTORED, Tombstone.PURGED):
            raise ValueError("not a tombstone")
        target = merge.id(line["id"])
        at = merge.columns("tombstones", line)["at"]
        known = find(merge.store, target) or find(merge.store, line.get("alias", ""))
        if known:
            target = known.id
        held, held_at = self._db.row("SELECT state, at FROM tombstones WHERE id = ?", target) or (None, -1)
        if state == Tombstone.PURGED:
            self._has_purges = True
            if held != Tombstone.PURGED:
                self._db.run(_SET_TOMBSTONE, target, Tombstone.PURGED, at)
        elif held != Tombstone.PURGED and (at, state) > (held_at, held):
            trashed = state == Tombstone.TRASHED
            moved = set_trashed(change, target, trashed, at)
            if moved and trashed:
                merge.result.trashed += 1
            self._db.run(_SET_TOMBSTONE, target, state, at)

    def erase_purged(self) -> None:
        """What is still here of all that was purged there."""
        if not self._has_purges:
            return
        self._has_purges = False
        purged = set(self._db.column("SELECT id FROM tombstones WHERE state = ?", Tombstone.PURGED))
        doomed = list(purged)
        # The other machine may have known an event only by a hook's id, and this one only by the transcript's.
        words = "SELECT r.id, s.id, digest FROM records r JOIN sessions s ON s.key = session"
        words += " WHERE kind IN ('prompt', 'reply', 'note')"
        doomed += [event for event, session, digest in self._db.stream(words) if purged_key(session, digest) in purged]
        store = self._merge.store
        refs = [ref for ref in find_all(store, set(doomed)) if ref.kind in FORGETTABLE_KINDS]
        if not refs:
            return
        with changing(store, Actor.SYSTEM, "import") as change:
            for ref in refs:
                set_trashed(change, ref.id, True)
        in_trash = [ref for ref in find_all(store, [each.id for each in refs]) if ref.trashed == 1]
        receipt = purge(store, in_trash, Actor.SYSTEM)
        self._merge.result.purged += len(receipt.erased)
        self._merge.result.notes += receipt.notes

    def apply_waiting(self, change: Change) -> bool:
        """Trash the facts that have been worked out here since their tombstone came. Whether there were any."""
        waiting = self._db.rows(
            "SELECT id, t.at FROM tombstones t JOIN records USING (id) WHERE state = ? AND trashed != 1",
            Tombstone.TRASHED,
        )
        for target, at in waiting:
            set_trashed(change, target, True, at)
            self._db.run(_SET_TOMBSTONE, target, Tombstone.TRASHED, at)
        return bool(waiting)


class PhraseMerger:
    """Keeps out what holds a phrase that was forgotten here, and learns of those purged there."""

    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self._store = merge.store
        rows = merge.db.rows("SELECT project, at, length, sieve, unspaced, spaced FROM barred_phrases")
        self._barred = [(project, at, HashedPhrase(*hashes)) for project, at, *hashes in rows]
        self._barred_there: set[int] = set()
        self._last_key = merge.db.value("SELECT ifnull(max(key), 0) FROM records")

    def take(self, change: Change, line: Line) -> None:
        theirs = self._merge.columns("barred_phrases", line)
        at = theirs.pop("at")
        phrase = HashedPhrase(**theirs)
        if not (
            isinstance(phrase.length, int) and 0 < phrase.length < _MAX_PHRASE_LENGTH and phrase.sieve in range(256)
        ):
            raise ValueError("not the hash of a phrase")
        self._barred_there.add(phrase.spaced)
        bar(self._store, phrase, self._merge.project(line), at)

    def admitted(self, line: Line) -> Line:
        """The line without the labels that hold a purged phrase. Raises `LeftOut` if its own words do."""
        if not self._barred or line["type"] not in _LINES_WITH_WORDS:
            return line
        holds = self._test_for(line)
        line = {name: value for name, value in line.items() if not (name in _LABELS and holds(value))}
        match line["type"]:
            case "statement" if line.get("words"):
                if holds(line["words"].get("branch")):
                    line["words"] = line["words"] | {"branch": None}
                if holds(line["words"]):
                    del line["words"]
            case "summary" if line.get("author", EXTRACT) != EXTRACT and holds(line["text"]):
                line["author"] = EXTRACT
            case "proposal" if holds([line.get("text"), line.get("reason")]):
                raise LeftOut
            case "event" | "lesson":
                self._refuse_record(line, holds)
            case "fact" if not line.get("resolved"):
                line["evidence"] = [each for each in line["evidence"] if not holds(each.get("quote"))]
                if not find(self._store, self._merge.id(line["id"])):
                    self._refuse_record(line, holds)
        return line

    def trash_arrivals(self, change: Change) -> None:
        """New records that hold a phrase which waits for its purge join it in the trash."""
        arrivals = 0
        for waiting in waiting_phrases(self._store):
            scope = in_scope(waiting.project, "r.project")
            new = f"r.key > {self._last_key} AND NOT trashed AND kind != 'summary' AND {scope}"
            for ref in records_holding(self._store, waiting.phrase, new):
                if set_trashed(change, ref.id, True):
                    arrivals += 1
        notes = self._merge.result.notes
        if arrivals:
            notes.append(f"Moved {counted(arrivals, 'new record')} with a phrase that was forgotten here to the trash.")
        if self._merge.barred:
            notes.append(f"Left out {counted(len(self._merge.barred), 'record')} with a phrase that was purged here.")

    def _refuse_record(self, line: Line, holds: Callable[[object], bool]) -> None:
        words = [flattened(line.get(column.name), keys=column.holds == Holds.ARGUMENTS) for column in _RECORD_WORDS]
        if line.get("kind") == Kind.TOOL:
            words.append(flattened(line.get("form")))
        if holds(words):
            record = self._merge.id(line["id"])
            if not (find(self._store, record) or self._merge.tombstone(record)):
                self._merge.barred.add(record)
            raise LeftOut

    def _test_for(self, line: Line) -> Callable[[object], bool]:
        """A store that has the bar too has said the phrase again on purpose, if it did so after the purge."""
        project = self._project_of(line)
        said_at = parse_timestamp(line.get("recorded_at") or line.get("at") or line.get("updated_at")) or 0
        phrases = [
            phrase
            for barred_in, at, phrase in self._barred
            if (barred_in is None or project in (None, barred_in))
            and not (phrase.spaced in self._barred_there and said_at > at)
        ]

        def holds(value: object) -> bool:
            return any(phrase.is_in(flattened(value, keys=False)) for phrase in phrases)

        return holds

    def _project_of(self, line: Line) -> int | None:
        if line["type"] == "event":
            session = find(self._store, line["session"])
            return session.project if session else None
        return self._merge.project(line)
