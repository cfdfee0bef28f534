-- A summary's `records.at` is the end of its span, and its `texts.text` follows `summary_wordings`.
CREATE TABLE summaries (
    record INTEGER PRIMARY KEY,
    depth INTEGER NOT NULL,
    source_tokens INTEGER NOT NULL DEFAULT 0,  -- of all the events beneath it
    sources TEXT NOT NULL DEFAULT '[]',        -- JSON list of ids: a leaf's events, or the summaries condensed
    withdrawn TEXT NOT NULL DEFAULT '[]',      -- JSON list of a leaf's forgotten events, which return to it
    events INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL DEFAULT 0,
    part INTEGER NOT NULL DEFAULT 0,           -- a leaf's number in its session
    parent INTEGER,                            -- NULL: waits to be condensed; 0: a person has kept it apart
    dissolved INTEGER NOT NULL DEFAULT 0,
    extract TEXT NOT NULL DEFAULT '',          -- its wording without a model
    version INTEGER NOT NULL DEFAULT 0,        -- of the summariser that made the extract
    revision INTEGER,                          -- a wording that stands in the extract's place
    fallback TEXT NOT NULL DEFAULT '',         -- why the model's wording was refused
    stale INTEGER NOT NULL DEFAULT 1           -- it and what is above it must be brought up to date
);
CREATE INDEX summaries_by_parent ON summaries (parent, depth);
CREATE INDEX summaries_stale ON summaries (depth) WHERE stale;

-- Wordings by a person or a model. The journal holds only their keys, so their words have this one home.
CREATE TABLE revisions (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    summary INTEGER NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX revisions_by_summary ON revisions (summary);
-- The sessions that a revision may quote, wherever their summaries have moved since.
CREATE TABLE revision_sessions (session INTEGER, revision INTEGER, PRIMARY KEY (session, revision)) WITHOUT ROWID;
CREATE INDEX revision_sessions_by_revision ON revision_sessions (revision);
-- A revision is withheld while one of these records is in the trash, and erased when one is purged.
CREATE TABLE revision_holds (record INTEGER, revision INTEGER, PRIMARY KEY (record, revision)) WITHOUT ROWID;
CREATE INDEX revision_holds_by_revision ON revision_holds (revision);

CREATE VIEW summary_wordings AS
SELECT m.record, ifnull(v.text, m.extract) AS text, ifnull(v.author, 'extract') AS author
FROM summaries m LEFT JOIN revisions v ON v.key = m.revision AND NOT EXISTS (
    SELECT 1 FROM revision_holds h JOIN records r ON r.key = h.record WHERE h.revision = v.key AND r.trashed
);

-- The events of a leaf that was purged, which no other leaf may take up.
CREATE TABLE purged_leaves (session INTEGER, part INTEGER, sources TEXT NOT NULL, PRIMARY KEY (session, part));

CREATE TABLE summary_failures (
    session INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    error TEXT NOT NULL
);

-- Undo writes columns and knows nothing of the tree, so what must follow from a column follows by trigger.
CREATE TRIGGER summary_reworded AFTER UPDATE OF stale, extract ON summaries BEGIN
    UPDATE texts SET text = (SELECT text FROM summary_wordings WHERE record = new.record) WHERE record = new.record;
END;
CREATE TRIGGER summary_changed AFTER UPDATE OF revision, parent, dissolved ON summaries BEGIN
    UPDATE records SET trashed = iif(new.dissolved, 2, 0)
    WHERE key = new.record AND trashed != 1 AND new.dissolved != old.dissolved;
    UPDATE summaries SET stale = 1 WHERE record IN (new.record, old.parent);
END;
CREATE TRIGGER summary_source_trashed AFTER UPDATE OF trashed ON records
WHEN (old.trashed = 0) != (new.trashed = 0) BEGIN
    INSERT OR IGNORE INTO revision_holds
    SELECT new.key, revision FROM revision_sessions JOIN revisions v ON v.key = revision
    WHERE session = new.session AND new.trashed
    AND (new.kind != 'summary' OR (new.trashed = 1 AND (SELECT depth FROM summaries WHERE record = v.summary)));
    UPDATE summaries SET stale = 1 WHERE NOT stale AND record IN (
        SELECT new.key UNION ALL
        SELECT summary FROM revision_holds h JOIN revisions v ON v.key = h.revision WHERE h.record = new.key
    );
END;
-- A condensation has no session to be rebuilt from, so the words of its own leave those above it here.
CREATE TRIGGER condensation_trashed AFTER UPDATE OF trashed ON records
WHEN new.kind = 'summary' AND new.trashed = 1 AND new.session IS NULL
AND EXISTS (SELECT 1 FROM revisions WHERE summary = new.key) BEGIN
    UPDATE summaries SET extract = 'Waiting to be condensed again.', stale = 2 WHERE record IN (
        WITH RECURSIVE above (key) AS (
            SELECT parent FROM summaries WHERE record = new.key
            UNION SELECT parent FROM summaries JOIN above ON record = above.key
        ) SELECT key FROM above
    );
    INSERT OR IGNORE INTO revision_holds
    SELECT new.key, key FROM summaries JOIN revisions ON summary = record WHERE stale AND stale = 2;
    UPDATE summaries SET stale = 1 WHERE stale AND stale = 2;
END;
CREATE TRIGGER summary_source_deleted AFTER DELETE ON records BEGIN
    DELETE FROM revisions WHERE old.trashed AND key IN (SELECT revision FROM revision_holds WHERE record = old.key);
    DELETE FROM revision_holds WHERE record = old.key;
END;
CREATE TRIGGER revision_deleted AFTER DELETE ON revisions BEGIN
    DELETE FROM revision_sessions WHERE revision = old.key;
    DELETE FROM revision_holds WHERE revision = old.key;
    UPDATE summaries SET revision = NULL WHERE record = old.summary AND revision = old.key;
END;
CREATE TRIGGER summary_deleted AFTER DELETE ON records WHEN old.kind = 'summary' BEGIN
    INSERT OR REPLACE INTO purged_leaves
    SELECT old.session, part, sources FROM summaries
    WHERE record = old.key AND old.trashed = 1 AND old.session IN (SELECT key FROM sessions);
    UPDATE summaries SET parent = (SELECT ifnull(parent, iif(old.trashed = 1 OR dissolved, 0, NULL))
        FROM summaries WHERE record = old.key) WHERE parent = old.key;
    UPDATE summaries SET stale = 1 WHERE record = (SELECT parent FROM summaries WHERE record = old.key);
    DELETE FROM summaries WHERE record = old.key;
    DELETE FROM revisions WHERE summary = old.key;
END;
CREATE TRIGGER summarised_session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM purged_leaves WHERE session = old.key;
    DELETE FROM summary_failures WHERE session = old.key;
    DELETE FROM revision_sessions WHERE session = old.key;
END;
