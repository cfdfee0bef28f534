CREATE TABLE proposals (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project INTEGER,
    action TEXT NOT NULL,
    finding TEXT NOT NULL,
    targets TEXT NOT NULL,                     -- JSON list of ids
    kept TEXT,                                 -- the fact that stands in for the targets
    reason TEXT NOT NULL,
    state TEXT NOT NULL,                       -- pending, approved or rejected
    created_at INTEGER NOT NULL
);
