-- The latest forget or restore of each id.
CREATE TABLE tombstones (
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,                       -- trashed, restored, or purged, which is final
    at INTEGER NOT NULL,
    entry INTEGER                              -- the journal entry; NULL if it came from another machine
);

CREATE TABLE journal (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    project INTEGER,                           -- NULL: global, or several projects
    targets TEXT NOT NULL,                     -- JSON list of ids
    undone INTEGER NOT NULL DEFAULT 0
);
-- Apart from the journal, so that words can be erased while the history of who did what stays.
CREATE TABLE journal_details (entry INTEGER PRIMARY KEY, reason TEXT NOT NULL, changes TEXT NOT NULL);
