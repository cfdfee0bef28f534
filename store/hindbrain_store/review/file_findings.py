"""Findings about the memory index: it is too long, leaves a file out, or lacks what keeps recurring."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from hindbrain_store.agents.claude_layout import slug
from hindbrain_store.agents.claude_settings import INDEX_FILE, moved_memory
from hindbrain_store.agents.known import Unread, read_text
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.english.likeness import wording_of
from hindbrain_store.ledger.drafts import Lines, split_lines
from hindbrain_store.lessons.records import get_lessons, lesson_ids
from hindbrain_store.memory_files.edits import file_stem
from hindbrain_store.memory_files.markdown import Section, pointed_file, sections_of
from hindbrain_store.memory_files.reading import (
    LOADED_CHARACTERS,
    LOADED_LINES,
    client_length,
    counted_lines,
    listed_in,
    markdown_files,
)
from hindbrain_store.models import Evidence, Fact, Lesson, Proposal
from hindbrain_store.states import FILE_ORIGINS, Action, FactKind, Finding, Quoted, Status

_NEAR = 0.9
_WORTH_MOVING_LINES = 4
_POINTER_CHARACTERS = 80
_HINT_CHARACTERS = 120
_RECURRENCES = 3
_INDEX_LINE_CHARACTERS = 150
_ALREADY_SAID = 0.8


def overflow_findings(folder: str, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    index = os.path.join(folder, INDEX_FILE)
    try:
        lines = split_lines(read_text(Path(index)))
    except (InvalidInputError, OSError):  # `maintain` names an index that cannot be read.
        return
    for section, reason in overflowing(lines):
        files = {pointed_file(entry.text, index) for entry in section.entries}
        quotes = {entry.text for entry in section.entries}
        inside = [fact for fact in facts if any(_is_among(each, index, files, quotes) for each in fact.evidence)]
        if inside and not any(fact.pinned for fact in inside):
            yield Proposal(
                action=Action.CLUSTER,
                finding=Finding.OVERFLOW,
                targets=[fact.id for fact in inside],
                reason=reason,
                text=section.title,
                file=index,
                project=project,
            )


def _is_among(evidence: Evidence, index: str, files: set[str | None], quotes: set[str]) -> bool:
    """Whether it is in one of the files that a section points to, or is one of the section's own entries."""
    if not evidence.file:
        return False
    return evidence.file in files or (evidence.file == index and " ".join(evidence.quote.split()) in quotes)


def overflowing(lines: Lines) -> Iterator[tuple[Section, str]]:
    """The longest sections, until the rest of the index would be well within the client's limits."""
    counted = counted_lines("\n".join(line.rstrip("\r\n") for line in lines))
    count = len(counted)
    size = sum(map(client_length, counted.values()))
    reason = (
        f"The index has {count:,} lines and {size:,} characters, and the client loads only {LOADED_LINES} lines or "
        f"{LOADED_CHARACTERS:,} characters."
    )
    too_large = size >= _NEAR * LOADED_CHARACTERS
    if count < _NEAR * LOADED_LINES and not too_large:
        return
    bodies = []
    for section in sections_of(lines):
        lengths = [client_length(counted[n]) for n in range(section.start + 1, section.end + 1) if n in counted]
        if section.entries:
            bodies.append((section, lengths))
    bodies.sort(key=lambda body: sum(body[1]) if too_large else len(body[1]), reverse=True)
    for section, lengths in bodies:
        saves_lines = count >= _NEAR * LOADED_LINES and len(lengths) > _WORTH_MOVING_LINES
        saves_characters = size >= _NEAR * LOADED_CHARACTERS and sum(lengths) > _POINTER_CHARACTERS
        if saves_lines or saves_characters:
            yield section, reason
            count -= len(lengths) - 3  # The pointer stays, with a blank line on either side.
            size -= sum(lengths) - _POINTER_CHARACTERS


