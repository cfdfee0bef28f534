-- owner, agent, other-agent, script, client or tool; '' for a record that is no event.
ALTER TABLE records ADD COLUMN speaker TEXT NOT NULL DEFAULT '';
-- The owner went back to before this event.
ALTER TABLE records ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;
-- A script ran it.
ALTER TABLE sessions ADD COLUMN automated INTEGER NOT NULL DEFAULT 0;

-- Extracts may quote tool output and rewound turns, so they are not told until they have been made again.
UPDATE summaries SET version = 0;

-- A statement acts on beliefs only while its event is the owner's live word. 0.7 is `facts.status.BELIEVED`.
CREATE TRIGGER speaker_corrected AFTER UPDATE OF speaker, rewound ON records
WHEN (old.speaker != new.speaker AND (old.speaker != '' OR old.kind = 'prompt')) OR old.rewound != new.rewound BEGIN
    UPDATE statements SET shape = json_set(shape, '$.firm',
        json(iif(new.speaker = 'owner' AND NOT new.rewound AND words ->> 'confidence' >= 0.7, 'true', 'false')))
    WHERE event_id = new.id AND words IS NOT NULL;
    INSERT OR IGNORE INTO pending (work, item) SELECT 'replay', key FROM statements WHERE event_id = new.id;
    INSERT OR IGNORE INTO pending (work, item) SELECT 'extraction', new.key WHERE new.kind = 'prompt' AND old.speaker != '';
    INSERT OR REPLACE INTO pending (work, item) VALUES ('lessons', new.session), ('summaries', new.session);
END;
