"""Sections of a memory index that have grown too large."""

import os
from collections.abc import Iterator, Sequence

from hindbrain_store.audit.models import CLUSTER, OVERFLOW, Proposal
from hindbrain_store.facts.models import Fact
from hindbrain_store.files.drafts import Drafts, Lines
from hindbrain_store.files.outline import Section, pointed_file, sections_of
from hindbrain_store.sources.memory_files import INDEX_FILE
from hindbrain_store.store import Store

MAX_ENTRIES = 25
LOADED_LINES, LOADED_BYTES = 200, 25_000
_WORTH_MOVING_LINES = 4


def overflow_findings(store: Store, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    for folder in store.db.column("SELECT path FROM sources WHERE format = 'memory' AND project = ?", project):
        index = os.path.join(folder, INDEX_FILE)
        for section, reason in overflowing(Drafts().read(index) or []):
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
                targets = [fact.id for fact in inside]
                yield Proposal(
                    action=CLUSTER,
                    finding=OVERFLOW,
                    targets=targets,
                    reason=reason,
                    text=section.title,
                    file=index,
                    project=project,
                )


def overflowing(lines: Lines) -> Iterator[tuple[Section, str]]:
    """Every section with too many entries, then the longest others until the client would load all of the index."""
    count, size = len(lines), _bytes(lines)
    whole = (
        f"The index has {count} lines and {size / 1000:.0f} kB, and the client loads only {LOADED_LINES} lines or "
        "25 kB."
    )
    for section in sorted(
        sections_of(lines), key=lambda each: (len(each.entries) <= MAX_ENTRIES, each.start - each.end)
    ):
        body = lines[section.start : section.end]
        if len(section.entries) > MAX_ENTRIES:
            yield (
                section,
                f"The section has {len(section.entries)} entries; more than {MAX_ENTRIES} crowd out the rest.",
            )
        elif section.entries and ((count > LOADED_LINES and len(body) > _WORTH_MOVING_LINES) or size > LOADED_BYTES):
            yield section, whole
        else:
            continue
        count, size = count - len(body) + 3, size - _bytes(body) + 80


def _bytes(lines: Lines) -> int:
    return len("".join(lines).encode(errors="replace"))
