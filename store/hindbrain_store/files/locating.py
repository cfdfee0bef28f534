"""Finding the lines that a fact was read from: by its words, its heading and its position."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.status import FILE_ORIGINS, MEMORY_FILE
from hindbrain_store.files.drafts import Drafts
from hindbrain_store.files.outline import Entry, Section, sections_of
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.settings import Settings
from hindbrain_store.sources.memory_files import INDEX_FILE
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

    def __init__(self, drafts: Drafts, path: str, privacy: PrivacyFilter) -> None:
        self._drafts = drafts
        self._path = path
        self._privacy = privacy
        self._serials = drafts.serials(path)
        self.lines = drafts.read(path) or []
        self.sections = sections_of(self.lines, with_empty=True)
        self.has_many_tops = len({section.top for section in self.sections} - {""}) > 1
        self._by_words: dict[str, list[Found]] = defaultdict(list)
        for section in self.sections:
            for entry in section.entries:
                self._by_words[self._words(entry.text)].append(Found(section, entry))

    def position(self, start: int, end: int) -> int | None:
        """Where these lines now begin in the draft; None if any of them has been edited."""
        current = self._drafts.serials(self._path)
        try:
            position = current.index(self._serials[start])
        except ValueError:
            return None
        return position if current[position : position + end - start] == self._serials[start:end] else None

    def candidates(self, place: Place) -> list[Found]:
        """The entries with the fact's words under the fact's heading."""
        same_words = self._by_words.get(" ".join(place.quote.split()), [])
        if not place.text.endswith(place.quote):  # A pointer, whose fact does not name its heading.
            return same_words
        return [found for found in same_words if _heading(place) == self._label(found)]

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
        found = self.candidates(place)
        if not found:
            return _setting_as_read(place)
        section, entry = min(found, key=lambda each: abs(each.entry.start + 1 - place.line))
        has_own_subject = place.origin == MEMORY_FILE and os.path.basename(place.file) != INDEX_FILE
        top = section.top if self.has_many_tops or has_own_subject else ""
        titles = [top, *(heading.lstrip("# ") for heading in section.trail.split("\n")), entry.lead_in]
        return tuple(title.casefold() for title in titles if title)

    def _label(self, found: Found) -> str:
        """As the reader puts it before an entry's words."""
        return self._words(" › ".join(filter(None, (found.section.title, found.entry.lead_in))))

    def _words(self, text: str) -> str:
        return " ".join(self._privacy.text(text).split())


class Snapshots:
    """Each file as it was when first asked for, so that many edits cost one parse."""

    def __init__(self, drafts: Drafts, privacy: PrivacyFilter) -> None:
        self._drafts = drafts
        self._privacy = privacy
        self._taken: dict[str, Snapshot] = {}

    def of(self, path: str) -> Snapshot:
        target = self._drafts.target(path)
        if target not in self._taken:
            self._taken[target] = Snapshot(self._drafts, path, self._privacy)
        return self._taken[target]


def settings_of(facts: Sequence[Fact]) -> dict[str, Setting]:
    """For the facts that are an entry of a file. A fact's own text has only the nearest heading."""
    snapshots = Snapshots(Drafts(), PrivacyFilter(Settings()))
    settings = {}
    for fact in facts:
        read = fact.evidence[0] if fact.origin in FILE_ORIGINS and fact.evidence else None
        if read and read.file and fact.text.endswith(read.quote):
            place = Place(read.file, read.quote, read.line or 0, fact.text, fact.origin, is_topic=False)
            settings[fact.id] = _setting_as_read(place)
            with suppress(InvalidInputError):
                settings[fact.id] = snapshots.of(read.file).setting(place)
    return settings


def _heading(place: Place) -> str:
    return " ".join(place.text.removesuffix(place.quote).split()).removesuffix(":")


def _setting_as_read(place: Place) -> Setting:
    heading = _heading(place) if place.text.endswith(place.quote) else ""
    return tuple(filter(None, heading.casefold().split(" › ")))
