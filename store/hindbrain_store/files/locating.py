"""Finding the lines that a fact was read from: by its words, its heading and its position."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.facts.models import Fact
from hindbrain_store.files.drafts import Drafts
from hindbrain_store.files.outline import Entry, Section, pointed_file, sections_of
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.sources.memory_files import INDEX_FILE, entry_of
from hindbrain_store.sources.passages import Document, Passage
from hindbrain_store.sources.text_files import Unread
from hindbrain_store.states import FILE_ORIGINS, FactOrigin
from hindbrain_store.store import Store

Setting = tuple[str, ...]
"""All the headings over an entry, which say what it is about."""

_IN_FILES = """FROM records r JOIN facts f ON f.record = r.key JOIN evidence e ON e.fact = r.key
    JOIN texts t ON t.record = r.key
    WHERE r.id = ? AND origin IN ('memory-file', 'instruction-file') AND file NOT NULL AND valid_to IS NULL"""


class Place(NamedTuple):
    """Where a fact stood when its file was last read."""

    file: str
    quote: str
    line: int
    text: str
    origin: str
    is_topic: bool


class Found(NamedTuple):
    section: Section
    entry: Entry


def place_of(store: Store, fact_id: str) -> Place | None:
    """None for a fact that lives in no memory or instruction file."""
    row = store.db.row(f"SELECT file, quote, line, text, origin, input NOT NULL {_IN_FILES}", fact_id)
    return Place(*row) if row else None


class Snapshot:
    """A file, parsed once. Its entries can still be found in the draft after other lines have been edited."""

    def __init__(self, drafts: Drafts, path: str) -> None:
        self._drafts = drafts
        self._path = path
        self._serials = drafts.serials(path)
        self.lines = drafts.read(path) or []
        self.sections = sections_of(self.lines, with_empty=True)
        self.has_many_tops = len({section.top for section in self.sections} - {""}) > 1
        self.by_line = {entry.start + 1: Found(each, entry) for each in self.sections for entry in each.entries}

    def position(self, start: int, end: int) -> int | None:
        """Where these lines now begin in the draft; None if any of them has been edited."""
        current = self._drafts.serials(self._path)
        try:
            position = current.index(self._serials[start])
        except ValueError:
            return None
        return position if current[position : position + end - start] == self._serials[start:end] else None

    def setting(self, found: Found, origin: str) -> Setting:
        section, entry = found
        has_own_subject = origin == FactOrigin.MEMORY_FILE and os.path.basename(self._path) != INDEX_FILE
        top = section.top if self.has_many_tops or has_own_subject else ""
        titles = [top, *(heading.lstrip("# ") for heading in section.trail.split("\n")), entry.lead_in]
        return tuple(title.casefold() for title in titles if title)


class Locator:
    """Holds each file as it was before a change edited it, so that many edits cost one reading."""

    def __init__(self, drafts: Drafts, privacy: PrivacyFilter) -> None:
        self._drafts = drafts
        self._privacy = privacy
        self._snapshots: dict[str, Snapshot] = {}
        self._passages: dict[str, dict[str, list[Passage]]] = {}

    def snapshot(self, path: str) -> Snapshot:
        target = self._drafts.target(path)
        if target not in self._snapshots:
            self._snapshots[target] = Snapshot(self._drafts, path)
        return self._snapshots[target]

    def candidates(self, place: Place) -> list[Found]:
        """The entries that would be read as this fact now, heading and all."""
        words = " ".join(place.quote.split())
        passages = self._passages_by_words(place.file).get(words, [])
        if not pointed_file(place.quote, place.file):  # A pointer's fact does not name its heading.
            passages = [each for each in passages if entry_of(place.file, each).text.split() == place.text.split()]
        by_line = self.snapshot(place.file).by_line
        found = [by_line[each.line] for each in passages if each.line in by_line]
        bare = words.lstrip("> ")  # A row in a block quote is quoted with its marks.
        # The lines that would go must hold those words and no others.
        return [each for each in found if self._privacy.text(each.entry.text).split() == bare.split()]

    def find(self, place: Place) -> list[Found]:
        """The entry, with its repetitions in the same list. Refuses when in doubt."""
        name = os.path.basename(place.file)
        found = self.candidates(place)
        if not found:
            raise OutOfDateError(f"{name} no longer has that entry under its heading; run `hindbrain maintain`")
        if len({each.entry.block for each in found}) > 1:
            lines = " and ".join(str(each.entry.start + 1) for each in found[:5])
            raise OutOfDateError(f"{name} has those words at lines {lines}, and either may be meant; edit it by hand")
        return found

    def setting(self, place: Place) -> Setting:
        found = [] if place.is_topic else self.candidates(place)
        if not found:
            return ()
        nearest = min(found, key=lambda each: abs(each.entry.start + 1 - place.line))
        return self.snapshot(place.file).setting(nearest, place.origin)

    def _passages_by_words(self, path: str) -> dict[str, list[Passage]]:
        if path not in self._passages:
            by_words = defaultdict(list)
            unread = Unread()
            with unread.guard(Path(path)):
                for passage in Document(Path(path), self._privacy).passages():
                    by_words[" ".join(passage.quote.split())].append(passage)
            if unread.problems:
                raise InvalidInputError(unread.problems[0])
            self._passages[path] = by_words
        return self._passages[path]


def settings_of(facts: Sequence[Fact]) -> dict[str, Setting]:
    """For the facts that are an entry of a file. A fact's own text has only the nearest heading."""
    drafts = Drafts()
    snapshot_of = cache(lambda path: Snapshot(drafts, path))
    settings = {}
    for fact in facts:
        read = fact.evidence[0] if fact.origin in FILE_ORIGINS and fact.evidence else None
        if not (read and read.file):
            continue
        if fact.text.endswith(read.quote):  # For a file that has changed or is on another machine.
            heading = fact.text.removesuffix(read.quote).removesuffix(": ")
            settings[fact.id] = tuple(filter(None, heading.casefold().split(" › ")))
        with suppress(InvalidInputError):
            if found := snapshot_of(read.file).by_line.get(read.line or 0):
                settings[fact.id] = snapshot_of(read.file).setting(found, fact.origin)
    return settings
