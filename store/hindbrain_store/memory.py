"""The library's one entry point. It ties the parts together and holds no rules of its own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Self

from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.paths import absolute, default_home
from hindbrain_store.base.settings import Settings, load_settings
from hindbrain_store.base.times import to_millis
from hindbrain_store.changes.decisions import decisions
from hindbrain_store.changes.searching import search
from hindbrain_store.context.building import build_context
from hindbrain_store.context.past import set_excluded, told_to
from hindbrain_store.database.connection import only_our_errors, our_errors
from hindbrain_store.database.pending import (
    Work,
    has_pending,
)
from hindbrain_store.database.store import Clock, Progress, Store, no_progress, system_clock
from hindbrain_store.events.items import brief_item
from hindbrain_store.events.sessions import get_events, get_sessions, outline, session_ids
from hindbrain_store.facts.conflicts import decide_conflict, explain, get_conflicts, open_conflict_ids
from hindbrain_store.facts.reading import Selection, chain, changes, get_facts, ready_view, select_ids
from hindbrain_store.facts.writing import promote, remember, set_pinned
from hindbrain_store.forgetting import trash
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.purging import finish_erasure
from hindbrain_store.forgetting.traces import waiting_phrases
from hindbrain_store.forgetting.trash import effects_of, forgettable, selected, traces_here
from hindbrain_store.insights import DAYS, file_history, insights, stats
from hindbrain_store.ledger import journal
from hindbrain_store.ledger.drafts import recover
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.ledger.undo import undo
from hindbrain_store.lessons.records import get_lessons, lesson_ids, record_lesson
from hindbrain_store.models import (
    BatchRequest,
    Blame,
    Check,
    Conflict,
    Decision,
    Effects,
    Event,
    Explanation,
    Fact,
    FactChange,
    FileHistory,
    Hit,
    ImportResult,
    Insights,
    Item,
    JournalEntry,
    Learning,
    Lesson,
    Project,
    Proposal,
    Receipt,
    ReviewItem,
    Rewrite,
    Run,
    Session,
    Stats,
    Storage,
    Submission,
    Summary,
    SummaryProblem,
    Sweep,
    Told,
    TrashItem,
)
from hindbrain_store.review import proposals
from hindbrain_store.review.inbox import inbox
from hindbrain_store.search.query import KINDS
from hindbrain_store.search.searching import timeline
from hindbrain_store.states import Actor
from hindbrain_store.summaries.card import shown_item
from hindbrain_store.summaries.reading import get_summaries, summary_ids
from hindbrain_store.summaries.worklog import worklog, worklog_markdown

if TYPE_CHECKING:
    from hindbrain_store.agent_access import AgentAccess
    from hindbrain_store.browsing import Browser

AnyPath = str | os.PathLike[str]


@only_our_errors
class Memory:
    """An open store, for one thread. Make one with `Memory.open`.

    `project` is any folder of a project, and need not exist. When reading, None means every project.
    Where a list of strings or paths is taken, a single one will do.
    """

    def __init__(self, store: Store) -> None:
        self._open_store: Store | None = store
        store.derivers = _derivers
        recover(store)
        if has_pending(store.db, Work.ERASURE) or has_pending(store.db, Work.UPGRADE):
            from hindbrain_store.pipeline import finish_urgent_work

            finish_urgent_work(store)

    @property
    def _store(self) -> Store:
        if not self._open_store:
            raise StoreError("This Memory has been closed")
        return self._open_store

    @property
    def browser(self) -> "Browser":
        """For Hindbrain's own app and commands. It may change in any release."""
        from hindbrain_store.browsing import Browser

        return Browser(self._store)

    @property
    def for_agent(self) -> "AgentAccess":
        """For Hindbrain's own MCP server. It may change in any release."""
        from hindbrain_store.agent_access import AgentAccess

        return AgentAccess(self._store)

    def _scope(self, project: AnyPath | None) -> str | None:
        return None if project is None else self._store.project_at(project)

    @classmethod
    def open(cls, home: AnyPath | None = None) -> Self:
        """Open the store in `home`, or in the default place, creating it if need be."""
        return cls._open(default_home() if home is None else absolute(home))

    @classmethod
    def _open(cls, home: str, settings: Settings | None = None, clock: Clock = system_clock) -> Self:
        with our_errors(home), ExitStack() as on_failure:
            store = on_failure.enter_context(Store(home, settings=settings, clock=clock))
            memory = cls(store)
            on_failure.pop_all()
        return memory

    def close(self) -> None:
        """Close the database. Leaving a `with` block does this."""
        if self._open_store:
            self._open_store.db.close()
        self._open_store = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def maintain(self, *, progress: Progress = no_progress) -> list[str]:
        """Run all pending work to the end. Returns a message for each thing that failed."""
        from hindbrain_store.pipeline import maintain

        return maintain(self._store, progress)

    def stats(self, *, project: AnyPath | None = None) -> Stats:
        """Counts of what is stored, and the tokens that its sessions used."""
        return stats(self._store, self._scope(project))

    def sessions(self, *, project: AnyPath | None = None, limit: int | None = None) -> list[Session]:
        """Sessions, the most recently active first."""
        ids = session_ids(self._store, self._scope(project), row_limit(limit))
        return get_sessions(self._store, ids)

    def events(self, session: str) -> list[Event]:
        """A session's events in reading order, by our id of it or the client's."""
        entries = outline(self._store, look_up(self._store, session, "session").id)
        return get_events(self._store, [entry.id for entry in entries])

    def show(self, id: str) -> Item:
        """Any record in full."""
        return shown_item(self._store, look_up(self._store, id))

    def log(self, *, project: AnyPath | None = None, limit: int | None = None) -> list[JournalEntry]:
        """The journal, latest first."""
        return journal.entries(self._store, self._scope(project), row_limit(limit))

    def learn(
        self, *, project: AnyPath | None = None, dry_run: bool = False, progress: Progress = no_progress
    ) -> Learning:
        """Have the configured language model read what is unread. With `dry_run`, only say what that would cost."""
        from hindbrain_store.learning.learn import estimate, learn

        if dry_run:
            return estimate(self._store, self._scope(project))
        return learn(self._store, self._scope(project), progress)

    def next_batch(self, *, project: AnyPath | None = None) -> BatchRequest | None:
        """The next batch to learn from, as a whole request for any language model. None when all has been read."""
        from hindbrain_store.learning.learn import next_request

        return next_request(self._store, self._scope(project))

    def submit_answer(self, answer: str, *, project: AnyPath | None = None) -> Submission:
        """Check a model's answer to that request. What passes waits for review."""
        from hindbrain_store.learning.learn import submit

        return submit(self._store, self._scope(project), answer)

    def undo(self, id: str | None = None) -> JournalEntry:
        """Take back a journal entry; by default, a person's latest."""
        return undo(self._store, id)

    def import_paths(
        self,
        paths: AnyPath | Iterable[AnyPath] | None = None,
        *,
        project: AnyPath = ".",
        moves: Mapping[str, str] | None = None,
        progress: Progress = no_progress,
    ) -> ImportResult:
        """Take in files or folders; by default, the clients' own.

        `project` gets memory folders that name none. `moves` maps the folders in an export to folders here.
        """
        from hindbrain_store.transfer.importing import import_paths

        paths = None if paths is None else several(paths)
        moves = {os.fspath(there): absolute(here) for there, here in (moves or {}).items()}
        return import_paths(self._store, paths, self._store.project_at(project), progress, moves)

    def export(self, path: AnyPath, *, project: AnyPath | None = None) -> None:
        """Write everything in scope as JSON Lines, which `import_paths` reads back."""
        from hindbrain_store.transfer.export import export_to

        export_to(self._store, absolute(path), self._scope(project))

    def backup(self, path: AnyPath | None = None) -> str:
        """Copy the database, by default into the store's `backups` folder. Returns the copy's path."""
        from hindbrain_store.database.backups import back_up, back_up_to
        from hindbrain_store.transfer.recovery import orphaned_backups

        finish_erasure(self._store)  # Or the copy would keep what a killed purge had yet to erase.
        if path is None:
            return back_up(self._store.db.path, spared=orphaned_backups(self._store))
        return back_up_to(self._store.db.path, absolute(path))

    def merge_backup(self, path: AnyPath) -> ImportResult:
        """Bring in what a backup has and the store lacks. What was forgotten since stays forgotten."""
        from hindbrain_store.transfer.recovery import merge_backup

        return merge_backup(self._store, absolute(path))

    def projects(self) -> list[Project]:
        """Every project, the most recently active first."""
        from hindbrain_store.transfer.merging import list_projects

        return list_projects(self._store)

    def rename_project(self, project: AnyPath, name: str) -> str:
        """Name a project, given by its path or present name; "" takes the name away. Returns its path."""
        from hindbrain_store.transfer.merging import existing, rename

        path = existing(self._store, os.fspath(project))
        rename(self._store, path, name)
        return path

    def link_project(self, project: AnyPath, *, to: AnyPath) -> str:
        """Say that a project is now in a folder that has no history of its own. Returns its new path."""
        from hindbrain_store.transfer.merging import existing, link

        return link(self._store, existing(self._store, os.fspath(project)), absolute(to))

    def merge_project(self, project: AnyPath, *, into: AnyPath) -> str:
        """Make one project part of another, for good. Returns the path of the one that is left."""
        from hindbrain_store.transfer.merging import existing, move

        path = existing(self._store, os.fspath(project))
        target = existing(self._store, os.fspath(into))
        move(self._store, path, target)
        return target

    def search(
        self, query: str, *, project: AnyPath | None = None, kinds: Sequence[str] | None = None, limit: int = 20
    ) -> list[Hit]:
        """The best matches first. `query` is in the same language as the app's and the command's."""
        unknown = set(wanted := several(kinds or ())).difference(KINDS)
        if unknown:
            raise InvalidInputError(f"A kind is one of {', '.join(KINDS)}, not {min(unknown)!r}")
        return search(self._store, query, self._scope(project), wanted, limit).hits

    def timeline(self, id: str, *, before: int = 5, after: int = 5) -> list[Item]:
        """A line for each of the events around a record, itself included."""
        return timeline(self._store, look_up(self._store, id), before, after)

    def facts(
        self,
        *,
        project: AnyPath | None = None,
        status: str | None = None,
        view: str | None = None,
        kind: str | None = None,
        scope: str | None = None,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
    ) -> list[Fact]:
        """Facts, newest first, global ones included: the active ones, or those in `status`, which may be "all".

        `view` is decisions, conventions, architecture, changes, conflicts or pinned; `scope` is project or global.
        `as_of` selects by what was true at that time, and `known_at` by what the store believed then.
        """
        wanted = ready_view(view) if view else Selection()
        wanted = replace(
            wanted,
            status=None if status == "all" else status or wanted.status,
            kinds=(kind.lower(),) if kind else wanted.kinds,
            scope=scope,
            as_of=_millis(as_of),
            known_at=_millis(known_at),
        )
        return get_facts(self._store, select_ids(self._store, self._scope(project), wanted))

    def chain(self, id: str) -> list[Fact]:
        """A fact with all that it replaced and all that replaced it, oldest first."""
        return chain(self._store, look_up(self._store, id, "fact").id)

    def explain(self, id: str) -> Explanation:
        """A fact with its quotes, its chain, its open conflicts and related facts."""
        return explain(self._store, id)

    def changes(self, *, project: AnyPath | None = None, since: datetime | None = None) -> list[FactChange]:
        """What was added, replaced or ended, latest first; by default, in the last two weeks."""
        return changes(self._store, self._scope(project), _millis(since))

    def conflicts(self, *, project: AnyPath | None = None) -> list[Conflict]:
        """The open conflicts, newest first."""
        return get_conflicts(self._store, open_conflict_ids(self._store, self._scope(project)))

    def resolve(self, id: str, *, keep: str | None = None, both: bool = False, text: str | None = None) -> list[Fact]:
        """Settle a conflict: keep one of its facts, keep both, or replace both with `text`. Returns what stands."""
        return decide_conflict(self._store, id, keep=keep, both=both, text=text)

    def remember(
        self,
        text: str,
        *,
        project: AnyPath | None = None,
        kind: str | None = None,
        at: datetime | None = None,
        replaces: str | None = None,
        edit_files: bool = False,
    ) -> Fact:
        """Add an active fact, true from `at`. Without a project it is global, or in the scope of what it replaces.

        With `edit_files`, if what it replaces is an entry of a memory or instruction file, that entry is reworded.
        """
        if edit_files:
            from hindbrain_store.memory_files.correcting import correct, file_of

            if not replaces:
                raise InvalidInputError("Name the fact whose file is to be edited")
            if file_of(self._store, replaces):
                if project is not None or kind or at:
                    raise InvalidInputError("An entry of a file has that file's project, kind and date")
                return correct(self._store, replaces, text)
        return remember(self._store, text, self._scope(project), kind=kind or "", at=_millis(at), replaces=replaces)

    def pin(self, ids: Iterable[str], *, pinned: bool = True) -> list[str]:
        """Pinned facts are told to a session first, and the audit leaves them alone."""
        return set_pinned(self._store, several(ids), pinned)

    def promote(self, id: str) -> Fact:
        """Make a fact global. Returns the global fact, which is the next link of its chain."""
        return promote(self._store, id)

    def decisions(self, *, project: AnyPath | None = None, file: AnyPath | None = None) -> list[Decision]:
        """The decision log, newest first. `file` is a whole path, an ending of one, or a folder."""
        return decisions(self._store, self._scope(project), None if file is None else os.fspath(file))

    def blame(self, target: AnyPath, *, project: AnyPath = ".") -> list[Blame]:
        """The sessions behind a commit, `PATH`, `PATH:LINE` or `PATH:LINE-LINE`, best first, then earlier changes.

        `project` is a folder of the checkout, from which a relative path starts.
        """
        from hindbrain_store.changes.blame import blame

        return blame(self._store, os.fspath(target), os.fspath(project))

    def summaries(self, *, project: AnyPath | None = None) -> list[Summary]:
        """Summaries of every depth, newest first. The roots are those without a `parent`."""
        return get_summaries(self._store, summary_ids(self._store, self._scope(project)))

    def worklog(
        self, *, project: AnyPath | None = None, since: datetime | None = None, until: datetime | None = None
    ) -> str:
        """Work by week and branch, as Markdown. Without `since`, the latest week that has any."""
        start = None if since is None else to_millis(since)
        end = None if until is None else to_millis(until)
        return worklog_markdown(worklog(self._store, self._scope(project), start, end))

    def edit_summary(self, id: str, text: str) -> Summary:
        """Give a summary your own wording."""
        from hindbrain_store.summaries import editing

        return get_summaries(self._store, [editing.edit(self._store, id, text)])[0]

    def draft_rewrite(self, id: str) -> Rewrite:
        """A fresh wording, by the model if one is on. Nothing changes until it is accepted."""
        from hindbrain_store.learning import rewriting

        return rewriting.draft(self._store, id)

    def accept_rewrite(self, rewrite: Rewrite) -> None:
        """Put a draft in its summary's place, unless the summary has changed since."""
        from hindbrain_store.learning import rewriting

        rewriting.accept(self._store, rewrite)

    def dissolve(self, id: str) -> list[str]:
        """Take a condensation apart. Returns the summaries that stand in its place."""
        from hindbrain_store.summaries import editing

        return editing.dissolve(self._store, id)

    def condense(self, *, project: AnyPath | None = None) -> int:
        """Condense again what was dissolved or transplanted. Returns how many summaries that made."""
        from hindbrain_store.summaries import editing

        return editing.condense_again(self._store, self._scope(project))

    def transplant(self, id: str, *, to: AnyPath) -> int:
        """Move a summary, and all beneath it, to another project. Returns how many moved."""
        from hindbrain_store.summaries import editing

        return editing.transplant(self._store, id, self._store.project_at(to))

    def summary_problems(self, *, project: AnyPath | None = None) -> list[SummaryProblem]:
        """Sessions that were set aside, fallbacks and broken links."""
        from hindbrain_store.learning.rewriting import problems

        return problems(self._store, self._scope(project))

    def repair_summaries(self, *, project: AnyPath | None = None) -> list[SummaryProblem]:
        """Try each problem again. Returns those that were mended."""
        from hindbrain_store.learning.rewriting import repair

        return repair(self._store, self._scope(project))

    def lessons(self, *, project: AnyPath | None = None) -> list[Lesson]:
        """Lessons, newest first; global and proposed ones included."""
        return get_lessons(self._store, lesson_ids(self._store, self._scope(project)))

    def record_lesson(
        self,
        text: str,
        *,
        kind: str,
        project: AnyPath | None = None,
        error: str = "",
        files: Sequence[str] = (),
        alternatives: Sequence[str] = (),
        outcome: str = "",
    ) -> Lesson:
        """Record a solution, a pattern or a decision; without a project, a global one."""
        return record_lesson(
            self._store,
            text,
            self._scope(project),
            kind=kind,
            actor=Actor.PERSON,
            error=error,
            files=several(files),
            alternatives=several(alternatives),
            outcome=outcome,
        )

    def insights(self, *, project: AnyPath | None = None, days: int = DAYS) -> Insights:
        """Recurring errors, busy files, activity and tokens, over the `days` up to the latest session."""
        return insights(self._store, self._scope(project), days)

    def file_history(self, path: AnyPath, *, project: AnyPath | None = None) -> FileHistory:
        """The sessions that read or edited a file, and the decisions and lessons that name it."""
        return file_history(self._store, self._scope(project), os.fspath(path))

    def storage(self) -> Storage:
        """The store's size against its limit, and the latest sweep."""
        from hindbrain_store.forgetting.retention import storage

        return storage(self._store)

    def sweep(self) -> Sweep:
        """Evict now what the settings allow to be evicted."""
        from hindbrain_store.forgetting.retention import sweep

        return sweep(self._store, asked=True)

    def compact(self) -> int:
        """Give the file's free space back to the disk. Returns how many bytes."""
        from hindbrain_store.forgetting.retention import compact

        return compact(self._store)

    def review(self, *, project: AnyPath | None = None) -> list[ReviewItem]:
        """What waits for a person, most valuable first. `resolve` a conflict; `approve` or `reject` the rest."""
        waiting = inbox(self._store, self._scope(project))
        return [ReviewItem(id=item_id, kind=str(kind), text=text) for item_id, kind, text in waiting]

    def audit(self, *, project: AnyPath | None = None) -> list[Proposal]:
        """Look for what could be retired, and list the pending proposals. Changes no memory."""
        from hindbrain_store.review.audit import run_audit
        from hindbrain_store.transfer.importing import read_owners_files

        read_owners_files(self._store, self._scope(project))
        run_audit(self._store, self._scope(project))
        return self.proposals(project=project)

    def proposals(self, *, project: AnyPath | None = None) -> list[Proposal]:
        """The pending proposals, most valuable first, without looking for more."""
        return proposals.get_proposals(self._store, proposals.pending_ids(self._store, self._scope(project)))

    def reword(self, id: str, text: str) -> Proposal:
        """Change the wording that a MERGE or ADD would write."""
        return proposals.reword(self._store, id, text)

    def reword_habit(self, id: str, text: str) -> Fact:
        """Put a habit that waits for review in your own words. It keeps its examples."""
        from hindbrain_store.facts.habits.keeping import reword_habit

        return reword_habit(self._store, id, text)

    def propose_habit(self, id: str) -> Proposal:
        """Accept a habit, and propose it for the project's CLAUDE.md. Approving the proposal writes the file."""
        from hindbrain_store.review.habits import propose_habit

        return propose_habit(self._store, id)

    def approve(self, ids: Iterable[str]) -> Run:
        """Apply proposals, and accept proposed facts and lessons, as one action."""
        from hindbrain_store.review.decisions import approve

        return approve(self._store, several(ids))

    def reject(self, ids: Iterable[str]) -> list[str]:
        """Turn down proposals, facts or proposed lessons, as one action. Returns their ids."""
        from hindbrain_store.review.decisions import reject

        return reject(self._store, several(ids))

    def containing(self, text: str | None = None, *, project: AnyPath | None = None, filters: str = "") -> list[Item]:
        """The records that hold `text`, however it is spelt, and pass search `filters`; a line of each."""
        refs = selected(self._store, self._scope(project), text, filters)
        return [brief_item(self._store, ref) for ref in refs]

    def effects(self, ids: Iterable[str]) -> Effects:
        """What else forgetting these would touch. Changes nothing."""
        return effects_of(self._store, forgettable(self._store, several(ids)))

    def forget(
        self,
        ids: Iterable[str],
        *,
        reason: str = "",
        edit_files: bool = False,
        text: str = "",
        project: AnyPath | None = None,
        in_place: bool = False,
    ) -> list[Item]:
        """Move records or sessions to the trash, as one action. `edit_files` also takes facts out of their files.

        Give the `text` and `project` that chose them, and their purge erases that text from the whole project.
        With `in_place`, a copy of each takes its place, with `[erased]` for the text.
        """
        refs = forgettable(self._store, several(ids))
        scope = self._scope(project)
        phrase = Phrase(text)
        if in_place and not phrase.text:
            raise InvalidInputError("Give the text that is to be replaced")
        # A phrase that the store does not have must not get into it this way.
        stored = phrase.text and (refs or traces_here(self._store, phrase, scope))
        waiting = phrase if stored else None
        return trash.forget(
            self._store,
            refs,
            Actor.PERSON,
            reason,
            edit_files=edit_files,
            phrase=waiting,
            project=scope,
            in_place=in_place,
        )

    def trash(self, *, project: AnyPath | None = None) -> list[TrashItem]:
        """What is in the trash, latest first."""
        return trash.get_trash(self._store, trash.trash_ids(self._store, self._scope(project)))

    def restore(self, ids: Iterable[str]) -> list[Item]:
        """Bring things back from the trash, as one action. A batch's id brings back all that is left of it."""
        return trash.restore(self._store, several(ids), Actor.PERSON)

    def purge(self, ids: Iterable[str]) -> Receipt:
        """Erase things that are in the trash. This cannot be undone."""
        from hindbrain_store.forgetting.purging import purge
        from hindbrain_store.transfer.importing import read_on

        ids = several(ids)
        if waiting_phrases(self._store):  # Or the next `maintain` would bring it in from lines that are unread yet.
            read_on(self._store, no_progress)
        return purge(self._store, forgettable(self._store, ids))

    def context(self, *, project: AnyPath, prompt: str | None = None) -> str:
        """What a new session in the project would be told at its start or, given a `prompt`, on that prompt."""
        if prompt is not None:
            return self.browser.try_prompt(self._store.project_at(project), prompt).text
        return build_context(self._store, self._store.project_at(project)).text

    def told(self, session: str) -> list[Told]:
        """What a past session was told, in order, by our id of it or the client's."""
        return told_to(self._store, session)

    def exclude(self, ids: Iterable[str], *, excluded: bool = True) -> list[str]:
        """Keep records out of what sessions are told, or let them back in. Search still finds them."""
        return set_excluded(self._store, several(ids), excluded)

    def publish(self, *, project: AnyPath | None) -> str:
        """Write the project's active facts, or with None the global ones, as a rules file. Returns its path."""
        from hindbrain_store.memory_files.publishing import publish

        return publish(self._store, self._scope(project)).path

    def unpublish(self, *, project: AnyPath | None) -> str:
        """Delete the file that `publish` wrote. Returns its path."""
        from hindbrain_store.memory_files.publishing import unpublish

        return unpublish(self._store, self._scope(project))


