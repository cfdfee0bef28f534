"""Merging sessions and events, and the summaries, lessons and proposals that come of them."""

import json
from typing import Any

from hindbrain_store.base.ids import PROPOSAL, SESSION, SUMMARY, make_id
from hindbrain_store.database.pending import session_changed
from hindbrain_store.database.store import to_json
from hindbrain_store.events.record import Sighting
from hindbrain_store.events.session_row import refresh_title
from hindbrain_store.kinds import EVENT_KINDS, Kind, Note, Speaker
from hindbrain_store.ledger.journal import Change
from hindbrain_store.ledger.lookup import Ref, find
from hindbrain_store.ledger.tombstones import WITH_SOURCE, Tombstone, mark_purged, purged_key
from hindbrain_store.models import FINDINGS, RECORDED_KINDS
from hindbrain_store.states import ACTIONS, Action, Actor, Finding, LessonKind, ProposalState, Status
from hindbrain_store.summaries.editing import EXTRACT, reword
from hindbrain_store.summaries.tree import KEPT_APART, add_node, get_node
from hindbrain_store.transfer.export import Line
from hindbrain_store.transfer.merge import LeftOut, Merge

_UNSURE = (Sighting.PROVISIONAL, Sighting.BORROWED)

_PROPOSAL_STATES = (ProposalState.PENDING, ProposalState.REJECTED, ProposalState.APPROVED)
"""A later one wins: an approval has had its effect already."""


class SessionMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self._db = merge.db
        self._grown: set[int] = set()
        self._listed: set[str] = set()

    def take_session(self, change: Change, line: Line) -> None:
        merge = self._merge
        state = self._merge.tombstone(line["id"])
        if not line["id"].startswith(SESSION):
            raise ValueError("not a session")
        self._listed.add(line["id"])
        known = find(merge.store, line["id"])
        if known:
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
            self._take_labels(known.key, theirs)
        elif state != Tombstone.PURGED:
            # A title follows the live events, and a session in the trash has none to follow.
            more = {"trashed": True} if state == Tombstone.TRASHED else {"title": None}
            merge.insert("sessions", line, project=merge.project(line), folder=merge.folder(line), **more)

    def _take_labels(self, session: int, theirs: dict[str, Any]) -> None:
        """The name and the star that were given later win."""
        labelled_at = theirs.get("labelled_at") or 0
        if labelled_at > self._db.value("SELECT ifnull(labelled_at, 0) FROM sessions WHERE key = ?", session):
            labels = {"name": theirs.get("name"), "starred": theirs.get("starred") or 0}
            self._db.update("sessions", session, labelled_at=labelled_at, **labels)
            self._grown.add(session)

    def take_event(self, change: Change, line: Line) -> None:
        merge = self._merge
        session = self._session(line)
        if line["kind"] not in EVENT_KINDS or (line["kind"] == Kind.TOOL) != isinstance(line.get("input"), dict):
            raise ValueError("not an event")
        theirs = merge.columns("records", line)
        place = {"project": session.project, "session": session.key}
        known = (
            find(merge.store, theirs["id"]) or find(merge.store, theirs.get("alias", "")) or self._twin(session, theirs)
        )
        if known:
            self._complete(known, line, theirs, place)
        elif (
            line["kind"] == Kind.TOOL
            or merge.tombstone(purged_key(session.id, theirs.get("digest", 0))) != Tombstone.PURGED
        ):
            trashed = WITH_SOURCE if session.trashed else 0
            merge.add_record(line, trashed=trashed, **place)
            self._grown.add(session.key)
            merge.result.events += 1
        else:  # So that what was derived from it there is left out too.
            mark_purged(merge.store, theirs["id"], change.at)

    def take_usage(self, change: Change, line: Line) -> None:
        session = self._session(line)
        theirs = {"model": ""} | self._merge.columns("usage", line)
        key = self._db.value("SELECT rowid FROM usage WHERE id = ?", theirs["id"])
        if key:
            self._db.run("UPDATE usage SET output = ?1 WHERE rowid = ?2 AND output < ?1", theirs["output"], key)
        else:
            self._db.insert("usage", session=session.key, **theirs)

    def save(self) -> None:
        """Call before each transaction ends."""
        for session in self._grown:
            title, trashed = self._db.row("SELECT title, trashed FROM sessions WHERE key = ?", session) or (None, True)
            session_changed(self._db, session)
            if trashed:
                continue
            new_title = refresh_title(self._db, session)
            if new_title and not title:
                self._merge.result.sessions += 1
        self._grown.clear()

    def _session(self, line: Line) -> Ref:
        session = find(self._merge.store, line["session"])
        if session and session.kind == Kind.SESSION:
            return session
        if line["session"] in self._listed:
            raise LeftOut
        raise ValueError("not of a known session")

    def _twin(self, session: Ref, theirs: dict[str, Any]) -> Ref | None:
        """One machine has the event from a transcript, and the other only from a hook or another tool."""
        if theirs.get("alias"):
            return None
        sighting = theirs.get("standing")
        found = self._db.value(
            "SELECT id FROM records WHERE session = ?1 AND digest = ?2 AND kind = ?3 AND thread = ?4 AND alias IS NULL"
            f" AND (standing IN {_UNSURE}) != ?5 AND (kind != 'tool' OR 'borrowed' IN (standing, ?6))"
            " AND abs(at - ?7) < 30000 ORDER BY abs(at - ?7)",
            session.key,
            theirs.get("digest"),
            theirs["kind"],
            theirs.get("thread", ""),
            sighting in _UNSURE,
            sighting,
            theirs["at"],
        )
        return find(self._merge.store, found) if found else None

    def _complete(self, known: Ref, line: Line, theirs: dict[str, Any], place: dict[str, Any]) -> None:
        if known.kind not in EVENT_KINDS:
            raise ValueError("the id is of another kind")
        their_ids = (theirs.pop("id"), theirs.pop("alias", None))
        other_id = next((each for each in their_ids if each and each != known.id), None)
        if other_id and not find(self._merge.store, other_id):
            self._db.run("UPDATE records SET alias = ? WHERE key = ? AND alias IS NULL", other_id, known.key)
        select = "SELECT form, standing, outcome, meta FROM records JOIN texts ON record = key WHERE key = ?"
        ours = next(self._db.named_rows(select, known.key))
        their_fullness = _fullness(theirs, line.get("meta", {}))
        our_fullness = _fullness(ours, json.loads(ours["meta"] or "{}"))
        self._merge_speaker(known, theirs, as_full=their_fullness >= our_fullness)
        theirs.pop("rewound", None)
        if their_fullness > our_fullness:
            self._db.update("records", known.key, **{"standing": ""} | theirs | place)
            self._db.update("texts", known.key, **self._merge.columns("texts", line))
            self._grown |= {place["session"], known.session or place["session"]}

    def _merge_speaker(self, known: Ref, theirs: dict[str, Any], *, as_full: bool) -> None:
        """In doubt it is not the owner's word. An export of version 1 says nothing of this, and changes nothing."""
        before = self._db.rows("SELECT speaker, rewound FROM records WHERE key = ?", known.key)[0]
        speaker, rewound = before
        if not speaker or (speaker == Speaker.OWNER and as_full):
            speaker = theirs.get("speaker") or speaker
        rewound = max(rewound, theirs.get("rewound") or 0)
        if (speaker, rewound) != before:
            self._db.update("records", known.key, speaker=speaker, rewound=rewound)
            if known.session:
                self._grown.add(known.session)


def _fullness(record: dict[str, Any], meta: dict[str, Any]) -> tuple[object, ...]:
    """Of two accounts of one event, the one for which this is greater is kept."""
    return (
        record.get("form") == Note.WITHHELD,
        bool(record.get("outcome")),
        record.get("standing") not in _UNSURE,
        record.get("standing") != Sighting.COPIED,
        bool(record.get("form")),
        meta.get("parts", 1),
    )


class DerivedMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self._db = merge.db
        self._store = merge.store
        self._parents: dict[str, str] = {}
        self._sources: dict[str, list[str]] = {}
        self._wordings: dict[str, tuple[str, str]] = {}

    def take_lesson(self, change: Change, line: Line) -> None:
        if line["form"] == LessonKind.FIX:
            return
        if (
            line["kind"] != Kind.LESSON
            or line["form"] not in RECORDED_KINDS
            or line["status"] not in (Status.ACTIVE, Status.PROPOSED)
        ):
            raise ValueError("not a lesson")
        known = find(self._store, line["id"])
        if not known:
            key = self._merge.add_record(line, project=self._merge.project(line))
            self._merge.insert("lessons", line, record=key)
        elif line["status"] == Status.ACTIVE:
            self._db.update("lessons", known.key, status=Status.ACTIVE)

    def take_summary(self, change: Change, line: Line) -> None:
        merge = self._merge
        summary_id = line["id"]
        project = merge.project(line)
        session = find(self._store, line.get("session", ""))
        if not (summary_id.startswith(SUMMARY) and project):
            raise ValueError("not a summary")
        if merge.tombstone(summary_id) == Tombstone.PURGED or not (line["depth"] or session):
            raise LeftOut
        theirs = merge.columns("summaries", line)
        sources = list(map(merge.id, line["sources"]))
        known = find(self._store, summary_id)
        if not known:
            session_key = session.key if session else None
            key = add_node(self._store, summary_id, project, line["depth"], session_key)
            self._db.update("summaries", key, **theirs | {"sources": to_json(sources)})
            self._db.update("records", key, at=merge.columns("records", line)["at"])
            if session:
                session_changed(self._db, session.key)
        elif theirs.get("dissolved"):
            change.set("summaries", known.key, dissolved=1)
        self._sources[summary_id] = sources
        if "parent" in line:
            self._parents[summary_id] = merge.id(line["parent"])
        author = line.get("author", EXTRACT)
        if author != EXTRACT:
            if line["text"] is None:
                raise ValueError("a wording without words")
            text = merge.column("revisions", "text", line["text"])
            self._wordings[summary_id] = (merge.privacy.text(author), text)

    def take_proposal(self, change: Change, line: Line) -> None:
        """The audit finds its own pending ones again, and one that would write a file belongs to its machine."""
        merge = self._merge
        state = line["state"]
        action = line["action"]
        if (
            state not in _PROPOSAL_STATES
            or action not in ACTIONS
            or line["finding"] not in (*FINDINGS, Finding.REQUESTED)
        ):
            raise ValueError("not a proposal")
        targets = list(map(merge.id, line["targets"]))
        kept = merge.id(line.get("kept"))
        local = state == ProposalState.PENDING and (
            line["actor"] == Actor.SYSTEM or action in (Action.ADD, Action.EDIT, Action.CLUSTER)
        )
        if local or any(merge.tombstone(target) == Tombstone.PURGED for target in (*targets, kept)):
            raise LeftOut
        section = line.get("text", "") if action == Action.CLUSTER else False  # As the audit hashes it.
        proposal_id = make_id(PROPOSAL, action, *sorted(targets), int(line["basis"], 16), section)
        known = self._db.row("SELECT key, state FROM proposals WHERE id = ?", proposal_id)
        if not known:
            place = {"id": proposal_id, "project": merge.project(line), "targets": to_json(targets), "kept": kept}
            merge.insert("proposals", {"reason": "", **line}, **place)
            return
        key, our_state = known
        if _PROPOSAL_STATES.index(state) > _PROPOSAL_STATES.index(our_state):
            self._db.update("proposals", key, state=state)

    def link_summaries(self) -> None:
        """A summary that already has its place in this machine's tree keeps it."""
        for child, parent in self._parents.items():
            above = find(self._store, parent)
            if parent == "none":
                key = KEPT_APART
            elif above and above.kind == Kind.SUMMARY:
                key = above.key
            else:
                continue
            self._db.run(
                "UPDATE summaries SET parent = ? WHERE parent IS NULL"
                " AND record = (SELECT key FROM records WHERE id = ?)",
                key,
                child,
            )

    def reword_summaries(self, change: Change) -> None:
        """A person's wording beats a model's. None is taken that may quote something forgotten here."""
        for summary_id, (author, text) in self._wordings.items():
            ref = find(self._store, summary_id)
            if ref and self._is_all_live(summary_id, set()):
                held_by, held = self._db.rows("SELECT author, text FROM summary_wordings WHERE record = ?", ref.key)[0]
                if held_by == EXTRACT or (author == Actor.PERSON, text) > (held_by == Actor.PERSON, held):
                    reword(change, get_node(self._store, ref.key), text, author)

    def _is_all_live(self, summary_id: str, seen: set[str]) -> bool:
        seen.add(summary_id)
        for source in self._sources.get(summary_id, []):
            ref = find(self._store, source)
            if not ref or ref.trashed:
                return False
            if source not in seen and not self._is_all_live(source, seen):
                return False
        return True
