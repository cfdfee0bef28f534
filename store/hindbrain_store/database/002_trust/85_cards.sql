-- A plan's title, a pull request's or a commit's subject, which names the session unless the client has.
ALTER TABLE sessions ADD COLUMN work_title TEXT;

-- What each session's work was committed as.
CREATE TABLE session_commits (
    record INTEGER NOT NULL,                   -- the call that committed it; if found in git, an edit that it holds
    session INTEGER NOT NULL,
    hash TEXT NOT NULL,                        -- '' if git printed none
    subject TEXT NOT NULL,
    at INTEGER NOT NULL,
    from_git INTEGER NOT NULL,                 -- 2 if it is the pull request that merged the commit at `record`
    withheld INTEGER NOT NULL DEFAULT 0        -- its subject has a phrase that was forgotten
);
CREATE INDEX commits_by_session ON session_commits (session);
CREATE INDEX commits_by_record ON session_commits (record);

CREATE TRIGGER commit_source_deleted AFTER DELETE ON records BEGIN
    DELETE FROM session_commits WHERE record = old.key;
END;
