-- This can run again, as it must after an export of format 1 has been merged.
UPDATE records SET speaker = CASE
    WHEN kind = 'reply' THEN 'agent'
    WHEN kind = 'tool' OR form = 'shell-output' THEN 'tool'
    WHEN form IN ('answer', 'command', 'custom-title', 'interrupt', 'refusal', 'shell') THEN 'owner'
    WHEN form IN ('brief', 'compaction', 'plan', 'recap', 'thinking', 'title') THEN 'agent'
    WHEN form = 'observation' THEN 'other-agent'
    ELSE 'client' END
WHERE kind IN ('reply', 'tool', 'note') AND speaker = '';

UPDATE records SET form = 'message', speaker = 'other-agent'
WHERE kind = 'note' AND form = 'notification' AND (SELECT text FROM texts WHERE record = key) LIKE '<teammate-message%';

-- Format 1 does not say who sent a prompt.
INSERT OR IGNORE INTO pending (work, item) SELECT 'speakers', session FROM records WHERE kind = 'prompt' AND speaker = '';
