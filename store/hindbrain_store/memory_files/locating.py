"""Finding an entry's place in its file, to take it out or to put it back."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from hindbrain_store.agents.claude_settings import INDEX_FILE
from hindbrain_store.agents.known import Unread
from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.drafts import Drafts, Lines, split_lines
from hindbrain_store.memory_files.markdown import (
    Document,
    FileEntry,
    Passage,
    Section,
    Shape,
    append_section,
    insert_lines,
    newline_of,
    pointed_file,
    sections_of,
)
from hindbrain_store.memory_files.reading import entry_of
from hindbrain_store.models import Fact
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import remove_spans
from hindbrain_store.states import FILE_ORIGINS, FactOrigin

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
    entry: FileEntry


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
        if fact.origin not in FILE_ORIGINS or not fact.evidence:
            continue
        read = fact.evidence[0]
        if not read.file:
            continue
        if fact.text.endswith(read.quote):  # For a file that has changed or is on another machine.
            heading = fact.text.removesuffix(read.quote).removesuffix(": ")
            settings[fact.id] = tuple(title for title in heading.casefold().split(" › ") if title)
        with suppress(InvalidInputError):
            found = snapshot_of(read.file).by_line.get(read.line or 0)
            if found:
                settings[fact.id] = snapshot_of(read.file).setting(found, fact.origin)
    return settings


class Retired(NamedTuple):
    """Text that was taken out of a file, and where it stood: a row of `retired_text`."""

    file: str
    text: str
    heading: str = ""
    after_line: int | None = None
    """A hash of the last line above it that is not blank. None for a whole file."""
    gap: int | None = None
    """How many blank lines were between."""
    lead_in: int | None = None
    """A hash of its lead-in."""


def retired_entry(path: str, lines: Lines, position: int, entry: FileEntry, heading: str) -> Retired:
    """`position` is where the entry is in `lines`."""
    above = next((number for number in reversed(range(position)) if lines[number].strip()), -1)
    text = "".join(lines[position : position + entry.end - entry.start])
    anchor = _hash(lines[above] if above >= 0 else "")
    return Retired(path, text, heading, anchor, position - above - 1, _hash(entry.lead_in))


def keep_retired(store: Store, fact_id: str, retired: list[Retired]) -> None:
    store.db.run("DELETE FROM retired_text WHERE fact = ?", fact_id)
    for each in retired:
        store.db.insert("retired_text", fact=fact_id, **each._replace(text=json.dumps(each.text))._asdict())


def load_retired(store: Store, fact_id: str) -> list[Retired]:
    """In the order in which they go back."""
    rows = store.db.rows(
        f"SELECT {','.join(Retired._fields)} FROM retired_text WHERE fact = ? ORDER BY rowid DESC", fact_id
    )
    return [Retired(file, json.loads(text), *where) for file, text, *where in rows]


def is_back(drafts: Drafts, retired: Retired) -> bool:
    lines = drafts.read(retired.file) or []
    taken = split_lines(retired.text)
    if retired.after_line is None:
        return lines == taken
    lines = split_lines(remove_spans("".join(lines)))  # What is private is not read, so it does not count.
    wanted = "".join(taken).split()
    return any(
        "".join(lines[entry.start : entry.end]).split() == wanted
        for section in _sections(lines, retired)
        for entry in _neighbours(section, retired)
    )


def put_back(drafts: Drafts, retired: Retired) -> None:
    path = retired.file
    lines = drafts.read(path)
    taken = split_lines(retired.text)
    if retired.after_line is None:
        if lines is not None:
            raise OutOfDateError(f"It cannot go back: there is a new {path}; rename that first")
        drafts.write(path, taken)
        return
    lines = lines or []
    sections = _sections(lines, retired)
    places_by_section = [_after_anchor(lines, section, retired) for section in sections]
    anchored = [places for places in places_by_section if places]
    shape = _shape_of(taken)
    if len(anchored) == 1:
        _insert(drafts, path, anchored[0][0], taken, retired.gap)
    elif shape == Shape.ROW or len(sections) > 1:
        raise _place_is_gone(path)
    elif sections and _neighbours(sections[0], retired):
        last = _neighbours(sections[0], retired)[-1]
        joins_list = shape == Shape.BULLET and last.shape == Shape.BULLET
        _insert(drafts, path, last.end, taken, gap=0 if joins_list else 1)
    elif retired.lead_in not in (None, _hash("")):
        raise _place_is_gone(path)
    elif sections:
        _insert(drafts, path, sections[0].start, taken, gap=0)
    elif retired.heading:
        append_section(drafts, path, retired.heading, taken)
    else:
        _insert(drafts, path, 0, taken, gap=0)


def _sections(lines: Lines, retired: Retired) -> list[Section]:
    sections = sections_of(lines, with_empty=True)
    found = [each for each in sections if retired.heading in (each.trail, f"# {each.top}\n{each.trail}".strip())]
    if retired.heading:
        return found
    return [each for each in found if each.top] or found


def _neighbours(section: Section, retired: Retired) -> list[FileEntry]:
    return [entry for entry in section.entries if retired.lead_in in (None, _hash(entry.lead_in))]


def _after_anchor(lines: Lines, section: Section, retired: Retired) -> list[int]:
    """The places that follow the line it stood below, and that are inside nothing and under its own lead-in."""
    places = []
    for place in range(section.start, section.end + 1):
        if _hash(lines[place - 1] if place else "") != retired.after_line:
            continue
        before = [entry for entry in section.entries if entry.start < place]
        is_inside = {place - 1, place} <= section.verbatim or any(entry.end > place for entry in before[-1:])
        lead_in = section.tables.get(place, before[-1].lead_in if before else "")
        stood_apart = bool(retired.gap) and retired.lead_in == _hash("")
        if not is_inside and (stood_apart or retired.lead_in in (None, _hash(lead_in))):
            places.append(place)
    return places


def _insert(drafts: Drafts, path: str, place: int, taken: Lines, gap: int | None) -> None:
    """With the blank lines that keep a paragraph from running into its neighbours."""
    lines = drafts.read(path) or []
    blank = newline_of(lines)
    is_paragraph = _shape_of(taken) == Shape.PARAGRAPH and not taken[0].lstrip().startswith(">")
    if gap is None:
        gap = 1 if is_paragraph else 0
    while gap and place < len(lines) and not lines[place].strip():
        place += 1
        gap -= 1
    new = [*repeat(blank, gap), *taken]
    next_character = lines[place].lstrip()[:1] if place < len(lines) else ""
    if next_character.isalnum() and not next_character.isdigit() and "|" not in taken[0]:
        new.append(blank)
    insert_lines(drafts, path, place, new)


def _shape_of(taken: Lines) -> Shape:
    if taken[0].lstrip("> \t").startswith("|"):
        return Shape.ROW
    entries = [entry for section in sections_of(taken) for entry in section.entries]
    return entries[0].shape if entries else Shape.BULLET


def _place_is_gone(path: str) -> OutOfDateError:
    return OutOfDateError(f"{os.path.basename(path)} has changed, and it is not clear where that entry belongs in it")


def _hash(line: str) -> int:
    return fingerprint(line.strip())
