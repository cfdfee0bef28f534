"""Keeping facts in step with memory and instruction files."""

import os
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.claude_layout import folder_with_slug, slug
from hindbrain_store.agents.claude_settings import AT_START, INDEX_FILE, moved_memory
from hindbrain_store.agents.known import Unread, stamp_of_all
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import expanded, is_excluded, require_known
from hindbrain_store.base.ids import FACT, fingerprint, make_id
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Store, as_list, to_json
from hindbrain_store.facts.reading import leads_to
from hindbrain_store.facts.statements import add_fact, close_fact, index_entities
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.memory_files.reading import MemoryEntry, markdown_files, read_folder
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.states import Actor, FactOrigin, Manner, Quoted, Status

_SAME_ENTRY_SCORE = 70
_SAME_PLACE_BONUS = 10


def sync_memory_files(store: Store) -> None:
    for folder in known.stamps(store, known.MEMORY):
        with suppress(InvalidInputError, OSError):  # `maintain` reports a folder that cannot be read.
            sync_memory_folder(store, Path(folder), None)


def sync_memory_folder(store: Store, folder: Path, fallback_project: str | None) -> tuple[int, list[str]]:
    """Add what is new in the files and close what has left them.

    Returns how many facts are new, and a message for each file that cannot be read, for as long as that is so.
    """
    source = known.load(store, storable(str(folder)), known.MEMORY)
    if not os.path.isdir(folder):  # A folder that is gone retracts nothing.
        return 0, []
    if source.stamp is None and not source.state and not _assign(store, source, fallback_project):
        return 0, []
    if is_excluded(store.settings.exclude_projects, source.project or source.path):
        return 0, []
    unread = Unread()
    files = markdown_files(folder, unread)
    stamp = stamp_of_all(files, unread)
    added = 0
    if stamp != source.stamp:
        source.stamp = stamp
        entries = read_folder(folder, files, PrivacyFilter(store.settings), unread)
        added = sync_entries(store, source, folder, entries, FactOrigin.MEMORY_FILE, unread)
    return added, source.state.get("problems", [])


def moved_folders(store: Store) -> dict[str, str | None]:
    """The memory folders that `autoMemoryDirectory` names, each with its project. The user's serves all projects."""
    folders: dict[str | None, str | None] = {moved_memory(): None}
    for project in store.db.column("SELECT path FROM projects ORDER BY key"):
        folders.setdefault(moved_memory(project), project)
    # Without an index, a repository's settings could have us read any folder.
    return {path: owner for path, owner in folders.items() if path and os.path.isfile(os.path.join(path, INDEX_FILE))}


def _assign(store: Store, source: known.Source, fallback_project: str | None) -> bool:
    """Give a new folder its project, or none if it serves them all. False if it is not to be read."""
    folder = Path(source.path)
    if folder.name == "memory" and folder.parent.parent.name == "projects":
        project = _project_of_folder(store, folder)
    else:
        moved = moved_folders(store)
        project = moved.get(source.path, fallback_project)
        if source.path in moved and project is None:
            return True
    if not project or is_excluded(store.settings.exclude_projects, project):
        return False
    source.project = _take_over(store, source, project)
    return True


def entry_hash(words: str, origin: str, occurrence: int = 1) -> str:
    """With its project, this makes a fact's id. The same words in files of two origins are two facts, for the audit.

    The heading is left out, so that what a person decided of an entry holds when it moves or its heading is reworded.
    """
    return f"{fingerprint(*words.split(), origin, occurrence):x}"


