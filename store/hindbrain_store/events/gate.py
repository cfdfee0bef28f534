"""Deciding what of a session may be stored, and filtering it. Every record passes here, whatever its source."""

from hindbrain_store.events.record import USAGE, Record
from hindbrain_store.kinds import MID_TURN, Kind, Note
from hindbrain_store.privacy.filter import MAX_MESSAGE_BYTES, PrivacyFilter, SessionFilter, clip, clip_name
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.privacy.spans import has_private_span, withholds_turn

# A notice is among them because it may be a prompt that we took for a program's.
_TYPED_NOTES = (Note.ANSWER, Note.COMMAND, Note.NOTICE, Note.PLAN, Note.REFUSAL, Note.SHELL)
# The client writes these from the whole conversation, private parts included.
_RETELLINGS = (Note.COMPACTION, Note.OBSERVATION, Note.RECAP, Note.TITLE)
_HAS_PRIVATE_SPAN = "span"


class Gate:
    """`private` is whether the turn under way is withheld; a reader that stops must keep it and pass it back."""

    def __init__(self, marks: PrivateMarks, privacy: PrivacyFilter, *, private: bool, subagent: bool = False) -> None:
        self._marks = marks
        self._privacy = SessionFilter(privacy.settings, marks)
        self._subagent = subagent
        self.private = private

    def admit_all(self, records: list[Record]) -> list[Record]:
        admitted = [self.admit(record) for record in records]
        return [record for record in admitted if record]

    def admit(self, record: Record) -> Record | None:
        """The record as it may be stored, a placeholder for it, or None."""
        if record.kind == USAGE:  # Only its model's name and its counts are stored.
            record.form = clip_name(record.form)
            return record
        # A hook's message is matched with the transcript's by its words, so both must be told the same secrets.
        is_matched_by_words = record.kind != Kind.TOOL and not (self._subagent or record.thread)
        self._privacy.move_to(record.at, hindsight=not is_matched_by_words)
        was_private = self.private
        self._follow_turn(record)
        if self.private or record.turn in self._marks or record.thread in self._marks:
            self._privacy.learn_from(record.text, record.input)
            if record.kind == Kind.TOOL:
                self._marks.add(record.key, record.meta.get("agent"))
            elif record.form == Note.BRIEF:  # It may work on after the turn has ended.
                self._marks.add(record.thread)
            opens_turn = record.kind == Kind.PROMPT and self.private and not (was_private and record.form == MID_TURN)
            return _placeholder(record, "A private turn was not recorded.") if opens_turn else None
        if record.kind == Kind.TOOL and record.input is None and record.key in self._marks:
            return None  # The result of a withheld call, arriving after its turn.
        if record.kind == Kind.NOTE and record.form in _RETELLINGS and self._marks:
            if record.form != Note.COMPACTION:
                return None
            # A fork that copies the summary then finds its id taken.
            return _placeholder(record, "A compaction summary was withheld: this session has private text.")
        return self._filtered(record)

    def _follow_turn(self, record: Record) -> None:
        note = record.form if record.kind == Kind.NOTE else ""
        if self._subagent:
            # Once a subagent has been told something private, all that it does later is withheld.
            if note == Note.BRIEF and (self._marks.open_at(record.at) or record.meta.get("call") in self._marks):
                self.private = True
        elif record.kind == Kind.PROMPT or note in _TYPED_NOTES:
            if withholds_turn(record.text) or record.turn in self._marks:
                self._open(record)
                return
            if (record.kind == Kind.PROMPT and record.form != MID_TURN) or note == Note.PLAN:
                self.private = False
                self._marks.close(record.at)
            if "<" in record.text and has_private_span(record.text):
                self._marks.add(_HAS_PRIVATE_SPAN)
        elif note == Note.NOTIFICATION and any(record.meta.get(key) in self._marks for key in ("call", "agent")):
            self._open(record)

    def _open(self, record: Record) -> None:
        self.private = True
        self._marks.add(record.turn)
        self._marks.open(record.at)

    def _filtered(self, record: Record) -> Record | None:
        privacy = self._privacy
        known_before = len(self._marks.secrets)
        text = self._filtered_text(record)
        arguments = record.input and privacy.fields(record.input)
        if record.input and len(self._marks.secrets) > known_before:  # One part may give away what another repeats.
            text = self._filtered_text(record)
            arguments = privacy.fields(record.input)
        record.text = text
        record.input = arguments
        record.meta = record.meta and privacy.fields(record.meta)
        record.branch = record.branch and clip_name(privacy.text(record.branch))
        record.source_id = record.source_id and clip_name(record.source_id)
        record.form = clip_name(record.form)
        record.thread = clip_name(record.thread)
        return record if record.text or record.kind == Kind.TOOL else None

    def _filtered_text(self, record: Record) -> str:
        if record.kind == Kind.TOOL or record.form == Note.SHELL_OUTPUT:
            return self._privacy.tool_output(record.text)
        typed = record.kind == Kind.PROMPT or record.form in _TYPED_NOTES
        return clip(self._privacy.text(record.text, typed=typed).strip(), MAX_MESSAGE_BYTES)


def _placeholder(record: Record, text: str) -> Record:
    return Record(
        Kind.NOTE,
        text,
        form=Note.WITHHELD,
        key=record.key,
        at=record.at,
        position=record.position,
        turn=record.turn,
        sighting=record.sighting,
        abandons=record.abandons,
    )
