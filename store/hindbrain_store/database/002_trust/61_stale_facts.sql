-- Beliefs that name a path or symbol which the checkout has lost. Each machine works this out from its own checkout.
CREATE TABLE stale_facts (
    fact INTEGER PRIMARY KEY,
    name TEXT NOT NULL                         -- as the fact's text has it
);
CREATE TRIGGER stale_fact_deleted AFTER DELETE ON facts BEGIN
    DELETE FROM stale_facts WHERE fact = old.record;
END;
CREATE TRIGGER stale_fact_reworded AFTER UPDATE OF text ON texts BEGIN
    DELETE FROM stale_facts WHERE fact = old.record AND NOT instr(new.text, name);
END;
