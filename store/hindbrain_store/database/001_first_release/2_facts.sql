CREATE TABLE facts (
    record INTEGER PRIMARY KEY,                -- `records.at` is when it became true
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    status TEXT NOT NULL,
    origin TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    valid_to INTEGER,
    superseded_by TEXT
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
    line INTEGER
);
CREATE INDEX evidence_by_fact ON evidence (fact);

CREATE TRIGGER fact_deleted AFTER DELETE ON records WHEN old.kind = 'fact' BEGIN
    DELETE FROM facts WHERE record = old.key;
    DELETE FROM evidence WHERE fact = old.key;
END;
