-- Mined lessons are put out of sight, and with them any proposal to add them to a file, until they have been judged by
-- this format's rules. Those that a person approved into a file stay.
CREATE TEMP TABLE unjudged AS SELECT key FROM lessons JOIN records r ON key = record WHERE form = 'fix' AND NOT EXISTS (
    SELECT 1 FROM proposals WHERE action = 'ADD' AND state = 'approved' AND instr(targets, r.id));
UPDATE records SET trashed = 2 WHERE key IN unjudged AND NOT trashed;
UPDATE lessons SET worked = 0 WHERE record IN unjudged;
DROP TABLE unjudged;

INSERT OR IGNORE INTO pending (work, item) SELECT 'lessons', session FROM failures WHERE mend IS NOT NULL;
UPDATE failures SET mend = NULL, mended_by = NULL;
