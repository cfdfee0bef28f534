"""Earlier work: the latest word for word, the rest from its summaries. Never a tool's output."""

from collections import Counter

from hindbrain_store.base.projects import branch_in, path_in_project
from hindbrain_store.base.text import one_line
from hindbrain_store.context.entries import EARLIER, EXCLUDED, RECENT, Entry, minute
from hindbrain_store.database.pending import Work, pending_sql
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import EDIT_TOOLS
from hindbrain_store.kinds import Kind, Speaker
from hindbrain_store.ledger.told import EXCLUDED_IDS, quoted

_SHORT_SESSION_PROMPTS = 2
_SHORT_SESSION_CALLS = 4
_MESSAGE_BYTES = 2000
_CALLS = 40
_FILES = 8
_COMMANDS = 4
_LEAVES = 2
_SHORT_SESSIONS = 3
_ENDING_BYTES = 600

_VISIBLE = "FROM sessions s WHERE title IS NOT NULL AND NOT trashed"
# A session of nothing but the client's own commands, or of private turns, has nothing to tell.
_SESSIONS = f"""SELECT key, id, title, branch, folder, updated_at, id IN {EXCLUDED_IDS},
    EXISTS (SELECT 1 FROM {EXCLUDED_IDS} JOIN records USING (id) WHERE session = s.key AND kind != 'summary') {_VISIBLE}
    AND EXISTS (SELECT 1 FROM records WHERE session = s.key AND kind IN ('prompt', 'reply', 'tool') AND trashed = 0)"""
_MESSAGES = f"""SELECT id, kind, speaker, at, substr(text, 1, {_MESSAGE_BYTES + 1}), id IN {EXCLUDED_IDS}
    FROM records INDEXED BY records_in_turn CROSS JOIN texts ON record = key
    WHERE session = ? AND thread = '' AND kind IN ('prompt', 'reply') AND trashed = 0 AND NOT rewound
    ORDER BY position DESC LIMIT 2000"""
_TOUCHED = f"""SELECT form, ifnull(input ->> 'file_path', input ->> 'notebook_path'),
    substr(input ->> 'command', 1, 400)
    FROM (SELECT key, form FROM records WHERE session = ? AND kind = 'tool' AND trashed = 0 AND outcome != 'refused'
    AND NOT rewound ORDER BY position DESC LIMIT {_CALLS}) CROSS JOIN texts ON record = key"""
_SUMMARIES = f"""SELECT id, text, id IN {EXCLUDED_IDS} FROM records r CROSS JOIN summary_wordings w ON w.record = r.key
    WHERE session = ? AND kind = 'summary' AND trashed = 0 AND text != ''
    AND (author != 'extract' OR (SELECT version FROM summaries WHERE record = r.key)) ORDER BY at DESC LIMIT ?"""


class PastSession:
    """`withheld` is whether one of its messages is excluded, which its title and summaries may quote."""

    def __init__(
        self,
        key: int,
        session_id: str,
        title: str,
        branch: str | None,
        folder: str,
        at: int,
        excluded: int,
        withheld: int,
    ) -> None:
        self.key = key
        self.id = session_id
        self.branch = branch
        self.folder = folder
        self.at = at
        self.is_elsewhere = False
        """Whether it was on another branch, or in another worktree, than the session that is being told."""
        self.withheld = withheld
        self.title = "A session" if withheld else title
        self.refusal = EXCLUDED if excluded else ""


def latest_sessions(store: Store, project: str, limit: int, *, automated: bool = False) -> list[PastSession]:
    """A person's sessions, or else those that scripts ran."""
    sql = f"{_SESSIONS} AND {store.scope(project, 'project')} AND automated = ? ORDER BY updated_at DESC, key DESC"
    return [PastSession(*row) for row in store.db.rows(f"{sql} LIMIT ?", automated, limit)]


def one_session(store: Store, project: str, session_id: str) -> PastSession | None:
    row = store.db.row(f"{_SESSIONS} AND id = ? AND {store.scope(project, '+project')}", session_id)
    return PastSession(*row) if row else None


def is_substantial(store: Store, session: PastSession) -> bool:
    sql = "SELECT 1 FROM records WHERE session = ? AND kind = 'prompt' AND trashed = 0 LIMIT 1 OFFSET ?"
    return not session.refusal and bool(store.db.value(sql, session.key, _SHORT_SESSION_PROMPTS))


def is_real_work(store: Store, session: PastSession) -> bool:
    """One prompt can set off a great deal."""
    sql = "SELECT 1 FROM records WHERE session = ? AND kind = 'tool' AND trashed = 0 LIMIT 1 OFFSET ?"
    is_busy = bool(store.db.value(sql, session.key, _SHORT_SESSION_CALLS))
    return not session.refusal and (is_busy or is_substantial(store, session))


def nearest_first(sessions: list[PastSession], folder: str) -> list[PastSession]:
    """Those of the branch that is checked out in `folder`; with no branch, those of that folder."""
    branch = branch_in(folder)
    for session in sessions:
        session.is_elsewhere = session.branch != branch if branch and session.branch else session.folder != folder
    return sorted(sessions, key=lambda session: session.is_elsewhere)


