"""Before a phrase is erased: how many records hold it, and which files out of a purge's reach."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.traces import files_holding
from hindbrain_store.forgetting.trash import selected, traces_here
from hindbrain_store.kinds import TRAITS

_LINES_BYTES = 4 << 20
_CLIENTS_OWN = ("history.jsonl", "plans", "paste-cache", "todos", "file-history")


@dataclass(frozen=True, kw_only=True)
class Holders:
    """The live records of one project that hold a phrase."""

    project: str | None
    """None for global facts and lessons."""
    ids: list[str]
    kinds: dict[str, int]
    sessions: int


@dataclass(frozen=True, kw_only=True)
class Survey:
    text: str
    holders: list[Holders]
    """Of every project, the one with most first."""
    traces: list[str]
    """Other sorts of thing in the scope that hold it, from which the purge erases it."""
    files: list[str]
    """The owner's and the client's."""


def kind_counts(kinds: Mapping[str, int]) -> str:
    """Such as "2 prompts, 1 reply"."""
    return ", ".join(counted(kinds[kind], each.noun, each.plural) for kind, each in TRAITS.items() if kinds.get(kind))


def survey(store: Store, text: str, project: str | None) -> Survey:
    by_project = defaultdict(list)
    refs = selected(store, None, text)
    for ref in refs:
        by_project[ref.project].append(ref)
    holders = [
        Holders(
            project=store.db.value("SELECT path FROM projects WHERE key = ?", key),
            ids=[ref.id for ref in found],
            kinds=dict(Counter(ref.kind for ref in found)),
            sessions=len({ref.session for ref in found if ref.session}),
        )
        for key, found in by_project.items()
    ]
    phrase = Phrase(text)
    return Survey(
        text=text,
        holders=sorted(holders, key=lambda each: -len(each.ids)),
        traces=traces_here(store, phrase, project),
        files=[*files_holding(store, phrase), *clients_files(store, phrase, [ref.id for ref in refs])],
    )


def clients_files(store: Store, phrase: Phrase, holders: list[str]) -> list[str]:
    """Transcripts, with what the client keeps beside them, that have the phrase now.

    Every spelling is tried in the sessions of the records `holders`. Elsewhere that would take minutes, so it is
    looked for as it was typed, in any letter case.
    """
    sessions = store.db.column(
        "SELECT DISTINCT session_id FROM records r JOIN sessions s ON s.key = session"
        " WHERE r.id IN (SELECT value FROM json_each(?))",
        as_list(holders),
    )
    found = []
    for path in sorted(set(_candidates(store))):
        if _holds(path, phrase, any_spelling=any(session in path for session in sessions)):
            found.append(path)
    return found


def _candidates(store: Store) -> Iterator[str]:
    transcripts = store.db.column("SELECT path FROM sources WHERE format = 'transcript'")
    beside = [Path(os.path.splitext(path)[0]) for path in transcripts]
    yield from transcripts
    for place in (*beside, *(Path(client_folder(), name) for name in _CLIENTS_OWN)):
        yield str(place)
        for folder, _, names in os.walk(place):
            yield from (os.path.join(folder, name) for name in names)


def _holds(path: str, phrase: Phrase, *, any_spelling: bool) -> bool:
    if not os.path.isfile(path):
        return False
    typed = {phrase.text, json.dumps(phrase.text)[1:-1], json.dumps(phrase.text, ensure_ascii=False)[1:-1]}
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        while text := "".join(file.readlines(_LINES_BYTES)):
            lowered = text.casefold()
            if any(each in lowered for each in typed) or (any_spelling and phrase.is_in(text)):
                return True
    return False
