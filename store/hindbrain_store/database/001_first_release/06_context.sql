-- What each session was given, by id.
CREATE TABLE told (
    session_id TEXT NOT NULL,                  -- the client's: the session may have no row of ours yet
    record_id TEXT NOT NULL,
    event TEXT NOT NULL,
    at INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    compacted INTEGER NOT NULL DEFAULT 0,
    part INTEGER NOT NULL DEFAULT 1,           -- which of a session start's hooks gave it
    why TEXT NOT NULL DEFAULT ''               -- our own words, never the record's
);
CREATE INDEX told_by_session ON told (session_id);
CREATE INDEX told_on_prompts ON told (record_id) WHERE event = 'UserPromptSubmit';

-- A person's choices about what sessions are told.
CREATE TABLE context_choices (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, excluded INTEGER NOT NULL DEFAULT 0);

-- Files that `publish` wrote.
CREATE TABLE publications (path TEXT PRIMARY KEY) WITHOUT ROWID;
