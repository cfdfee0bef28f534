-- Times are milliseconds since the epoch. A `key` is local to this file; an `id` is the same on every machine.

CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at INTEGER NOT NULL);

CREATE TABLE properties (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE projects (key INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);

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
    standing TEXT NOT NULL DEFAULT '',         -- 'provisional' from a hook, 'copied' from a fork's replay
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
    input TEXT,                                -- JSON: a tool call's arguments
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

CREATE TABLE facts (
    record INTEGER PRIMARY KEY,                -- `records.at` is when it became true
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    status TEXT NOT NULL,
    origin TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    valid_to INTEGER,
    superseded_by TEXT
);
CREATE INDEX facts_by_status ON facts (status);
CREATE INDEX facts_by_successor ON facts (superseded_by) WHERE superseded_by IS NOT NULL;

CREATE TABLE evidence (
    key INTEGER PRIMARY KEY,
    fact INTEGER NOT NULL,
    at INTEGER NOT NULL,
    quote TEXT NOT NULL,
    event_id TEXT,
    file TEXT,
    line INTEGER
);
CREATE INDEX evidence_by_fact ON evidence (fact);

CREATE TABLE summaries (
    record INTEGER PRIMARY KEY,
    depth INTEGER NOT NULL,
    source_tokens INTEGER NOT NULL,
    sources TEXT NOT NULL                      -- JSON list of ids
);

CREATE TABLE proposals (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project INTEGER,
    action TEXT NOT NULL,
    finding TEXT NOT NULL,
    targets TEXT NOT NULL,                     -- JSON list of ids
    kept TEXT,                                 -- the fact that stands in for the targets
    reason TEXT NOT NULL,
    state TEXT NOT NULL,                       -- pending, approved or rejected
    created_at INTEGER NOT NULL
);

-- The latest forget or restore of each id.
CREATE TABLE tombstones (
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,                       -- trashed or restored
    at INTEGER NOT NULL,
    entry INTEGER                              -- the journal entry; NULL if it came from another machine
);

CREATE TABLE journal (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    project INTEGER,                           -- NULL: global, or several projects
    targets TEXT NOT NULL,                     -- JSON list of ids
    undone INTEGER NOT NULL DEFAULT 0
);
-- Apart from the journal, so that words can be erased while the history of who did what stays.
CREATE TABLE journal_details (entry INTEGER PRIMARY KEY, reason TEXT NOT NULL, changes TEXT NOT NULL);

-- Files that `maintain` reads on in.
CREATE TABLE sources (
    path TEXT NOT NULL UNIQUE,
    format TEXT NOT NULL,                      -- transcript or memory
    project TEXT,
    stamp TEXT,                                -- size and time when last read to the end
    state TEXT                                 -- JSON: where reading stopped; never holds content
);

-- Search. Both indexes are contentless, so removing a record needs the text that was indexed:
-- the triggers leave it in the queue, and writers need know nothing of search.
CREATE VIRTUAL TABLE talk_index USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE tool_index USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO talk_index (talk_index, rank) VALUES ('secure-delete', 1);
INSERT INTO tool_index (tool_index, rank) VALUES ('secure-delete', 1);

CREATE TABLE index_queue (record INTEGER PRIMARY KEY, old_input TEXT, old_text TEXT);

CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
    INSERT INTO index_queue (record) VALUES (new.record);
END;
CREATE TRIGGER text_changed AFTER UPDATE OF input, text ON texts
WHEN old.text IS NOT new.text OR old.input IS NOT new.input BEGIN
    INSERT OR IGNORE INTO index_queue SELECT key, old.input, old.text FROM records WHERE key = old.record AND NOT trashed;
END;
CREATE TRIGGER record_trashed AFTER UPDATE OF trashed ON records WHEN (old.trashed = 0) != (new.trashed = 0) BEGIN
    INSERT OR IGNORE INTO index_queue
    SELECT record, iif(old.trashed, NULL, input), iif(old.trashed, NULL, text) FROM texts WHERE record = old.key;
END;
CREATE TRIGGER record_deleted AFTER DELETE ON records BEGIN
    INSERT OR IGNORE INTO index_queue SELECT record, input, text FROM texts WHERE record = old.key AND NOT old.trashed;
    DELETE FROM texts WHERE record = old.key;
    DELETE FROM facts WHERE record = old.key;
    DELETE FROM evidence WHERE fact = old.key;
    DELETE FROM summaries WHERE record = old.key;
END;
