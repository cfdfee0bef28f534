"""Codex CLI and Gemini CLI sessions."""

import json
from hashlib import sha256

import pytest

from hindbrain_store.agents.discovery import client_projects
from hindbrain_store.database.migrations import run_script
from hindbrain_store.events.record import CODEX, Origin, Record
from hindbrain_store.events.writer import write_records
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


def done(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def asked(text):
    return [item("message", role="user", content=[{"text": text}]), done("UserMessage", content=[{"text": text}])]


def test_current_codex_has_each_prompt_and_call_once_in_either_tool_mode(tmp_path, client, memory):
    failed = {"command": ["/bin/bash", "-lc", "make"], "aggregated_output": "no rule", "exit_code": 2}
    changes = {f"{SHOP}/a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-old\n+new\n"}}
    lines = [
        *asked("build it"),
        event("user_message", message="build it"),
        item("function_call", name="exec_command", call_id="c1", arguments='{"cmd": "make"}'),
        done("CommandExecution", id="c1", **failed),
        item("function_call_output", call_id="c1", output="Exit code: 2\nOutput:\nno rule"),
        item("custom_tool_call", name="exec", call_id="c2", input="await tools.exec_command(); tools.apply_patch()"),
        done("CommandExecution", id="exec-1", **failed),
        done("FileChange", id="exec-2", changes=changes, stdout="Success"),
        item("custom_tool_call_output", call_id="c2", output="Script completed"),
        *asked("<no-recall> hush"),
        *reply("hush"),
    ]
    assert memory.import_paths([rollout(tmp_path, "one", lines)]).problems == []
    failure = ("Bash", "Exit code 2\nno rule")
    assert said(memory, "one")[:4] == [("prompt", "build it"), failure, failure, ("apply_patch", "Success")]
    assert [form for form, _ in said(memory, "one")[4:]] == ["withheld"] and b"hush" not in client.stored_bytes()
    [diff] = memory.browser.changes_of(memory.sessions()[0])["a.py"]
    assert diff.lines[-2:] == ["-old", "+new"]


@pytest.mark.parametrize("earlier", [[], [*asked("hello"), *reply("Hello.")]], ids=["first turn", "later turn"])
def test_a_prompt_in_an_unknown_form_stops_the_reading_and_names_the_file(tmp_path, client, memory, earlier):
    path = rollout(tmp_path, "one", [*earlier, done("Speech", content=[{"text": "<no-recall> hush"}]), *reply("hush")])
    [problem] = memory.import_paths().problems
    assert path.name in problem and b"hush" not in client.stored_bytes()
    assert memory.stats().replies == len(earlier) // 4


def test_a_codex_fork_has_only_its_own_turns(tmp_path, memory):
    shared = [*asked("again"), *reply("Once."), *asked("again"), *reply("Twice.")]
    rollout(tmp_path, "parent", [*shared, *asked("go left")])
    header = {"type": "session_meta", "payload": {"id": "parent", "cwd": SHOP}}
    retold = {"type": "compacted", "payload": {"message": "All that the parent said"}}
    rollout(tmp_path, "fork", [header, *shared, *asked("go right"), retold], second=5, forked_from_id="parent")
    memory.import_paths()
    assert said(memory, "fork") == [("prompt", "go right")] and len(said(memory, "parent")) == 5


def test_a_session_stored_without_its_prompts_gains_them_and_loses_its_private_turn(tmp_path, client, memory, store):
    turns = {1: ("fix it", "Fixed."), 2: ("<no-recall> hush", "hush indeed"), 3: ("thanks", "Gladly.")}
    as_format_1_read_it = []
    for second, (prompt, answer) in turns.items():
        stamp = {"timestamp": f"2026-01-02T00:00:0{second}Z"}
        path = rollout(tmp_path, "one", [line | stamp for line in (*asked(prompt), *reply(answer))])
        at = 1_767_312_000_000 + 1000 * second
        key = f"one:{(1 + 4 * second, at)}"
        as_format_1_read_it.append(Record("reply", answer, key=key, at=at, position=at * 1000))
    with store.db.transaction():
        write_records(store, Origin("one", SHOP, SHOP, CODEX), as_format_1_read_it)
        store.db.run("INSERT INTO sources VALUES (?, 'transcript', ?, 'read', '{}')", str(path), SHOP)
        run_script(store.db, "002_trust", "92_codex_prompts.sql")
    assert memory.maintain() == []
    texts = {text for _, text in said(memory, "one")}
    assert texts == {"fix it", "Fixed.", "A private turn was not recorded.", "thanks", "Gladly."}
    assert memory.stats().replies == 2 and b"hush" not in client.stored_bytes()


