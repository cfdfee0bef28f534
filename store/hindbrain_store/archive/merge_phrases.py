"""Keeping forgotten phrases out of a merge, in records that this machine never had."""

from collections.abc import Callable

from hindbrain_store.archive.merge import LeftOut, Merge
from hindbrain_store.archive.writing import Line
from hindbrain_store.forgetting.phrases import HashedPhrase
from hindbrain_store.forgetting.spellings import flattened
from hindbrain_store.forgetting.traces import in_scope, records_holding
from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.forgetting.waiting import bar, waiting_phrases
from hindbrain_store.journal import Change
from hindbrain_store.lookup import find
from hindbrain_store.summaries.editing import EXTRACT
from hindbrain_store.text import counted
from hindbrain_store.times import parse_timestamp

_RECORD_WORDS = ("text", "meta", "subject", "object", "reason", "details")
_WORDED = ("project", "session", "event", "fact", "statement", "proposal", "lesson", "summary")
_MAX_LENGTH = 1_000_000


class PhraseMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self._store = merge.store
        rows = merge.db.rows("SELECT project, at, length, sieve, unspaced, spaced FROM barred_phrases")
        self._barred = [(project, at, HashedPhrase(*hashes)) for project, at, *hashes in rows]
        self._barred_there: set[int] = set()
        self._last_key = merge.db.value("SELECT ifnull(max(key), 0) FROM records")

    def take(self, change: Change, line: Line) -> None:
        theirs = self._merge.columns("barred_phrases", line)
        at = theirs.pop("at")
        phrase = HashedPhrase(**theirs)
        if not (isinstance(phrase.length, int) and 0 < phrase.length < _MAX_LENGTH and phrase.sieve in range(256)):
            raise ValueError("not the hash of a phrase")
        self._barred_there.add(phrase.spaced)
        bar(self._store, phrase, self._merge.project(line), at)

    def admitted(self, line: Line) -> Line:
        """The line without the labels that hold a purged phrase. Raises `LeftOut` if its own words do."""
        if not self._barred or line["type"] not in _WORDED:
            return line
        holds = self._test_for(line)
        line = {
            name: value for name, value in line.items() if name not in ("branch", "title", "name") or not holds(value)
        }
        match line["type"]:
            case "statement" if line.get("words"):
                if holds(line["words"].get("branch")):
                    line["words"] = line["words"] | {"branch": None}
                if holds(line["words"]):
                    del line["words"]
            case "summary" if line.get("author", EXTRACT) != EXTRACT and holds(line["text"]):
                line["author"] = EXTRACT
            case "proposal" if holds([line.get("text"), line.get("reason")]):
                raise LeftOut
            case "event" | "lesson":
                self._refuse_record(line, holds)
            case "fact" if not line.get("resolved"):
                line["evidence"] = [each for each in line["evidence"] if not holds(each.get("quote"))]
                if not find(self._store, self._merge.id(line["id"])):
                    self._refuse_record(line, holds)
        return line

    def trash_arrivals(self, change: Change) -> None:
        """New records that hold a phrase which waits for its purge join it in the trash."""
        arrivals = 0
        for waiting in waiting_phrases(self._store):
            scope = in_scope(waiting.project, "r.project")
            new = f"r.key > {self._last_key} AND NOT trashed AND kind != 'summary' AND {scope}"
            for ref in records_holding(self._store, waiting.phrase, new):
                arrivals += set_trashed(change, ref.id, True)
        notes = self._merge.result.notes
        if arrivals:
            notes.append(f"Moved {counted(arrivals, 'new record')} with a phrase that was forgotten here to the trash.")
        if self._merge.barred:
            notes.append(f"Left out {counted(len(self._merge.barred), 'record')} with a phrase that was purged here.")

    def _refuse_record(self, line: Line, holds: Callable[[object], bool]) -> None:
        words = [line.get(name) for name in _RECORD_WORDS]
        tool = line.get("form") if line.get("kind") == "tool" else None
        if holds([*words, tool, flattened(line.get("input"))]):
            record = self._merge.id(line["id"])
            if not (find(self._store, record) or self._merge.tombstone(record)):
                self._merge.barred.add(record)
            raise LeftOut

    def _test_for(self, line: Line) -> Callable[[object], bool]:
        """A store that has the bar too has said the phrase again on purpose, if it did so after the purge."""
        project = self._project_of(line)
        said_at = parse_timestamp(line.get("recorded_at") or line.get("at") or line.get("updated_at")) or 0
        phrases = [
            phrase
            for barred_in, at, phrase in self._barred
            if (barred_in is None or project in (None, barred_in))
            and not (phrase.spaced in self._barred_there and said_at > at)
        ]

        def holds(value: object) -> bool:
            return any(phrase.is_in(flattened(value, keys=False)) for phrase in phrases)

        return holds

    def _project_of(self, line: Line) -> int | None:
        if line["type"] == "event":
            session = find(self._store, line["session"])
            return session.project if session else None
        return self._merge.project(line)
