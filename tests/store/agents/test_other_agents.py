"""Codex CLI and Gemini CLI sessions."""

import json
from hashlib import sha256

from hindbrain_store.agents.discovery import client_projects
from tests.support import SHOP, said


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def reply(text):
    return [event("agent_message", message=text), item("message", role="assistant", content=[{"text": text}])]


def rollout(home, name, lines, second=0, **meta):
    path = home / ".codex" / "sessions" / "2026" / "01" / "02" / f"rollout-2026-01-02T00-00-{second:02}-{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    head = [] if path.exists() else [{"type": "session_meta", "payload": {"id": name, "cwd": SHOP, **meta}}]
    with path.open("a") as file:
        file.writelines(
            json.dumps({"timestamp": f"2026-01-02T00:00:{second:02}Z", **line}) + "\n" for line in head + lines
        )
    return path


def chat(home, name, messages, folder=SHOP):
    digest = sha256(folder.encode()).hexdigest()
    path = home / ".gemini" / "tmp" / digest / "chats" / f"session-{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    document = {"sessionId": name, "projectHash": digest, "startTime": "2026-01-02T00:00:00Z", "messages": messages}
    path.write_text(json.dumps(document, indent=2), encoding="utf-16")
    return path


def shell(command, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {
        "id": "c1",
        "name": "run_shell_command",
        "args": {"command": command},
        "result": result,
        "status": "success",
    }


def test_a_rollout_is_found_read_once_and_followed(tmp_path, memory):
    used = {"last_token_usage": {"input_tokens": 30, "cached_input_tokens": 20, "output_tokens": 5}}
    lines = [
        item("message", role="user", content=[{"text": "<environment_context>"}]),
        item("message", role="user", content=[{"text": "run it"}]),
        event("user_message", message="run it"),
        item("function_call", name="shell", call_id="c1", arguments=json.dumps({"command": ["sh", "-lc", "make"]})),
        *[event("token_count", info=used)] * 2,
    ]
    rollout(tmp_path, "one", lines, git={"branch": "dev"})
    assert memory.import_paths().sessions == 1
    output = json.dumps({"output": "no\nDB_PASSWORD=hunter22", "metadata": {"exit_code": 2}})
    rollout(tmp_path, "one", [item("function_call_output", call_id="c1", output=output), *reply("It fails.")])
    assert memory.maintain() == []
    result = "Exit code 2\nno\nDB_PASSWORD=[REDACTED:PASSWORD]"
    assert said(memory, "one") == [("prompt", "run it"), ("Bash", result), ("reply", "It fails.")]
    [session], counts = memory.sessions(project=SHOP), memory.stats()
    assert (session.agent, session.branch, counts.failed_tool_calls) == ("codex", "dev", 1)
    assert counts.tokens == {"input": 10, "output": 5, "cache_read": 20, "cache_write": 0}


def test_a_codex_subagent_has_no_prompts_and_keeps_a_private_turn(tmp_path, client, memory):
    rollout(tmp_path, "main", [event("user_message", message="review it")])
    rollout(tmp_path, "main", [event("user_message", message="<private> hush"), *reply("hush")], second=2)
    launched = {"source": {"subagent": "review"}, "parent_thread_id": "main"}
    rollout(tmp_path, "first", [event("user_message", message="Review the diff")], second=1, **launched)
    memory.import_paths([rollout(tmp_path, "second", [event("user_message", message="hush")], second=3, **launched)])
    memory.import_paths()
    assert [form for form, _ in said(memory, "main")] == ["prompt", "brief", "withheld"]
    assert b"hush" not in client.stored_bytes()


def test_a_gemini_chat_finds_its_folder_and_grows(tmp_path, memory):
    messages = [
        {"id": "1", "type": "user", "content": "run it"},
        {"id": "2", "type": "info", "content": "Update available"},
        {"id": "3", "type": "gemini", "content": "Running.", "toolCalls": [shell("make", f"{SHOP}/a.c\nExit Code: 2")]},
    ]
    chat(tmp_path, "a-pathless", [{"id": "1", "type": "user", "content": "hello"}])
    chat(tmp_path, "b", messages)
    assert memory.import_paths().sessions == 2
    chat(tmp_path, "b", [*messages, {"id": "4", "type": "user", "content": "<private> x"}, {**messages[2], "id": "5"}])
    assert memory.maintain() == []
    assert [form for form, _ in said(memory, "b")] == ["prompt", "reply", "Bash", "withheld"]
    assert [session.agent for session in memory.sessions(project=SHOP)] == ["gemini"] * 2
    assert memory.stats().failed_tool_calls == 1


def test_a_gemini_chat_is_unlinked_or_excluded_by_its_hash(tmp_path, memory, store):
    store.settings.exclude_projects = ("/srv/secret",)
    for name in ("secret", "lost"):
        chat(tmp_path, name, [{"type": "user", "content": "hello"}], f"/srv/{name}")
    memory.import_paths()
    [session] = memory.sessions()
    assert (session.session_id, session.project[:16]) == ("lost", "unlinked:gemini-")


def test_json_that_is_no_chat_is_named(tmp_path, memory):
    (tmp_path / "package.json").write_text('{"name": "x"}')
    [problem] = memory.import_paths([tmp_path / "package.json"]).problems
    assert "package.json" in problem and "sessionId" in problem


def test_a_first_run_offers_every_agents_sessions(tmp_path, store):
    rollout(tmp_path, "one", [event("user_message", message="go")])
    chat(tmp_path, "two", [{"type": "user", "content": f"read {SHOP}/cart.py"}])
    assert [(found.path, found.sessions) for found in client_projects(store.settings)] == [(SHOP, 2)]


def test_public_sessions(memory, shared):
    result = memory.import_paths([shared / "public" / "codex", shared / "public" / "gemini"])
    counts = memory.stats()
    assert (result.problems, result.skipped) == ([], 0)
    assert (counts.sessions, counts.prompts, counts.tool_calls) == (7, 10, 134)
    assert not [found for found in memory.sessions() if found.project.startswith("unlinked:")]
