STILL_OPEN = """state = 'open' AND 2 = (SELECT count(*) FROM records CROSS JOIN facts ON record = key
    WHERE id IN (earlier, later) AND NOT trashed AND status = 'disputed')"""
"""An SQL condition on `conflicts`. It is here because a hook counts them, and cannot afford to import `conflicts`."""

GONE = "(SELECT name FROM stale_facts WHERE fact = f.record AND f.status = 'active' AND NOT f.pinned)"
"""An SQL expression on `facts f`: what it names that its checkout has lost, if that keeps it from being told."""
