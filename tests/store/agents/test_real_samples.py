"""What Copilot CLI, OpenCode and Gemini CLI's subagents really write, and compressed Codex rollouts."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hindbrain_store.agents.discovery import client_projects
from hindbrain_store.changes.edits import edits_of
from tests.store.agents.test_other_agents import event, item, reply, rollout
from tests.support import SHOP, said

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLES = Path(__file__).parents[2] / "data" / "agents"
PROMPTS = ["We always use pnpm in this repo, never npm.", "Here is a third question about otters"]


def copilot(home):
    shutil.copytree(SAMPLES / "copilot-1.0.102", home / ".copilot")
    return next((home / ".copilot").rglob("events.jsonl"))


def gemini(home):
    shutil.copytree(SAMPLES / "gemini-0.72.0", home / ".gemini")
    return next((home / ".gemini").rglob("session-*.jsonl"))


def opencode(home):
    path = home / ".local" / "share" / "opencode" / "opencode.db"
    path.parent.mkdir(parents=True)
    change(path, (SAMPLES / "opencode-1.19.5.sql").read_text())
    return path


def change(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def first_session(memory):
    return next(session for session in memory.sessions() if not session.forked_from)


def stored(memory, word):
    return any(word.encode() in file.read_bytes() for file in files_of(memory))


def files_of(memory):
    return [file for file in Path(memory.browser.home).rglob("*") if file.is_file()]


@pytest.mark.parametrize("lay_out", [copilot, gemini, opencode])
def test_a_session_is_found_with_its_subagent_and_without_its_private_turn(tmp_path, memory, lay_out):
    lay_out(tmp_path)
    assert not memory.import_paths().problems
    session = first_session(memory)
    events = memory.events(session.id)
    assert (session.agent, session.project) == (lay_out.__name__, SHOP)
    assert [each.text for each in events if each.kind == "prompt"] == PROMPTS
    commands = [(each.input["command"], each.outcome, bool(each.subagent)) for each in events if each.form == "Bash"]
    assert commands == [
        ("echo walrus", "ok", False),
        ("ls /nonexistent-heron", "failed", False),
        ("echo badger", "ok", True),
    ]
    assert next(each.text for each in events if each.outcome == "failed").startswith("Exit code 2\nls: cannot access")
    assert next(each.text for each in events if each.form == "brief") == "Count the badgers"
    assert not stored(memory, "Bluebird")
    assert not stored(memory, "INJECTED-")
    assert session.started_at.isoformat().startswith("2026-12-31T10:1")
    assert memory.import_paths().events == 0


@pytest.mark.parametrize("lay_out", [copilot, opencode])
def test_edits_mean_the_same_from_every_agent(tmp_path, memory, lay_out):
    lay_out(tmp_path)
    memory.import_paths()
    calls = [each for each in memory.events(first_session(memory).id) if each.form in ("Write", "Edit")]
    edits = [(edit.path, edit.removed, edit.added) for call in calls for edit in edits_of(call.form, call.input)]
    assert edits == [(f"{SHOP}/notes.txt", [], ["npm only"]), (f"{SHOP}/notes.txt", ["npm only"], ["pnpm only"])]


def test_an_opencode_fork_keeps_only_what_is_its_own(tmp_path, memory):
    opencode(tmp_path)
    memory.import_paths()
    fork, original = memory.sessions()
    assert fork.forked_from == original.id
    assert [each.text for each in memory.events(fork.id) if each.kind == "prompt"] == ["A forked question about lynxes"]


def test_opencode_is_followed_and_a_reply_under_way_waits(tmp_path, memory):
    path = opencode(tmp_path)
    last = "WHERE data LIKE '%Fork answer%'"
    change(
        path,
        f"""UPDATE message SET data = json_remove(data, '$.time.completed')
        WHERE id = (SELECT message_id FROM part {last});
        UPDATE part SET data = json_remove(data, '$.time.end') {last}""",
    )
    memory.import_paths()
    assert not stored(memory, "Fork answer")
    change(path, f"UPDATE part SET data = json_set(data, '$.time.end', 1), time_updated = time_updated + 9000 {last}")
    memory.maintain()
    assert memory.search("lynxes", kinds=["reply"])


@pytest.mark.parametrize(
    ("lay_out", "old", "new"),
    [
        (copilot, '"user.message"', '"user.utterance"'),
        (copilot, '"assistant.message"', '"assistant.utterance"'),
        (gemini, '"type":"gemini"', '"type":"model"'),
    ],
)
def test_a_renamed_message_is_reported(tmp_path, memory, lay_out, old, new):
    path = lay_out(tmp_path)
    path.write_text(path.read_text().replace(old, new))
    assert any(str(path) in problem for problem in memory.import_paths().problems)
    assert not stored(memory, "Bluebird")


@pytest.mark.parametrize(
    "script",
    ["UPDATE message SET data = replace(data, '\"user\"', '\"person\"')", "ALTER TABLE part RENAME data TO body"],
)
def test_a_changed_opencode_database_is_reported(tmp_path, memory, script):
    path = opencode(tmp_path)
    change(path, script)
    assert str(path) in memory.import_paths().problems[0]
    assert not stored(memory, "Bluebird")


def test_a_gemini_subagent_without_its_session_is_not_stored(tmp_path, memory):
    gemini(tmp_path).unlink()
    memory.import_paths()
    assert not stored(memory, "Bluebird")


def test_a_renamed_codex_reply_is_reported(tmp_path, memory):
    path = rollout(tmp_path, "one", [event("user_message", message="Why?"), item("utterance", role="assistant")])
    assert str(path) in memory.import_paths().problems[0]


def test_a_rollout_that_is_compressed_later_is_stored_once(tmp_path, memory, store):
    path = rollout(tmp_path, "one", [event("user_message", message="Why is checkout slow?"), *reply("An index.")])
    memory.import_paths()
    rollout(tmp_path, "one", [event("user_message", message="And the cart?")])
    packed = Path(f"{path}.zst")
    packed.write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    assert [project.path for project in client_projects(store.settings)] == [SHOP]
    assert memory.import_paths().events == 1
    assert said(memory, first_session(memory).id)[-1] == ("prompt", "And the cart?")
    packed.write_bytes(packed.read_bytes()[:-9])
    assert "cannot be decompressed" in memory.import_paths().problems[0]
