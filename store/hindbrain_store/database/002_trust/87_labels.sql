-- What the owner calls it, which then is its title.
ALTER TABLE sessions ADD COLUMN name TEXT;
ALTER TABLE sessions ADD COLUMN starred INTEGER NOT NULL DEFAULT 0;
-- When either was last changed. In a merge the later wins.
ALTER TABLE sessions ADD COLUMN labelled_at INTEGER;

-- A trigger, so that an undo and a purge are dated too. A merge brings its own date.
CREATE TRIGGER session_labelled AFTER UPDATE OF name, starred ON sessions
WHEN new.labelled_at IS old.labelled_at AND (new.name IS NOT old.name OR new.starred != old.starred) BEGIN
    UPDATE sessions SET labelled_at = max(CAST(unixepoch('subsec') * 1000 AS INTEGER), ifnull(labelled_at, 0) + 1)
    WHERE key = new.key;
    INSERT OR REPLACE INTO pending (work, item) SELECT 'summaries', new.key WHERE new.name IS NOT old.name;
END;
