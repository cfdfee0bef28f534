-- Format 1 believed an agent's claim if it resembled the owner's words. Those now wait for review.
-- This can run again, as it must after an export of format 1 has been merged.
CREATE TEMP TABLE trusted_claims AS
SELECT r.key, r.id FROM facts f CROSS JOIN records r ON r.key = f.record
WHERE origin = 'agent' AND approved_at IS NULL AND closed_at IS NULL AND NOT pinned
    -- The owner also approved one by typing it in, choosing it over another, or having it written to a file.
    AND NOT EXISTS (SELECT 1 FROM evidence WHERE fact = r.key AND speaker = 'user' AND event_id IS NULL)
    AND NOT EXISTS (SELECT 1 FROM facts WHERE superseded_by = r.id AND closed_at IS NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM conflicts WHERE state = 'settled' AND (earlier = r.id OR later = r.id))
    AND NOT EXISTS (SELECT 1 FROM proposals WHERE state = 'approved'
        AND (kept = r.id OR (action = 'ADD' AND instr(targets, r.id))));

-- An anchor is the parse of a fact's text, and makes the resolver believe it. Without it, what the owner said in the
-- same slot is resolved afresh, into facts in the owner's own words.
INSERT OR IGNORE INTO pending (work, item)
SELECT 'replay', other.key FROM trusted_claims claim CROSS JOIN statements own ON own.fact = claim.id
CROSS JOIN statements other ON other.project IS own.project
    AND (other.slot = own.slot OR other.value = own.value OR other.replaces = own.value);
DELETE FROM statements WHERE fact IN (SELECT id FROM trusted_claims) AND shape ->> 'stance' = 'anchor';
DELETE FROM pending WHERE work = 'replay' AND item NOT IN (SELECT key FROM statements);
UPDATE statements SET fact = NULL WHERE fact IN (SELECT id FROM trusted_claims);

UPDATE facts SET status = 'proposed', confidence = 0.6
WHERE record IN (SELECT key FROM trusted_claims) AND status IN ('active', 'disputed');

UPDATE conflicts SET state = 'lapsed'
WHERE state = 'open' AND (earlier IN (SELECT id FROM trusted_claims) OR later IN (SELECT id FROM trusted_claims));
UPDATE facts SET status = 'active' WHERE status = 'disputed' AND NOT EXISTS (
    SELECT 1 FROM records r CROSS JOIN conflicts c ON (c.earlier = r.id OR c.later = r.id)
    WHERE r.key = facts.record AND c.state = 'open');

DROP TABLE trusted_claims;
