"""How times, sizes, places, facts and outcomes are put to a person, in the app and on the command line."""

from __future__ import annotations

import os
from datetime import datetime
from pathlib import PurePath
from typing import TYPE_CHECKING

from hindbrain_store.base.projects import UNLINKED
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.sessions import CLAUDE_CODE
from hindbrain_store.states import Action, Actor, FactOrigin, Finding, LessonKind, Manner, Quoted

if TYPE_CHECKING:
    from hindbrain_store.memory import Memory
    from hindbrain_store.models import Evidence, Fact, ImportResult, JournalEntry, Learning, Lesson, Receipt, Run

NOTHING_UNREAD = "There is nothing unread to learn from."

ACTION_NAMES: dict[str, str] = {
    Action.REMOVE: "Remove",
    Action.MERGE: "Merge",
    Action.CLUSTER: "Move",
    Action.ADD: "Add",
    Action.EDIT: "Correct",
}
FINDING_NAMES: dict[str, str] = {
    Finding.REQUESTED: "agent's wish",
    Finding.SUPERSEDED: "contradicted",
    Finding.REDUNDANT: "repeated",
    Finding.LOW_VALUE: "short-lived",
    Finding.STALE: "stale",
    Finding.OVERFLOW: "too long",
    Finding.MERGE: "alike",
    Finding.LEARNED: "learnt",
    Finding.UNLISTED: "not listed",
}

_ACTORS: dict[str, str] = {Actor.PERSON: "you", Actor.AGENT: "the agent", Actor.SYSTEM: "Hindbrain"}
_ORIGINS: dict[str, str] = {
    FactOrigin.REMEMBERED: "from you",
    FactOrigin.AGENT: "from the agent",
    FactOrigin.MEMORY_FILE: "from a memory file",
    FactOrigin.INSTRUCTION_FILE: "from an instruction file",
    FactOrigin.REPOSITORY: "from the repository",
    FactOrigin.EXTRACTED: "from a session",
    FactOrigin.REPEATED: "from what you keep asking for",
    FactOrigin.DISTILLED: "from a model",
    FactOrigin.IMPORTED: "from another tool",
}


def day(when: datetime) -> str:
    local = when.astimezone()
    return f"{local.day} {local:%b %Y}"


def moment(when: datetime) -> str:
    return f"{day(when)} {when.astimezone():%H:%M}"


def ago(when: datetime, now: datetime) -> str:
    seconds = (now - when).total_seconds()
    for limit, size, unit in ((3600, 60, "m"), (86400, 3600, "h"), (7 * 86400, 86400, "d")):
        if -60 < seconds < limit:
            return "just now" if seconds < 60 else f"{int(seconds // size)}{unit} ago"
    return day(when).removesuffix(f" {now.astimezone().year}")


def compact(number: int) -> str:
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.{int(number < 10 * size)}f}{unit}"
    return str(number)


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 100_000 else f"{size / 1e3:.0f} kB"


def scope_name(memory: Memory, project: str | None) -> str:
    return memory.browser.project_label(project) if project else "global"


def other_agent(agent: str) -> str:
    """Empty for Claude Code, which goes without saying."""
    return "" if agent == CLAUDE_CODE else agent


def short_path(path: str) -> str:
    home = os.path.expanduser("~") + os.sep
    return "~/" + path.removeprefix(home) if path.startswith(home) else path.removeprefix(UNLINKED)


def file_name(path: str, project: str | None) -> str:
    """From its project, or else from its memory folder."""
    file = PurePath(path)
    if project and file.is_relative_to(project):
        return str(file.relative_to(project))
    if "memory" in file.parent.parts:
        return path.rpartition("/memory/")[2]
    return short_path(path)


def fresh_start_offer(folder: str) -> str:
    return (
        f"A new Claude Code session can start in {short_path(folder)}, knowing what was asked, decided and left open."
    )