def gemini_lines(home, lines):
    path = home / ".gemini" / "tmp" / "shop" / "chats" / "session-one.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent.parent / ".project_root").write_text(SHOP)
    timed = [
        line if isinstance(line, str) else json.dumps({"timestamp": f"2026-01-02T00:00:{second:02}Z", **line})
        for second, line in enumerate([{"sessionId": "one"}, *lines])
    ]
    path.write_text("".join(f"{line}\n" for line in timed))


def test_gemini_lines_replace_messages_and_hold_nothing_but_the_conversation(tmp_path, client, memory):
    output = "<untrusted_context>\nOutput: no rule\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"
    call = shell("make", f"{output}\n\n<hook_context>hush</hook_context>")
    gemini_lines(
        tmp_path,
        [
            {"id": "0", "type": "user", "content": [{"text": "<session_context>hush</session_context>"}]},
            {"id": "1", "type": "user", "content": [{"text": "<hook_context>hush</hook_context>\n\nbuild it"}]},
            {"id": "2", "type": "gemini", "content": ""},
            {"id": "2", "type": "gemini", "content": "", "toolCalls": [call]},
            {"id": "3", "type": "user", "content": "<no-recall> hush"},
            {"id": "4", "type": "user", "content": call["result"]},
            {"id": "5", "type": "gemini", "content": "hush"},
            {"$patch": {"removeIds": ["3"]}},
            {"id": "6", "type": "user", "content": "go on"},
            '{"id": "7", "type": "user", "content": "<no-recall> hu',
            {"id": "8", "type": "gemini", "content": "hush"},
        ],
    )
    assert memory.import_paths().problems == []
    assert said(memory, "one")[:2] == [("prompt", "build it"), ("Bash", "Exit code 2\nno rule")]
    assert [form for form, _ in said(memory, "one")[2:]] == ["withheld", "prompt", "withheld"]
    assert b"hush" not in client.stored_bytes()


def test_an_empty_chat_is_passed_over_and_an_exit_code_may_be_text(tmp_path, memory):
    chat(tmp_path, "new", []).write_bytes(b"")
    rollout(tmp_path, "one", [*asked("build it"), done("CommandExecution", id="e", command="make", exit_code="0")])
    assert memory.import_paths().problems == []
    assert (memory.stats().tool_calls, memory.stats().failed_tool_calls) == (1, 0)


def test_what_gemini_rewound_is_kept_and_not_believed(tmp_path, memory):
    rule = {"id": "1", "type": "user", "content": "We always use yarn in this repo."}
    gemini_lines(tmp_path, [rule, {"$rewindTo": "1"}, {**rule, "id": "2", "content": "We always use pnpm here."}])
    memory.import_paths()
    memory.maintain()
    assert len(said(memory, "one")) == 2
    assert ["pnpm" in fact.text for fact in memory.facts(status="all")] == [True]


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


def test_claude_mems_calls_and_folders(tmp_path, memory, shared):
    (copy := tmp_path / "claude-mem.db").write_bytes((shared / "peers" / "claude-mem.db").read_bytes())
    memory.import_paths([copy])
    assert memory.stats(project="/home/ann/code/shop").tool_calls == 4


def test_public_sessions(memory, shared):
    result = memory.import_paths([shared / "public" / "codex", shared / "public" / "gemini"])
    counts = memory.stats()
    assert (result.problems, result.skipped) == ([], 0)
    assert (counts.sessions, counts.prompts, counts.tool_calls) == (7, 10, 134)
    assert not [found for found in memory.sessions() if found.project.startswith("unlinked:")]
