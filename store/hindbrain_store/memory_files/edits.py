"""The edits that approving a proposal, or forgetting a fact, makes to memory and instruction files."""

import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from hindbrain_store.agents.claude_settings import INDEX_FILE
from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.drafts import Drafts, Lines, split_lines
from hindbrain_store.memory_files.locating import (
    Found,
    Locator,
    Place,
    Retired,
    Setting,
    Snapshot,
    is_back,
    keep_retired,
    load_retired,
    place_of,
    put_back,
    retired_entry,
)
from hindbrain_store.memory_files.markdown import (
    FileEntry,
    Section,
    Shape,
    append_section,
    as_markdown_text,
    frontmatter_length,
    insert_lines,
    line_ending,
    newline_of,
    pointed_file,
    readable,
    sections_of,
)
from hindbrain_store.memory_files.reading import markdown_files
from hindbrain_store.privacy.filter import PrivacyFilter

__all__ = ["FileEditor", "file_stem", "place_of", "reworded"]

CLUSTERS = "clusters"
_LEARNED = "## Learned"
_HINT_CHARACTERS = 120
_CODE_OR_RELATIVE_LINK = re.compile(r"`[^`]*`|(\]\(<?)(?![a-z][a-z0-9+.-]*:|[/#~<])")
_MARKS = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?")


