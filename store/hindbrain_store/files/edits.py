"""The edits that approving a proposal, or forgetting a fact, makes to memory and instruction files."""

import json
import os
import re
from pathlib import Path

from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.files.drafts import Drafts, Lines, split_lines
from hindbrain_store.files.outline import Entry, Section, entries_of, newline_of, pointed_file, readable, sections_of
from hindbrain_store.ids import fingerprint
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.sources.memory_files import INDEX_FILE, markdown_files
from hindbrain_store.store import Store

CLUSTERS, LEARNED_HEADING = "clusters", "Learned"
_RELATIVE_LINK = re.compile(r"(\]\(<?)(?![a-z][a-z0-9+.-]*:|[/#~])")


class FileEditor:
    def __init__(self, store: Store, drafts: Drafts, *, trial: bool = False) -> None:
        """A `trial` writes nothing to the store."""
        self._trial = trial
        self._store, self._drafts, self._privacy = store, drafts, PrivacyFilter(store.settings)
        self._retired: list[tuple[str, str, int | None, str]] = []

    def retire(self, fact_id: str, replacement: str = "") -> bool:
        """Take a fact out of its file; a topic file goes whole, with its pointers. False if it is in no file."""
        if not (place := place_of(self._store, fact_id)):
            return False
        path, quote = place
        lines, self._retired = self._lines(path), []
        if is_topic(lines) and os.path.basename(path) != INDEX_FILE and self._folder(path):
            if replacement:
                raise InvalidInputError(f"{os.path.basename(path)} is a whole topic file; merge it by hand")
            self._remove_file(path)
        else:
            entry = next((each for each in entries_of(lines) if self._says(each, quote)), None)
            if not entry:
                raise OutOfDateError(f"{os.path.basename(path)} no longer has that entry")
            self._remove_entry(path, entry, replacement)
        if not self._trial:
            self._store.db.run("DELETE FROM retired_text WHERE fact = ?", fact_id)
            for *place_there, text in self._retired:
                self._store.db.run(
                    "INSERT INTO retired_text VALUES (?, ?, ?, ?, ?)", fact_id, *place_there, json.dumps(text)
                )
        return True

    def put_back(self, fact_id: str) -> None:
        """Return what `retire` took out, unless the files have it again."""
        for path, heading, above, stored in self._store.db.rows(
            "SELECT file, heading, after_line, text FROM retired_text WHERE fact = ?", fact_id
        ):
            lines, retired = self._drafts.read(path), split_lines(json.loads(stored))
            if above is not None:
                self._put_under(path, heading, above, retired)
            elif lines is None:
                self._drafts.write(path, retired)
            elif lines != retired:
                raise OutOfDateError(f"{fact_id} cannot go back: there is a new {path}; rename that first")

    def _put_under(self, path: str, heading: str, above: int, retired: Lines) -> None:
        """Under no other heading, where it could mean something else."""
        lines = self._drafts.read(path) or []
        sections = sections_of(lines)
        if section := next((each for each in sections if each.trail == heading), None):
            start, end = section.start, section.entries[-1].end if section.entries else section.start
        elif heading:
            self._append_section(path, heading, retired)
            return
        else:
            start = end = next((n for n, line in enumerate(lines) if line.startswith("##")), len(lines))
        if retired[0].strip() not in map(str.strip, lines[start:end]):
            places = (n + 1 for n in range(max(0, start - 1), end) if _line_hash(lines[n]) == above)
            self._insert(path, next(places, end), retired)

    def cluster(self, index: str, section: Section) -> None:
        """Move a section of the index to `clusters/`, behind one pointer."""
        lines, newline = self._lines(index), newline_of(self._lines(index))
        filled = [number for number in range(section.start, section.end) if lines[number].strip()]
        start, end = filled[0] if section.title else section.entries[0].start, filled[-1] + 1
        title = section.title or "Notes"
        name = self._free_name(os.path.join(os.path.dirname(index), CLUSTERS), title)
        self._refuse_private(index, lines[start:end])
        moved = [_RELATIVE_LINK.sub(r"\1../", line) for line in lines[start:end]]
        # The same heading, since an entry's meaning, and so its fact, includes it.
        self._write(name, [f"{'##' if section.title else '#'} {title}{newline}", newline, *moved])
        label = re.sub(r"[\[\]]", "", title)
        pointer = f"- [{label}]({CLUSTERS}/{os.path.basename(name)}) — {len(section.entries)} entries{newline}"
        self._write(index, [*lines[:start], pointer, *lines[end:]])

    def add(self, path: str, text: str) -> None:
        """One bullet in an index or instruction file; for any other path, a topic file and its pointer."""
        line = " ".join(text.split())
        if os.path.basename(path) in (INDEX_FILE, "CLAUDE.md"):
            self._append_bullet(path, as_markdown_text(line))
            return
        if self._drafts.read(path) is not None:
            raise OutOfDateError(f"{os.path.basename(path)} exists already")
        name = Path(path).stem
        head = (
            f"---\nname: {name}\ndescription: {json.dumps(line, ensure_ascii=False)}\nmetadata:\n  type: "
            "feedback\n---\n\n"
        )
        self._write(path, split_lines(f"{head}{as_markdown_text(line)}\n"))
        hint = as_markdown_text(line if len(line) <= 120 else line[:119] + "…")
        self._append_bullet(os.path.join(os.path.dirname(path), INDEX_FILE), f"[{name}]({name}.md) — {hint}")

    def _append_bullet(self, path: str, text: str) -> None:
        lines = self._drafts.read(path) or []
        bullet = f"- {text}{newline_of(lines)}"
        if section := next((each for each in sections_of(lines) if each.title == LEARNED_HEADING), None):
            self._insert(path, section.entries[-1].end if section.entries else section.start, [bullet])
        else:
            self._append_section(path, f"## {LEARNED_HEADING}", [bullet])

    def _append_section(self, path: str, trail: str, body: Lines) -> None:
        lines = self._drafts.read(path) or []
        gap = [newline_of(lines)] if lines and lines[-1].strip() else []
        self._insert(path, len(lines), [*gap, *trail.split("\n"), *body])

    def _insert(self, path: str, place: int, new: Lines) -> None:
        lines = self._drafts.read(path) or []
        newline = newline_of(lines)
        before = [*lines[: max(0, place - 1)], *(_ended(line, newline) for line in lines[max(0, place - 1) : place])]
        self._write(path, [*before, *(_ended(line, newline) for line in new), *lines[place:]])

    def _remove_file(self, path: str) -> None:
        self._refuse_private(path, self._lines(path))
        self._retired.append((path, "", None, "".join(self._lines(path))))
        self._write(path, None)
        for holder in map(str, markdown_files(Path(self._folder(path) or ""))):
            lines = self._drafts.read(holder)
            for entry in reversed(entries_of(lines) if lines and not is_topic(lines) else []):
                if pointed_file(entry.text, holder) == path:
                    self._remove_entry(holder, entry)

    def _remove_entry(self, path: str, entry: Entry, replacement: str = "") -> None:
        lines = self._lines(path)
        taken = lines[entry.start : entry.end]
        self._refuse_private(path, taken)
        above = next((line for line in reversed(lines[: entry.start]) if line.strip()), "")
        heading = next((each.trail for each in sections_of(lines) if entry in each.entries), "")
        self._retired.append((path, self._privacy.text(heading), _line_hash(above), "".join(taken)))
        bullet = re.match(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?", taken[0])
        ending = taken[-1][len(taken[-1].rstrip("\r\n")) :]
        new = [f"{bullet[0] if bullet else ''}{as_markdown_text(replacement)}{ending}"] if replacement else []
        self._write(path, [*lines[: entry.start], *new, *lines[entry.end :]])

    def _write(self, path: str, lines: Lines | None) -> None:
        folder = self._folder(path)
        if folder and not Path(path).resolve().is_relative_to(Path(folder).resolve()):
            raise InvalidInputError(f"{path} leads outside the memory folder, so it was left alone")
        self._drafts.write(path, lines)

    def _folder(self, path: str) -> str | None:
        """The memory folder that holds `path`."""
        folders = self._store.db.column("SELECT path FROM sources WHERE format = 'memory'")
        return max((folder for folder in folders if path.startswith(folder + os.sep)), key=len, default=None)

    def _lines(self, path: str) -> Lines:
        if (lines := self._drafts.read(path)) is None:
            raise OutOfDateError(f"{os.path.basename(path)} is gone")
        return lines

    def _says(self, entry: Entry, quote: str) -> bool:
        return self._privacy.text(entry.text).split() == quote.split()

    def _refuse_private(self, path: str, lines: Lines) -> None:
        text = readable("".join(lines))
        if self._privacy.text(text) != text:
            raise InvalidInputError(
                f"{os.path.basename(path)} has private text or a secret there, which undo may not keep; edit it by hand"
            )

    def _free_name(self, folder: str, title: str) -> str:
        names = (os.path.join(folder, f"{file_stem(title)}{f'-{n}' if n > 1 else ''}.md") for n in range(1, 1000))
        return next(name for name in names if self._drafts.read(name) is None)


def place_of(store: Store, fact_id: str) -> tuple[str, str] | None:
    """The memory or instruction file that a fact lives in, and its words there."""
    return store.db.row(
        "SELECT file, quote FROM records r JOIN facts f ON f.record = r.key JOIN evidence e ON e.fact = r.key"
        " WHERE r.id = ? AND origin IN ('memory-file', 'instruction-file') AND file NOT NULL AND valid_to IS NULL",
        fact_id,
    )


def is_topic(lines: Lines) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return filled[:1] == ["---"] and "---" in filled[1:]


def file_stem(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower())[:6])[:60] or "notes"


def as_markdown_text(text: str) -> str:
    """On one line, and unable to open a heading, comment, pointer or `@` import."""
    line = re.sub(r"(?<!\S)@(?=\S)", r"\\@", " ".join(text.split()).replace("<!--", r"\<!--"))
    return re.sub(r"^(?=[#>\[+=-]|\* |```|~~~)", r"\\", line)


def _ended(line: str, newline: str) -> str:
    return line if line.endswith(("\n", "\r")) else line + newline


def _line_hash(line: str) -> int:
    return fingerprint(line.strip())
