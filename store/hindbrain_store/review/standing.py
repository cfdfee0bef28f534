"""Which proposals still wait for a person. Hooks count them, so this imports nothing."""

STILL_PENDING = """state = 'pending' AND NOT EXISTS (
    SELECT 1 FROM (SELECT value FROM json_each(x.targets) UNION ALL SELECT x.kept WHERE x.kept IS NOT NULL) named
    LEFT JOIN records r ON r.id = named.value LEFT JOIN facts f ON f.record = r.key
    WHERE ifnull(r.trashed, (SELECT s.trashed FROM sessions s WHERE s.id = named.value)) IS NOT 0
    OR (x.finding != 'REQUESTED'
        AND (f.status != 'active' OR (f.pinned AND r.id IS NOT x.kept AND action != 'ADD'))))"""
"""An SQL condition on `proposals x`: all that it names is still believed, and nothing it would retire is pinned.

A request to forget stands as long as all that it names is there.
"""
