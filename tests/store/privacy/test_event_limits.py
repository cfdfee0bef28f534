"""No event is stored beyond the limits, however its size is made up."""

import json

import pytest

from hindbrain_store.base.settings import Settings
from hindbrain_store.events.gate import Gate
from hindbrain_store.events.record import Record
from hindbrain_store.kinds import Kind
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.marks import PrivateMarks

FILTER = PrivacyFilter(Settings({}))
HUGE = {
    "many strings": ["some words " * 60] * 10_000,
    "many numbers": list(range(200_000)),
    "many empty lists": [[]] * 200_000,
    "many keys": {f"field {number}": number for number in range(100_000)},
    "huge keys": {f"{number} " + "word " * 2_000: 1 for number in range(500)},
    "nested": [[["上海 " * 9_000] * 5] * 5] * 5,
}


@pytest.fixture
def gate(tmp_path):
    return Gate(PrivateMarks(str(tmp_path), "s"), FILTER, private=False)


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_input_is_cut_and_keeps_its_short_fields(gate, name):
    stored = gate.admit(Record(Kind.TOOL, input={"rows": HUGE[name], "file_path": "a.py"})).input
    assert len(json.dumps(stored, ensure_ascii=False).encode()) < 125_000
    assert "omitted" in str(stored)
    assert stored["file_path"] == "a.py"
    assert FILTER.fields(stored) == stored


def test_a_long_edit_and_a_long_paste_are_whole(gate):
    edit = {"old_string": "a = 1\n" * 8_000, "new_string": "b = 2\n" * 8_000, "file_path": "a.py"}
    assert list(gate.admit(Record(Kind.TOOL, input=dict(edit))).input.items()) == list(edit.items())
    paste = "a line of a log\n" * 9_000 + "why?"
    assert gate.admit(Record(Kind.PROMPT, paste)).text == paste


@pytest.mark.parametrize("kind", [Kind.PROMPT, Kind.REPLY])
def test_a_huge_message_keeps_its_beginning_and_end(gate, kind):
    text = gate.admit(Record(kind, "first " + "word " * 200_000 + "last")).text
    assert len(text.encode()) <= 180_000
    assert text.startswith("first ")
    assert text.endswith(" last")