def sync_entries(
    store: Store, source: known.Source, folder: Path, read: list[MemoryEntry], origin: str, unread: Unread
) -> int:
    """Make the facts of `source` those that were `read` from its files. Those of `unread` files stay as they are."""
    placed = places_of(read)
    earlier: dict[str, str] = source.state.get("entries", {})
    unread_hashes = {
        place: hashed
        for place, hashed in earlier.items()
        if place not in placed and _is_unread(store, make_id(FACT, source.project, hashed), unread)
    }
    hashes = hashes_of(placed, earlier, origin, unread_hashes)
    entries = {make_id(FACT, source.project, hashes[place]): entry for place, entry in placed.items()}
    before = {make_id(FACT, source.project, hashed) for place, hashed in earlier.items() if place not in unread_hashes}
    with changing(store, Actor.SYSTEM, f"read {origin.replace('-', ' ')}s") as change:
        key = store.project_key(source.project) if source.project else None
        added = 0
        for fact_id, entry in entries.items():
            if is_purged(store, fact_id):
                continue
            path = folder / entry.file
            fact = find(store, fact_id)
            written = min(change.at, int(path.stat().st_mtime * 1000))
            if not fact:
                fact = add_fact(change, fact_id, entry.text, key, kind=entry.kind, origin=origin, at=written)
                added += 1
            if fact_id not in before:
                _reopen(change, fact)
            _write_words(store, fact, entry)
            _write_place(store, fact, entry, path, written)
        arrivals = {new: entries[new] for new in entries.keys() - before if find(store, new)}
        _retract(change, folder, before - entries.keys(), arrivals)
        # An export needs the hashes of entries that have gone, as another machine's files may still have them.
        gone = {*source.state.get("gone", []), *earlier.values()} - {*hashes.values()}
        source.state |= {"entries": hashes, "gone": sorted(gone), "problems": unread.problems}
        source.state["unread"] = [make_id(FACT, source.project, hashed) for hashed in unread_hashes.values()]
        known.save(store, source)
    return added


def facts_of_unread_files(store: Store) -> set[str]:
    """They stand as they were last read, so nothing can be said of their place in the file."""
    return set(
        store.db.column("SELECT value FROM sources, json_each(state, '$.unread') WHERE format != ?", known.TRANSCRIPT)
    )


def _is_unread(store: Store, fact_id: str, unread: Unread) -> bool:
    file = store.db.value(
        "SELECT file FROM records r JOIN evidence ON fact = r.key WHERE r.id = ? AND file NOT NULL", fact_id
    )
    return bool(file) and unread.covers(Path(file))


def places_of(entries: list[MemoryEntry]) -> dict[str, MemoryEntry]:
    """By a hash of their words and heading."""
    placed: dict[str, MemoryEntry] = {}
    for entry in entries:
        topic_file = entry.file if entry.topic else False  # False is part of the stored hashes.
        place = f"{fingerprint(entry.text, topic_file):x}"
        # Of two entries that say the same, one that the client loads stands for both.
        if place not in placed or placed[place].loading != AT_START or entry.loading == AT_START:
            placed[place] = entry
    return placed


def hashes_of(
    placed: dict[str, MemoryEntry], earlier: dict[str, str], origin: str, unread_hashes: dict[str, str]
) -> dict[str, str]:
    """Entries with the same words are numbered, and one that has stayed in its place keeps its number."""
    hashes = unread_hashes | {place: earlier[place] for place in placed if place in earlier}
    taken = set(hashes.values())
    for place, entry in placed.items():
        if place not in hashes:
            numbered = (entry_hash(entry.text if entry.topic else entry.quote, origin, number) for number in count(1))
            hashes[place] = next(hashed for hashed in numbered if hashed not in taken)
            taken.add(hashes[place])
    return hashes


def _write_words(store: Store, fact: Ref, entry: MemoryEntry) -> None:
    if store.db.value("SELECT text FROM texts WHERE record = ?", fact.key) != entry.text:
        store.db.update("records", fact.key, digest=fingerprint(entry.text))
        store.db.update("facts", fact.key, object=entry.text)
        index_entities(store, fact.key, entry.text)
    store.db.update("texts", fact.key, text=entry.text, input=to_json({"body": entry.quote}) if entry.topic else None)


def _write_place(store: Store, fact: Ref, entry: MemoryEntry, path: Path, at: int) -> None:
    """What git has told of when it was written stays."""
    committed = "SELECT at, commit_line FROM evidence WHERE fact = ? AND commit_line NOT NULL AND manner = ?"
    at, commit_line = store.db.row(committed, fact.key, Manner.STATED) or (at, None)
    store.db.run("DELETE FROM evidence WHERE fact = ? AND file IS NOT NULL", fact.key)
    file = storable(str(path))
    store.db.insert(
        "evidence",
        fact=fact.key,
        at=at,
        quote=entry.quote,
        file=file,
        line=entry.line,
        speaker=Quoted.FILE,
        commit_line=commit_line,
    )
    store.db.run("DELETE FROM unloaded_facts WHERE fact = ?", fact.key)
    if entry.loading != AT_START:
        store.db.insert("unloaded_facts", fact=fact.key, loading=entry.loading)


