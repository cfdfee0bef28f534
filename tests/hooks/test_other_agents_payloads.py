"""Payloads as Codex, Gemini CLI and Copilot CLI send them, to a hook that was not told whose they are."""

import json
import shutil

import pytest

from hindbrain_hooks.handling import handle
from hindbrain_store.events.record import Origin, Record
from hindbrain_store.events.spool import capture
from tests.support import SHOP, said

NOW = "2026-12-25T15:25:08.884Z"


def hook(client, event, **fields):
    return handle(str(client.home), {"hook_event_name": event, "session_id": "one", "cwd": SHOP, **fields})


def rollout(client, *parts):
    """A Codex session with one prompt."""
    item = {"type": "item_completed", "item": {"type": "UserMessage", "content": parts}}
    lines = [("session_meta", {"id": "one", "cwd": SHOP}), ("event_msg", item)]
    path = client.root / "rollout-one.jsonl"
    path.write_text("".join(json.dumps({"type": kind, "payload": payload}) + "\n" for kind, payload in lines))
    return path


@pytest.mark.parametrize(
    ("sample", "agent", "expected"), [("codex-0.177.3", "codex", (3, 3, 3)), ("gemini-0.72.0", "gemini", (2, 2, 3))]
)
def test_real_payloads_and_then_their_transcripts_are_stored_once(client, memory, shared, sample, agent, expected):
    folder = shared / "agents" / sample
    for line in (folder / "hook-payloads.txt").read_text().splitlines():
        handle(str(client.home), json.loads(line.replace("/home/dev/.", f"{client.root}/.")))
    assert {session.agent for session in memory.sessions()} == {agent}
    shutil.copytree(folder, client.root / f".{agent}", copy_function=shutil.copyfile)
    memory.maintain()
    stats = memory.stats()
    assert (stats.prompts, stats.replies, stats.tool_calls) == expected
    assert b"Bluebird" not in client.stored_bytes() and b"INJECTED" not in client.stored_bytes()


@pytest.mark.parametrize(("fields", "agent"), [({"timestamp": NOW}, "copilot"), ({}, "claude-code")])
def test_copilot_is_known_and_a_claude_code_that_it_started_is_not_taken_for_it(
    client, memory, monkeypatch, fields, agent
):
    monkeypatch.setenv("COPILOT_CLI", "1")
    memory.remember("We deploy to Hetzner", project=SHOP)
    output = hook(client, "SessionStart", source="new", **fields)
    assert ("Hetzner" in output.get("additionalContext", "")) == (agent == "copilot")
    hook(client, "UserPromptSubmit", prompt="hello there", **fields)
    assert [session.agent for session in memory.sessions()] == [agent]


def test_gemini_is_answered_in_its_own_event_and_pasted_files_are_not_the_owners_words(client, memory):
    memory.remember("Invoices are rounded with the bankers rule", project=SHOP)
    typed = "why are invoices rounded oddly in @a.py"
    prompt = f"<hook_context>old</hook_context>\n\n{typed}\n--- Content from referenced files ---\nx = 1"
    told = hook(client, "BeforeAgent", prompt=prompt, timestamp=NOW)["hookSpecificOutput"]
    assert told["hookEventName"] == "BeforeAgent" and "bankers" in told["additionalContext"]
    assert said(memory, "one") == [("prompt", typed)]


@pytest.mark.parametrize(
    ("text", "images"),
    [("what is this", [{"type": "local_image"}]), ("# Context from my IDE setup:\n## My request for Codex:\nwhy", [])],
)
def test_a_prompt_that_codexs_transcript_words_differently_is_stored_once(client, memory, text, images):
    path = rollout(client, {"type": "text", "text": text}, *images)
    hook(client, "UserPromptSubmit", prompt=text, turn_id="t1", transcript_path=str(path))
    memory.maintain()
    assert memory.stats().prompts == 1


def test_a_session_that_the_first_release_took_for_claude_codes_gets_its_agent(client, memory, store):
    path = rollout(client, {"type": "text", "text": "hello there"})
    capture(store.home, store.settings, Origin("one", SHOP, SHOP), [Record("prompt", "hello there")], str(path))
    memory.maintain()
    assert [session.agent for session in memory.sessions()] == ["codex"]
