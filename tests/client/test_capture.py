import pytest

from tests.client.real_client import told, tool_results
from tests.client.scripted_api import call

pytestmark = pytest.mark.client


def test_a_turn_is_captured_once_and_the_next_session_is_told(real_client, client, memory):
    client.run("install")
    real_client.turn(
        "fix the pelican rounding", call("Bash", command="echo ok"), call("Bash", command="ls missing"), "It is mended."
    )
    memory.maintain()
    stats = memory.stats(project=real_client.project)
    assert (stats.sessions, stats.prompts, stats.tool_calls, stats.failed_tool_calls, stats.replies) == (1, 1, 2, 1, 1)
    assert "It is mended." in told(real_client.turn("where were we", "Here.")[0])
    assert not any(real_client.project.iterdir())


def test_a_client_without_the_shells_variables_records_in_our_store_and_reads_it_unasked(prefix, real_client, client):
    client.run("install")
    del real_client.env["HINDBRAIN_HOME"]
    requests = real_client.turn("how are things", call(f"{prefix}status"), call(f"{prefix}forget", text="x"), "Well.")
    read, changed = tool_results(requests[-1])
    assert "1 prompt" in read and "permission" in changed
    assert client.ask("stats", "--all-projects")["prompts"] == 1


def test_long_output_and_a_subagents_calls_come_from_the_transcript(real_client, client, memory):
    client.run("install")
    real_client.api.script["count the herons"] = [call("Bash", command="echo heron$((6*7))"), "Counted."]
    helper = call("Agent", description="count", prompt="count the herons", subagent_type="general-purpose")
    long = call("Bash", command="seq 20000; echo toucan$((6*7))")
    real_client.turn("look at the birds", long, helper, "Seen.", allow="Bash,Agent")
    assert memory.stats().tool_calls >= 2, "stored when the turn stopped"
    memory.maintain()
    assert memory.stats().tool_calls == 3
    assert memory.containing("heron42") and memory.containing("toucan42")


def test_a_file_edited_just_before_a_compaction_in_mid_turn_is_told_after_it(real_client, client):
    client.run("install")
    api = real_client.api
    usual = api.reply_to

    def reply_to(messages):
        reply = usual(messages)
        api.tokens = 990_000 if isinstance(reply, dict) and reply["name"] == "Write" else 100
        return reply

    api.reply_to = reply_to
    write = call("Write", file_path=str(real_client.project / "cart.py"), content="total = 1")
    requests = real_client.turn("mend the cart", call("Bash", command="true"), write, "Mended.")
    text = told(requests[-1])
    assert "Some work was done." in text and "Changed: cart.py" in text
