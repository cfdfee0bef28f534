"""What holds of the parser for any input."""

import json
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from hindbrain_hooks.handling import handle
from hindbrain_store.agents.transcripts import import_transcript
from hindbrain_store.database.store import Store
from hindbrain_store.events import spool
from hindbrain_store.models import ImportResult
from tests.support import RECORDED, Client, assistant, bash, snapshot, tool, user

SESSION = "11111111-1111-4111-8111-111111111111"
TRANSCRIPTS = sorted(path for path in RECORDED.glob("transcripts/*/*/*.jsonl"))
PAYLOADS = [json.loads(path.read_bytes()) for path in sorted(RECORDED.glob("payloads/*.json"))]
LINES = [json.loads(line) for path in TRANSCRIPTS for line in path.read_bytes().splitlines()]
LINES = [line for line in LINES if line["type"] in ("user", "assistant", "system", "queue-operation")]

WORDS = st.sampled_from(["yes", "fix the bug", "<private> hush", "a <private>b</private> c", "上海", "<no-recall>"])
STEPS = st.one_of(
    st.builds(user, WORDS),
    st.builds(assistant, WORDS, st.sampled_from(["m1", "m2"]), st.just({"output_tokens": 5})),
    st.builds(bash, WORDS, WORDS, failed=st.booleans()),
    st.builds(lambda one, two: [one[0], two[0], two[1], one[1]], st.builds(bash, WORDS), st.builds(bash, WORDS)),
    WORDS.map(lambda text: tool("Task", {"prompt": text}) + user(text, isSidechain=True)),
    WORDS.map(lambda text: [{"type": "queue-operation", "operation": "enqueue", "content": text}]),
    WORDS.map(lambda text: [{"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}]),
    WORDS.map(lambda text: [{"type": "ai-title", "aiTitle": text}]),
    WORDS.map(lambda text: user(text, isCompactSummary=True)),
    st.just([{"type": "queue-operation", "operation": "remove"}]),
)
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=8)
    | st.just("\ud800\0"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "text", "id", "\ud800"]), inner)
    ),
    max_leaves=4,
)


def read_in_pieces(name, data, cuts):
    with tempfile.TemporaryDirectory() as folder, Store(f"{folder}/store") as store:
        path = Path(folder, name)
        for end in [*sorted(cuts), len(data)]:
            path.write_bytes(data[:end])
            import_transcript(store, path, ImportResult(), lambda offset: None)
        return snapshot(store)


def spoiled(value, data):
    """`value` with one part, at any depth, replaced by any JSON."""
    if not (value and isinstance(value, dict | list)) or data.draw(st.integers(0, 4)) == 0:
        return data.draw(ANY_JSON)
    copy = value.copy()
    place = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[place] = spoiled(value[place], data)
    return copy


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=1, max_size=12), st.data())
def test_any_split_of_a_conversation_gives_the_same_store(steps, data):
    whole = "".join(Client(Path()).lines([line for step in steps for line in step], SESSION)).encode()
    cuts = data.draw(st.lists(st.integers(0, len(whole)), min_size=1, max_size=10))
    assert read_in_pieces(f"{SESSION}.jsonl", whole, cuts) == read_in_pieces(f"{SESSION}.jsonl", whole, [])


@settings(max_examples=20)
@given(st.sampled_from(TRANSCRIPTS), st.data())
def test_any_split_of_a_recorded_transcript_gives_the_same_store(path, data):
    whole = path.read_bytes()
    cuts = data.draw(st.lists(st.integers(0, len(whole)), min_size=3, max_size=15))
    assert read_in_pieces(path.name, whole, cuts) == read_in_pieces(path.name, whole, [])


@given(st.data())
def test_no_json_stops_the_lines_after_it_from_being_read(data):
    lines = [spoiled(line, data) for line in data.draw(st.lists(st.sampled_from(LINES), min_size=10, max_size=20))]
    first, last = Client(Path()).lines(user("first") + user("last"), SESSION)
    text = first + "".join(json.dumps(line) + "\n" for line in lines) + last
    _, events, _ = read_in_pieces(f"{SESSION}.jsonl", text.encode(), [])
    assert "last" in [event[-1] for event in events]


@settings(max_examples=150)
@given(st.sampled_from(PAYLOADS), st.data())
def test_no_payload_is_too_odd_for_the_store(tmp_path, payload, data):
    odd = spoiled(payload | {"transcript_path": ""}, data)
    home = str(tmp_path / "store")
    handle(home, odd if isinstance(odd, dict) else {})
    assert spool.waiting(home) == []
