"""Cutting a session into stretches of work on one task, and indexing each by its words and the files that it edited."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.context.tasks import changes_subject, file_endings, file_term, path_term, telling_stems, word_term
from hindbrain_store.database.pending import Work, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list, to_json
from hindbrain_store.english.own_words import Voice, passages
from hindbrain_store.events.record import EDIT_TOOLS
from hindbrain_store.kinds import Kind, Note, Speaker

_READ_CHARACTERS = 6_000
_SENTENCE_END = re.compile(r"[.?!]\s|\n")
# A request for information, or for a commit.
_SETTLES_NOTHING = re.compile(r"(?is)(?:why|what|where|which|how|do|does|did|is|are|was)\b[^.]*\?\s*\Z|commit\b|push\b")
# A reply that only says what the agent was about to do, when it was interrupted.
_NARRATES = re.compile(r"(?i)\A(?:now,? )?(?:let me|let's)\b.{0,200}\Z|:\s*\Z")
_ASKED_WEIGHT = 2
_MOST_TERMS = 400
_MOST_FILES = 60
_MOST_QUOTES = 10
# BM25's two constants, and the usual count of terms in a stretch.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
_USUAL_TERMS = 150
_SESSION = """SELECT s.project, p.path, folder FROM sessions s JOIN projects p ON p.key = s.project
    WHERE s.key = ? AND NOT trashed AND NOT automated"""
_EVENTS = f"""SELECT id, kind, form, speaker, at,
    iif(kind = 'tool', ifnull(input ->> 'file_path', input ->> 'notebook_path'), substr(text, 1, {_READ_CHARACTERS}))
    FROM records CROSS JOIN texts ON record = key WHERE session = ?1 AND NOT trashed AND NOT rewound AND (
        (thread = '' AND (kind IN ('prompt', 'reply') OR (kind = 'note' AND form IN ('plan', 'answer', 'refusal'))))
        OR (kind = 'tool' AND outcome = 'ok' AND form IN (SELECT value FROM json_each(?2))))
    ORDER BY position, key"""


class _Event(NamedTuple):
    id: str
    kind: str
    form: str
    speaker: str
    at: int
    text: str
    """Of an edit, its file."""


@dataclass
class _Turn:
    events: list[_Event] = field(default_factory=list)

    @property
    def said(self) -> list[_Event]:
        """What opened it, and the owner's answers and refusals."""
        return [event for event in self.events if event.kind in (Kind.PROMPT, Kind.NOTE)]

    @property
    def replies(self) -> list[_Event]:
        return [event for event in self.events if event.kind == Kind.REPLY]

    @property
    def edits(self) -> list[_Event]:
        return [event for event in self.events if event.kind == Kind.TOOL]


@dataclass
class _Stretch:
    turns: list[_Turn] = field(default_factory=list)
    stems: Counter[str] = field(default_factory=Counter)

    def add(self, turn: _Turn) -> None:
        self.turns.append(turn)
        for event in turn.said:
            self.stems.update(_mentions(event.text) * _ASKED_WEIGHT)
        for event in turn.replies[-1:]:
            self.stems.update(_mentions(event.text))

    @property
    def edits(self) -> list[_Event]:
        return [event for turn in self.turns for event in turn.edits]


def _mentions(text: str) -> list[str]:
    """Each stem once for each sentence that has it."""
    return [stem for sentence in _SENTENCE_END.split(text[:_READ_CHARACTERS]) for stem in telling_stems(sentence)]


def cut_changed(store: Store, progress: Progress) -> None:
    sessions = pending_items(store.db, Work.STRETCHES)
    for done, session in enumerate(sessions):
        progress("Indexing work", done, len(sessions))
        with store.db.transaction():
            cut_session(store, session)


def cut_session(store: Store, session: int) -> None:
    """Call inside a transaction."""
    db = store.db
    db.run("DELETE FROM stretches WHERE session = ?", session)
    mark_done(db, Work.STRETCHES, session)
    row = db.row(_SESSION, session)
    if not row:
        return
    project, path, folder = row
    events = []
    for event in map(_Event._make, db.rows(_EVENTS, session, as_list(sorted(EDIT_TOOLS)))):
        text = path_in_project(str(event.text or ""), path, folder) if event.kind == Kind.TOOL else event.text
        if text:
            events.append(event._replace(text=text))
    edited = {event.text for event in events if event.kind == Kind.TOOL}
    for stretch in _stretches(events):
        _store(store, stretch, session, project, len(edited))


