CREATE TABLE summaries (
    record INTEGER PRIMARY KEY,
    depth INTEGER NOT NULL,
    source_tokens INTEGER NOT NULL,
    sources TEXT NOT NULL                      -- JSON list of ids
);

CREATE TRIGGER summary_deleted AFTER DELETE ON records WHEN old.kind = 'summary' BEGIN
    DELETE FROM summaries WHERE record = old.key;
END;
