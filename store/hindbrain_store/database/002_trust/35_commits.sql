-- The short id and the subject of the commit that wrote, or removed, a line of a file.
ALTER TABLE evidence ADD COLUMN commit_line TEXT;
