-- What each session was given, by id.
CREATE TABLE told (
    session_id TEXT NOT NULL,                  -- the client's: the session may have no row of ours yet
    record_id TEXT NOT NULL,
    event TEXT NOT NULL,
    at INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    compacted INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX told_by_session ON told (session_id);

-- A person's choices about what sessions are told.
CREATE TABLE context_choices (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, excluded INTEGER NOT NULL DEFAULT 0);
