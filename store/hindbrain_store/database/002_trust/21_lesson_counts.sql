-- For counting the sessions that were told a lesson, and those that failed all the same.
CREATE INDEX told_lessons ON told (record_id) WHERE record_id GLOB 'l*';
DROP INDEX failures_by_signature;
CREATE INDEX failures_by_signature ON failures (signature, project);
CREATE INDEX failures_by_mend ON failures (project, mend) WHERE mend IS NOT NULL;

-- Errors are keyed anew, so every session that had a failure is read again.
INSERT OR IGNORE INTO pending (work, item)
SELECT DISTINCT 'lessons', session FROM records WHERE kind = 'tool' AND outcome = 'failed';