def _stretches(events: list[_Event]) -> list[_Stretch]:
    """A task goes on until something has been changed for it, and a plan or another subject comes."""
    turns: list[_Turn] = []
    for event in events:
        if not turns or event.kind == Kind.PROMPT or event.form == Note.PLAN:
            turns.append(_Turn())
        turns[-1].events.append(event)
    stretches: list[_Stretch] = []
    for turn in turns:
        if not stretches or (stretches[-1].edits and _sets_another_task(turn.events[0], stretches[-1])):
            stretches.append(_Stretch())
        stretches[-1].add(turn)
    return stretches


def _sets_another_task(opening: _Event, before: _Stretch) -> bool:
    return opening.form == Note.PLAN or changes_subject(telling_stems(opening.text), set(before.stems))


def _store(store: Store, stretch: _Stretch, session: int, project: int, edited_in_session: int) -> None:
    quotes = _quotes(stretch)
    if not quotes:
        return
    calls = Counter(event.text for event in stretch.edits)
    last_calls = {event.text: event.id for event in stretch.edits}
    files = [path for path, _ in calls.most_common(_MOST_FILES)]
    last = stretch.turns[-1].events[-1]
    store.db.insert(
        "stretches",
        session=session,
        project=project,
        ended_at=last.at,
        last_event=last.id,
        share_of_edits=len(calls) / max(edited_in_session, 1),
        quotes=to_json(quotes),
        edits=to_json([[last_calls[path], path_term(path), calls[path], _name_terms(path)] for path in files]),
    )
    key = store.db.connection.last_insert_rowid()
    rows = [(project, term, key, weight) for term, weight in sorted(_weights(stretch, files).items())]
    store.db.connection.executemany("INSERT INTO stretch_terms VALUES (?, ?, ?, ?)", rows)


def _name_terms(path: str) -> list[int]:
    name = path.rpartition("/")[2].partition(".")[0]
    return [word_term(stem) for stem in telling_stems(name.replace("_", " ")) if stem not in ("test", "spec")]


def _weights(stretch: _Stretch, files: list[str]) -> dict[int, int]:
    """By term. A word's is its BM25 weight, from 0 to 100."""
    stems = stretch.stems + Counter(telling_stems(" ".join(path.rpartition("/")[2] for path in files)))
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(stems) / _USUAL_TERMS)
    weights = {
        word_term(word): round(100 * count / (count + damping)) for word, count in stems.most_common(_MOST_TERMS)
    }
    for path in files:
        weights[path_term(path)] = 100
        weights.update(dict.fromkeys(map(file_term, file_endings(path)), 100))
    return weights


def _quotes(stretch: _Stretch) -> list[tuple[str, int, int]]:
    """What opened it, the owner's latest words that settle something, and the reply that says how it ended."""
    said: list[tuple[str, int, int]] = []
    for event in (event for turn in stretch.turns for event in turn.said):
        words = _own_words(event)
        if words and not (said and event.kind == Kind.PROMPT and _SETTLES_NOTHING.match(words)):
            said.append((event.id, event.text.index(words), len(words)))
    ending = _ending(stretch)
    quotes = said[:1] + said[1:][-_MOST_QUOTES:]
    if ending:
        return [*quotes, (ending.id, 0, len(ending.text))]
    return quotes if stretch.edits else []


def _is_closed(turn: _Turn) -> bool:
    """A reply that edits follow did not end it: the owner spoke while the agent worked."""
    work = [event for event in turn.events if event.kind in (Kind.REPLY, Kind.TOOL)]
    return bool(work) and work[-1].kind == Kind.REPLY and not _NARRATES.search(work[-1].text)


def _ending(stretch: _Stretch) -> _Event | None:
    """The reply that closed the last turn with edits, or failing that, the last turn that was not a chore."""
    closed = [turn for turn in stretch.turns if _is_closed(turn)]
    with_edits = [turn for turn in closed if turn.edits]
    about_something = [turn for turn in closed if telling_stems(turn.events[0].text)]
    turns = with_edits or about_something
    return turns[-1].replies[-1] if turns else None


def _own_words(event: _Event) -> str:
    """The first passage that the owner surely wrote and that says something; of a plan, its title."""
    if event.form == Note.PLAN:
        headings = [line.lstrip("# ") for line in event.text.splitlines() if line.startswith("#")]
        candidates = headings[:1] or event.text.splitlines()[1:][:3]
    elif event.speaker != Speaker.OWNER:
        return ""
    elif event.form == Note.ANSWER:
        candidates = [event.text]
    else:
        candidates = [passage.text.strip() for passage in passages(event.text) if passage.voice is Voice.OWN]
    return next(filter(telling_stems, candidates), "")
