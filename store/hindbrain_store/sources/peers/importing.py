"""Recognising another memory tool's database by its tables."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apsw

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.models import ImportResult
from hindbrain_store.sources.peers.facts import import_facts
from hindbrain_store.sources.peers.reading import PeerDatabase
from hindbrain_store.sources.peers.sessions import import_sessions
from hindbrain_store.store import Store

_SESSIONS = {"sdk_sessions": "content_session_id project", "user_prompts": "content_session_id prompt_text"}
_RECALL = _SESSIONS | {"raw_observations": "content_session_id tool_name tool_input tool_response"}
_MEM = _SESSIONS | {"observations": "memory_session_id"}
_MEMORY = {
    "facts": "id predicate object_literal status",
    "entities": "id canonical_name",
    "provenance": "fact_id quote",
}


def import_peer(store: Store, path: Path, project: str | None, result: ImportResult, tick: Callable[[], None]) -> None:
    try:
        with closing(PeerDatabase(path)) as peer:
            tables = peer.tables()
            if "raw_observations" in tables:
                peer.require("claude-recall", _RECALL)
                import_sessions(store, peer, result, tick)
            elif "sdk_sessions" in tables:
                peer.require("claude-mem", _MEM)
                import_sessions(store, peer, result, tick)
            elif {"records", "tombstones"} <= tables:
                raise InvalidInputError(f"{path} is a Hindbrain database; bring it in with `hindbrain backup --merge`")
            elif tables & _MEMORY.keys():
                peer.require("claude_memory", _MEMORY)
                import_facts(store, peer, project, result, tick)
            else:
                raise InvalidInputError(
                    f"{path} is no known memory tool's database: it has no table raw_observations (claude-recall),"
                    " sdk_sessions (claude-mem) or facts (claude_memory)"
                )
    except (apsw.CorruptError, apsw.NotADBError, apsw.CantOpenError, apsw.BusyError, apsw.ReadOnlyError) as error:
        raise InvalidInputError(f"{path} cannot be read: {error}") from error
