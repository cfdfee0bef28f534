"""Noting where lines were taken from, and putting them back there: elsewhere they could mean something else."""

import json
import os
from typing import NamedTuple

from hindbrain_store.errors import OutOfDateError
from hindbrain_store.files.drafts import Drafts, Lines, split_lines
from hindbrain_store.files.outline import Entry, Form, Section, newline_of, sections_of
from hindbrain_store.files.writing import append_section, insert_lines
from hindbrain_store.ids import fingerprint
from hindbrain_store.privacy.spans import remove_spans
from hindbrain_store.store import Store


class Retired(NamedTuple):
    """A row of `retired_text`."""

    file: str
    text: str
    heading: str = ""
    after_line: int | None = None
    gap: int | None = None
    lead_in: int | None = None


def retired_entry(path: str, lines: Lines, position: int, entry: Entry, heading: str) -> Retired:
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
    places = [place for section in sections for place in _after_anchor(lines, section, retired)]
    form = _form(taken)
    if len({section.start for section, _ in places}) == 1:
        _insert(drafts, path, places[0][1], taken, retired.gap)
    elif form == Form.ROW or sections[1:]:
        raise _place_is_gone(path)
    elif sections and _neighbours(sections[0], retired):
        last = _neighbours(sections[0], retired)[-1]
        _insert(drafts, path, last.end, taken, 0 if form == last.form == Form.BULLET else 1)
    elif retired.lead_in not in (None, _hash("")):
        raise _place_is_gone(path)
    elif sections:
        _insert(drafts, path, sections[0].start, taken, 0)
    elif retired.heading:
        append_section(drafts, path, retired.heading, taken)
    else:
        _insert(drafts, path, 0, taken, 0)


def _sections(lines: Lines, retired: Retired) -> list[Section]:
    sections = sections_of(lines, with_empty=True)
    found = [each for each in sections if retired.heading in (each.trail, f"# {each.top}\n{each.trail}".strip())]
    if retired.heading:
        return found
    return [each for each in found if each.top] or found


def _neighbours(section: Section, retired: Retired) -> list[Entry]:
    return [entry for entry in section.entries if retired.lead_in in (None, _hash(entry.lead_in))]


def _after_anchor(lines: Lines, section: Section, retired: Retired) -> list[tuple[Section, int]]:
    """The places that follow the line it stood below, and that are inside nothing and under its own lead-in."""
    places = []
    for place in range(section.start, section.end + 1):
        if _hash(lines[place - 1] if place else "") != retired.after_line:
            continue
        before = [entry for entry in section.entries if entry.start < place]
        is_inside = {place - 1, place} <= section.verbatim or any(entry.end > place for entry in before[-1:])
        lead_in = section.tables.get(place, before[-1].lead_in if before else "")
        if not is_inside and retired.lead_in in (None, _hash(lead_in), _hash("") if retired.gap else None):
            places.append((section, place))
    return places


def _insert(drafts: Drafts, path: str, place: int, taken: Lines, gap: int | None) -> None:
    """With the blank lines that keep a paragraph from running into its neighbours."""
    lines = drafts.read(path) or []
    blank = newline_of(lines)
    is_paragraph = _form(taken) == Form.PARAGRAPH and not taken[0].lstrip().startswith(">")
    missing = int(is_paragraph) if gap is None else gap
    while missing and place < len(lines) and not lines[place].strip():
        place += 1
        missing -= 1
    runs_on = place < len(lines) and lines[place].lstrip()[:1].isalnum() and not lines[place].lstrip()[0].isdigit()
    insert_lines(drafts, path, place, [blank] * missing + taken + ([blank] if runs_on and "|" not in taken[0] else []))


def _form(taken: Lines) -> Form:
    if taken[0].lstrip("> \t").startswith("|"):
        return Form.ROW
    entries = [entry for section in sections_of(taken) for entry in section.entries]
    return entries[0].form if entries else Form.BULLET


def _place_is_gone(path: str) -> OutOfDateError:
    return OutOfDateError(f"{os.path.basename(path)} has changed, and it is not clear where that entry belongs in it")


def _hash(line: str) -> int:
    return fingerprint(line.strip())