class FileEditor:
    """One serves all the edits of a change, and so parses each file once."""

    def __init__(self, store: Store, drafts: Drafts, *, trial: bool = False) -> None:
        """A `trial` writes nothing to the store."""
        self._trial = trial
        self._store = store
        self._drafts = drafts
        self._privacy = PrivacyFilter(store.settings)
        self._locator = Locator(drafts, self._privacy)
        self._pointers: dict[str, dict[str, list[tuple[str, Found]]]] = {}
        self._last_added: dict[str, tuple[list[int], int]] = {}

    def retire(self, fact_id: str, replacement: str = "") -> bool:
        """Take a fact out of its file; a topic file goes whole, with its pointers. False if it is in no file."""
        place = place_of(self._store, fact_id)
        if not place:
            return False
        self._lines(place.file)  # Raises if the file is gone.
        if place.is_topic:
            retired = self._remove_topic(place)
        else:
            first, *repeats = self._locator.find(place)
            retired = [self._remove_entry(place.file, each) for each in reversed(repeats)]
            retired.append(self._remove_entry(place.file, first, replacement))
        if not self._trial:
            keep_retired(self._store, fact_id, [each for each in retired if each])
        return True

    def lines_of(self, fact_id: str) -> list[str]:
        """An entry as its file has it, without line endings. Raises unless it could be rewritten."""
        path, found = self._only_entry(fact_id)
        lines = self._locator.snapshot(path).lines[found.entry.start : found.entry.end]
        return [line.rstrip("\r\n") for line in lines]

    def entry_of(self, fact_id: str) -> FileEntry:
        return self._only_entry(fact_id)[1].entry

    def text_of(self, path: str) -> str:
        return "\n".join(readable(line).rstrip("\r\n") for line in self._lines(path))

    def replace_lines(self, path: str, start: int, old: str, new: str) -> None:
        """Refuses unless the lines from `start` on are still `old`. An empty `new` takes them out."""
        name = os.path.basename(path)
        lines = self._lines(path)
        expected = old.rstrip().split("\n")
        taken = lines[start : start + len(expected)]
        self._refuse_outside(path)
        self._refuse_private(path, taken)
        if [readable(line).split() for line in taken] != [line.split() for line in expected]:
            raise OutOfDateError(f"{name} has changed there, or has private text there; look again")
        if self._privacy.text(new) != new:
            raise InvalidInputError(f"That has private text or a secret, which undo may not keep; edit {name} by hand")
        if new.rstrip() == old.rstrip():
            return
        whole = newline_of(lines).join(new.rstrip().split("\n")) + line_ending(taken[-1])
        self._drafts.splice(path, start, start + len(taken), split_lines(whole) if new.strip() else [])

    def rewrite(self, fact_id: str, text: str) -> None:
        """Put the lines of `text` in the place of an entry's."""
        path, (_, entry) = self._only_entry(fact_id)
        self._refuse_outside(path)
        snapshot = self._locator.snapshot(path)
        position = snapshot.position(entry.start, entry.end)
        if position is None:
            raise OutOfDateError(f"{os.path.basename(path)} no longer has that entry")
        whole = text.replace("\n", newline_of(snapshot.lines)) + line_ending(snapshot.lines[entry.end - 1])
        self._drafts.splice(path, position, position + entry.end - entry.start, split_lines(whole))

    def _only_entry(self, fact_id: str) -> tuple[str, Found]:
        place = place_of(self._store, fact_id)
        if not place or place.is_topic:
            raise OutOfDateError("That fact is no longer an entry of a file")
        self._lines(place.file)  # Raises if the file is gone.
        found = self._locator.find(place)[0]
        lines = self._locator.snapshot(place.file).lines
        self._refuse_private(place.file, lines[found.entry.start : found.entry.end])
        return place.file, found

    def refuse_merging(self, place: Place) -> None:
        """Raises unless one line of prose can stand for it."""
        name = os.path.basename(place.file)
        if place.is_topic:
            raise InvalidInputError(f"{name} is a whole topic file; merge it by hand")
        for section, entry in self._locator.candidates(place):
            if entry.shape == Shape.ROW or not section.verbatim.isdisjoint(range(entry.start, entry.end)):
                raise InvalidInputError(f"That entry of {name} is a table row or holds code; merge it by hand")

    def still_says(self, place: Place) -> bool:
        """Whether the file, with the edits so far, has the fact."""
        exists = self._drafts.read(place.file) is not None
        if place.is_topic or not exists:
            return exists
        snapshot = self._locator.snapshot(place.file)
        entries = [found.entry for found in self._locator.candidates(place)]
        return any(snapshot.position(entry.start, entry.end) is not None for entry in entries)

    def setting(self, place: Place) -> Setting:
        return self._locator.setting(place)

    def put_back(self, fact_id: str) -> None:
        """Return what `retire` took out, unless the files have it again."""
        retired = load_retired(self._store, fact_id)
        for each in [each for each in retired if not is_back(self._drafts, each)]:
            self._refuse_outside(each.file)
            put_back(self._drafts, each)

    def cluster(self, index: str, snapshot: Snapshot, section: Section) -> None:
        """Move a section of the index to `clusters/`, behind one pointer."""
        lines = snapshot.lines
        newline = newline_of(lines)
        filled = [number for number in range(section.start, section.end) if lines[number].strip()]
        start = filled[0] if section.title else section.entries[0].block
        end = filled[-1] + 1
        position = snapshot.position(start, end)
        if position is None:
            raise OutOfDateError(f"That section of {os.path.basename(index)} has been moved already")
        title = section.title or "Notes"
        name = self._free_name(os.path.join(os.path.dirname(index), CLUSTERS), title)
        self._refuse_private(index, lines[start:end])
        self._refuse_outside(index)
        self._refuse_outside(name)
        moved = [lines[n] if n in section.verbatim else _one_folder_down(lines[n]) for n in range(start, end)]
        # The same heading, since an entry's meaning, and so its fact, includes it.
        self._drafts.write(name, [f"{'##' if section.title else '#'} {title}{newline}", newline, *moved])
        label = re.sub(r"[\[\]]", "", title)
        pointer = f"- [{label}]({CLUSTERS}/{os.path.basename(name)}) — {len(section.entries)} entries{newline}"
        self._drafts.splice(index, position, position + end - start, [pointer])

    def add(self, path: str, text: str) -> None:
        """One bullet in an index or instruction file; for any other path, a topic file and its pointer."""
        line = " ".join(text.split())
        if os.path.basename(path) in (INDEX_FILE, "CLAUDE.md"):
            self._append_bullet(path, as_markdown_text(line))
            return
        if self._drafts.read(path) is not None:
            raise OutOfDateError(f"{os.path.basename(path)} exists already")
        self._refuse_outside(path)
        name = Path(path).stem
        description = json.dumps(line, ensure_ascii=False)
        head = f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: feedback\n---\n\n"
        self._drafts.write(path, split_lines(f"{head}{as_markdown_text(line)}\n"))
        hint = as_markdown_text(line if len(line) <= _HINT_CHARACTERS else line[: _HINT_CHARACTERS - 1] + "…")
        self._append_bullet(os.path.join(os.path.dirname(path), INDEX_FILE), f"[{name}]({name}.md) — {hint}")

    def add_pointer(self, index: str, text: str) -> None:
        """`text` is a link to a file, and a hint."""
        link = re.match(r"\[[^\]<@]*\]\([^)\s]*\)", text)
        if not link or not os.path.isfile(pointed_file(link[0], index) or ""):
            raise OutOfDateError("It does not begin with a link to a memory file that exists")
        self._append_bullet(index, f"{link[0]} {as_markdown_text(text[link.end() :])}".rstrip())

    def _append_bullet(self, path: str, text: str) -> None:
        self._refuse_outside(path)
        serials, place = self._last_added.get(path, (None, None))
        if serials is not self._drafts.serials(path):
            place = _end_of_learned(self._drafts.read(path) or [])
        if place is None:
            append_section(self._drafts, path, _LEARNED, [f"- {text}"])
            place = len(self._lines(path)) - 1
        else:
            insert_lines(self._drafts, path, place, [f"- {text}"])
        self._last_added[path] = (self._drafts.serials(path), place + 1)

    def _remove_topic(self, place: Place) -> list[Retired | None]:
        path = place.file
        name = os.path.basename(path)
        lines = self._lines(path)
        self._refuse_outside(path)
        self._refuse_private(path, lines)
        if os.path.islink(path):
            raise InvalidInputError(f"{name} is a link to another file; remove it by hand")
        head = frontmatter_length(lines)
        body = readable("".join(lines[head:])).split()
        # A topic file without a body is quoted by its description.
        is_as_read = body == place.quote.split() or (not body and place.quote == place.text)
        if not head or not is_as_read:
            raise OutOfDateError(f"{name} has changed since it was read; run `hindbrain maintain`")
        pointers = self._pointers_in(self._folder(path) or os.path.dirname(path))[path]
        self._drafts.write(path, None)
        return [Retired(path, "".join(lines)), *(self._remove_entry(*pointer) for pointer in reversed(pointers))]

    def _pointers_in(self, folder: str) -> dict[str, list[tuple[str, Found]]]:
        """By the file that they point to."""
        if folder not in self._pointers:
            pointers = defaultdict(list)
            for holder in map(str, markdown_files(Path(folder))):
                for found in self._entries_that_may_point(holder):
                    target = pointed_file(found.entry.text, holder)
                    if target:
                        pointers[target].append((holder, found))
            self._pointers[folder] = pointers
        return self._pointers[folder]

    def _entries_that_may_point(self, path: str) -> list[Found]:
        with suppress(InvalidInputError):  # A file that cannot be read gave us no pointers.
            lines = self._drafts.read(path) or []
            is_topic = frontmatter_length(lines) and os.path.basename(path) != INDEX_FILE
            if not is_topic and any("](" in line for line in lines):
                sections = self._locator.snapshot(path).sections
                return [Found(section, entry) for section in sections for entry in section.entries]
        return []

    def _remove_entry(self, path: str, found: Found, replacement: str = "") -> Retired | None:
        """None if this change has taken it out already."""
        section, entry = found
        snapshot = self._locator.snapshot(path)
        position = snapshot.position(entry.start, entry.end)
        taken = snapshot.lines[entry.start : entry.end]
        if position is None and replacement:
            raise OutOfDateError(f"{os.path.basename(path)} no longer has that entry")
        if position is None:
            return None
        self._refuse_outside(path)
        self._refuse_private(path, taken)
        heading = section.trail
        if section.top and snapshot.has_many_tops:
            heading = f"# {section.top}\n{heading}"
        retired = retired_entry(path, self._lines(path), position, entry, self._privacy.text(heading.strip()))
        new = [reworded(taken, replacement)] if replacement else []
        self._drafts.splice(path, position, position + len(taken), new)
        return retired

    @cached_property
    def _memory_folders(self) -> list[str]:
        return self._store.db.column("SELECT path FROM sources WHERE format = 'memory' ORDER BY length(path) DESC")

    def _folder(self, path: str) -> str | None:
        """The memory folder that holds `path`."""
        return next((folder for folder in self._memory_folders if path.startswith(folder + os.sep)), None)

    def _lines(self, path: str) -> Lines:
        lines = self._drafts.read(path)
        if lines is None:
            raise OutOfDateError(f"{os.path.basename(path)} is gone")
        return lines

    def _refuse_outside(self, path: str) -> None:
        folder = self._folder(path)
        if folder and not self._drafts.target(path).startswith(self._drafts.target(folder) + os.sep):
            raise InvalidInputError(f"{path} leads outside the memory folder, so it was left alone")

    def _refuse_private(self, path: str, lines: Lines) -> None:
        text = readable("".join(lines))
        if self._privacy.text(text) != text:
            raise InvalidInputError(
                f"{os.path.basename(path)} has private text or a secret there, which undo may not keep; edit it by hand"
            )

    def _free_name(self, folder: str, title: str) -> str:
        stem = os.path.join(folder, file_stem(title))
        name = f"{stem}.md"
        number = 1
        while self._drafts.read(name) is not None:
            number += 1
            name = f"{stem}-{number}.md"
        return name


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower())[:6])[:60] or "notes"


def _end_of_learned(lines: Lines) -> int | None:
    """Under another heading, "Learned" would be about that."""
    for section in sections_of(lines):
        if section.trail == _LEARNED:
            return section.entries[-1].end if section.entries else section.start
    return None


def reworded(taken: Lines, wording: str) -> str:
    """One line that says `wording`, with the bullet and the line ending of an entry's."""
    marks = _MARKS.match(taken[0])
    return f"{marks[0] if marks else ''}{as_markdown_text(wording)}{line_ending(taken[-1])}"


def _one_folder_down(line: str) -> str:
    return _CODE_OR_RELATIVE_LINK.sub(lambda found: f"{found[1]}../" if found[1] else found[0], line)
