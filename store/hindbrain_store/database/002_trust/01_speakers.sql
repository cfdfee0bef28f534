-- owner, agent, other-agent, script, client or tool; '' for a record that is no event.
ALTER TABLE records ADD COLUMN speaker TEXT NOT NULL DEFAULT '';
-- The owner went back to before this event.
ALTER TABLE records ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;
-- A script ran it.
ALTER TABLE sessions ADD COLUMN automated INTEGER NOT NULL DEFAULT 0;

-- Format 1 does not say who sent a prompt. These wait to be read again.
CREATE INDEX prompts_of_unknown_speakers ON records (session) WHERE kind = 'prompt' AND speaker = '';

-- Extracts may quote tool output and rewound turns, so they are not told until they have been made again.
UPDATE summaries SET version = 0;

-- A statement acts on beliefs only while its event is the owner's live word. 0.7 is `facts.status.BELIEVED`.
CREATE TRIGGER speaker_corrected AFTER UPDATE OF speaker, rewound ON records
WHEN (old.speaker != new.speaker AND (old.speaker != '' OR old.kind = 'prompt')) OR old.rewound != new.rewound BEGIN
    UPDATE statements SET shape = json_set(shape, '$.firm',
        json(iif(new.speaker = 'owner' AND NOT new.rewound AND words ->> 'confidence' >= 0.7, 'true', 'false')))
    WHERE event_id = new.id AND words IS NOT NULL;
    INSERT OR IGNORE INTO unsettled_statements SELECT key FROM statements WHERE event_id = new.id;
    UPDATE sessions SET summarised_by = 0 WHERE key = new.session AND summarised_by != 0;
END;
