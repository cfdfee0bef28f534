"""Choosing what a session is told when it starts, and the note by which /clear hands its session to the next."""

import os
import time

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import EVENT, FACT, SESSION, fingerprint, make_id
from hindbrain_store.base.paths import open_private, private_folder
from hindbrain_store.base.projects import branch_in
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import counted
from hindbrain_store.context.beliefs import fact_entries, waiting_note
from hindbrain_store.context.entries import (
    EARLIER,
    FRAME_BYTES,
    HOOK_TOKENS,
    MAX_HOOKS,
    NO_ROOM,
    RECENT,
    Context,
    Entry,
    fit,
    hooks_for,
)
from hindbrain_store.context.failures import failure_entries
from hindbrain_store.context.work import (
    PastSession,
    count_messages,
    history_entries,
    is_real_work,
    is_substantial,
    latest_sessions,
    nearest_first,
    one_session,
    summary_entries,
    turn_entries,
)
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.told import already_told, last_start
from hindbrain_store.privacy.spans import remove_spans

# How the client says that a session began. It may name other ways.
STARTUP = "startup"
RESUME = "resume"
FORK = "fork"
CLEAR = "clear"
COMPACT = "compact"

_FACTS_SHARE = 0.5
"""Of the room, when there is enough work to fill the rest."""
_FAILURES_SHARE = 0.25
_QUIET_TOKENS = 1000
"""The budget when there is no recent work to hand over, unless the owner has asked for more than is usual."""
_SUMMARY_BYTES = 2000
_BRIEF_BYTES = 1800
_RECOVERED_SESSIONS = 5
_WEIGHED_SESSIONS = 30
_LEAST_FACT_BYTES = 50
_EXTRA_FACTS = 50
_HOUR = 3_600_000

_HANDOFF_SECONDS = 60
_HANDOFF_FOLDER = "handoff"


class Start:
    """How a session begins. `left` is the client's id of the session that /clear has just ended.

    `plan` is the one that it was ended to carry out, if any.
    """

    def __init__(self, source: str = STARTUP, session_id: str = "", *, left: str = "", folder: str = "") -> None:
        self.source = source
        self.session_id = session_id
        self.left = left
        self.folder = folder
        self.plan = ""