def _take_over(store: Store, source: known.Source, project: str) -> str:
    """Once a project has moved, the client keeps its memory in a new folder. Returns the path that its ids are of."""
    for path in known.stamps(store, known.MEMORY):
        old = known.load(store, path, known.MEMORY)
        if old.project and old.project != project and store.known_path(old.project) == project:
            if not os.path.isdir(path):
                source.state = old.state
                with store.db.transaction():
                    follow_files(store, path, source.path)
            return old.project
    return project


def follow_files(store: Store, folder: str, target: str) -> None:
    """What was taken out of files in `folder` is to go back into those in `target`."""
    store.db.run(
        "UPDATE retired_text SET file = ?2 || substr(file, length(?1) + 1) WHERE instr(file, ?1 || ?3) = 1",
        folder,
        target,
        os.sep,
    )


def _reopen(change: Change, fact: Ref) -> None:
    """A line that has come back to its file holds again, unless a person closed it."""
    if change.store.db.value(
        "SELECT status = ? AND closed_at IS NULL FROM facts WHERE record = ?", Status.SUPERSEDED, fact.key
    ):
        change.set("facts", fact.key, status=Status.ACTIVE, valid_to=None, superseded_by=None)
        change.touch(fact.id, fact.project)


def _retract(change: Change, folder: Path, gone: set[str], arrivals: dict[str, MemoryEntry]) -> None:
    """Close the facts that have left the files."""
    left = {}
    pinned = set()
    for fact_id, text, quote, file, is_pinned in change.store.db.rows(
        "SELECT r.id, text, quote, file, pinned FROM json_each(?) CROSS JOIN records r ON r.id = value"
        " JOIN facts f ON f.record = r.key JOIN texts USING (record) JOIN evidence ON fact = r.key"
        " WHERE status = 'active' AND file IS NOT NULL",
        as_list(sorted(gone)),
    ):
        heading = text.removesuffix(quote).removesuffix(": ")
        left[fact_id] = MemoryEntry(text, quote, file, 0, heading)
        if is_pinned:
            pinned.add(fact_id)
    arrived = {new: replace(entry, file=str(folder / entry.file)) for new, entry in arrivals.items()}
    follows = successors(left, arrived)
    for fact_id in left:
        successor = follows.get(fact_id)
        if leads_to(change.store, successor, fact_id):
            successor = None
        close_fact(change, look_up(change.store, fact_id), change.at, successor)
        if successor and fact_id in pinned:
            change.set("facts", look_up(change.store, successor).key, pinned=1)


def successors(left: dict[str, MemoryEntry], arrived: dict[str, MemoryEntry]) -> dict[str, str]:
    """For entries that have left, the arrival in the same file that is their new wording. The likest pair off first."""
    pairs = []
    for old, before in left.items():
        for new, after in arrived.items():
            likeness = _likeness(before, after) if before.file == after.file else 0
            if likeness >= _SAME_ENTRY_SCORE:
                pairs.append((likeness, old, new))
    follows: dict[str, str] = {}
    for _, old, new in sorted(pairs, reverse=True):
        if old not in follows and (arrived[new].topic or new not in follows.values()):
            follows[old] = new
    return follows


def _likeness(before: MemoryEntry, after: MemoryEntry) -> float:
    from rapidfuzz import fuzz

    if after.topic:
        return 100
    bonus = _SAME_PLACE_BONUS if before.heading == after.heading else 0
    return fuzz.ratio(before.quote, after.quote) + bonus


def _project_of_folder(store: Store, folder: Path) -> str | None:
    """`projects/<slug>/memory` belongs to the project with that slug."""
    name = folder.parent.name
    for path in store.db.column("SELECT path FROM projects"):
        if slug(path) == name:
            return str(path)
    beside = store.db.value(
        "SELECT project FROM sources WHERE path > ?1 || '/' AND path < ?1 || '0' AND project NOT LIKE ?2 || '%'",
        storable(str(folder.parent)),
        UNLINKED,
    )
    if beside:
        return str(beside)
    on_disk = folder_with_slug(name)
    if on_disk:
        return project_of(on_disk)
    # The folder is gone, so the slug is all that an exclusion can be held against.
    patterns = store.settings.exclude_projects
    require_known(patterns)
    excluded = any(fnmatch(name, _slug_pattern(pattern)) for pattern in patterns)
    return None if excluded else storable(UNLINKED + name)


def _slug_pattern(exclusion: str) -> str:
    """A glob for the slugs of the folders that `exclusion` matches, and of those inside them."""
    return "*".join(map(slug, expanded(exclusion).rstrip("/*").split("*"))) + "*"
