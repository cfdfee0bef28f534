import json
import re
import subprocess

import pytest

from hindbrain_store.base.text import strings_in
from tests.client.real_client import told, tool_results
from tests.client.scripted_api import call
from tests.histories import small_sessions, take_in
from tests.support import BIN

pytestmark = pytest.mark.client


def install(real_client, client):
    hook = [{"hooks": [{"type": "command", "command": str(BIN / "hindbrain-hook")}]}]
    events = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop")
    client.config.mkdir(exist_ok=True)
    (client.config / "settings.json").write_text(json.dumps({"hooks": dict.fromkeys(events, hook)}))
    script = "test -f ready || { echo 'fatal: cannot reach the ledger' >&2; exit 1; }; touch ran"
    (real_client.project / "migrate.sh").write_text(script)


def bash(command):
    return call("Bash", command=command)


def hindbrain(real_client, *arguments, **env):
    """With the client's scrubbed environment, which a model call inherits."""
    env = real_client.env | {"HINDBRAIN_MODEL_COMMAND": str(real_client.binary)} | env
    return subprocess.run([BIN / "hindbrain", *arguments], env=env, capture_output=True, text=True, timeout=200)


def test_a_failing_command_receives_its_earlier_fix_and_the_guard_then_asks(real_client, client, memory):
    install(real_client, client)
    migrate, project = bash("sh migrate.sh"), real_client.project
    real_client.turn("first go", migrate, bash("touch ready"), migrate, "Mended.")
    memory.maintain()
    for name in ("ready", "ran"):
        (project / name).unlink()

    requests = real_client.turn("second go", migrate, migrate, "Stuck.")
    assert "touch ready" not in told(requests[0])
    assert told(requests[1]).count("Fix: run `touch ready`") == told(requests[2]).count("Fix: run `touch ready`") == 1

    memory.maintain()
    (project / "ready").touch()
    real_client.env["HINDBRAIN_GUARD_COMMANDS"] = "on"
    requests = real_client.turn("third go", migrate, "Asked.")
    # In print mode nobody can answer, so a call that is allowed but asked about does not run.
    assert not (project / "ran").exists()
    assert "gone wrong before" in tool_results(requests[1])[0]


def test_a_file_note_reaches_the_model(real_client, client, memory):
    install(real_client, client)
    memory.record_lesson("Stay POSIX", kind="decision", project=real_client.project, files=["migrate.sh"])
    real_client.env["HINDBRAIN_FILE_NOTES"] = "on"
    requests = real_client.turn("look", call("Read", file_path=str(real_client.project / "migrate.sh")), "Seen.")
    assert "Stay POSIX" in told(requests[1])


def test_the_client_as_a_back_end_words_and_learns_without_being_recorded(real_client, client, memory):
    install(real_client, client)
    small_sessions(client, 1)
    take_in(memory, client)
    fact = {"text": "Reports go in the admin pages", "kind": "rule", "quote": "report to the admin pages"}
    usual = real_client.api.reply_to

    def reply_to(messages):
        if not real_client.api.requests[-1].get("tools"):
            return "Outcome: the report is in the admin pages"
        if "tool_result" in str(messages):
            return usual(messages)
        lines = re.findall(r"(e\w+) owner: ", "\n".join(strings_in(messages)))
        return call("StructuredOutput", items=[fact | {"line": line} for line in lines[:1]])

    real_client.api.reply_to = reply_to
    done = hindbrain(real_client, "learn", "--yes", "--all-projects")
    assert done.returncode == 0, done.stderr
    done = hindbrain(real_client, "maintain")
    assert (done.returncode, done.stderr) == (0, "")
    assert memory.summaries()[0].text == "Outcome: the report is in the admin pages"
    assert [each.text for each in memory.facts(status="proposed")] == [fact["text"]]
    assert memory.insights().memory.model.tokens >= 220
    assert memory.stats().sessions == len(list(client.config.glob("projects/*/*.jsonl"))) == 1


@pytest.mark.parametrize(
    ("env", "status", "message"),
    [({"ANTHROPIC_API_KEY": ""}, 200, "logged out"), ({}, 429, "rate limited")],
)
def test_a_logged_out_or_limited_client_is_reported(real_client, env, status, message):
    real_client.api.script["Say OK."] = [status]
    done = hindbrain(real_client, "language-model", "--check", HINDBRAIN_MODEL_BACKEND="claude", **env)
    assert done.returncode and message in done.stderr and done.stderr.count("\n") == 1
