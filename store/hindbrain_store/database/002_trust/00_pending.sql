-- The one list of work that waits. `database/pending.py` says what each sort of work is, and what its item is.
CREATE TABLE pending (
    work TEXT NOT NULL,
    item INTEGER NOT NULL,
    at INTEGER NOT NULL DEFAULT 0,
    old_project INTEGER,                       -- these three: what the word index holds of a record
    old_input TEXT,
    old_text TEXT,
    PRIMARY KEY (work, item)
) WITHOUT ROWID;
CREATE INDEX pending_vectors ON pending (at) WHERE work = 'vectors';

INSERT INTO pending SELECT 'index', record, 0, old_project, old_input, old_text FROM index_queue;
INSERT INTO pending (work, item, at) SELECT 'vectors', record, at FROM vector_queue;
INSERT INTO pending (work, item)
SELECT 'replay', statement FROM unsettled_statements
UNION SELECT 'evidence', fact FROM unsettled_facts
UNION SELECT 'lessons', session FROM lesson_queue
UNION SELECT 'erasure', 0 FROM properties WHERE name = 'erasure_pending' AND value
UNION SELECT 'upgrade', 0 FROM records WHERE key = (SELECT min(key) FROM records)
UNION SELECT 'extraction', key FROM records
    WHERE key > ifnull((SELECT value FROM properties WHERE name = 'facts read to'), 0)
    AND (kind IN ('prompt', 'fact') OR form IN ('answer', 'refusal'));
DELETE FROM properties WHERE name IN ('erasure_pending', 'facts read to');

DROP TRIGGER lesson_session_changed;
DROP TRIGGER fact_ruled;
DROP TRIGGER fact_source_trashed;
DROP TRIGGER fact_source_deleted;
DROP TRIGGER text_added;
DROP TRIGGER text_changed;
DROP TRIGGER record_moved;
DROP TRIGGER record_deleted;
DROP TABLE index_queue;
DROP TABLE vector_queue;
DROP TABLE unsettled_statements;
DROP TABLE unsettled_facts;
DROP TABLE lesson_queue;
ALTER TABLE sessions DROP COLUMN summarised_by;

CREATE TRIGGER statement_source_added AFTER INSERT ON records
WHEN new.kind IN ('prompt', 'fact') OR new.form IN ('answer', 'refusal') BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('extraction', new.key);
END;

CREATE TRIGGER pending_session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM pending WHERE work IN ('speakers', 'private turns', 'summaries') AND item = old.key;
END;

CREATE TRIGGER fact_ruled AFTER UPDATE OF approved_at, closed_at ON facts BEGIN
    INSERT OR IGNORE INTO pending (work, item)
    SELECT 'replay', key FROM statements WHERE fact = (SELECT id FROM records WHERE key = new.record);
END;

CREATE TRIGGER fact_source_trashed AFTER UPDATE OF trashed ON records BEGIN
    INSERT OR IGNORE INTO pending (work, item)
    SELECT 'replay', key FROM statements WHERE event_id = new.id OR assent_id = new.id OR fact = new.id;
    INSERT OR IGNORE INTO pending (work, item)
    SELECT 'evidence', fact FROM evidence WHERE event_id = new.id OR fact = new.key;
END;

CREATE TRIGGER fact_source_deleted AFTER DELETE ON records BEGIN
    INSERT OR IGNORE INTO pending (work, item)
    SELECT 'replay', key FROM statements WHERE event_id = old.id OR assent_id = old.id OR fact = old.id;
    UPDATE statements SET words = NULL WHERE event_id = old.id OR assent_id = old.id OR fact = old.id;
    INSERT OR IGNORE INTO pending (work, item)
    SELECT 'evidence', fact FROM evidence WHERE event_id = old.id;
    DELETE FROM evidence WHERE event_id = old.id;
END;

CREATE TRIGGER text_added AFTER INSERT ON texts BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('index', new.record);
END;

CREATE TRIGGER text_changed AFTER UPDATE OF input, text ON texts
WHEN old.text IS NOT new.text OR old.input IS NOT new.input BEGIN
    INSERT OR IGNORE INTO pending (work, item, old_project, old_input, old_text)
    SELECT 'index', key, project, old.input, old.text FROM records WHERE key = old.record AND NOT trashed;
END;

CREATE TRIGGER record_moved AFTER UPDATE OF trashed, project ON records
WHEN (old.trashed = 0) != (new.trashed = 0) OR old.project IS NOT new.project BEGIN
    INSERT OR IGNORE INTO pending (work, item, old_project, old_input, old_text)
    SELECT 'index', record, old.project, input, iif(old.trashed, NULL, text) FROM texts WHERE record = old.key;
END;

CREATE TRIGGER record_deleted AFTER DELETE ON records BEGIN
    INSERT OR IGNORE INTO pending (work, item, old_project, old_input, old_text)
    SELECT 'index', record, old.project, input, iif(old.trashed, NULL, text) FROM texts WHERE record = old.key;
    DELETE FROM texts WHERE record = old.key;
END;
