"""Facts and lessons that keep recurring, and so belong in the files that the client loads by itself."""

import os
from collections.abc import Iterator, Sequence

from hindbrain_store.audit.models import Proposal
from hindbrain_store.audit.wording import wording_of
from hindbrain_store.facts.models import Fact
from hindbrain_store.files.edits import file_stem
from hindbrain_store.lessons.reading import get_lessons, lesson_ids
from hindbrain_store.places import client_folder
from hindbrain_store.sources.claude_layout import slug
from hindbrain_store.sources.client_settings import moved_memory
from hindbrain_store.sources.memory_files import INDEX_FILE
from hindbrain_store.states import FILE_ORIGINS, Action, FactKind, Finding
from hindbrain_store.store import Store

_RECURRENCES = 3
_INDEX_LINE_CHARACTERS = 150
_ALREADY_SAID = 0.8


def learned_findings(store: Store, project: str, facts: Sequence[Fact]) -> Iterator[Proposal]:
    recurring = [
        (fact.id, fact.kind, fact.text, f"You have said this in {count} sessions.")
        for fact in facts
        if fact.origin not in FILE_ORIGINS
        and (count := len({each.session_id for each in fact.evidence if each.speaker == "user"} - {None}))
        >= _RECURRENCES
    ]
    recurring += [
        (lesson.id, lesson.kind, lesson.text, f"This fix has worked {lesson.worked} times.")
        for lesson in get_lessons(store, lesson_ids(store, project))
        if lesson.project == project and lesson.status == "active" and lesson.worked >= _RECURRENCES
    ]
    written = [wording_of(fact.text).roots for fact in facts if recurring and fact.origin in FILE_ORIGINS]
    for target, kind, text, reason in recurring:
        roots = wording_of(text).roots
        in_files = any(len(roots & other) >= _ALREADY_SAID * len(roots) for other in written)
        if not in_files and (file := destination(store, project, kind, text)):
            yield Proposal(
                action=Action.ADD,
                finding=Finding.LEARNED,
                targets=[target],
                reason=reason,
                text=" ".join(text.split()),
                file=file,
                project=project,
            )


def destination(store: Store, project: str, kind: str, text: str) -> str | None:
    """A convention goes with the project's instructions, a line in the index, and anything longer in a topic file."""
    if kind == FactKind.CONVENTION and os.path.isfile(instructions := os.path.join(project, "CLAUDE.md")):
        return instructions
    usual = os.path.join(client_folder(), "projects", slug(project), "memory")
    known = store.db.value("SELECT path FROM sources WHERE format = 'memory' AND project = ?", project)
    folder = moved_memory(project) or known or usual
    if not os.path.isdir(os.path.dirname(folder)):
        return None
    return os.path.join(folder, INDEX_FILE if len(text) <= _INDEX_LINE_CHARACTERS else f"learned-{file_stem(text)}.md")
