-- owner, agent, other-agent, script, client or tool; '' for a record that is no event.
ALTER TABLE records ADD COLUMN speaker TEXT NOT NULL DEFAULT '';
-- The owner went back to before this event.
ALTER TABLE records ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;
-- A script ran it.
ALTER TABLE sessions ADD COLUMN automated INTEGER NOT NULL DEFAULT 0;
