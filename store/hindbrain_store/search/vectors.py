"""Vectors of what people and the agent said, kept in sqlite-vec."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hindbrain_store.database.pending import Work, count_pending, has_pending, mark_done
from hindbrain_store.database.store import Progress, Store, as_list
from hindbrain_store.search.embedder import DOWNLOAD_FAILED, Embedder, lacking_packages, ready_embedder, uses_meaning
from hindbrain_store.search.index import QUEUE_VECTORS
from hindbrain_store.search.query import Scope

if TYPE_CHECKING:
    from hindbrain_store.search.embedder import Vectors

EMBEDDED_WITH = "embedded_with"
_NOT_FETCHED = "The embedding model could not be downloaded, so search is by words alone. Is this machine offline?"
_CHUNK_CHARACTERS = 600
_MAX_CHUNKS = 16
_BATCH = 32
_NEAREST = 200
_RUNNERS_UP = 400
_NARROW_FACTOR = 5
_MOST_THREADS = 4
_LATEST_SESSIONS = 20
_ACTIVITIES = {Work.VECTORS: "Embedding", Work.LATER_VECTORS: "Embedding long texts"}
_TEXTS = "SELECT record, text FROM json_each(?) CROSS JOIN texts ON record = value"
_OF_LATEST_SESSIONS = """SELECT item FROM (SELECT key FROM sessions ORDER BY updated_at DESC LIMIT ?) s
    CROSS JOIN records r ON r.session = s.key CROSS JOIN pending p ON work = 'vectors' AND item = r.key
    ORDER BY p.at DESC"""


def vector_backlog(store: Store) -> int:
    return count_pending(store.db, Work.VECTORS) + count_pending(store.db, Work.LATER_VECTORS)


def has_vectors(store: Store) -> bool:
    return bool(store.property(EMBEDDED_WITH) == store.settings.embedding_model)


def embed_latest_sessions(store: Store, progress: Progress) -> None:
    """So that after an import, meaning need not wait for all the other work."""
    embedder = _prepared_embedder(store)
    if embedder:
        keys = store.db.column(_OF_LATEST_SESSIONS, _LATEST_SESSIONS)
        _embed(store, embedder, Work.VECTORS, keys, progress)


def embed_pending(store: Store, progress: Progress) -> list[str]:
    """The first chunk of every record, newest first, and then the rest. Returns what went wrong."""
    drop_stale_vectors(store)
    if has_vectors(store) and not (has_pending(store.db, Work.VECTORS) or has_pending(store.db, Work.LATER_VECTORS)):
        return []
    embedder = _prepared_embedder(store)
    if not embedder:
        return [_NOT_FETCHED] if uses_meaning(store.settings) and store.property(DOWNLOAD_FAILED) else []
    for work in _ACTIVITIES:
        keys = store.db.column("SELECT item FROM pending WHERE work = ? ORDER BY at DESC", work)
        _embed(store, embedder, work, keys, progress)
    return []


def _prepared_embedder(store: Store) -> Embedder | None:
    embedder = ready_embedder(store.settings)
    if embedder:
        load_extension(store)
        if not has_vectors(store):
            _start_afresh(store, embedder)
    return embedder


def _embed(store: Store, embedder: Embedder, work: Work, keys: list[int], progress: Progress) -> None:
    """Each batch is saved, so it can be stopped at any point."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        for done in range(0, len(keys), _BATCH):
            progress(_ACTIVITIES[work], done, len(keys))
            rows = store.db.rows(_TEXTS, as_list(keys[done : done + _BATCH]))
            chunks = [chunks_of(text) for _, text in rows]
            wanted = [each[:1] if work == Work.VECTORS else each[1:] for each in chunks]
            embedded = list(threads.map(embedder.embed, wanted))
            with store.db.transaction():
                for (key, text), vectors, all_chunks in zip(rows, embedded, chunks, strict=True):
                    _save(store, work, key, text, vectors, has_more=work == Work.VECTORS and len(all_chunks) > 1)


def drop_stale_vectors(store: Store) -> None:
    stale = store.db.column("SELECT key FROM chunks WHERE record IS NULL")
    if stale and lacking_packages():
        _discard_vectors(store)
    elif stale:
        load_extension(store)
        with store.db.transaction():
            for key in stale:
                store.db.run("DELETE FROM vectors WHERE rowid = ?; DELETE FROM chunks WHERE key = ?", key, key)


def _discard_vectors(store: Store) -> None:
    """The store has come from a Python that had sqlite-vec. Without it, one vector can be erased only with all."""
    with store.db.transaction():
        for table in store.db.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'vectors_*'"):
            store.db.run(f"DELETE FROM {table}")
        store.db.run("DELETE FROM chunks")
        store.set_property(EMBEDDED_WITH, None)


