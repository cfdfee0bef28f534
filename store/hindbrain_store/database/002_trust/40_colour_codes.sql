-- Colour codes are no longer indexed, so records that have them are indexed again. Taking one out needs the words that
-- went in, and its text gives those once each escape character is a space. In JSON, escaped backslashes are respelt
-- first, so that only real escape characters match.
INSERT OR IGNORE INTO pending (work, item, old_project, old_input, old_text)
SELECT 'index', key, project, input, text FROM records JOIN texts ON record = key
WHERE NOT trashed AND (instr(text, char(27)) OR instr(input, '\u001b'));

UPDATE pending
SET old_text = replace(old_text, char(27), ' '),
    old_input = replace(replace(old_input, '\\', '\u005c'), '\u001b', ' ')
WHERE instr(old_text, char(27)) OR instr(old_input, '\u001b');
