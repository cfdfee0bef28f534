-- Format 1 could not find the prompts of current Codex, and so stored its private turns. Those files are read again.
INSERT OR IGNORE INTO pending (work, item) SELECT 'private turns', key FROM sessions s WHERE agent = 'codex'
AND NOT EXISTS (SELECT 1 FROM records WHERE session = s.key AND kind = 'prompt');

UPDATE sources SET stamp = NULL, state = '{}' WHERE format = 'transcript' AND EXISTS (
    SELECT 1 FROM pending CROSS JOIN sessions ON key = item
    WHERE work = 'private turns' AND sources.path LIKE '%' || session_id || '.jsonl'
);
