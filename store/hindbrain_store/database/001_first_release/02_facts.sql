CREATE TABLE facts (
    record INTEGER PRIMARY KEY,                -- `records.at` is when it became true
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    status TEXT NOT NULL,
    origin TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    valid_to INTEGER,
    superseded_by TEXT,
    negated INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '',
    confidence REAL NOT NULL DEFAULT 1,
    pinned INTEGER NOT NULL DEFAULT 0,
    replaces TEXT,                             -- what a proposed fact would supersede
    approved_at INTEGER,                       -- by a person
    closed_at INTEGER                          -- by a person: no automatic step opens it again
);
CREATE INDEX facts_by_status ON facts (status);
CREATE INDEX facts_by_successor ON facts (superseded_by) WHERE superseded_by IS NOT NULL;

CREATE TABLE evidence (
    key INTEGER PRIMARY KEY,
    fact INTEGER NOT NULL,
    at INTEGER NOT NULL,
    quote TEXT NOT NULL,
    event_id TEXT,
    file TEXT,
    line INTEGER,
    speaker TEXT NOT NULL DEFAULT 'user',
    manner TEXT NOT NULL DEFAULT 'stated',
    statement INTEGER
);
CREATE INDEX evidence_by_fact ON evidence (fact);
CREATE INDEX evidence_by_event ON evidence (event_id) WHERE event_id IS NOT NULL;

-- What was said, as parsed. Replaying a slot's statements in time order gives its facts.
-- Only `words` holds text. A purge empties it and leaves the hashes, so that what was superseded stays so.
CREATE TABLE statements (
    key INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    project INTEGER,
    slot INTEGER NOT NULL,
    value INTEGER NOT NULL,
    replaces INTEGER,
    at INTEGER NOT NULL,
    event_id TEXT,
    assent_id TEXT,                            -- the prompt that agreed to the reply `event_id`
    fact TEXT,
    shape TEXT NOT NULL,                       -- JSON
    words TEXT                                 -- JSON
);
CREATE INDEX statements_by_slot ON statements (slot, project);
CREATE INDEX statements_by_value ON statements (value, project);
CREATE INDEX statements_by_replaced ON statements (replaces, project) WHERE replaces IS NOT NULL;
CREATE INDEX statements_by_event ON statements (event_id) WHERE event_id IS NOT NULL;
CREATE INDEX statements_by_assent ON statements (assent_id) WHERE assent_id IS NOT NULL;
CREATE INDEX statements_by_fact ON statements (fact);

CREATE TABLE conflicts (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project INTEGER,
    earlier TEXT NOT NULL,
    later TEXT NOT NULL,
    cause TEXT NOT NULL,
    state TEXT NOT NULL,                       -- open, settled by a person, or lapsed
    opened_at INTEGER NOT NULL
);
CREATE INDEX conflicts_by_earlier ON conflicts (earlier);
CREATE INDEX conflicts_by_later ON conflicts (later);

CREATE TABLE fact_entities (fact INTEGER, entity INTEGER, PRIMARY KEY (fact, entity)) WITHOUT ROWID;
CREATE INDEX facts_by_entity ON fact_entities (entity);

-- What the store believed, from when.
CREATE TABLE fact_history (fact INTEGER NOT NULL, at INTEGER NOT NULL, status TEXT NOT NULL, valid_to INTEGER);
CREATE INDEX history_by_fact ON fact_history (fact, at);

-- Queues of what must be worked out again.
CREATE TABLE unsettled_statements (statement INTEGER PRIMARY KEY);
CREATE TABLE unsettled_facts (fact INTEGER PRIMARY KEY);

CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT INTO fact_history VALUES (new.record, new.recorded_at, new.status, new.valid_to);
END;
CREATE TRIGGER fact_changed AFTER UPDATE OF status, valid_to ON facts BEGIN
    INSERT INTO fact_history
    SELECT new.record, at, new.status, new.valid_to FROM journal ORDER BY key DESC LIMIT 1;
END;
CREATE TRIGGER fact_ruled AFTER UPDATE OF approved_at, closed_at ON facts BEGIN
    INSERT OR IGNORE INTO unsettled_statements
    SELECT key FROM statements WHERE fact = (SELECT id FROM records WHERE key = new.record);
END;
CREATE TRIGGER fact_source_trashed AFTER UPDATE OF trashed ON records BEGIN
    INSERT OR IGNORE INTO unsettled_statements
    SELECT key FROM statements WHERE event_id = new.id OR assent_id = new.id OR fact = new.id;
    INSERT OR IGNORE INTO unsettled_facts
    SELECT fact FROM evidence WHERE event_id = new.id OR fact = new.key;
END;
CREATE TRIGGER fact_source_deleted AFTER DELETE ON records BEGIN
    INSERT OR IGNORE INTO unsettled_statements
    SELECT key FROM statements WHERE event_id = old.id OR assent_id = old.id OR fact = old.id;
    UPDATE statements SET words = NULL WHERE event_id = old.id OR assent_id = old.id OR fact = old.id;
    INSERT OR IGNORE INTO unsettled_facts SELECT fact FROM evidence WHERE event_id = old.id;
    DELETE FROM evidence WHERE event_id = old.id;
END;
CREATE TRIGGER fact_deleted AFTER DELETE ON records WHEN old.kind = 'fact' BEGIN
    DELETE FROM facts WHERE record = old.key;
    DELETE FROM evidence WHERE fact = old.key;
    DELETE FROM fact_entities WHERE fact = old.key;
    DELETE FROM fact_history WHERE fact = old.key;
    DELETE FROM conflicts WHERE earlier = old.id OR later = old.id;
    UPDATE facts SET superseded_by = NULL WHERE superseded_by = old.id;
END;
