CREATE TABLE proposals (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,                   -- a hash of what it would do, so a rejected one does not return
    project INTEGER,
    action TEXT NOT NULL,
    finding TEXT NOT NULL,
    targets TEXT NOT NULL,                     -- JSON list of ids
    kept TEXT,                                 -- the fact that stands in for the targets
    reason TEXT NOT NULL,
    text TEXT NOT NULL DEFAULT '',             -- the wording to merge into or add; for CLUSTER, the section
    file TEXT,                                 -- where ADD and CLUSTER write
    basis INTEGER NOT NULL DEFAULT 0,          -- hash of what the targets' files said
    actor TEXT NOT NULL DEFAULT 'hindbrain',
    state TEXT NOT NULL,                       -- pending, approved or rejected
    created_at INTEGER NOT NULL
);

-- What was taken out of a person's files along with a trashed fact, for `restore` to put back.
CREATE TABLE retired_text (
    fact TEXT NOT NULL,
    file TEXT NOT NULL,
    heading TEXT NOT NULL,                     -- the headings that it stood under
    after_line INTEGER,                        -- hash of the line above it; NULL for a whole file
    text TEXT NOT NULL
);
CREATE INDEX retired_by_fact ON retired_text (fact);

CREATE TRIGGER proposed_record_deleted AFTER DELETE ON records WHEN old.kind IN ('fact', 'lesson') BEGIN
    DELETE FROM retired_text WHERE fact = old.id;
    DELETE FROM proposals WHERE kept = old.id OR instr(targets, old.id);
END;
