-- Old sessions whose tool output has been evicted, as they were then.
CREATE TABLE swept_sessions (session INTEGER PRIMARY KEY, updated_at INTEGER NOT NULL);

CREATE TRIGGER swept_session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM swept_sessions WHERE session = old.key;
END;
