-- The decision log: the events that say what was decided, and why. Its words are read from those events.
CREATE TABLE decisions (
    record INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    source TEXT NOT NULL,                      -- answer, plan or commit
    edits TEXT NOT NULL                        -- JSON list of ids: for each file, a call that carried it out
);
CREATE INDEX decisions_by_session ON decisions (session);
INSERT OR IGNORE INTO pending (work, item) SELECT 'decisions', key FROM sessions;

CREATE TRIGGER decision_source_deleted AFTER DELETE ON records BEGIN
    DELETE FROM decisions WHERE record = old.key;
END;
