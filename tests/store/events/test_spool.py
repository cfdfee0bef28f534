"""Events that waited in the spool while Hindbrain was upgraded."""

import json

from tests.support import SHOP, said

FIRST_RELEASE_RECORD = {
    "kind": "prompt",
    "text": "Round the totals",
    "form": "",
    "key": "",
    "at": 1_767_312_000_000,
    "position": 1_767_312_000_000_000,
    "source_id": None,
    "turn": "p1",
    "thread": "",
    "branch": None,
    "standing": "provisional",
    "outcome": "",
    "input": None,
    "meta": {},
}


def test_a_file_spooled_by_the_first_release_is_taken_in(tmp_path, memory, store):
    origin = {"session_id": "one", "project": SHOP, "folder": SHOP, "agent": "claude-code"}
    parcel = {"origin": origin, "records": [FIRST_RELEASE_RECORD], "transcript": None}
    spool = tmp_path / store.home / "spool"
    spool.mkdir(parents=True)
    (spool / "1767312000000000000-1.json").write_text(json.dumps(parcel))
    assert memory.maintain() == []
    assert said(memory, "one") == [("prompt", "Round the totals")]
    assert store.db.column("SELECT standing FROM records WHERE kind = 'prompt'") == ["provisional"]
    assert list(spool.iterdir()) == []
