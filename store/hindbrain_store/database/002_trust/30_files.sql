-- Facts from files that the client does not load at a start. Each machine works this out from its own files.
CREATE TABLE unloaded_facts (
    fact INTEGER PRIMARY KEY,
    loading TEXT NOT NULL                      -- on-demand, if the client knows where to find it; else never
);
CREATE TRIGGER unloaded_fact_deleted AFTER DELETE ON facts BEGIN
    DELETE FROM unloaded_facts WHERE fact = old.record;
END;

-- Files are read, and audited, again. `state` stays, since it keeps their facts' ids.
UPDATE sources SET stamp = '' WHERE format IN ('memory', 'instructions', 'repository');
UPDATE properties SET value = 0 WHERE name GLOB 'audited_up_to:*';