def nearest(store: Store, vector: Vectors, scope: Scope) -> list[tuple[int, int | None, float]]:
    """Key, session and cosine similarity of the records in scope that are nearest, each by its best chunk."""
    load_extension(store)
    wanted = _NEAREST * _NARROW_FACTOR if scope.narrow else _NEAREST
    # Comparing signs is six times faster than comparing vectors, and good enough to draw up a shortlist.
    found: dict[int, float] = dict(
        store.db.rows(
            f"""SELECT key, 1 - vec_distance_cosine(embedding, vec_int8(?)) AS similarity FROM (
                SELECT key FROM chunks INDEXED BY chunks_by_project WHERE {scope.project_condition}
                ORDER BY vec_distance_hamming(vec_bit(signs), vec_bit(?)) LIMIT ?)
            CROSS JOIN vectors ON vectors.rowid = key ORDER BY similarity DESC LIMIT ?""",
            _quantised(vector),
            _signs(vector),
            wanted + _RUNNERS_UP,
            wanted,
        )
    )
    best: dict[int, tuple[int, int | None, float]] = {}
    for chunk, key, session in store.db.rows(
        "SELECT c.key, r.key, r.session FROM json_each(?) CROSS JOIN chunks c ON c.key = value"
        f" CROSS JOIN records r ON r.key = c.record WHERE {scope.condition}",
        as_list(found),
    ):
        best.setdefault(key, (key, session, found[chunk]))
    return list(best.values())


def vector_of(store: Store, record_id: str, text: str) -> Vectors | None:
    """A record's first vector, of unit length: the stored one, or else made now. None without a model."""
    chunk = store.db.value("SELECT min(c.key) FROM records r JOIN chunks c ON record = r.key WHERE id = ?", record_id)
    if not (chunk and uses_meaning(store.settings) and has_vectors(store)):
        embedder = ready_embedder(store.settings)
        return embedder.embed([text])[0] if embedder else None
    import numpy as np

    load_extension(store)
    stored = store.db.value("SELECT embedding FROM vectors WHERE rowid = ?", chunk)
    vector = np.frombuffer(stored, np.int8).astype(np.float32)
    return vector / np.linalg.norm(vector)


def chunks_of(text: str) -> list[str]:
    """Pieces that end at sentences or lines where they can. Code blocks are left to the word index."""
    prose = re.sub(r"(?ms)^\s*```.*?^\s*```", "\n", text[: _CHUNK_CHARACTERS * _MAX_CHUNKS * 4]).strip() or text
    chunks: list[str] = []
    while prose and len(chunks) < _MAX_CHUNKS:
        end = _chunk_end(prose)
        chunks.append(prose[:end].strip())
        prose = prose[end:].lstrip()
    return chunks


def _chunk_end(prose: str) -> int:
    if len(prose) <= _CHUNK_CHARACTERS:
        return len(prose)
    for mark in ("\n\n", "\n", ". ", "。", " "):
        cut = prose.rfind(mark, _CHUNK_CHARACTERS // 2, _CHUNK_CHARACTERS)
        if cut > 0:
            return cut + 1
    return _CHUNK_CHARACTERS


def load_extension(store: Store) -> None:
    """By its path: importing `sqlite_vec` would bring in numpy."""
    connection = store.db.connection
    if not store.db.value("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'"):
        spec = find_spec("sqlite_vec")
        assert spec and spec.origin
        connection.enable_load_extension(True)
        connection.load_extension(os.path.join(os.path.dirname(spec.origin), "vec0"))
        connection.enable_load_extension(False)


def _start_afresh(store: Store, embedder: Embedder) -> None:
    width = embedder.embed(["width"]).shape[1]
    with store.db.transaction():
        store.db.run(
            f"""DROP TABLE IF EXISTS vectors; DELETE FROM chunks;
            DELETE FROM pending WHERE work IN ('vectors', 'later vectors');
            CREATE VIRTUAL TABLE vectors USING vec0 (embedding int8[{width}], chunk_size=32);
            {QUEUE_VECTORS}"""
        )
        store.set_property(EMBEDDED_WITH, store.settings.embedding_model)


def _save(store: Store, work: Work, key: int, text: str, vectors: Vectors, *, has_more: bool) -> None:
    # It may have been changed or purged while it was being embedded.
    project = store.db.value(
        "SELECT ifnull(project, 0) FROM pending JOIN texts ON record = item JOIN records ON key = item"
        " WHERE work = ? AND item = ? AND text = ?",
        work,
        key,
        text,
    )
    if project is not None:
        for vector in vectors:
            chunk = store.db.insert("chunks", record=key, project=project, signs=_signs(vector))
            store.db.run("INSERT INTO vectors (rowid, embedding) VALUES (?, vec_int8(?))", chunk, _quantised(vector))
        if has_more:
            store.db.run(
                "UPDATE OR REPLACE pending SET work = ? WHERE work = ? AND item = ?", Work.LATER_VECTORS, work, key
            )
        else:
            mark_done(store.db, work, key)


def _signs(vector: Vectors) -> bytes:
    import numpy as np

    return np.packbits(vector > 0).tobytes()


def _quantised(vector: Vectors) -> bytes:
    """Cosine distance ignores length, so each vector may use the whole range."""
    return bytes((vector * (127 / (abs(vector).max() or 1))).round().astype("int8").tobytes())
