-- What the owner's messages ask for, a clause to a row, so that each is parsed and embedded once.
CREATE TABLE requests (
    key INTEGER PRIMARY KEY,
    record INTEGER NOT NULL,
    quote TEXT NOT NULL,                       -- the whole sentence
    clause TEXT NOT NULL,
    mood TEXT NOT NULL,                        -- order or question
    vector BLOB                                -- of the clause, a byte a dimension
);
CREATE INDEX requests_by_record ON requests (record);

INSERT OR IGNORE INTO pending (work, item) SELECT 'requests', key FROM records WHERE kind = 'prompt' OR form = 'refusal';

CREATE TRIGGER request_source_added AFTER INSERT ON records WHEN new.kind = 'prompt' OR new.form = 'refusal' BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('requests', new.key);
END;

CREATE TRIGGER request_source_deleted AFTER DELETE ON records WHEN old.kind = 'prompt' OR old.form = 'refusal' BEGIN
    DELETE FROM requests WHERE record = old.key;
    INSERT OR IGNORE INTO pending (work, item) VALUES ('habits', old.project);
END;

CREATE TRIGGER request_source_changed AFTER UPDATE OF trashed, project, speaker, rewound ON records
WHEN (new.kind = 'prompt' OR new.form = 'refusal')
AND (old.trashed, old.project, old.speaker, old.rewound) IS NOT (new.trashed, new.project, new.speaker, new.rewound) BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('requests', new.key), ('habits', old.project), ('habits', new.project);
    INSERT OR IGNORE INTO pending (work, item)
    SELECT 'examples', fact FROM evidence CROSS JOIN facts ON record = fact WHERE event_id = new.id AND origin = 'repeated';
    DELETE FROM evidence WHERE event_id = new.id AND (new.rewound OR new.speaker != 'owner')
    AND (SELECT origin FROM facts WHERE record = fact) = 'repeated';
END;

CREATE TRIGGER request_source_reworded AFTER UPDATE OF text ON texts
WHEN old.text != new.text AND (SELECT kind = 'prompt' OR form = 'refusal' FROM records WHERE key = new.record) BEGIN
    DELETE FROM requests WHERE record = new.record;
    INSERT OR IGNORE INTO pending (work, item) VALUES ('requests', new.record);
    INSERT OR IGNORE INTO pending (work, item) SELECT 'habits', project FROM records WHERE key = new.record;
    DELETE FROM evidence WHERE event_id = (SELECT id FROM records WHERE key = new.record) AND NOT instr(new.text, quote)
    AND (SELECT origin FROM facts WHERE record = fact) = 'repeated';
END;

CREATE TRIGGER example_deleted AFTER DELETE ON evidence
WHEN (SELECT origin FROM facts WHERE record = old.fact) = 'repeated' BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('examples', old.fact);
END;

CREATE TRIGGER habit_reworded AFTER UPDATE OF meta ON texts
WHEN old.meta IS NOT new.meta AND (SELECT origin FROM facts WHERE record = new.record) = 'repeated' BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('examples', new.record);
END;

-- A belief that comes or goes may be the one that states a habit. 0 stands for every project.
CREATE TRIGGER belief_changed AFTER INSERT ON fact_history BEGIN
    INSERT OR IGNORE INTO pending (work, item) SELECT 'habits', ifnull(project, 0) FROM records WHERE key = new.fact;
END;
CREATE TRIGGER belief_trashed AFTER UPDATE OF trashed ON records WHEN new.kind = 'fact' AND old.trashed != new.trashed BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('habits', ifnull(new.project, 0));
END;
CREATE TRIGGER belief_deleted AFTER DELETE ON records WHEN old.kind = 'fact' BEGIN
    INSERT OR IGNORE INTO pending (work, item) VALUES ('habits', ifnull(old.project, 0));
END;