def build_context(store: Store, project: str, start: Start | None = None, hooks: int = MAX_HOOKS) -> Context:
    """Reads only, so that every hook of one start arrives at the same parts, and a locked store still answers."""
    start = start or Start()
    settings = store.settings.for_project(project)
    # What a resumed session lacks depends on what is logged, which its other hooks would be changing.
    hooks = 1 if start.source == RESUME else min(hooks, hooks_for(settings.context_budget_tokens))
    room = 4 * min(settings.context_budget_tokens, hooks * HOOK_TOKENS) - hooks * FRAME_BYTES
    if room <= 0 or settings.context_mode == "off" or is_excluded(settings.exclude_projects, project):
        return Context([], [])
    since = last_start(store, start.session_id) if start.source == RESUME else 0
    for_brief = min(_BRIEF_BYTES, room // 3) if start.plan and settings.recall_on_prompt else 0
    room -= for_brief
    failures = failure_entries(store, project, int(room * _FAILURES_SHARE), since)
    room -= sum(entry.size for entry in failures if entry.included)
    limit = room // _LEAST_FACT_BYTES + _EXTRA_FACTS
    facts, unread_facts = fact_entries(store, project, start.folder or project, limit, since)
    work, unread_work = _work(store, project, start, settings, room, since)
    work += _scripted_work(store, project, start, settings, room - sum(entry.size for entry in work), since)
    brief = _brief(store, project, start, work, for_brief) if for_brief else []
    spare = 0
    if settings.context_budget_tokens <= HOOK_TOKENS and not _hands_over(start, work):
        spare = 4 * max(0, settings.context_budget_tokens - _QUIET_TOKENS)
    if start.source == RESUME:
        told = already_told(store, start.session_id)
        facts = [entry for entry in facts if entry.id not in told]
        failures = [entry for entry in failures if entry.id not in told]
        work = [entry for entry in work if entry.id not in told or entry.id[0] == SESSION]
    waiting = [] if since else waiting_note(store, project)
    while True:
        _share(facts, work, room, spare)
        notes = [*_left_out(facts, unread_facts, work, unread_work), *waiting]
        context = Context([*facts, *failures, *work, *brief], notes)
        if len(context.parts) <= hooks:
            return context
        room -= FRAME_BYTES  # Entries are whole, so each part ends with some room unused.


def _brief(store: Store, project: str, start: Start, work: list[Entry], room: int) -> list[Entry]:
    """For a plan that was handed over. It is the new session's first prompt, but no prompt hook fires for it."""
    from hindbrain_store.context.brief import Briefer  # Few starts need it.

    folder = start.folder or project
    briefer = Briefer(store, project, folder, {entry.id for entry in work})
    return briefer.entries(remove_spans(start.plan), room, branch=branch_in(folder), session_id=start.left)


def _hands_over(start: Start, work: list[Entry]) -> bool:
    return start.source in (CLEAR, COMPACT) or any(entry.section == RECENT for entry in work)


def _share(facts: list[Entry], work: list[Entry], room: int, spare: int) -> None:
    """Pinned facts first, which alone may use the `spare` room; then facts up to their share, work, and facts again."""
    pinned = fit([entry for entry in facts if entry.pinned], room)
    room = max(pinned, room - spare)
    for_work = room - fit(facts, max(pinned, int(room * _FACTS_SHARE)))
    if _is_summarised(work):
        for_work = min(for_work, _SUMMARY_BYTES)
    fit(facts, room - fit(work, for_work))


def _is_summarised(work: list[Entry]) -> bool:
    return bool(work) and all(entry.section == EARLIER for entry in work)


def _work(
    store: Store, project: str, start: Start, settings: Settings, room: int, since: int
) -> tuple[list[Entry], int]:
    """Entries in order of priority, and how many more messages there are."""
    if start.source == FORK:  # It has the whole conversation that it was copied from.
        return [], 0
    own = make_id(SESSION, start.session_id)
    verbatim = settings.context_mode == "full"
    recent = latest_sessions(store, project, _WEIGHED_SESSIONS)
    others = [session for session in recent if session.id != own and session.at >= since]
    chosen = _in_hand(store, project, start, others)
    if chosen and verbatim:
        return _recovery(store, project, chosen, room, since)
    if chosen:
        return [entry for session, why in chosen.items() for entry in summary_entries(store, session, why)], 0
    others = nearest_first(others, start.folder or project)
    hours = settings.context_window_hours
    fresh = [session for session in others if verbatim and session.at > store.now() - hours * _HOUR]
    if all(session.refusal for session in fresh):
        return history_entries(store, others), 0
    real = [session for session in fresh if is_real_work(store, session)]
    chosen = dict.fromkeys([*real, *fresh], f"Work of the last {counted(hours, 'hour')}.")
    entries, unread = _recovery(store, project, chosen, room, since)
    earlier = None if real else next((other for other in others if is_real_work(store, other)), None)
    if earlier:
        entries = summary_entries(store, earlier, "The latest real work; the sessions since were short.") + entries
    return entries, unread


def _scripted_work(store: Store, project: str, start: Start, settings: Settings, room: int, since: int) -> list[Entry]:
    """The recent runs of scripts, in whatever room a person's work has left."""
    if room <= 0 or settings.context_mode != "full" or start.source in (FORK, COMPACT):
        return []
    earliest = max(since, store.now() - settings.context_window_hours * _HOUR)
    in_hand = (make_id(SESSION, start.session_id), make_id(SESSION, start.left))
    runs = latest_sessions(store, project, _RECOVERED_SESSIONS, automated=True)
    fresh = [run for run in runs if run.at > earliest and run.id not in in_hand]
    entries, _ = _recovery(store, project, dict.fromkeys(fresh, "A script's recent run."), room, since)
    return entries


def _in_hand(store: Store, project: str, start: Start, others: list[PastSession]) -> dict[PastSession, str]:
    """The work that a compaction or /clear has just put out of the agent's sight, each with why it is told."""
    wanted = {COMPACT: start.session_id, CLEAR: start.left}.get(start.source)
    session = one_session(store, project, make_id(SESSION, wanted)) if wanted else None
    if not session or session.refusal:
        return {}
    if start.source == COMPACT:
        return {session: "What this session was doing before it was compacted."}
    chosen = {session: "The session that /clear had just ended."}
    if not is_substantial(store, session):
        substantial = next((other for other in others if is_substantial(store, other)), None)
        if substantial:
            chosen[substantial] = "The latest session of more than two exchanges."
    return chosen


def _recovery(
    store: Store, project: str, sessions: dict[PastSession, str], room: int, since: int
) -> tuple[list[Entry], int]:
    """Each session's last exchange first, so that a long one cannot crowd out the others; then the rest."""
    endings = []
    rest = []
    for session, why in list(sessions.items())[:_RECOVERED_SESSIONS]:
        entries = turn_entries(store, project, session, why, room, since)
        if len(entries) > 1 or not since:
            endings += entries[:3]
            rest += entries[3:]
            room -= sum(entry.size for entry in entries if entry.included)
    entries = [*endings, *rest]
    if since:
        return entries, 0
    total = sum(count_messages(store, session) for session in sessions if not session.refusal)
    return entries, total - sum(entry.id[0] == EVENT for entry in entries)


def _left_out(facts: list[Entry], unread_facts: int, work: list[Entry], unread_work: int) -> list[str]:
    def count(entries: list[Entry], kind: str) -> int:
        return sum(entry.refusal == NO_ROOM and entry.id[0] == kind for entry in entries)

    notes = []
    more = count(facts, FACT) + unread_facts
    if more:
        notes.append(f"Left out: {counted(more, 'fact')}; Hindbrain's `facts` and `search` tools have them.")
    if _is_summarised(work):
        notes.append("Hindbrain's `search` tool covers all earlier sessions.")
    else:
        more = count(work, EVENT) + unread_work
        if more:
            notes.append(f"Left out: {counted(more, 'message')}; Hindbrain's `recover` tool pages through them.")
    return notes


def hand_over(home: str, folder: str, session_id: str) -> None:
    private_folder(home, _HANDOFF_FOLDER)
    with open(_handoff_path(home, folder), "w", encoding="utf-8", opener=open_private) as file:
        file.write(session_id)


def just_left(home: str, folder: str) -> str:
    """Empty if there is no fresh note. It is not removed, because each hook of a start reads it."""
    try:
        with open(_handoff_path(home, folder), encoding="utf-8", errors="replace") as file:
            age = abs(time.time() - os.fstat(file.fileno()).st_mtime)
            return file.read(1000) if age < _HANDOFF_SECONDS else ""
    except OSError:
        return ""


def _handoff_path(home: str, folder: str) -> str:
    return os.path.join(home, _HANDOFF_FOLDER, f"{fingerprint(folder):x}")
