-- The list of sessions says of each row how much is left to do.
CREATE INDEX records_of_todos ON records (session, position) WHERE form IN ('TodoWrite', 'TaskCreate', 'TaskUpdate');
