"""Following the sessions that are open in a client. No hook brings their tool calls before the turn ends."""

from contextlib import suppress

from hindbrain_store.agents.table import subagent_files
from hindbrain_store.agents.transcripts import read_briefly
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.presence import presences
from hindbrain_store.database.store import Store, as_list

_SECONDS = 0.2
# Gemini CLI names a file by the beginning of the id alone.
_OF_SESSIONS = """SELECT DISTINCT path FROM sessions, sources WHERE id IN (SELECT value FROM json_each(?))
    AND format = 'transcript' AND instr(path, substr(session_id, 1, 8))"""


def read_running(store: Store) -> None:
    """What is left, or goes wrong, is for `maintain`."""
    paths = store.db.column(_OF_SESSIONS, as_list(presences(store.home)))
    subagents = {file for path in paths for file in subagent_files(path)}
    for path in set(paths) - subagents:
        with suppress(OSError, InvalidInputError):
            read_briefly(store, path, _SECONDS)
