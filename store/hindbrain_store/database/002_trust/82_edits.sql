-- What each tool call wrote, as hashes, by which a commit or a line is traced to its session.
CREATE TABLE edits (
    record INTEGER NOT NULL,
    name INTEGER NOT NULL,                     -- hash of the file's name; 0 for the subject of a commit
    path INTEGER NOT NULL,                     -- hash of its path in the checkout; 0 if that is not known
    added BLOB NOT NULL,                       -- four bytes a line
    removed BLOB NOT NULL
);
CREATE INDEX edits_by_name ON edits (name);
CREATE INDEX edits_by_record ON edits (record);
INSERT OR IGNORE INTO pending (work, item) SELECT 'edits', key FROM sessions;

CREATE TRIGGER edit_source_deleted AFTER DELETE ON records BEGIN
    DELETE FROM edits WHERE record = old.key;
END;
