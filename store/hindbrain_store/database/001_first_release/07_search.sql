-- Both indexes are contentless, so removing a record needs what was indexed. The triggers leave that
-- in the queue, and so writers need know nothing of search.
CREATE VIRTUAL TABLE talk_index USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE tool_index USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO talk_index (talk_index, rank) VALUES ('secure-delete', 1);
INSERT INTO tool_index (tool_index, rank) VALUES ('secure-delete', 1);

CREATE TABLE index_queue (record INTEGER PRIMARY KEY, old_project INTEGER, old_input TEXT, old_text TEXT);

CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
    INSERT OR IGNORE INTO index_queue (record) VALUES (new.record);
END;
CREATE TRIGGER text_changed AFTER UPDATE OF input, text ON texts
WHEN old.text IS NOT new.text OR old.input IS NOT new.input BEGIN
    INSERT OR IGNORE INTO index_queue
    SELECT key, project, old.input, old.text FROM records WHERE key = old.record AND NOT trashed;
END;
CREATE TRIGGER record_moved AFTER UPDATE OF trashed, project ON records
WHEN (old.trashed = 0) != (new.trashed = 0) OR old.project IS NOT new.project BEGIN
    INSERT OR IGNORE INTO index_queue
    SELECT record, old.project, input, iif(old.trashed, NULL, text) FROM texts WHERE record = old.key;
END;
CREATE TRIGGER record_deleted AFTER DELETE ON records BEGIN
    INSERT OR IGNORE INTO index_queue
    SELECT record, old.project, input, iif(old.trashed, NULL, text) FROM texts WHERE record = old.key;
    DELETE FROM texts WHERE record = old.key;
END;

-- Unstemmed words and how many records hold each, for completing and correcting.
CREATE TABLE words (word TEXT PRIMARY KEY, records INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE index_sizes (name TEXT, project INTEGER, records INTEGER NOT NULL, PRIMARY KEY (name, project)) WITHOUT ROWID;

-- The vectors themselves are in `vectors`, a sqlite-vec table made once the model's width is known.
CREATE TABLE vector_queue (record INTEGER PRIMARY KEY, at INTEGER NOT NULL);
CREATE INDEX vector_queue_by_time ON vector_queue (at);
CREATE TABLE chunks (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    record INTEGER,                            -- NULL: its vector is to be deleted
    project INTEGER NOT NULL,                  -- 0: global
    signs BLOB NOT NULL                        -- a bit for each number of its vector
);
CREATE INDEX chunks_by_record ON chunks (record);
CREATE INDEX chunks_by_project ON chunks (project, signs);

CREATE INDEX records_in_turn ON records (session, thread, position) WHERE kind IN ('prompt', 'reply');
CREATE INDEX records_everywhere_by_time ON records (at);

CREATE TABLE queries (text TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
