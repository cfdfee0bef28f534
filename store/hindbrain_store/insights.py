"""The figures. Each looks at a span of days that ends with the scope's latest activity, so its cost is bounded."""

from datetime import date, datetime, time, timedelta

from hindbrain_store.base.text import storable
from hindbrain_store.base.times import to_datetime, to_millis
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import EDIT_TOOLS, READ_TOOLS
from hindbrain_store.events.sessions import count_sessions, token_use
from hindbrain_store.facts.reading import count_facts
from hindbrain_store.learning.spending import model_use
from hindbrain_store.lessons.recall import SHOWN, notes_on
from hindbrain_store.lessons.signatures import error_line
from hindbrain_store.models import (
    BusyFile,
    Day,
    FileHistory,
    FileVisit,
    Insights,
    MemoryCost,
    RecurringError,
    Stats,
    TokenUse,
    ToolUse,
)

DAYS = 90
TOP = 10
_EDITS, _FILE_TOOLS = (str(tuple(sorted(tools))) for tools in (EDIT_TOOLS, EDIT_TOOLS | READ_TOOLS))
_PATH = "ifnull(input ->> 'file_path', input ->> 'notebook_path')"
_TOUCHES = (
    f"count(*) FILTER (WHERE form IN {_EDITS} AND outcome = 'ok') AS edits,"
    f" count(*) FILTER (WHERE form NOT IN {_EDITS} AND outcome = 'ok') AS reads"
)
_LOCAL_DAY = "date(at / 1000, 'unixepoch', 'localtime')"


class Period:
    def __init__(self, store: Store, project: str | None, days: int = DAYS) -> None:
        self._store = store
        self._db = store.db
        self._project = project
        sessions = f"{store.scope(project, 's.project')} AND NOT s.trashed"
        latest = self._db.value(f"SELECT max(updated_at) FROM sessions s WHERE {sessions}") or store.now()
        self.last = to_datetime(latest).astimezone().date()
        self.first = max(date(1971, 1, 1), self.last - timedelta(days=min(max(1, days), 36_500) - 1))
        self._since = to_millis(datetime.combine(self.first, time()))
        # Through the sessions, which are few and indexed by time.
        self._sessions = f"{sessions} AND s.updated_at >= {self._since}"
        self._events = (
            f"sessions s CROSS JOIN records r ON r.session = s.key AND r.trashed = 0 AND r.at >= {self._since}"
        )
        self._usage = (
            f"sessions s CROSS JOIN usage u ON u.session = s.key WHERE {self._sessions} AND at >= {self._since}"
        )

    def errors(self, most: int = TOP) -> list[RecurringError]:
        rows = self._db.rows(
            "SELECT count(*), count(DISTINCT f.session), max(r.at), r.id, r.key, f.project, signature FROM failures f"
            f" CROSS JOIN records r ON r.key = f.record WHERE {self._store.scope(self._project, 'f.project')}"
            " AND NOT trashed AND at >= ? GROUP BY f.project, signature HAVING count(*) > 1"
            " ORDER BY 2 DESC, 1 DESC, 3 DESC LIMIT ?",
            *(self._since, most),
        )
        lesson = (
            "SELECT id FROM lessons JOIN records r ON key = record"
            f" WHERE signature = ? AND ifnull(project, ?2) = ?2 AND status != 'proposed' AND {SHOWN}"
        )
        return [
            RecurringError(
                error=error_line(self._db.value("SELECT text FROM texts WHERE record = ?", key)),
                count=count,
                sessions=sessions,
                latest=call,
                lesson=self._db.value(lesson, signature, project),
            )
            for count, sessions, _, call, key, project, signature in rows
        ]

    def files(self, most: int = TOP) -> list[BusyFile]:
        rows = self._db.named_rows(
            f"SELECT {_PATH} AS path, {_TOUCHES}, count(DISTINCT s.key) AS sessions FROM {self._events}"
            f" AND kind = 'tool' AND form IN {_FILE_TOOLS} CROSS JOIN texts ON record = r.key WHERE {self._sessions}"
            " AND typeof(path) = 'text' GROUP BY path HAVING edits + reads"
            " ORDER BY edits DESC, reads DESC, path LIMIT ?",
            most,
        )
        return [BusyFile(**row) for row in rows]

    def days(self) -> list[Day]:
        """Oldest first, quiet ones included."""
        rows = self._db.rows(
            f"SELECT {_LOCAL_DAY}, sum(kind = 'prompt'), sum(kind = 'tool'), sum(outcome = 'failed')"
            f" FROM {self._events} AND kind IN ('prompt', 'tool') WHERE {self._sessions} GROUP BY 1"
        )
        counts = {day: rest for day, *rest in rows}
        tokens: dict[str, int] = dict(
            self._db.rows(
                f"SELECT {_LOCAL_DAY}, sum(input + output + cache_read + cache_write) FROM {self._usage} GROUP BY 1"
            )
        )
        found = []
        for day in (self.first + timedelta(days=step) for step in range((self.last - self.first).days + 1)):
            prompts, calls, failures = counts.get(str(day), (0, 0, 0))
            found.append(
                Day(day=day, prompts=prompts, tool_calls=calls, failures=failures, tokens=tokens.get(str(day), 0))
            )
        return found

    def sessions(self, most: int = TOP) -> list[TokenUse]:
        return self._token_use("ifnull(title, session_id)", "s.id", most)

    def models(self, most: int = TOP) -> list[TokenUse]:
        return self._token_use("u.model", "NULL", most)

    def tools(self, most: int = TOP) -> list[ToolUse]:
        rows = self._db.named_rows(
            "SELECT form AS tool, count(*) AS calls, sum(outcome = 'failed') AS failures,"
            " sum(max(octet_length(text), ifnull(meta ->> 'evicted', 0)) + octet_length(input)) / 4 AS tokens"
            f" FROM {self._events} AND kind = 'tool' AND form != '' CROSS JOIN texts ON record = r.key"
            f" WHERE {self._sessions} GROUP BY form ORDER BY tokens DESC LIMIT ?",
            most,
        )
        return [ToolUse(**row) for row in rows]

    def memory(self) -> MemoryCost:
        # What a subagent is told is logged under `session/agent`.
        ours = f"SELECT session_id FROM sessions s WHERE {self._store.scope(self._project, 's.project')}"
        scope = f"substr(session_id, 1, instr(session_id || '/', '/') - 1) IN ({ours})" if self._project else "1"
        told = self._db.rows(
            f"SELECT event, sum(tokens) FROM told WHERE at >= ? AND {scope} GROUP BY 1 ORDER BY 2 DESC", self._since
        )
        return MemoryCost(injected=dict(told), model=model_use(self._store))

    def _token_use(self, name: str, id: str, most: int) -> list[TokenUse]:
        rows = self._db.named_rows(
            f"SELECT {name} AS name, {id} AS id, sum(input) AS input, sum(output) AS output,"
            " sum(cache_read) AS cache_read, sum(cache_write) AS cache_write,"
            " ifnull(round(total(cache_read) / total(input + cache_read + cache_write), 3), 0) AS cache_hits"
            f" FROM {self._usage} GROUP BY 1, 2 HAVING sum(u.input + u.output + u.cache_read + u.cache_write)"
            " ORDER BY sum(u.input + u.output + u.cache_read + u.cache_write) DESC LIMIT ?",
            most,
        )
        return [TokenUse(**row) for row in rows]


