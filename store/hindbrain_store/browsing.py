"""What the app and the commands need beyond the public methods of `Memory`. It is `Memory.browser`, and not public.

A list is read as ids, and its records only as they come into sight. A `project` here is one that the store has
named, not any folder of it; None is every project. What the first frame does not need is imported when it is used.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from hindbrain_store.agents.claude_layout import slug
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.times import to_datetime
from hindbrain_store.changes import annotating
from hindbrain_store.changes.annotating import CodeFile, CodeLine, EditedFile
from hindbrain_store.changes.decisions import decision_ids, get_decisions
from hindbrain_store.changes.searching import search
from hindbrain_store.context.building import Start, build_context
from hindbrain_store.context.entries import Context, log_told
from hindbrain_store.context.entries import Entry as ContextEntry
from hindbrain_store.context.past import briefed_ids, get_briefings, is_excluded_from_context
from hindbrain_store.context.prompting import MOST_CHARACTERS, Recall
from hindbrain_store.context.remedies import Remedy, remedy_for
from hindbrain_store.context.resuming import Launch, fresh_start, obstacle, resumption, session_behind
from hindbrain_store.context.why import NearMiss, PastPrompt, past_prompts, tokens_by_section, try_prompt
from hindbrain_store.database.connection import only_our_errors, our_errors
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.english.own_words import Voice, passages
from hindbrain_store.english.words import words_in
from hindbrain_store.events.items import brief_item
from hindbrain_store.events.record import CLAUDE_CODE, EDIT_TOOLS, file_of, subject_of
from hindbrain_store.events.sessions import (
    OutlineRow,
    count_sessions,
    exchange_around,
    get_events,
    get_session,
    get_sessions,
    outline,
    session_ids,
    token_use,
)
from hindbrain_store.facts.conflicts import conflicts_about, get_conflicts
from hindbrain_store.facts.reading import (
    SCOPES,
    VIEWS,
    Selection,
    count_facts,
    fact_ids,
    get_facts,
    kinds_in_use,
    replacement_counts,
    select_ids,
    turning_points,
)
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.purging import also_erased
from hindbrain_store.forgetting.traces import files_holding, waiting_phrases
from hindbrain_store.forgetting.trash import forgettable, get_trash, trash_ids, whereabouts, whole_project
from hindbrain_store.insights import DAYS, Period
from hindbrain_store.learning.rewriting import problems
from hindbrain_store.learning.spending import is_on, model_use
from hindbrain_store.ledger.drafts import Patch
from hindbrain_store.ledger.journal import entries_about, entry_ids, get_entry
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.lessons.recall import notes_on
from hindbrain_store.lessons.records import get_lessons, lesson_ids
from hindbrain_store.memory_files.markdown import readable
from hindbrain_store.memory_files.publishing import Publication, publish
from hindbrain_store.models import (
    Blame,
    Briefing,
    Conflict,
    Decision,
    Event,
    Fact,
    Item,
    JournalEntry,
    Learning,
    Lesson,
    ModelUse,
    Proposal,
    Session,
    Summary,
    SummaryProblem,
    TrashItem,
    Whereabouts,
)
from hindbrain_store.review.inbox import count_waiting, inbox_ids, learnt_ids, proposal_ids
from hindbrain_store.review.proposals import get_proposal, get_proposals, is_still_pending
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import REGEX_FLAG, names_a_project
from hindbrain_store.search.searching import Results, complete, earlier_queries, keep_query
from hindbrain_store.summaries.card import Card, card_of
from hindbrain_store.summaries.extract import BULLET, SEPARATOR, first_field, parsed
from hindbrain_store.summaries.reading import branches, get_summaries, other_projects, turn_openings
from hindbrain_store.summaries.worklog import Week, worklog, worklog_markdown

if TYPE_CHECKING:
    from hindbrain_store.agents.discovery import FoundProject
    from hindbrain_store.doctor import Health

# Besides `Browser`: the types that it gives, and the constants and pure functions that take those apart.
__all__ = [
    "BULLET",
    "CLAUDE_CODE",
    "DAYS",
    "EDIT_TOOLS",
    "MOST_CHARACTERS",
    "REGEX_FLAG",
    "SCOPES",
    "SEPARATOR",
    "VIEWS",
    "Browser",
    "CodeFile",
    "CodeLine",
    "Context",
    "ContextEntry",
    "EditedFile",
    "FoundProject",
    "Launch",
    "Matcher",
    "NearMiss",
    "PastPrompt",
    "Patch",
    "Period",
    "Progress",
    "Recall",
    "Ref",
    "Remedy",
    "Results",
    "Selection",
    "Voice",
    "file_of",
    "first_field",
    "names_a_project",
    "parsed",
    "passages",
    "readable",
    "remedy_for",
    "slug",
    "subject_of",
    "tokens_by_section",
    "words_in",
    "worklog_markdown",
]

_FACTS_SAMPLED = 200


@only_our_errors
class Browser:
    def __init__(self, store: Store) -> None:
        self._store = store

    # The store itself

    @property
    def home(self) -> str:
        return self._store.home

    @property
    def settings(self) -> Settings:
        return self._store.settings

    def now(self) -> datetime:
        return to_datetime(self._store.now())

    def version(self) -> int:
        """Changes whenever another connection has written."""
        return self._store.version()

    def own_changes(self) -> int:
        """Grows whenever this connection has written."""
        return self._store.db.connection.total_changes()

    def project_at(self, folder: str) -> str:
        """The project that a person means by a folder or a name."""
        return self._store.project_at(folder)

    def scope_at(self, folder: str | None) -> str | None:
        return None if folder is None else self._store.project_at(folder)

    def project_path(self, given: str) -> str:
        """Like `project_at`, but it must be stored, and the name of its folder will do."""
        from hindbrain_store.transfer.merging import existing

        return existing(self._store, given)

    def project_label(self, project: str) -> str:
        return self._store.project_label(project)

    def has_history(self, project: str | None) -> bool:
        """Global facts are no history of a project."""
        if count_sessions(self._store, project):
            return True
        facts = get_facts(self._store, fact_ids(self._store, project)[:_FACTS_SAMPLED])
        return any(project is None or fact.project for fact in facts)

    def capture_health(self) -> "Health":
        from hindbrain_store.doctor import capture_health

        return capture_health(self._store)

    def client_projects(self) -> list["FoundProject"]:
        """What there is to import."""
        from hindbrain_store.agents.discovery import client_projects

        return client_projects(self._store.settings)

    def model_use(self) -> ModelUse:
        return model_use(self._store)

    def check_model(self) -> None:
        """Make one small call to the optional model, and raise if it does not answer."""
        from hindbrain_store.learning.asking import check

        check(self._store)

    def has_model(self) -> bool:
        return is_on(self._store)

    def login_offer(self, cost: Learning) -> str:
        """What a person agrees to by letting `learn` use their Claude Code login."""
        from hindbrain_store.learning.consent import offer

        return offer(self._store, cost)

    def use_claude_login(self) -> None:
        from hindbrain_store.learning.consent import use_claude_login

        use_claude_login(self._store)

    # Any record

    def find(self, exact_id: str) -> Ref | None:
        return find(self._store, exact_id)

    def find_all(self, ids: Iterable[str], *kinds: str) -> list[Ref]:
        """Those that are still stored and, if any `kinds` are given, of one of them."""
        refs = [find(self._store, each) for each in ids]
        return [ref for ref in refs if ref and (not kinds or ref.kind in kinds)]

    def look_up(self, given: str) -> Ref:
        return look_up(self._store, given)

    def brief_text(self, ref: Ref) -> str:
        return brief_item(self._store, ref).text

    # Sessions

    def count_sessions(self, project: str | None) -> int:
        return count_sessions(self._store, project)

    def session_ids(self, project: str | None) -> list[str]:
        return session_ids(self._store, project)

    def get_session(self, session_id: str) -> Session:
        return get_session(self._store, session_id)

    def get_sessions(self, ids: Sequence[str]) -> list[Session]:
        return get_sessions(self._store, ids)

    def outline(self, session_id: str) -> list[OutlineRow]:
        return outline(self._store, session_id)

    def get_events(self, ids: Sequence[str]) -> list[Event]:
        return get_events(self._store, ids)

    def exchange_around(self, event_id: str) -> list[Event]:
        return exchange_around(self._store, event_id)

    def token_use(self, session_id: str) -> dict[str, int]:
        return token_use(self._store, session=session_id)

    def resume_command(self, session: Session) -> str:
        from hindbrain_store.agents.table import resume_command

        return resume_command(session)

    def session_behind(self, given: str) -> Session:
        return session_behind(self._store, given)

    def obstacle(self, session: Session, *, fork: bool) -> str:
        return obstacle(session, fork=fork)

    def resumption(self, session: Session, *, fork: bool) -> Launch:
        return resumption(session, fork=fork)

    def fresh_start(self, session: Session) -> Launch:
        return fresh_start(self._store, session)

    def export_session(self, given: str, path: str) -> None:
        """Write it as Markdown."""
        from hindbrain_store.transfer.export import export_session

        export_session(self._store, absolute(path), given)

    # Search

    def search(self, text: str, project: str | None, *, limit: int, semantic: bool) -> Results:
        return search(self._store, text, project, limit=limit, semantic=semantic)

    def complete(self, text: str) -> str | None:
        return complete(self._store, text)

    def earlier_queries(self) -> list[str]:
        return earlier_queries(self._store)

    def keep_query(self, text: str) -> None:
        keep_query(self._store, text)

    # Code

    def edited_files(self, project: str | None) -> list[EditedFile]:
        return annotating.edited_files(self._store, project)

    def tracked_files(self, checkout: str) -> list[str]:
        return annotating.tracked_files(checkout)

    def sessions_behind(self, file: CodeFile) -> list[Blame]:
        return annotating.sessions_behind(self._store, file)

    def annotate(self, file: CodeFile) -> list[CodeLine]:
        return annotating.annotate(self._store, file)

    def explain_line(self, file: CodeFile, line: CodeLine) -> list[Blame]:
        return annotating.explain_line(self._store, file, line)

    def notes_on(self, project: str, path: str) -> list[tuple[str, str]]:
        return notes_on(self._store, project, path)

    # Facts and lessons

    def count_facts(self, project: str | None) -> int:
        return count_facts(self._store, project)

    def select_ids(self, project: str | None, wanted: Selection) -> list[str]:
        return select_ids(self._store, project, wanted)

    def get_facts(self, ids: Sequence[str]) -> list[Fact]:
        return get_facts(self._store, ids)

    def replacement_counts(self, ids: Sequence[str]) -> dict[str, int]:
        return replacement_counts(self._store, ids)

    def kinds_in_use(self, project: str | None) -> list[str]:
        return kinds_in_use(self._store, project)

    def turning_points(self, project: str | None) -> list[int]:
        return turning_points(self._store, project)

    def conflicts_about(self, fact_id: str) -> list[str]:
        return conflicts_about(self._store, fact_id)

    def get_conflicts(self, ids: Sequence[str]) -> list[Conflict]:
        return get_conflicts(self._store, ids)

    def decision_ids(self, project: str | None) -> list[str]:
        return decision_ids(self._store, project)

    def get_decisions(self, ids: Sequence[str]) -> list[Decision]:
        return get_decisions(self._store, ids)

    def lesson_ids(self, project: str | None) -> list[str]:
        return lesson_ids(self._store, project)

    def get_lessons(self, ids: Sequence[str]) -> list[Lesson]:
        return get_lessons(self._store, ids)

    # Summaries

    def branches(self, project: str | None) -> dict[str | None, list[str]]:
        return branches(self._store, project)

    def card(self, session_id: str) -> Card:
        return card_of(self._store, session_id)

    def latest_week(self, project: str | None) -> list[Week]:
        return worklog(self._store, project)

    def get_summaries(self, ids: Sequence[str]) -> list[Summary]:
        return get_summaries(self._store, ids)

    def turn_openings(self, leaf: Summary) -> list[str]:
        return turn_openings(self._store, leaf)

    def other_projects(self, project: str) -> list[str]:
        return other_projects(self._store, project)

    def evident_problems(self, project: str | None) -> list[SummaryProblem]:
        """Those of `Memory.summary_problems` that show without looking up every event."""
        return problems(self._store, project, thorough=False)

    # Review

    def count_waiting(self, project: str | None) -> int:
        return sum(count_waiting(self._store, project))

    def learnt_ids(self, project: str | None) -> list[str]:
        """What a model has learnt and nobody has decided, grouped by kind."""
        return learnt_ids(self._store, project)

    def inbox_ids(self, project: str | None) -> list[str]:
        return inbox_ids(self._store, project)

    def pending_ids(self, project: str | None) -> list[str]:
        """The proposals in the inbox."""
        return proposal_ids(self._store, project)

    def get_proposal(self, proposal_id: str) -> Proposal:
        return get_proposal(self._store, proposal_id)

    def get_proposals(self, ids: Sequence[str]) -> list[Proposal]:
        return get_proposals(self._store, ids)

    def file_changes(self, proposal: Proposal) -> list[Patch]:
        """What approving would do to files; nothing, once it no longer waits."""
        from hindbrain_store.review.decisions import file_changes

        if not is_still_pending(self._store, proposal.id):
            return []
        return file_changes(self._store, proposal)

    def changes_since_audit(self, project: str | None) -> int:
        from hindbrain_store.review.audit import changes_since_audit

        return changes_since_audit(self._store, project)

    # Context

    def build_context(self, project: str) -> Context:
        return build_context(self._store, project)

    def brief(self, session_id: str, project: str) -> None:
        """Record that a session was told its context when it started, as the hook does. For the demo."""
        context = build_context(self._store, project, Start(session_id=session_id, folder=project), hooks=1)
        told = [entry for entry in context.entries if entry.included]
        log_told(self._store, session_id, "SessionStart", told)

    def try_prompt(self, project: str, prompt: str) -> Recall:
        return try_prompt(self._store, project, prompt)

    def past_prompts(self, session: str) -> list[PastPrompt]:
        return past_prompts(self._store, session)

    def briefed_ids(self, project: str | None) -> list[str]:
        return briefed_ids(self._store, project)

    def get_briefings(self, ids: Sequence[str]) -> list[Briefing]:
        return get_briefings(self._store, ids)

    def is_excluded_from_context(self, record_id: str) -> bool:
        return is_excluded_from_context(self._store, record_id)

    def publish(self, project: str | None, *, dry_run: bool = False) -> Publication:
        return publish(self._store, project, dry_run=dry_run)

    # The trash

    def forgettable(self, ids: Iterable[str]) -> list[Item]:
        """A line of each. Refuses what cannot be forgotten."""
        return [brief_item(self._store, ref) for ref in forgettable(self._store, ids)]

    def whole_project(self, project: str) -> list[Item]:
        """A line of each thing that forgetting the project would move to the trash."""
        return [brief_item(self._store, ref) for ref in whole_project(self._store, project)]

    def whereabouts(self, text: str, project: str | None) -> Whereabouts:
        return whereabouts(self._store, text, project)

    def files_holding(self, text: str) -> list[str]:
        return files_holding(self._store, Phrase(text))

    def count_waiting_phrases(self) -> int:
        """Forgotten phrases that are stored until a purge."""
        return len(waiting_phrases(self._store))

    def trash_ids(self, project: str | None) -> list[str]:
        return trash_ids(self._store, project)

    def get_trash(self, ids: Sequence[str]) -> list[TrashItem]:
        return get_trash(self._store, ids)

    def also_erased(self, ids: Sequence[str]) -> list[str]:
        """What purging these would take besides them."""
        return also_erased(self._store, forgettable(self._store, ids))

    # The journal and the figures

    def entry_ids(self, project: str | None) -> list[str]:
        return entry_ids(self._store, project)

    def get_entry(self, entry_id: str) -> JournalEntry:
        return get_entry(self._store, entry_id)

    def entries_about(self, target: str) -> list[JournalEntry]:
        return entries_about(self._store, target)

    @contextmanager
    def period(self, project: str | None, days: int = DAYS) -> Iterator[Period]:
        """Counts each figure only when asked for it, where `Memory.insights` counts them all."""
        with our_errors(self._store.home):
            yield Period(self._store, project, days)
