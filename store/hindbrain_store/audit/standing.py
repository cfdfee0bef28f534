"""Which proposals still wait for a person. Hooks count them, so this imports nothing."""

PENDING, APPROVED, REJECTED = "pending", "approved", "rejected"
STANDING = f"""state = '{PENDING}' AND NOT EXISTS (
    SELECT 1 FROM (SELECT value FROM json_each(x.targets) UNION ALL SELECT x.kept WHERE x.kept IS NOT NULL) named
    LEFT JOIN records r ON r.id = named.value LEFT JOIN facts f ON f.record = r.key
    WHERE r.trashed IS NOT 0 OR f.status != 'active' OR (f.pinned AND r.id IS NOT x.kept AND action != 'ADD'))"""
"""An SQL condition on `proposals x`: all that it names is still believed, and nothing it would retire is pinned."""
