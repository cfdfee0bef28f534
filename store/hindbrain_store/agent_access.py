"""What an agent may see and do through MCP. It is reached through `Memory`, and is not part of the public API.

An agent reads its own project unless it asks for all of them, and never what was forgotten or is meant for a person.
It changes only its own project, and nothing that it does approves or erases.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from hindbrain_store.agents.discovery import project_named_in, status_of
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import estimate_tokens
from hindbrain_store.base.times import to_datetime
from hindbrain_store.changes.blame import blame
from hindbrain_store.changes.searching import search
from hindbrain_store.context.work import speaker_label
from hindbrain_store.database.connection import only_our_errors, our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.doctor import capture_health
from hindbrain_store.events.items import brief_item, whole_item
from hindbrain_store.events.record import headline
from hindbrain_store.events.sessions import get_events
from hindbrain_store.facts.conflicts import explain
from hindbrain_store.facts.reading import VIEWS, fact_ids, get_fact, view_ids
from hindbrain_store.facts.writing import claim
from hindbrain_store.forgetting import trash
from hindbrain_store.insights import stats
from hindbrain_store.kinds import Kind, Outcome
from hindbrain_store.learning import learn
from hindbrain_store.learning.batches import request_for
from hindbrain_store.learning.quotes import quoted_event
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.ledger.told import quoted, wrap
from hindbrain_store.lessons.recall import SHOWN
from hindbrain_store.lessons.records import get_lessons, lesson_ids, record_lesson
from hindbrain_store.models import Blame, Event, Explanation, Fact, Hit, Item, Lesson, Proposal, Stats, Submission
from hindbrain_store.privacy.marks import private_turn_under_way
from hindbrain_store.review import proposals
from hindbrain_store.review.inbox import count_waiting
from hindbrain_store.search import searching
from hindbrain_store.search.embedder import release_model
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import parse_query
from hindbrain_store.states import Actor, FactOrigin, Status
from hindbrain_store.summaries.card import shown_item
from hindbrain_store.summaries.reading import get_summaries

# Besides its types, the server takes from here the names of the views, the guards on text, and `release_model`.
__all__ = [
    "VIEWS",
    "AgentAccess",
    "Matches",
    "Overview",
    "ProjectAccess",
    "Removal",
    "Step",
    "quoted",
    "release_model",
    "wrap",
]

# Their reasons and wordings may quote what has since been forgotten.
_FOR_PEOPLE = (Kind.JOURNAL, Kind.PROPOSAL)
_PREVIEW_CHARACTERS = 80
_PREVIEWED_RECORDS = 20
_EVENTS_AT_ONCE = 50
_AFTER_EVERYTHING = (2**63 - 1, 0)

_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Matches:
    hits: list[Hit]
    more: bool
    notices: Sequence[str]


@dataclass(frozen=True)
class Step:
    """A prompt, reply or tool call of earlier work. A tool call is told without its output."""

    id: str
    kind: str
    session: str
    at: datetime
    speaker: str
    text: str


@dataclass(frozen=True)
class Overview:
    stored: Stats
    lessons: int
    conflicts: int
    reviews: int
    last_capture: datetime | None
    needs_doctor: bool


@dataclass(frozen=True)
class Removal:
    """What a request to forget covers, and what came of it: records `moved`, a `proposal`, or so far neither."""

    count: int
    code: str
    """Confirms these records and no others."""
    protected: bool
    preview: Sequence[Item] = ()
    moved: int | None = None
    proposal: str = ""


@only_our_errors
class AgentAccess:
    def __init__(self, store: Store) -> None:
        self._store = store

    def working_in(self, folder: str, *, all_projects: bool = False) -> "ProjectAccess":
        return ProjectAccess(self._store, folder, self._store.project_at(folder), all_projects)

    def last_capture(self) -> datetime | None:
        return capture_health(self._store).last_capture

    def has_worked_since(self, since: float) -> bool:
        """Whether a transcript that hooks should have recorded was written after `since`, in epoch seconds."""
        for path in Path(client_folder()).glob("projects/*/*.jsonl"):
            if status_of(path).st_mtime <= since:
                continue
            project = project_named_in(path)
            if project and not is_excluded(self._store.settings.exclude_projects, project):
                return True
        return False


@only_our_errors
class ProjectAccess:
    """One agent at work in `project`. `scope` is what it reads: that project, or with None every one."""

    def __init__(self, store: Store, folder: str, project: str, all_projects: bool) -> None:
        self._store = store
        self._folder = folder
        self.project = project
        self.scope = None if all_projects else project

    def search(self, query: str, limit: int) -> Matches:
        for example in parse_query(query, to_datetime(self._store.now())).values("like"):
            self._reach(example)
        found = search(self._store, query, self.scope, limit=limit)
        hits = [replace(hit, preview=_preview(hit, found.matcher)) for hit in found.hits if self._reaches(hit.id)]
        return Matches(hits, found.more, found.notices)

    def blame(self, target: str) -> list[Blame]:
        return blame(self._store, target, self._folder, only_in=self.scope)

    def timeline(self, given: str, before: int, after: int) -> tuple[str, list[Item]]:
        """The record's whole id, and the events around it."""
        ref = self._reach(given)
        try:
            items = searching.timeline(self._store, ref, before, after)
        except InvalidInputError as error:
            raise InvalidInputError(f"{error}; use `get` or `explain`") from None
        # A global fact may have been said in another project.
        return ref.id, [item for item in items if self._reaches(item.id)]

    def get(self, given: str) -> Fact | Item:
        ref = self._reach(given)
        if ref.kind == Kind.FACT:
            return get_fact(self._store, ref.id)
        return shown_item(self._store, ref)

    def brief(self, given: str) -> Item:
        return brief_item(self._store, self._reach(given))

    def sources(self, given: str) -> list[tuple[Item, int]]:
        """A line of each source of a summary or a lesson, with the tokens of its whole text."""
        ref = self._reach(given)
        if ref.kind == Kind.SUMMARY:
            ids = get_summaries(self._store, [ref.id])[0].sources
        elif ref.kind == Kind.LESSON:
            ids = get_lessons(self._store, [ref.id])[0].sources
        else:
            return []
        refs = [self._reach(source) for source in ids if self._reaches(source)]
        return [(brief_item(self._store, each), estimate_tokens(whole_item(self._store, each).text)) for each in refs]

    def is_unapproved_lesson(self, record: Hit | Item) -> bool:
        return record.kind == Kind.LESSON and get_lessons(self._store, [record.id])[0].status == Status.PROPOSED

    def steps_before(self, session: str, before: str) -> Iterator[Step]:
        """Earlier work, the latest first. A subagent's, and calls to Hindbrain, are left out."""
        scope = self._store.scope(self.scope)
        order = "at"
        if session:
            scope = f"r.session = {self._reach(session, Kind.SESSION).key:d}"
            order = "position"
        place: Sequence[int] | None = _AFTER_EVERYTHING
        if before:
            place = self._store.db.row(f"SELECT {order}, key FROM records WHERE key = ?", self._reach(before).key)
        sql = f"""SELECT id, {order}, key FROM records r WHERE {scope} AND ({order}, key) < (?, ?)
            AND NOT trashed AND NOT rewound AND thread = '' AND kind IN ('prompt', 'reply', 'tool')
            AND form NOT GLOB 'mcp__*hindbrain__*' ORDER BY {order} DESC, key DESC LIMIT {_EVENTS_AT_ONCE}"""
        return self._lazily(self._steps(sql, place))

    def _steps(self, sql: str, place: Sequence[int] | None) -> Iterator[Step]:
        while place:
            rows = self._store.db.rows(sql, *place)
            if not rows:
                return
            yield from map(_step, get_events(self._store, [event_id for event_id, _, _ in rows]))
            _, *place = rows[-1]

    def facts(self, view: str, offset: int) -> Iterator[Fact]:
        """The active facts, or those of a view; each is read only when its turn comes."""
        ids = view_ids(self._store, self.scope, view) if view else fact_ids(self._store, self.scope)
        return self._lazily(get_fact(self._store, fact_id) for fact_id in ids[offset:])

    def explain(self, given: str) -> Explanation:
        """Its lists hold only other facts, and only those within reach."""
        found = explain(self._store, self._reach(given, Kind.FACT).id)

        def others(facts: Iterable[Fact]) -> list[Fact]:
            return [fact for fact in facts if fact.id != found.fact.id and self._reaches(fact.id)]

        conflicts = [replace(conflict, facts=others(conflict.facts)) for conflict in found.conflicts]
        return replace(found, chain=others(found.chain), conflicts=conflicts, related=others(found.related))

    def overview(self) -> Overview:
        capture = capture_health(self._store)
        conflicts, reviews = count_waiting(self._store, self.scope)
        return Overview(
            stored=stats(self._store, self.scope),
            lessons=len(lesson_ids(self._store, self.scope, Status.ACTIVE)),
            conflicts=conflicts,
            reviews=reviews,
            last_capture=capture.last_capture,
            needs_doctor=bool(capture.failing or capture.spooled or not capture.last_capture),
        )

    def require_recording(self) -> None:
        """Raises unless an agent's words may be stored here and now."""
        if is_excluded(self._store.settings.exclude_projects, self.project):
            raise InvalidInputError("The user has excluded this project from memory, so nothing is recorded here")
        self._refuse_in_private_turn()

    def source_of(self, quote: str, event: str) -> str | None:
        """The id of the event that is quoted. Raises if the quote is not in it."""
        if not quote.strip():
            return None
        event_key = self._reach(event).key if event else None
        return quoted_event(self._store, self.project, quote, event_key)

    def claim_fact(self, text: str, *, kind: str, quote: str, event: str, replaces: str, is_global: bool) -> Fact:
        self.require_recording()
        return claim(
            self._store,
            text,
            None if is_global else self.project,
            actor=Actor.AGENT,
            origin=FactOrigin.AGENT,
            kind=kind,
            quote=quote,
            event_id=self.source_of(quote, event),
            replaces=self._reach(replaces, Kind.FACT).id if replaces else None,
        )

    def claim_lesson(self, text: str, *, kind: str, error: str, is_global: bool) -> Lesson:
        self.require_recording()
        project = None if is_global else self.project
        return record_lesson(self._store, text, project, kind=kind, actor=Actor.AGENT, error=error)

    def batch_to_read(self, *, goes_on: bool) -> tuple[str, str] | None:
        """The instructions and material of the next batch, or with `goes_on`, of the one being read."""
        self.require_recording()
        batch = (
            learn.batch_in_hand(self._store, self.project) if goes_on else learn.next_batch(self._store, self.project)
        )
        return request_for(self._store, batch) if batch else None

    def submit_answer(self, answer: str) -> Submission:
        self.require_recording()
        return learn.submit(self._store, self.project, answer)

    def propose(self, action: str, finding: str, targets: list[str], reason: str, kept: str, text: str) -> Proposal:
        self._refuse_in_private_turn()
        ids = [self._reach(given).id for given in targets]
        kept_id = self._reach(kept).id if kept else None
        return proposals.propose(self._store, action, finding, ids, reason, kept=kept_id, text=text, actor=Actor.AGENT)

    def forget(self, ids: Sequence[str], text: str, confirm: str) -> Removal:
        """Without the code of its preview nothing moves. What is pinned or published waits for a person."""
        store = self._store
        if text:
            chosen = trash.selected(store, self.project, text)
        else:
            chosen = trash.forgettable(store, [self._reach(given).id for given in ids])
        refs = [ref for ref in chosen if self._reaches(ref.id)]
        if not refs:
            return Removal(0, code="", protected=False)
        code = f"{fingerprint(*sorted(ref.id for ref in refs)):015x}"[-8:]
        protected = trash.protected_facts(store, refs)
        removal = Removal(len(refs), code, bool(protected))
        if confirm != code:
            return replace(removal, preview=[brief_item(store, ref) for ref in refs[:_PREVIEWED_RECORDS]])
        if protected:
            return replace(removal, proposal=trash.request_removal(store, refs, protected, self.project))
        return replace(removal, moved=len(trash.forget(store, refs, Actor.AGENT)))

    def _lazily(self, items: Iterator[_Read]) -> Iterator[_Read]:
        """What is read after its method has returned needs a guard of its own."""
        with our_errors(self._store.home):
            yield from items

    def _refuse_in_private_turn(self) -> None:
        if private_turn_under_way(self._store, self.project):
            raise InvalidInputError("The user has made a turn in this project private, so nothing is recorded now")

    def _reach(self, given: str, *kinds: str) -> Ref:
        ref = look_up(self._store, given)
        refusal = self._refusal(ref)
        if refusal:
            raise InvalidInputError(f"{ref.id} {refusal}")
        # Only now is its kind checked, so that the error says nothing of a record out of reach.
        return look_up(self._store, ref.id, *kinds)

    def _reaches(self, record_id: str) -> bool:
        ref = find(self._store, record_id)
        return ref is not None and not self._refusal(ref)

    def _refusal(self, ref: Ref) -> str:
        """Why the agent may not have it; empty if it may."""
        db = self._store.db
        if not db.value(f"SELECT {self._store.scope_with_global(self.scope, '?1')} OR ?1 IS NULL", ref.project):
            return "belongs to another project. Reading it takes all_projects; only the user can change it"
        is_shown = f"SELECT {SHOWN} FROM records r JOIN lessons ON record = key WHERE key = ?"
        if ref.trashed or (ref.kind == Kind.LESSON and not db.value(is_shown, ref.key)):
            return "was forgotten. Only the user can restore it"
        if ref.kind in _FOR_PEOPLE:
            return "is for the user, who reads it in the Hindbrain app"
        return ""


def _preview(hit: Hit, matcher: Matcher) -> str:
    """Shorter than a person's, but for a fact, whose preview is often the whole answer."""
    if hit.kind == Kind.FACT:
        return hit.preview
    if hit.kind == Kind.TOOL:
        lead, arrow, match = hit.preview.partition(" → ")
        return lead + arrow + matcher.excerpt(match, _PREVIEW_CHARACTERS // 2)
    return matcher.excerpt(hit.preview, _PREVIEW_CHARACTERS)


def _step(event: Event) -> Step:
    speaker = speaker_label(event.kind, event.speaker)
    text = event.text
    if event.kind == Kind.TOOL:
        speaker = "Tool"
        text = headline(event.form, event.input)
        if event.outcome not in ("", Outcome.OK):
            text += f" ({event.outcome})"
    return Step(event.id, event.kind, event.session, event.at, speaker, text)
