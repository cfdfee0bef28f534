"""Reading summaries back."""

import json
from collections.abc import Sequence

from hindbrain_store.store import Store, as_list
from hindbrain_store.summaries.models import Summary
from hindbrain_store.text import estimate_tokens
from hindbrain_store.times import to_datetime

_SUMMARIES = """SELECT r.id, depth, text, sources, p.path, s.id, r.at, source_tokens
    FROM json_each(?) wanted JOIN records r ON r.id = wanted.value JOIN summaries m ON m.record = r.key
    JOIN texts t ON t.record = r.key JOIN projects p ON p.key = r.project LEFT JOIN sessions s ON s.key = r.session"""


def summary_ids(store: Store, project: str | None) -> list[str]:
    """Newest first."""
    return store.db.column(
        f"SELECT id FROM summaries CROSS JOIN records r ON key = record WHERE {store.scope(project)} AND NOT trashed"
        " ORDER BY at DESC, key DESC"
    )


def get_summaries(store: Store, ids: Sequence[str]) -> list[Summary]:
    return [
        Summary(
            id=summary_id,
            depth=depth,
            text=text,
            sources=json.loads(sources),
            project=project,
            session=session,
            at=to_datetime(at),
            tokens=estimate_tokens(text),
            source_tokens=source_tokens,
        )
        for summary_id, depth, text, sources, project, session, at, source_tokens in store.db.rows(
            _SUMMARIES, as_list(ids)
        )
    ]
