"""Memory files that the index does not lead to, so that the client never hears of them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from hindbrain_store.audit.models import Proposal
from hindbrain_store.facts.models import Fact
from hindbrain_store.sources.memory_files import INDEX_FILE, listed_in, markdown_files
from hindbrain_store.sources.text_files import Unread, read_text
from hindbrain_store.states import Action, Finding
from hindbrain_store.text import one_line

_HINT_CHARACTERS = 120


def unlisted_findings(folder: str, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """For each such file that holds one of `facts`, a pointer to add to the index."""
    index = os.path.join(folder, INDEX_FILE)
    first_facts: dict[str | None, Fact] = {}
    for fact in sorted((fact for fact in facts if fact.evidence), key=lambda fact: fact.evidence[0].line or 0):
        first_facts.setdefault(fact.evidence[0].file, fact)
    for name in _unlisted(Path(folder)):
        if first := first_facts.get(os.path.normpath(os.path.join(folder, name))):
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
