-- A stretch is the turns of one session that were spent on one task. It keeps no words: only ids, places and hashes.
CREATE TABLE stretches (
    key INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    project INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    last_event TEXT NOT NULL,
    share_of_edits REAL NOT NULL,              -- of the files that its session edited
    quotes TEXT NOT NULL,                      -- JSON list of [event's id, start, length], in order
    edits TEXT NOT NULL                        -- JSON list of [last call's id, hash of its file, calls, hashes of its name]
);
CREATE INDEX stretches_by_session ON stretches (session);
CREATE INDEX stretches_by_time ON stretches (project, ended_at);

CREATE TABLE stretch_terms (
    project INTEGER NOT NULL,
    term INTEGER NOT NULL,                     -- hash of a stem, or of a file's name
    stretch INTEGER NOT NULL,
    weight INTEGER NOT NULL,                   -- in hundredths
    PRIMARY KEY (project, term, stretch)
) WITHOUT ROWID;
CREATE INDEX terms_by_stretch ON stretch_terms (stretch);
INSERT OR IGNORE INTO pending (work, item) SELECT 'stretches', key FROM sessions;

CREATE TRIGGER stretch_deleted AFTER DELETE ON stretches BEGIN
    DELETE FROM stretch_terms WHERE stretch = old.key;
END;
CREATE TRIGGER stretch_session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM stretches WHERE session = old.key;
END;