def import_outcome(result: ImportResult) -> str:
    news = [
        counted(number, noun)
        for number, noun in ((result.sessions, "session"), (result.events, "event"), (result.facts, "fact"))
        if number
    ]
    told = []
    if news:
        told.append(f"Imported {', '.join(news)}.")
    if result.trashed:
        told.append(f"Moved {counted(result.trashed, 'item')} to the trash, as was done there.")
    if result.purged:
        told.append(f"Erased {counted(result.purged, 'item')} for good, as was done there.")
    if not told:
        told.append("Nothing new to import.")
    told += result.notes
    if result.skipped:
        told.append(f"Skipped {counted(result.skipped, 'unreadable line')}.")
    return " ".join(told)


def learning_outcome(done: Learning) -> str:
    told = []
    if done.batches:
        read = f"Read {counted(done.sessions, 'session')} for {done.tokens:,} tokens"
        told.append(f"{read}, and took {counted(done.accepted, 'item')}.")
    if done.stopped:
        told.append(f"{done.stopped}, so the rest waits for tomorrow or a higher model_daily_tokens.")
    return " ".join(told) or NOTHING_UNREAD


def undo_outcome(entry: JournalEntry) -> str:
    # An approval touches its proposals and their targets, which would make a puzzling count.
    return (
        "Undid the approval"
        if entry.action == "approve"
        else f"Undid {entry.action} of {counted(len(entry.targets), 'item')}"
    )


def run_totals(run: Run) -> str:
    sizes = (
        f"{run.entries_before:,} → {run.entries_after:,} entries, {run.tokens_before:,} → {run.tokens_after:,} tokens."
    )
    return f"{'Complete' if run.complete else 'Not complete'}: {sizes}"


def receipt_lines(receipt: Receipt) -> list[str]:
    if receipt.pending:
        state = "Erasure is pending: another program is reading the store. `hindbrain maintain` will finish it."
    else:
        state = (
            "Checked: those records are in none of Hindbrain's files."
            if receipt.verified
            else "The search afterwards found some of it:"
        )
    beyond = [f"Out of reach: {copy}" for copy in receipt.out_of_reach]
    return [f"Purged {counted(len(receipt.erased), 'item')}. {state}", *receipt.notes, *beyond]


def actor_name(actor: str) -> str:
    return _ACTORS.get(actor, actor)


def origin_name(fact: Fact) -> str:
    return _ORIGINS.get(fact.origin, fact.origin)


def asked_in(habit: Fact) -> str:
    return counted(len({each.session_id for each in habit.evidence}), "session")


def period(fact: Fact) -> str:
    return f"{day(fact.valid_from)} – {day(fact.valid_to)}" if fact.valid_to else f"since {day(fact.valid_from)}"


def source_name(evidence: Evidence) -> str:
    if evidence.file:
        place = "/".join(PurePath(evidence.file).parts[-2:]) + (f":{evidence.line}" if (evidence.line or 0) > 1 else "")
        return f"{place}, commit {evidence.commit}" if evidence.commit else place
    if evidence.speaker != Quoted.USER:
        return "from another tool" if evidence.speaker == Quoted.TOOL else "said by the agent"
    if evidence.manner == Manner.RETRACTED:
        return "taken back by you"
    return "said by you" if evidence.event_id else "remembered by you"


def track_record(lesson: Lesson) -> str:
    if not lesson.seen:
        return ""
    seen = f"{lesson.seen}× in {counted(lesson.sessions, 'session')}" if lesson.sessions else f"{lesson.seen}×"
    return f"{seen}, fix worked {lesson.worked}×" if lesson.kind == LessonKind.FIX else seen


def since_told(lesson: Lesson) -> str:
    """Whether telling it stopped the failure. Empty until it has been told."""
    if not (lesson.told and lesson.error):
        return ""
    outcome = f"failed again in {lesson.failed_again}" if lesson.failed_again else "did not fail again"
    return f"told to {counted(lesson.told, 'session')}, {outcome}"
