-- The position up to which a language model has read the session's digest.
ALTER TABLE sessions ADD COLUMN learnt_to INTEGER NOT NULL DEFAULT 0;
INSERT OR IGNORE INTO pending (work, item) SELECT 'learning', key FROM sessions;

DROP TRIGGER distilled_deleted;
DROP TABLE distilled;
