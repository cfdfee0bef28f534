-- Search. Both indexes are contentless, so removing a record needs the text that was indexed:
-- the triggers leave it in the queue, and writers need know nothing of search.
CREATE VIRTUAL TABLE talk_index USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
CREATE VIRTUAL TABLE tool_index USING fts5 (text, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO talk_index (talk_index, rank) VALUES ('secure-delete', 1);
INSERT INTO tool_index (tool_index, rank) VALUES ('secure-delete', 1);

CREATE TABLE index_queue (record INTEGER PRIMARY KEY, old_input TEXT, old_text TEXT);

CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
    INSERT INTO index_queue (record) VALUES (new.record);
END;
CREATE TRIGGER text_changed AFTER UPDATE OF input, text ON texts
WHEN old.text IS NOT new.text OR old.input IS NOT new.input BEGIN
    INSERT OR IGNORE INTO index_queue SELECT key, old.input, old.text FROM records WHERE key = old.record AND NOT trashed;
END;
CREATE TRIGGER record_trashed AFTER UPDATE OF trashed ON records WHEN (old.trashed = 0) != (new.trashed = 0) BEGIN
    INSERT OR IGNORE INTO index_queue
    SELECT record, iif(old.trashed, NULL, input), iif(old.trashed, NULL, text) FROM texts WHERE record = old.key;
END;
CREATE TRIGGER record_deleted AFTER DELETE ON records BEGIN
    INSERT OR IGNORE INTO index_queue SELECT record, input, text FROM texts WHERE record = old.key AND NOT old.trashed;
    DELETE FROM texts WHERE record = old.key;
END;
