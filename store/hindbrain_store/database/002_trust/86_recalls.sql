-- What each prompt was not told, and why. It keeps ids and our own words, never a prompt's or a record's.
CREATE TABLE recalls (
    session_id TEXT NOT NULL,                  -- the client's, as in `told`
    at INTEGER NOT NULL,                       -- the same as that of its rows in `told`
    event TEXT NOT NULL,
    prompt TEXT NOT NULL,                      -- its id; empty for a plan
    no_brief TEXT NOT NULL,                    -- why no earlier work was sought, if none was
    near_misses TEXT NOT NULL                  -- JSON list of [id, what held it back, how near it was]
);
CREATE INDEX recalls_by_session ON recalls (session_id);

CREATE TRIGGER recall_session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM recalls WHERE session_id = old.session_id;
END;

-- JSON list of short hashes of the files that the entry named, to see whether the session went on to use them.
ALTER TABLE told ADD COLUMN files TEXT NOT NULL DEFAULT '[]';