def unlisted_findings(folder: str, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """A pointer to add to the index, for each file that it leaves out and that holds one of `facts`."""
    index = os.path.join(folder, INDEX_FILE)
    first_facts: dict[str | None, Fact] = {}
    for fact in sorted((fact for fact in facts if fact.evidence), key=lambda fact: fact.evidence[0].line or 0):
        first_facts.setdefault(fact.evidence[0].file, fact)
    for name in _unlisted(Path(folder)):
        first = first_facts.get(os.path.normpath(os.path.join(folder, name)))
        if first:
            title = Path(name).stem.replace("[", "").replace("]", "")
            yield Proposal(
                action=Action.ADD,
                finding=Finding.UNLISTED,
                targets=[first.id],
                reason=f"{INDEX_FILE} does not list {name}, so the client never hears of it.",
                text=f"[{title}]({quote(name)}) — {one_line(first.text, _HINT_CHARACTERS)}",
                file=index,
                project=project,
            )


def _unlisted(folder: Path) -> list[str]:
    unread = Unread()
    texts = {}
    for path in markdown_files(folder):
        with unread.guard(path):
            texts[path.relative_to(folder).as_posix()] = read_text(path)
    if unread.covers(folder / INDEX_FILE):
        return []
    return sorted(texts.keys() - listed_in(texts.get(INDEX_FILE, ""), texts) - {INDEX_FILE})


def learned_findings(store: Store, project: str, facts: Sequence[Fact]) -> Iterator[Proposal]:
    recurring = []
    for fact in facts:
        sessions = {each.session_id for each in fact.evidence if each.speaker == Quoted.USER} - {None}
        if fact.origin in FILE_ORIGINS:
            continue
        if fact.kind == FactKind.HABIT:
            reason = f"You accepted this habit, having asked for it in {counted(len(sessions), 'session')}."
            recurring.append((fact.id, fact.kind, fact.text, reason if sessions else "You keep this as a habit."))
        elif len(sessions) >= _RECURRENCES:
            recurring.append((fact.id, fact.kind, fact.text, f"You have said this in {len(sessions)} sessions."))
    recurring += [
        (
            lesson.id,
            lesson.kind,
            lesson.text,
            f"This fix has worked {lesson.worked} times; {lesson.sessions} sessions met the error.",
        )
        for lesson in get_lessons(store, lesson_ids(store, project))
        if lesson.project == project and _keeps_helping(lesson)
    ]
    written = [wording_of(fact.text).roots for fact in facts if recurring and fact.origin in FILE_ORIGINS]
    for target, kind, text, reason in recurring:
        roots = wording_of(text).roots
        if any(len(roots & other) >= _ALREADY_SAID * len(roots) for other in written):
            continue
        file = destination(store, project, kind, text) or destination(store, project, FactKind.CONVENTION, text)
        if file:
            yield Proposal(
                action=Action.ADD,
                finding=Finding.LEARNED,
                targets=[target],
                reason=reason,
                text=" ".join(text.split()),
                file=file,
                project=project,
            )


def _keeps_helping(lesson: Lesson) -> bool:
    return lesson.status == Status.ACTIVE and lesson.worked >= _RECURRENCES and lesson.sessions > 1


def destination(store: Store, project: str, kind: str, text: str) -> str | None:
    """A rule goes with the project's instructions, a line in the index, and anything longer in a topic file."""
    instructions = os.path.join(project, "CLAUDE.md")
    if kind in (FactKind.CONVENTION, FactKind.HABIT) and os.path.isfile(instructions):
        return instructions
    usual = os.path.join(client_folder(), "projects", slug(project), "memory")
    known = store.db.value("SELECT path FROM sources WHERE format = 'memory' AND project = ?", project)
    folder = moved_memory(project) or known or usual
    if not os.path.isdir(os.path.dirname(folder)):
        return None
    return os.path.join(folder, INDEX_FILE if len(text) <= _INDEX_LINE_CHARACTERS else f"learned-{file_stem(text)}.md")
