-- A proposal's reason may quote the error of a command, which it names. It goes when that does.
CREATE TRIGGER quoted_call_deleted AFTER DELETE ON records WHEN old.form = 'Bash' BEGIN
    UPDATE proposals SET reason = '' WHERE instr(reason, old.id);
END;
CREATE TRIGGER quoted_call_trashed AFTER UPDATE OF trashed ON records WHEN new.trashed AND new.form = 'Bash' BEGIN
    DELETE FROM proposals WHERE state = 'pending' AND actor = 'hindbrain' AND instr(reason, new.id);
END;
