-- A phrase that was forgotten, until a purge erases it everywhere and this row with it.
CREATE TABLE waiting_phrases (
    entry INTEGER PRIMARY KEY,                 -- the `forget` in the journal
    project INTEGER,                           -- NULL: every project
    at INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE TRIGGER phrase_undone AFTER UPDATE OF undone ON journal WHEN new.undone BEGIN
    DELETE FROM waiting_phrases WHERE entry = new.key;
END;
CREATE TRIGGER phrase_restored AFTER UPDATE OF state ON tombstones WHEN new.state = 'restored' BEGIN
    DELETE FROM waiting_phrases WHERE entry = old.entry;
END;

-- What is kept of a purged phrase, by which a merge knows it.
CREATE TABLE barred_phrases (
    project INTEGER,                           -- NULL: every project
    at INTEGER NOT NULL,
    length INTEGER NOT NULL,                   -- without its spaces
    sieve INTEGER NOT NULL,                    -- one byte of the sum of its characters
    unspaced INTEGER NOT NULL,                 -- hash without its spaces
    spaced INTEGER NOT NULL                    -- hash with them
);
