-- What the optional model has cost. It holds nothing that the model read or wrote.
CREATE TABLE model_calls (
    key INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    task TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    problem TEXT NOT NULL
);
CREATE INDEX model_calls_by_time ON model_calls (at);

-- Leaves from whose events the model has distilled facts.
CREATE TABLE distilled (summary INTEGER PRIMARY KEY, events INTEGER NOT NULL);

CREATE TRIGGER distilled_deleted AFTER DELETE ON records WHEN old.kind = 'summary' BEGIN
    DELETE FROM distilled WHERE summary = old.key;
END;