def insights(store: Store, project: str | None, days: int = DAYS) -> Insights:
    period = Period(store, project, days)
    return Insights(
        errors=period.errors(),
        files=period.files(),
        days=period.days(),
        sessions=period.sessions(),
        models=period.models(),
        tools=period.tools(),
        memory=period.memory(),
    )


def file_history(store: Store, project: str | None, path: str) -> FileHistory:
    """`path` is a whole path or an ending of one. Under the project, it also finds the file in worktrees."""
    path = storable(path).replace("\\", "/")
    ending = "/" + (path.removeprefix(f"{project}/") if project else path).removeprefix("./").lstrip("/")
    rows = store.db.rows(
        f"SELECT s.id, ifnull(title, session_id), {_PATH} AS file, {_TOUCHES}, sum(outcome = 'failed'), max(at), r.id,"
        " (SELECT path FROM projects WHERE key = s.project)"
        f" FROM sessions s CROSS JOIN records r ON r.session = s.key AND kind = 'tool' AND r.trashed = 0"
        f" AND form IN {_FILE_TOOLS} CROSS JOIN texts ON record = r.key WHERE {store.scope(project, 's.project')}"
        " AND substr('/' || replace(file, '\\', '/'), -length(?1)) = ?1 GROUP BY s.key, file ORDER BY max(at) DESC",
        ending,
    )
    visits = [
        FileVisit(
            session=session,
            title=title,
            path=file,
            edits=edits,
            reads=reads,
            failures=failed,
            at=to_datetime(at),
            latest=call,
        )
        for session, title, file, edits, reads, failed, at, call, _ in rows
    ]
    places = dict.fromkeys([*((row[-1], row[2]) for row in rows), *([(project, path)] if project else [])])
    return FileHistory(visits=visits, notes=dict(note for place in places for note in notes_on(store, *place)))


def stats(store: Store, project: str | None) -> Stats:
    prompts, replies, calls, failed = store.db.rows(
        f"""SELECT count(*) FILTER (WHERE kind = 'prompt'), count(*) FILTER (WHERE kind = 'reply'),
        count(*) FILTER (WHERE kind = 'tool'), count(*) FILTER (WHERE outcome = 'failed')
        FROM records r WHERE {store.scope(project)} AND NOT trashed"""
    )[0]
    return Stats(
        sessions=count_sessions(store, project),
        prompts=prompts,
        replies=replies,
        tool_calls=calls,
        failed_tool_calls=failed,
        facts=count_facts(store, project),
        tokens=token_use(store, project),
    )
