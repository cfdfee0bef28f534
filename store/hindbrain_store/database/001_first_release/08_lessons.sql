-- A lesson's `records.form` is its kind: fix (found in the events), solution, pattern or decision (recorded).
CREATE TABLE lessons (
    record INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,                      -- hindbrain, person or agent
    status TEXT NOT NULL,                      -- active, or proposed until a person approves an agent's
    signature INTEGER,                         -- hash of the error that it answers
    details TEXT NOT NULL DEFAULT '{}',        -- JSON: statement, error, command, steps, files, tools, alternatives, outcome
    sources TEXT NOT NULL DEFAULT '[]',        -- JSON list of the events that its words come from
    seen INTEGER NOT NULL DEFAULT 0,
    worked INTEGER NOT NULL DEFAULT 0,
    guarded INTEGER                            -- hash of a command that is known to go wrong
);
CREATE INDEX lessons_by_signature ON lessons (signature);
CREATE INDEX lessons_by_command ON lessons (guarded) WHERE guarded IS NOT NULL;

-- Every failed call that has a signature. It holds no words.
CREATE TABLE failures (
    record INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    project INTEGER NOT NULL,
    signature INTEGER NOT NULL,
    mend INTEGER,                              -- hash of what mended it, if that makes a lesson
    mended_by TEXT                             -- JSON list of ids: the steps, then the call that worked
);
CREATE INDEX failures_by_session ON failures (session);
CREATE INDEX failures_by_signature ON failures (project, signature);

CREATE TABLE lesson_queue (session INTEGER PRIMARY KEY);

CREATE TRIGGER lesson_session_changed AFTER UPDATE OF summarised_by ON sessions WHEN new.summarised_by = 0 BEGIN
    INSERT OR IGNORE INTO lesson_queue VALUES (new.key);
END;
CREATE TRIGGER lesson_deleted AFTER DELETE ON records WHEN old.kind = 'lesson' BEGIN
    DELETE FROM lessons WHERE record = old.key;
END;