# The functions below are for Hindbrain's own programs, and may change in any release.


def open_with(home: str, settings: Settings, clock: Clock = system_clock) -> Memory:
    return Memory._open(home, settings, clock)


def open_forgiving(home: str) -> Memory:
    """For work that nobody watches, which goes on with the last good settings if `config.toml` does not parse."""
    return Memory._open(home, load_settings(home, forgiving=True))


def open_again(memory: Memory) -> Memory:
    """A second connection with the same settings and clock. Call it in the thread that will use it."""
    store = memory._store
    return Memory._open(store.home, store.settings, store.now)


def maintain_for(
    memory: Memory, seconds: float, progress: Progress = no_progress, *, after_turn: bool = False
) -> list[str]:
    """`Memory.maintain` that stops after about that long, and gives way to a run under way."""
    from hindbrain_store.pipeline import maintain

    with our_errors(memory._store.home):
        return maintain(memory._store, progress, seconds, after_turn=after_turn)


def check_store(home: str) -> list[Check]:
    """What `doctor` finds, with the repairs. It takes a folder, since the store may be too damaged to open."""
    from hindbrain_store import doctor

    with our_errors(home):
        checks = list(doctor.check_store(home))
    return [replace(each, repair=our_errors(home)(each.repair)) if each.repair else each for each in checks]


def _derivers() -> object:
    """Loaded with the first change, since they take most of the library with them."""
    from hindbrain_store.pipeline import DERIVERS

    return DERIVERS


def several(values: AnyPath | Iterable[AnyPath]) -> list[str]:
    """One string stands for a list of one, not for its characters."""
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]


def row_limit(limit: int | None) -> int:
    if limit is not None and limit < 0:
        raise InvalidInputError("The limit cannot be negative")
    return -1 if limit is None else limit


def _millis(when: datetime | None) -> int | None:
    return to_millis(when) if when else None
