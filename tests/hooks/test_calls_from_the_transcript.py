"""No hook sees a successful tool call, and all that depends on those calls still holds."""

import time

import pytest

from tests.support import SHOP, assistant, bash, new_id, ran, said, send, tool, user

SECRET = "hunter2-Zq81xw7"
SHOWN = bash("cat .env", f"DB_PASSWORD={SECRET}")
EDIT = {"file_path": f"{SHOP}/cart.py", "old_string": "a", "new_string": "b"}


def begin(client, prompt, *records):
    """A turn that is under way."""
    session = new_id()
    send(client, "UserPromptSubmit", session, prompt=prompt, prompt_id="p1")
    client.transcript(user(prompt, promptId="p1") + [line for record in records for line in record], session=session)
    return session


def stop(client, session, reply, turn="p1"):
    send(client, "Stop", session, last_assistant_message=reply, prompt_id=turn)


def subagent_file(client, session, records, project=SHOP):
    path = client.path(session).with_suffix("") / "subagents" / "agent-a1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(client.lines(records, session, project)))
    return str(path)


def test_a_turn_is_whole_when_it_stops_and_a_secret_that_a_call_showed_is_not_repeated(client, memory):
    session = begin(client, "log in", SHOWN)
    stop(client, session, f"I used {SECRET} for it.")
    assert [form for form, _ in said(memory, session)] == ["prompt", "Bash", "reply"]
    assert SECRET.encode() not in client.stored_bytes()
    client.transcript(assistant(f"I used {SECRET} for it."), session=session)
    memory.maintain()
    assert memory.stats().replies == 1


def test_a_failure_that_repeats_such_a_secret_waits_for_the_transcript(client, memory):
    session = begin(client, "log in", SHOWN)
    send(client, "PostToolUseFailure", session, error="Exit code 1\nno", **ran(f"./login {SECRET}", call_id="t2"))
    assert SECRET.encode() not in client.stored_bytes()
    client.transcript(bash(f"./login {SECRET}", "Exit code 1\nno", call_id="t2", failed=True), session=session)
    stop(client, session, "It failed.")
    assert memory.stats().failed_tool_calls == 1 and SECRET.encode() not in client.stored_bytes()


def test_while_the_store_is_locked_the_reply_waits_for_the_transcript(client, memory, store):
    session = begin(client, "log in", SHOWN)
    with store.db.transaction():
        stop(client, session, f"I used {SECRET} for it.")
    assert SECRET.encode() not in client.stored_bytes()
    client.transcript(assistant(f"I used {SECRET} for it."), session=session)
    memory.maintain()
    assert [form for form, _ in said(memory, session)] == ["prompt", "Bash", "reply"]


def test_the_subagent_of_a_private_turn_that_was_interrupted_stays_out(client, memory):
    launch = tool("Agent", {"prompt": "hush"}, "Launched.", toolUseResult={"agentId": "a1"})
    session = begin(client, "<no-recall> hush", launch)
    send(client, "UserPromptSubmit", session, prompt="open", prompt_id="p2")
    send(client, "SubagentStop", session, agent_id="a1", agent_type="x", last_assistant_message="hush", prompt_id="p2")
    notice = "<task-notification><task-id>a1</task-id><result>hush</result></task-notification>"
    send(client, "UserPromptSubmit", session, prompt=notice, prompt_id="p3")
    stop(client, session, "It found hush.", "p3")
    assert [form for form, _ in said(memory, session)] == ["withheld", "prompt"]
    assert b"hush" not in client.stored_bytes()


@pytest.mark.parametrize("visitor", ["session", "subagent"])
def test_what_is_said_after_a_visit_to_an_excluded_folder_stays_out(client, memory, visitor):
    (client.home / "config.toml").write_text('exclude_projects = ["/home/dev/acme"]\n')
    session = begin(client, "look next door")
    if visitor == "session":
        client.transcript(bash("cat contract", "hush", cwd="/home/dev/acme"), session=session)
    else:
        path = subagent_file(client, session, user("look") + bash("cat contract", "hush"), "/home/dev/acme")
        ended = {"agent_id": "a1", "agent_type": "x", "agent_transcript_path": path}
        send(client, "SubagentStop", session, last_assistant_message="hush", **ended)
        client.transcript(tool("Agent", {"prompt": "look"}, "hush"), session=session, at=None)
    send(client, "PostToolUseFailure", session, error="Exit code 1\nhush", **ran("grep hush"))
    stop(client, session, "It says hush.")
    assert b"hush" not in client.stored_bytes()
    assert said(memory, session)[0] == ("prompt", "look next door")


def test_the_files_just_edited_are_known_after_a_compaction_in_mid_turn(client, memory):
    session = begin(client, "mend the cart", tool("Edit", EDIT, "Done."))
    client.hook("PreCompact", session, trigger="auto")
    assert "Changed: cart.py" in client.hook("SessionStart", session, source="compact")


def test_they_are_known_after_an_interruption_and_a_clear(client, memory):
    session = begin(client, "mend the cart", tool("Edit", EDIT, "Done."))
    client.hook("SessionEnd", session, reason="clear")
    assert "Changed: cart.py" in client.hook("SessionStart", new_id(), source="clear")


def test_the_next_start_takes_in_what_a_crash_left_and_only_then_starts_a_run(client, memory, monkeypatch):
    stop(client, begin(client, "all is well", bash("true")), "It is.")
    memory.maintain()
    monkeypatch.setenv("HINDBRAIN_BACKGROUND", "on")
    client.hook("SessionStart", new_id(), source="startup")
    assert not (client.home / "maintain.started").exists()
    begin(client, "mend the cart", tool("Edit", EDIT, "Done."))
    client.hook("SessionStart", new_id(), source="startup")
    deadline = time.monotonic() + 60
    while memory.stats().tool_calls < 2:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    memory.maintain()  # Waits for that run to end.


def test_powershell_means_what_bash_means(client, memory, monkeypatch):
    def run(command, output="", **options):
        return tool("PowerShell", {"command": command}, output, **options)

    error = "Exit code 1\nfatal: cannot reach the ledger"
    calls = run("./migrate.ps1", error, failed=True), run("docker compose up -d db"), run("./migrate.ps1", "Done.")
    own = run(r"& C:\tools\hindbrain.exe search ledger", "recalled-otter")
    stop(client, begin(client, "migrate", *calls, own), "Migrated.")
    memory.maintain()
    assert b"recalled-otter" not in client.stored_bytes()
    again = ran("./migrate.ps1") | {"tool_name": "PowerShell"}
    assert "docker compose up -d db" in client.hook("PostToolUseFailure", new_id(), error=error, **again)
