-- Times are milliseconds since the epoch. A `key` is local to this file; an `id` is the same on every machine.

CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at INTEGER NOT NULL);

CREATE TABLE properties (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE projects (
    key INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    name TEXT UNIQUE,                          -- given by a person
    remote TEXT                                -- host/owner/name
);
-- Where a project was before it was moved or merged, and where it is on other machines.
CREATE TABLE former_paths (path TEXT NOT NULL UNIQUE, project INTEGER NOT NULL);

CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL,                  -- the client's
    agent TEXT NOT NULL,
    project INTEGER NOT NULL,
    folder TEXT NOT NULL,                      -- where it was launched, and so where it resumes
    title TEXT,                                -- derived; NULL while there is nothing to show
    branch TEXT,
    model TEXT,
    forked_from TEXT,
    started_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    focused INTEGER NOT NULL DEFAULT 0,        -- the latest prompt was about a bug or a design
    summarised_by INTEGER NOT NULL DEFAULT 0,  -- the summariser's version; 0 after any change
    borrowed INTEGER NOT NULL DEFAULT 0,       -- it has had events from another memory tool
    trashed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_project ON sessions (project, updated_at);
CREATE INDEX sessions_by_time ON sessions (updated_at);

-- Events, facts and summaries. Their text is kept apart, so that lists and filters read few pages.
CREATE TABLE records (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    alias TEXT,                                -- its id by the other road, when hook and transcript both saw it
    kind TEXT NOT NULL,
    form TEXT NOT NULL DEFAULT '',             -- a tool's name, or what sort of note or fact it is
    project INTEGER,                           -- NULL: global
    session INTEGER,
    thread TEXT NOT NULL DEFAULT '',           -- a subagent's id
    turn INTEGER,                              -- hash of the client's prompt id
    source_id TEXT,
    at INTEGER NOT NULL,
    position INTEGER NOT NULL DEFAULT 0,       -- order in the session; unlike `at`, never runs backwards
    digest INTEGER,                            -- hash of the content, to pair hook and transcript
    standing TEXT NOT NULL DEFAULT '',         -- 'provisional' from a hook, 'copied' from a fork's replay,
                                               -- 'borrowed' from another memory tool
    outcome TEXT NOT NULL DEFAULT '',          -- tool calls: ok, failed, refused, or '' without a result
    relevance REAL,
    branch TEXT,
    trashed INTEGER NOT NULL DEFAULT 0         -- 1: by itself; 2: along with its source
);
CREATE UNIQUE INDEX records_by_alias ON records (alias) WHERE alias IS NOT NULL;
CREATE INDEX records_by_session ON records (session, kind, trashed, position);
CREATE INDEX records_by_digest ON records (session, digest);
CREATE INDEX records_by_time ON records (project, at);

CREATE TABLE texts (
    record INTEGER PRIMARY KEY,
    meta TEXT,                                 -- JSON
    input TEXT,                                -- JSON: a tool call's arguments, or a topic file's body
    text TEXT NOT NULL                         -- for a tool call, its output
);

CREATE TABLE usage (
    id TEXT NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    at INTEGER NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL
);
CREATE INDEX usage_by_session ON usage (session);

-- Files that `maintain` reads on in.
CREATE TABLE sources (
    path TEXT NOT NULL UNIQUE,
    format TEXT NOT NULL,                      -- transcript or memory
    project TEXT,
    stamp TEXT,                                -- size and time when last read to the end
    state TEXT                                 -- JSON: where reading stopped; never holds content
);
