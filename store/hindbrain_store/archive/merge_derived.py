"""Merging summaries, lessons and proposals. What can be worked out again travels as a shape, without its words."""

from hindbrain_store.archive.merge import LeftOut, Merge
from hindbrain_store.archive.writing import Line
from hindbrain_store.audit.models import FINDINGS
from hindbrain_store.ids import LESSON, PROPOSAL, SUMMARY, make_id
from hindbrain_store.journal import Change
from hindbrain_store.lessons.models import RECORDED_KINDS
from hindbrain_store.lookup import find
from hindbrain_store.states import ACTIONS, Action, Actor, Finding, LessonKind, ProposalState, Status
from hindbrain_store.store import to_json
from hindbrain_store.summaries.editing import EXTRACT, reword
from hindbrain_store.summaries.tree import KEPT_APART, add_node, get_node
from hindbrain_store.tombstones import Tombstone

_STATES = (ProposalState.PENDING, ProposalState.REJECTED, ProposalState.APPROVED)
"""A later one wins: an approval has had its effect already."""


class DerivedMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge, self._db, self._store = merge, merge.db, merge.store
        self._parents: dict[str, str] = {}
        self._sources: dict[str, list[str]] = {}
        self._wordings: dict[str, tuple[str, str]] = {}

    def take_lesson(self, change: Change, line: Line) -> None:
        if line["form"] == LessonKind.FIX:
            return
        if (
            line["kind"] != "lesson"
            or line["form"] not in RECORDED_KINDS
            or line["status"] not in (Status.ACTIVE, Status.PROPOSED)
        ):
            raise ValueError("not a lesson")
        if not (known := find(self._store, line["id"])):
            key = self._merge.add_record(line, LESSON, project=self._merge.project(line))
            self._merge.insert("lessons", line, record=key)
        elif line["status"] == Status.ACTIVE:
            self._db.update("lessons", known.key, status=Status.ACTIVE)

    def take_summary(self, change: Change, line: Line) -> None:
        merge, summary_id = self._merge, line["id"]
        project, session = merge.project(line), find(self._store, line.get("session", ""))
        if not (summary_id.startswith(SUMMARY) and project):
            raise ValueError("not a summary")
        if merge.tombstone(summary_id) == Tombstone.PURGED or not (line["depth"] or session):
            raise LeftOut
        theirs, sources = merge.columns("summaries", line), list(map(merge.id, line["sources"]))
        if not (known := find(self._store, summary_id)):
            key = add_node(self._store, summary_id, project, line["depth"], session and session.key)
            self._db.update("summaries", key, **theirs | {"sources": to_json(sources)})
            self._db.update("records", key, at=merge.columns("records", line)["at"])
            if session:
                self._db.update("sessions", session.key, summarised_by=0)
        elif theirs.get("dissolved"):
            change.set("summaries", known.key, dissolved=1)
        self._sources[summary_id] = sources
        if "parent" in line:
            self._parents[summary_id] = merge.id(line["parent"])
        if (author := line.get("author", EXTRACT)) != EXTRACT:
            self._wordings[summary_id] = merge.privacy.text(author), merge.privacy.text(line["text"])

    def take_proposal(self, change: Change, line: Line) -> None:
        """The audit finds its own pending ones again, and one that would write a file belongs to its machine."""
        merge, state, action = self._merge, line["state"], line["action"]
        if state not in _STATES or action not in ACTIONS or line["finding"] not in (*FINDINGS, Finding.REQUESTED):
            raise ValueError("not a proposal")
        targets, kept = list(map(merge.id, line["targets"])), merge.id(line.get("kept"))
        local = state == ProposalState.PENDING and (
            line["actor"] == Actor.SYSTEM or action in (Action.ADD, Action.CLUSTER)
        )
        if local or any(merge.tombstone(target) == Tombstone.PURGED for target in (*targets, kept)):
            raise LeftOut
        section = action == Action.CLUSTER and line.get("text", "")
        proposal_id = make_id(PROPOSAL, action, *sorted(targets), int(line["basis"], 16), section)
        if not (known := self._db.row("SELECT key, state FROM proposals WHERE id = ?", proposal_id)):
            place = {"id": proposal_id, "project": merge.project(line), "targets": to_json(targets), "kept": kept}
            merge.insert("proposals", {"reason": "", **line}, **place)
        elif _STATES.index(state) > _STATES.index(known[1]):
            self._db.update("proposals", known[0], state=state)

    def link_summaries(self) -> None:
        """A summary that already has its place in this machine's tree keeps it."""
        for child, parent in self._parents.items():
            above = find(self._store, parent)
            key = KEPT_APART if parent == "none" else above.key if above and above.kind == "summary" else None
            if key is not None:
                self._db.run(
                    "UPDATE summaries SET parent = ? WHERE parent IS NULL"
                    " AND record = (SELECT key FROM records WHERE id = ?)",
                    *(key, child),
                )

    def reword_summaries(self, change: Change) -> None:
        """A person's wording beats a model's. None is taken that may quote something forgotten here."""
        for summary_id, (author, text) in self._wordings.items():
            if (ref := find(self._store, summary_id)) and self._is_all_live(summary_id, set()):
                held_by, held = self._db.rows("SELECT author, text FROM summary_wordings WHERE record = ?", ref.key)[0]
                if held_by == EXTRACT or (author == Actor.PERSON, text) > (held_by == Actor.PERSON, held):
                    reword(change, get_node(self._store, ref.key), text, author)

    def _is_all_live(self, summary_id: str, seen: set[str]) -> bool:
        seen.add(summary_id)
        return all(
            (ref := find(self._store, source))
            and not ref.trashed
            and (source in seen or self._is_all_live(source, seen))
            for source in self._sources.get(summary_id, [])
        )