def count_messages(store: Store, session: PastSession) -> int:
    sql = "SELECT count(*) FROM records WHERE session = ? AND kind IN ('prompt', 'reply') AND trashed = 0"
    return int(store.db.value(f"{sql} AND NOT rewound", session.key))


def heading(session: PastSession, section: str, why: str, details: str = "") -> Entry:
    about = f"{session.id}, {minute(session.at)}"
    if session.branch:
        about += f", on {session.branch[:60]}"
    title = quoted(f"{one_line(session.title, 100)} [{about}]")
    text = f"### {title}{details}"
    order = (session.is_elsewhere, -session.at, session.key, 0)
    return Entry(session.id, section, text, why, refusal=session.refusal, order=order)


def turn_entries(store: Store, project: str, session: PastSession, why: str, room: int, since: int = 0) -> list[Entry]:
    """The session's heading, then its messages, the latest first: two, or a little more than `room` holds."""
    if session.refusal:
        return [heading(session, RECENT, why)]
    first = heading(session, RECENT, why, _touched(store, project, session))
    return [first, *message_entries(store, session, first, room, since)]


def message_entries(store: Store, session: PastSession, first: Entry, room: int, since: int = 0) -> list[Entry]:
    entries: list[Entry] = []
    before = first
    later_kind = Kind.PROMPT
    for event_id, kind, speaker, at, text, excluded in store.db.stream(_MESSAGES, session.key):
        if (room < 0 and len(entries) >= 2) or at < since:
            break
        closes_turn = later_kind == Kind.PROMPT
        later_kind = kind
        if kind == Kind.REPLY and not closes_turn:  # The last reply says how the turn ended; the others narrate it.
            continue
        whole = text.encode("utf-8", "replace")
        words = quoted(whole[:_MESSAGE_BYTES].decode("utf-8", "ignore"), keep_lines=True)
        rest = f"… [`get` {event_id} has the rest]" if len(whole) > _MESSAGE_BYTES else ""
        line = f"- {speaker_label(kind, speaker)}: {words}{rest}"
        order = (*first.order[:-1], 2, -len(entries))
        entry = Entry(event_id, first.section, line, first.why, order=order)
        entries.append(entry)
        if excluded:
            entry.refusal = EXCLUDED
        else:
            entry.after = before
            before = entry
            room -= entry.size
    return entries


def speaker_label(kind: str, speaker: str) -> str:
    """What the agent is told to call whoever sent a prompt or a reply."""
    if kind == Kind.REPLY:
        return "Agent"
    return "Script" if speaker == Speaker.SCRIPT else "User"


def _touched(store: Store, project: str, session: PastSession) -> str:
    """Lines for the project's files that its last tool calls changed and read, and the commands that they ran."""
    calls = store.db.rows(_TOUCHED, session.key)
    paths = [(tool, path_in_project(path, project, session.folder)) for tool, path, _ in calls if isinstance(path, str)]
    files = [(tool, path[-120:]) for tool, path in paths if path]
    changed = Counter(path for tool, path in files if tool in EDIT_TOOLS)
    read = dict.fromkeys(path for _, path in files if path not in changed)
    commands = (command.strip().partition("\n")[0] for tool, _, command in calls if tool == "Bash" and command)
    ran = [command for command in dict.fromkeys(commands) if command != "hindbrain"][:_COMMANDS]
    groups = (
        ("Changed", [path for path, _ in changed.most_common(_FILES)]),
        ("Read", [*read][: _FILES // 2][::-1]),
        ("Ran", [one_line(command, 70) for command in reversed(ran)]),
    )
    return "".join(f"\n{label}: {quoted(' · '.join(names))}" for label, names in groups if names)


def history_entries(store: Store, sessions: list[PastSession]) -> list[Entry]:
    """Where work stopped: the first of `sessions` that was real work, or failing that, the first few."""
    main = next((session for session in sessions if is_real_work(store, session)), None)
    if main:
        entries = summary_entries(store, main, "The latest real work, on this branch if there is any.")
    else:
        entries = []
        for session in [session for session in sessions if not session.refusal][:_SHORT_SESSIONS]:
            entries += summary_entries(store, session, "A recent short session.", rank=1)
    return entries + [heading(session, EARLIER, "An earlier session.") for session in sessions if session.refusal]


def summary_entries(store: Store, session: PastSession, why: str, rank: int = 0) -> list[Entry]:
    """A heading and the latest summaries. How it ended stands in for a summary that is not made yet."""
    first = heading(session, EARLIER, why)
    first.order = (rank, -session.at, 0)
    if session.refusal:
        return [first]
    entries = [first]
    most = _LEAVES if rank == 0 else 1
    summaries = [] if session.withheld else store.db.rows(_SUMMARIES, session.key, most)
    for summary_id, text, excluded in summaries:
        line = f"- {quoted(text, keep_lines=True)} [{summary_id}]"
        order = (rank, -session.at, 1, -len(entries))
        entry = Entry(summary_id, EARLIER, line, why, refusal=EXCLUDED if excluded else "", order=order)
        entry.after = first
        entries.append(entry)
    if len(entries) == 1 or store.db.value(f"SELECT ? IN {pending_sql(Work.SUMMARIES)}", session.key):
        entries += message_entries(store, session, first, _ENDING_BYTES)
    return entries
