"""Merging sessions and their events. Of two accounts of one event, the fuller stays."""

import json
from typing import Any

from hindbrain_store.archive.merge import LeftOut, Merge
from hindbrain_store.archive.writing import Line
from hindbrain_store.capture.record import Note, Sighting
from hindbrain_store.ids import EVENT, SESSION
from hindbrain_store.journal import Change
from hindbrain_store.kinds import EVENT_KINDS, Kind
from hindbrain_store.lookup import Ref, find
from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.tombstones import WITH_SOURCE, Tombstone, mark_purged, purged_key

_UNSURE = (Sighting.PROVISIONAL, Sighting.BORROWED)
_OWNER = "owner"


class SessionMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge, self._db = merge, merge.db
        self._grown: set[int] = set()
        self._listed: set[str] = set()

    def take_session(self, change: Change, line: Line) -> None:
        merge, state = self._merge, self._merge.tombstone(line["id"])
        if not line["id"].startswith(SESSION):
            raise ValueError("not a session")
        self._listed.add(line["id"])
        if known := find(merge.store, line["id"]):
            theirs = merge.columns("sessions", line)
            self._db.run(
                "UPDATE sessions SET started_at = min(started_at, ?1), updated_at = max(updated_at, ?2),"
                " branch = iif(?2 > updated_at, ifnull(?3, branch), ifnull(branch, ?3)),"
                " model = iif(?2 > updated_at, ifnull(?4, model), ifnull(model, ?4)),"
                " forked_from = ifnull(forked_from, ?5), borrowed = max(borrowed, ifnull(?6, 0)),"
                " automated = CASE WHEN ?7 IS NULL OR ?2 < updated_at THEN automated"
                " WHEN ?2 > updated_at THEN ?7 ELSE max(automated, ?7) END WHERE key = ?8",
                *map(theirs.get, ("started_at", "updated_at", "branch", "model", "forked_from", "borrowed")),
                theirs.get("automated"),
                known.key,
            )
        elif state != Tombstone.PURGED:
            # A title follows the live events, and a session in the trash has none to follow.
            standing = {"trashed": True} if state == Tombstone.TRASHED else {"title": None}
            merge.insert("sessions", line, project=merge.project(line), folder=merge.folder(line), **standing)

    def take_event(self, change: Change, line: Line) -> None:
        merge, session = self._merge, self._session(line)
        if line["kind"] not in EVENT_KINDS or (line["kind"] == Kind.TOOL) != isinstance(line.get("input"), dict):
            raise ValueError("not an event")
        theirs = merge.columns("records", line)
        place = {"project": session.project, "session": session.key}
        if (
            known := find(merge.store, theirs["id"])
            or find(merge.store, theirs.get("alias", ""))
            or self._twin(session, theirs)
        ):
            self._complete(known, line, theirs, place)
        elif (
            line["kind"] == Kind.TOOL
            or merge.tombstone(purged_key(session.id, theirs.get("digest", 0))) != Tombstone.PURGED
        ):
            merge.add_record(line, EVENT, trashed=WITH_SOURCE * session.trashed, **place)
            self._grown.add(session.key)
            merge.result.events += 1
        else:  # So that what was derived from it there is left out too.
            mark_purged(merge.store, theirs["id"], change.at)

    def take_usage(self, change: Change, line: Line) -> None:
        session, theirs = self._session(line), {"model": ""} | self._merge.columns("usage", line)
        if key := self._db.value("SELECT rowid FROM usage WHERE id = ?", theirs["id"]):
            self._db.run("UPDATE usage SET output = ?1 WHERE rowid = ?2 AND output < ?1", theirs["output"], key)
        else:
            self._db.insert("usage", session=session.key, **theirs)

    def save(self) -> None:
        """Call before each transaction ends."""
        for session in self._grown:
            title, trashed = self._db.row("SELECT title, trashed FROM sessions WHERE key = ?", session) or (None, True)
            self._db.update("sessions", session, summarised_by=0)
            if not trashed:
                self._merge.result.sessions += bool(refresh_title(self._db, session)) and not title
        self._grown.clear()

    def _session(self, line: Line) -> Ref:
        if (session := find(self._merge.store, line["session"])) and session.kind == "session":
            return session
        raise LeftOut if line["session"] in self._listed else ValueError("not of a known session")

    def _twin(self, session: Ref, theirs: dict[str, Any]) -> Ref | None:
        """One machine has the event from a transcript, and the other only from a hook or another tool."""
        unsure = theirs.get("standing") in _UNSURE
        found = not theirs.get("alias") and self._db.value(
            "SELECT id FROM records WHERE session = ?1 AND digest = ?2 AND kind = ?3 AND thread = ?4 AND alias IS NULL"
            f" AND (standing IN {_UNSURE}) != ?5 AND (kind != 'tool' OR 'borrowed' IN (standing, ?6))"
            " AND abs(at - ?7) < 30000 ORDER BY abs(at - ?7)",
            *(session.key, theirs.get("digest"), theirs["kind"], theirs.get("thread", ""), unsure),
            *(theirs.get("standing"), theirs["at"]),
        )
        return find(self._merge.store, found) if found else None

    def _complete(self, known: Ref, line: Line, theirs: dict[str, Any], place: dict[str, Any]) -> None:
        if known.kind not in EVENT_KINDS:
            raise ValueError("the id is of another kind")
        other_id = next((id for id in (theirs.pop("id"), theirs.pop("alias", None)) if id and id != known.id), None)
        if other_id and not find(self._merge.store, other_id):
            self._db.run("UPDATE records SET alias = ? WHERE key = ? AND alias IS NULL", other_id, known.key)
        *ours, meta = self._db.rows(
            "SELECT form, standing, outcome, meta FROM records JOIN texts ON record = key WHERE key = ?", known.key
        )[0]
        given = [theirs.get(name, "") for name in ("form", "standing", "outcome")]
        their_fullness = _fullness(given, line.get("meta", {}))
        our_fullness = _fullness(ours, json.loads(meta or "{}"))
        self._settle_speaker(known, theirs, as_full=their_fullness >= our_fullness)
        theirs.pop("rewound", None)
        if their_fullness > our_fullness:
            self._db.update("records", known.key, **{"standing": ""} | theirs | place)
            self._db.update("texts", known.key, **self._merge.columns("texts", line))
            self._grown |= {place["session"], known.session or place["session"]}

    def _settle_speaker(self, known: Ref, theirs: dict[str, Any], *, as_full: bool) -> None:
        """In doubt it is not the owner's word. An export of version 1 says nothing of this, and changes nothing."""
        before = self._db.rows("SELECT speaker, rewound FROM records WHERE key = ?", known.key)[0]
        speaker, rewound = before
        if not speaker or (speaker == _OWNER and as_full):
            speaker = theirs.get("speaker") or speaker
        rewound = max(rewound, theirs.get("rewound") or 0)
        if (speaker, rewound) != before:
            self._db.update("records", known.key, speaker=speaker, rewound=rewound)
            self._grown.update(filter(None, [known.session]))


def _fullness(columns: list[str], meta: dict[str, Any]) -> tuple[object, ...]:
    form, standing, outcome = columns
    return (
        form == Note.WITHHELD,
        bool(outcome),
        standing not in _UNSURE,
        standing != Sighting.COPIED,
        bool(form),
        meta.get("parts", 1),
    )
