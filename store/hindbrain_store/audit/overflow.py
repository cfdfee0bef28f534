"""A memory index that is near, or past, what the client loads."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hindbrain_store.audit.models import Proposal
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.models import Fact
from hindbrain_store.files.drafts import Lines, split_lines
from hindbrain_store.files.outline import Section, pointed_file, sections_of
from hindbrain_store.sources.memory_files import (
    INDEX_FILE,
    LOADED_CHARACTERS,
    LOADED_LINES,
    client_length,
    counted_lines,
)
from hindbrain_store.sources.text_files import read_text
from hindbrain_store.states import Action, Finding

_NEAR = 0.9
_WORTH_MOVING_LINES = 4
_POINTER_CHARACTERS = 80


def overflow_findings(folder: str, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    index = os.path.join(folder, INDEX_FILE)
    try:
        lines = split_lines(read_text(Path(index)))
    except (InvalidInputError, OSError):  # `maintain` names an index that cannot be read.
        return
    for section, reason in overflowing(lines):
        files = {pointed_file(entry.text, index) for entry in section.entries}
        quotes = {entry.text for entry in section.entries}
        inside = [
            fact
            for fact in facts
            if any(
                e.file and (e.file in files or (e.file == index and " ".join(e.quote.split()) in quotes))
                for e in fact.evidence
            )
        ]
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
