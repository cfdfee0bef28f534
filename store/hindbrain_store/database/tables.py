"""The table of tables: what every column holds, and so how it is filtered, exported, purged and recovered.

A migration that adds a table or a column declares it here too. `vectors` alone is missing: it holds no words, and is
made only once a model's width is known.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hindbrain_store.base.text import Word
from hindbrain_store.kinds import Kind


class Holds(Word):
    """What a column holds. Prose, labels and JSON objects are filtered, and held to the size limit, on import."""

    PROSE = "prose"
    LABEL = "label"  # Prose that only names its row, which is whole without it.
    FIELDS = "fields"  # A JSON object whose keys are ours.
    ARGUMENTS = "arguments"  # A JSON object whose keys are someone else's words too.
    NAME = "name"  # Text that is taken as it is: an id, or a word of a closed set.
    PATH = "path"
    IDS = "ids"  # A JSON list.
    NUMBER = "number"
    TIME = "time"
    HASH = "hash"
    BYTES = "bytes"
    KEY = "key"  # Of a row in this file, so it is never exported as it is.
    PROJECT = "project"  # A project's key, which is rewritten when that project is merged into another.


class Purge(Word):
    """How a forgotten phrase leaves a column that has no `Trace`."""

    WITH_RECORD = "with-record"  # The record is found by it, and goes whole.
    FOLLOWS = "follows"  # It is a copy, which goes when its original does.
    NEVER = "never"  # The words are ours, and are filtered only because an import could claim anything.


@dataclass(frozen=True)
class Trace:
    """How a phrase is erased from a column that can hold it although no record does. All but `noun` are SQL."""

    noun: str
    """What a preview calls it."""
    erase: str | None
    """What is assigned to be rid of it. None deletes the row."""
    only: str = "1"
    read: str | None = None
    """What is searched, if not the column as it stands."""


OBJECTS = (Holds.FIELDS, Holds.ARGUMENTS)
FILTERED = (Holds.PROSE, Holds.LABEL, *OBJECTS)


class Column:
    """It holds prose unless `holds` says otherwise, and whatever holds words must say how it is `purged`.

    `only` is an SQL condition for the records that are found by a `Purge.WITH_RECORD` column.
    """

    def __init__(
        self,
        name: str,
        holds: Holds = Holds.PROSE,
        *,
        purged: Sequence[Purge | Trace] = (),
        exported: bool = True,
        only: str | None = None,
    ) -> None:
        if holds in FILTERED and not purged:
            raise ValueError(f"The column {name} holds words, so say how they are purged")
        self.name = name
        self.holds = holds
        self.purged = purged
        self.exported = exported and holds not in (Holds.KEY, Holds.PROJECT)
        self.only = only


class Table:
    """Columns are exported in the order given.

    `salvaged`: recovery reads its rows out of a damaged file, which needs a rowid.
    `record`: its column with the key of the record that a row belongs to, and `kind`, the kind of those records.
    `project`: SQL for a row's project, where neither its own column nor `record` gives that.
    """

    def __init__(
        self,
        name: str,
        *columns: Column,
        exported: bool = False,
        salvaged: bool = True,
        record: str | None = None,
        kind: Kind | None = None,
        project: str | None = None,
    ) -> None:
        self.name = name
        self.columns = {column.name: column for column in columns}
        self.exported = {column.name: column for column in columns if exported and column.exported}
        self.salvaged = salvaged
        self.record = record
        self.kind = kind
        self._project = project

    def holding(self, *sorts: Holds) -> list[str]:
        return [column.name for column in self.columns.values() if column.holds in sorts]

    def searched(self) -> list[Column]:
        """The columns by which a record is found."""
        return [column for column in self.columns.values() if Purge.WITH_RECORD in column.purged]

    def project_sql(self) -> str:
        """NULL for a row that belongs to no one project."""
        if self._project:
            return self._project
        if self.holding(Holds.PROJECT):
            return self.holding(Holds.PROJECT)[0]
        if self.record:
            return f"(SELECT project FROM records WHERE key = {self.record})"
        return "NULL"


_KEY = Column("key", Holds.KEY)
_ID = Column("id", Holds.NAME)
_AT = Column("at", Holds.TIME)
_PROJECT = Column("project", Holds.PROJECT)
_SESSION = Column("session", Holds.KEY)
_RECORD = Column("record", Holds.KEY)
_FACT = Column("fact", Holds.KEY)
_BRANCH = Column("branch", Holds.LABEL, purged=[Trace("branch name", "branch = NULL")])
_TRASHED = Column("trashed", Holds.NUMBER, exported=False)  # Tombstones carry this.

_EVENTS = (
    Table(
        "sessions",
        _KEY,
        _ID,
        _PROJECT,
        Column("session_id", Holds.NAME),
        Column("agent", Holds.NAME),
        Column("folder", Holds.PATH),
        Column("title", Holds.LABEL, purged=[Trace("title", "title = 'Untitled session'", only="trashed")]),
        Column("work_title", Holds.LABEL, purged=[Trace("title", "work_title = NULL")], exported=False),
        Column(
            "name",
            Holds.LABEL,
            purged=[Trace("session name", "name = NULL, title = iif(title IS NULL, NULL, 'Untitled session')")],
        ),
        Column("starred", Holds.NUMBER),
        Column("labelled_at", Holds.TIME),
        _BRANCH,
        Column("model", Holds.NAME),
        Column("forked_from", Holds.NAME),
        Column("started_at", Holds.TIME),
        Column("updated_at", Holds.TIME),
        Column("borrowed", Holds.NUMBER),
        Column("automated", Holds.NUMBER),
        Column("focused", Holds.NUMBER, exported=False),
        Column("learnt_to", Holds.NUMBER, exported=False),
        _TRASHED,
        exported=True,
    ),
    Table(
        "records",
        _KEY,
        _ID,
        _PROJECT,
        _SESSION,
        Column("alias", Holds.NAME),
        Column("kind", Holds.NAME),
        Column("form", Holds.NAME, purged=[Purge.WITH_RECORD], only="kind = 'tool'"),
        Column("thread", Holds.NAME),
        Column("source_id", Holds.NAME),
        _AT,
        Column("position", Holds.NUMBER),
        Column("standing", Holds.NAME),
        Column("outcome", Holds.NAME),
        Column("relevance", Holds.NUMBER),
        _BRANCH,
        Column("turn", Holds.HASH),
        Column("digest", Holds.HASH),
        Column("speaker", Holds.NAME),
        Column("rewound", Holds.NUMBER),
        _TRASHED,
        exported=True,
    ),
    Table(
        "texts",
        _RECORD,
        Column("meta", Holds.FIELDS, purged=[Purge.WITH_RECORD]),
        Column("input", Holds.ARGUMENTS, purged=[Purge.WITH_RECORD]),
        Column("text", purged=[Purge.WITH_RECORD]),
        exported=True,
        record="record",
    ),
    Table(
        "usage",
        _ID,
        _SESSION,
        _AT,
        Column("model", Holds.NAME),
        Column("input", Holds.NUMBER),
        Column("output", Holds.NUMBER),
        Column("cache_read", Holds.NUMBER),
        Column("cache_write", Holds.NUMBER),
        exported=True,
    ),
    Table(
        "sources",
        Column("path", Holds.PATH),
        Column("format", Holds.NAME),
        Column("project", Holds.PATH),
        Column("stamp", Holds.NAME),
        Column("state", Holds.NAME),
    ),
    Table("swept_sessions", _SESSION, Column("updated_at", Holds.TIME)),
)

_PROJECTS = (
    Table(
        "projects",
        _KEY,
        Column("path", Holds.PATH),
        Column("name", Holds.LABEL, purged=[Trace("project name", "name = NULL")]),
        Column("remote", Holds.PATH),
        exported=True,
        project="key",
    ),
    Table("former_paths", Column("path", Holds.PATH), _PROJECT),
)

_SUMMARIES = (
    Table(
        "revisions",
        _KEY,
        Column("summary", Holds.KEY),
        Column("author", Holds.NAME),
        Column("text", purged=[Trace("wording of a summary", None)]),
        record="summary",
        kind=Kind.SUMMARY,
    ),
    Table(
        "summaries",
        _RECORD,
        Column("depth", Holds.NUMBER),
        Column("part", Holds.NUMBER),
        Column("period", Holds.NAME),
        Column("sources", Holds.IDS),
        Column("withdrawn", Holds.IDS),
        Column("dissolved", Holds.NUMBER),
        Column("events", Holds.NUMBER),
        Column("source_tokens", Holds.NUMBER),
        Column("started_at", Holds.TIME),
        Column("parent", Holds.KEY),
        Column("revision", Holds.KEY),
        Column(
            "extract",
            purged=[
                Trace(  # A live one is made again.
                    "wording of a summary",
                    "extract = '', version = 0, stale = 1",
                    only="(SELECT trashed FROM records WHERE key = record)",
                )
            ],
            exported=False,
        ),
        Column("fallback", purged=[Trace("error message", "fallback = ''")], exported=False),
        Column("version", Holds.NUMBER, exported=False),
        Column("stale", Holds.NUMBER, exported=False),
        exported=True,
        record="record",
        kind=Kind.SUMMARY,
    ),
    Table(
        "session_commits",
        _RECORD,
        _SESSION,
        Column("hash", Holds.NAME),
        Column("subject", purged=[Trace("subject of a commit", None)]),
        Column("at", Holds.TIME),
        Column("from_git", Holds.NUMBER),
        Column("withheld", Holds.NUMBER),
        record="record",
    ),
    Table("revision_sessions", _SESSION, Column("revision", Holds.KEY), salvaged=False),
    Table("revision_holds", _RECORD, Column("revision", Holds.KEY), salvaged=False),
    Table("purged_leaves", _SESSION, Column("part", Holds.NUMBER), Column("sources", Holds.IDS)),
    Table(
        "summary_failures",
        _SESSION,
        Column("version", Holds.NUMBER),
        Column("attempts", Holds.NUMBER),
        Column("error", purged=[Trace("error message", "error = ''")]),
    ),
    Table(
        "model_calls",
        _KEY,
        _AT,
        Column("task", Holds.NAME),
        Column("tokens", Holds.NUMBER),
        Column("problem", purged=[Trace("error message", "problem = 'erased'")]),
    ),
)

_FACTS = (
    Table(
        "facts",
        _RECORD,
        Column("subject", purged=[Purge.WITH_RECORD]),
        Column("predicate", purged=[Purge.NEVER]),
        Column("object", purged=[Purge.WITH_RECORD]),
        Column("status", Holds.NAME),
        Column("origin", Holds.NAME),
        Column("recorded_at", Holds.TIME),
        Column("valid_to", Holds.TIME),
        Column("superseded_by", Holds.NAME),
        Column("negated", Holds.NUMBER),
        Column("reason", purged=[Purge.WITH_RECORD]),
        Column("confidence", Holds.NUMBER),
        Column("pinned", Holds.NUMBER),
        Column("replaces", Holds.NAME),
        Column("approved_at", Holds.TIME),
        Column("closed_at", Holds.TIME),
        exported=True,
        record="record",
        kind=Kind.FACT,
    ),
    Table(
        "evidence",
        _KEY,
        _FACT,
        _AT,
        Column("quote", purged=[Purge.WITH_RECORD]),
        Column("event_id", Holds.NAME),
        Column("file", Holds.PATH),
        Column("line", Holds.NUMBER),
        Column("speaker", Holds.NAME),
        Column("manner", Holds.NAME),
        Column("statement", Holds.KEY),
        Column("commit_line", Holds.LABEL, purged=[Trace("commit subject", "commit_line = NULL")]),
        exported=True,
        record="fact",
        kind=Kind.FACT,
    ),
    Table("fact_history", _FACT, _AT, Column("status", Holds.NAME), Column("valid_to", Holds.TIME), exported=True),
    Table(
        "requests",
        _KEY,
        _RECORD,
        Column("quote", purged=[Purge.FOLLOWS]),
        Column("clause", purged=[Purge.FOLLOWS]),
        Column("mood", Holds.NAME),
        Column("vector", Holds.BYTES),
        salvaged=False,
    ),
    Table("fact_entities", _FACT, Column("entity", Holds.HASH), salvaged=False),
    Table(
        "statements",
        _KEY,
        _PROJECT,
        Column("id", Holds.HASH),
        Column("slot", Holds.HASH),
        Column("value", Holds.HASH),
        Column("replaces", Holds.HASH),
        _AT,
        Column("event_id", Holds.NAME),
        Column("assent_id", Holds.NAME),
        Column("fact", Holds.NAME),
        Column("shape", Holds.FIELDS, purged=[Purge.NEVER]),
        Column(
            "words",
            Holds.FIELDS,
            purged=[
                Trace("branch name", "words = json_set(words, '$.branch', NULL)", read="words ->> 'branch'"),
                Trace("commit subject", "words = json_remove(words, '$.commit')", read="words ->> 'commit'"),
                Trace(
                    "parsed statement",
                    "words = NULL",
                    only="NOT EXISTS (SELECT 1 FROM records WHERE id = statements.fact AND NOT trashed)",
                ),
            ],
        ),
        exported=True,
    ),
    Table(
        "conflicts",
        _KEY,
        _ID,
        _PROJECT,
        Column("earlier", Holds.NAME),
        Column("later", Holds.NAME),
        Column("cause", Holds.NAME),
        Column("state", Holds.NAME),
        Column("opened_at", Holds.TIME),
        exported=True,
    ),
    Table("decisions", _RECORD, _SESSION, Column("source", Holds.NAME), Column("edits", Holds.IDS)),
    Table(
        "edits",
        _RECORD,
        Column("name", Holds.HASH),
        Column("path", Holds.HASH),
        Column("added", Holds.BYTES),
        Column("removed", Holds.BYTES),
    ),
)

_LESSONS = (
    Table(
        "lessons",
        _RECORD,
        Column("origin", Holds.NAME),
        Column("status", Holds.NAME),
        Column("signature", Holds.HASH),
        Column("details", Holds.FIELDS, purged=[Purge.WITH_RECORD]),
        Column("sources", Holds.IDS),
        Column("guarded", Holds.HASH),
        Column("seen", Holds.NUMBER, exported=False),
        Column("worked", Holds.NUMBER, exported=False),
        exported=True,
        record="record",
        kind=Kind.LESSON,
    ),
    Table(
        "failures",
        _RECORD,
        _SESSION,
        _PROJECT,
        Column("signature", Holds.HASH),
        Column("mend", Holds.HASH),
        Column("mended_by", Holds.IDS),
    ),
)

_AUDIT_AND_FILES = (
    Table(
        "proposals",
        _KEY,
        _ID,
        _PROJECT,
        Column("action", Holds.NAME),
        Column("finding", Holds.NAME),
        Column("targets", Holds.IDS),
        Column("kept", Holds.NAME),
        Column("reason", purged=[Trace("proposal", "reason = ''")]),
        Column("text", purged=[Trace("proposal", None)]),
        Column("basis", Holds.HASH),
        Column("actor", Holds.NAME),
        Column("state", Holds.NAME),
        Column("created_at", Holds.TIME),
        Column("file", Holds.PATH, exported=False),
        exported=True,
    ),
    Table(
        "retired_text",
        Column("fact", Holds.NAME),
        Column("file", Holds.PATH),
        Column("heading", purged=[Trace("line taken out of a file", None)]),
        Column("text", purged=[Trace("line taken out of a file", None)]),
        Column("after_line", Holds.HASH),
        Column("gap", Holds.NUMBER),
        Column("lead_in", Holds.HASH),
    ),
    Table("publications", Column("path", Holds.PATH), salvaged=False),
    Table("stale_facts", _FACT, Column("name", purged=[Purge.FOLLOWS]), salvaged=False),
    Table("unloaded_facts", _FACT, Column("loading", Holds.NAME)),
)

_CHANGES = (
    Table(
        "journal",
        _KEY,
        _ID,
        _AT,
        _PROJECT,
        Column("actor", Holds.NAME),
        Column("action", Holds.NAME),
        Column("targets", Holds.IDS),
        Column("undone", Holds.NUMBER),
        salvaged=False,
    ),
    Table(
        "journal_details",
        Column("entry", Holds.KEY),
        Column("changes", purged=[Trace("journal entry", None)]),
        Column("reason", purged=[Trace("journal entry", "reason = ''")]),
        salvaged=False,
        project="(SELECT project FROM journal WHERE key = entry)",
    ),
    Table("tombstones", _ID, Column("state", Holds.NAME), _AT, Column("entry", Holds.KEY), exported=True),
    Table(
        "waiting_phrases",
        Column("entry", Holds.KEY),
        _PROJECT,
        _AT,
        Column("text", purged=[Purge.FOLLOWS]),
        salvaged=False,
    ),
    Table(
        "barred_phrases",
        _PROJECT,
        _AT,
        Column("length", Holds.NUMBER),
        Column("sieve", Holds.NUMBER),
        Column("unspaced", Holds.HASH),
        Column("spaced", Holds.HASH),
        exported=True,
    ),
)

_CONTEXT = (
    Table(
        "told",
        Column("session_id", Holds.NAME),
        Column("record_id", Holds.NAME),
        Column("event", Holds.NAME),
        _AT,
        Column("tokens", Holds.NUMBER),
        Column("compacted", Holds.NUMBER),
        Column("part", Holds.NUMBER),
        Column("why", Holds.NAME),
        Column("files", Holds.IDS),
        salvaged=False,
    ),
    Table(
        "recalls",
        Column("session_id", Holds.NAME),
        _AT,
        Column("event", Holds.NAME),
        Column("prompt", Holds.NAME),
        Column("no_brief", Holds.NAME),
        Column("near_misses", Holds.IDS),
        salvaged=False,
    ),
    Table(
        "stretches",
        _KEY,
        _SESSION,
        _PROJECT,
        Column("ended_at", Holds.TIME),
        Column("last_event", Holds.NAME),
        Column("share_of_edits", Holds.NUMBER),
        Column("quotes", Holds.IDS),
        Column("edits", Holds.IDS),
        salvaged=False,
    ),
    Table(
        "stretch_terms",
        _PROJECT,
        Column("term", Holds.HASH),
        Column("stretch", Holds.KEY),
        Column("weight", Holds.NUMBER),
        salvaged=False,
    ),
    Table("context_choices", _KEY, _ID, Column("excluded", Holds.NUMBER), exported=True),
)

_SEARCH = (
    Table("talk_index", Column("text", purged=[Purge.FOLLOWS]), salvaged=False),
    Table("tool_index", Column("text", purged=[Purge.FOLLOWS]), salvaged=False),
    Table("words", Column("word", purged=[Purge.FOLLOWS]), Column("records", Holds.NUMBER), salvaged=False),
    Table(
        "index_sizes",
        Column("name", Holds.NAME),
        Column("project", Holds.KEY),  # When a project moves, indexing its records again moves these counts.
        Column("records", Holds.NUMBER),
        salvaged=False,
    ),
    Table("chunks", _KEY, _RECORD, _PROJECT, Column("signs", Holds.BYTES), salvaged=False),
    Table("queries", Column("text", purged=[Trace("saved query", None)]), _AT, salvaged=False),
)

_THE_FILE = (
    Table("migrations", Column("name", Holds.NAME), Column("applied_at", Holds.TIME), salvaged=False),
    Table("properties", Column("name", Holds.NAME), Column("value", Holds.NAME), salvaged=False),
    Table(
        "pending",
        Column("work", Holds.NAME),
        Column("item", Holds.KEY),
        _AT,
        Column("old_project", Holds.KEY),
        Column("old_input", Holds.ARGUMENTS, purged=[Purge.FOLLOWS]),
        Column("old_text", purged=[Purge.FOLLOWS]),
        salvaged=False,
    ),
)

_SUBJECTS = (_EVENTS, _PROJECTS, _SUMMARIES, _FACTS, _LESSONS, _AUDIT_AND_FILES, _CHANGES, _CONTEXT, _SEARCH, _THE_FILE)
TABLES = {table.name: table for subject in _SUBJECTS for table in subject}
