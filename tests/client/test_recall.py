"""The whole round on the real client, connected by `install` and as a plugin."""

import json
import re

import pytest

from hindbrain_store import Memory
from tests.client.real_client import add_plugin, told, tool_results
from tests.client.scripted_api import call
from tests.conftest import REPOSITORY
from tests.histories import days_ago
from tests.support import BIN, new_id, user

pytestmark = pytest.mark.client


def test_capture_recall_resume_clear_and_compaction(prefix, real_client, memory):
    project, session = real_client.project, new_id()
    memory.remember("We deploy to Hetzner", project=project)
    real_client.turn("mend the pelican", call("Bash", command="echo toucan$((6*7))"), "The pelican is mended.")
    memory.maintain()
    stats = memory.stats(project=project)
    assert (stats.prompts, stats.tool_calls, stats.replies) == (1, 1, 1)

    text = told(real_client.turn("start on the otter", "The otter is begun.", arguments=["--session-id", session])[0])
    assert "The pelican is mended." in text and "Hetzner" in text and "toucan42" not in text
    resume = ["--resume", session]
    assert told(real_client.turn("carry on with it", "Carried on.", arguments=resume)[0]).count("Hetzner") == 1

    real_client.turn("/compact", arguments=resume)
    text = told(real_client.turn("and what now", "This.", arguments=resume)[0])
    assert "- Agent: The otter is begun." in text and text.count("Hetzner") == 1 and "pelican" not in text

    memory.maintain()
    assert [fact.text for fact in memory.facts(project=project)] == ["We deploy to Hetzner"]
    assert not memory.search("Hetzner", kinds=["prompt", "reply", "tool", "note"])

    real_client.api.script |= {"look at the heron": ["The heron is seen."], "after the clearing": ["Fresh."]}
    messages = [
        json.dumps({"type": "user", "message": {"role": "user", "content": content}})
        for content in ("look at the heron", "/clear", "after the clearing")
    ]
    streamed = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    real_client.run("-p", *streamed, stdin="\n".join(messages) + "\n")
    text = told(real_client.api.requests[-1])
    assert "- Agent: The heron is seen." in text and "The otter is begun." in text
    assert "- Script: mend the pelican" in text  # `-p` makes a script's run, which is told while there is room.


def test_every_part_of_a_large_context_arrives_and_a_prompt_brings_what_was_left_out(prefix, real_client, memory):
    memory.remember("Invoices are rounded with the bankers rule", project=real_client.project)
    for n in range(600):
        memory.remember(f"Warehouse {n} ships 📦 parcels from dock {n * 7}", project=real_client.project)
    with Memory.open() as expected:  # Opened anew, to read the budget.
        parts = re.findall(
            r"(?s)<hindbrain-memory>.*?</hindbrain-memory>", expected.context(project=real_client.project)
        )
    text = told(real_client.turn("why are invoices rounded oddly", "Because.")[0])
    assert len(parts) == 3 and all(part in text for part in parts)
    assert "bankers" not in "".join(parts) and text.count("bankers") == 1


def test_each_tool_answers_the_model(prefix, real_client, memory):
    project = real_client.project
    real_client.turn("mend the pelican", call("Bash", command="echo toucan$((6*7))"), "The pelican is mended.")
    memory.maintain()
    hit, fact = memory.search("toucan42")[0].id, memory.remember("The heron flag is on", project=project).id
    said = "Receipts go out on Fridays"
    steps = {
        "search": ({"query": "toucan42"}, hit),
        "timeline": ({"id": hit}, "mend the pelican"),
        "get": ({"ids": [hit]}, "toucan42"),
        "facts": ({}, "The heron flag is on"),
        "explain": ({"id": fact}, "## Quotes"),
        "recover": ({}, "Agent: The pelican is mended."),
        "remember": ({"items": [{"text": said, "kind": "convention", "quote": said}]}, "waits"),
        "propose": ({"action": "REMOVE", "finding": "STALE", "targets": [fact], "reason": "It is gone."}, "waits"),
        "forget": ({"ids": [fact]}, "Nothing has moved"),
        "status": ({}, "2 reviews"),
    }
    calls = [call(prefix + name, **arguments) for name, (arguments, _) in steps.items()]
    results = tool_results(real_client.turn(f"{said}.", *calls, "Noted.", allow=prefix.removesuffix("__"))[-1])
    assert [wanted for (_, wanted), result in zip(steps.values(), results, strict=True) if wanted not in result] == []

    confirmed = call(f"{prefix}forget", ids=[fact], confirm=re.search(r'confirm="(\w+)"', results[8])[1])
    real_client.turn("yes, drop that one", confirmed, "Dropped.", allow=prefix.removesuffix("__"))
    memory.maintain()
    assert [each.id for each in memory.trash()] == [fact] and not memory.search("heron")


def test_the_learn_skill_reads_a_long_batch_whole_and_is_not_itself_recorded(prefix, real_client, client, memory):
    turns = [record for step in range(75) for record in user(f"step {step}: " + "tidy the cart, " * 38)]
    client.transcript(turns, str(real_client.project), at=days_ago(3))
    memory.import_paths([client.config])
    skill = "/hindbrain:learn" if "plugin" in prefix else "/hindbrain-learn"
    real_client.api.script["Do five batches"] = [
        call(f"{prefix}digest"),
        call(f"{prefix}digest", offset=60),
        call(f"{prefix}digest", answer='{"items": [], "note": "pelican"}'),
        "Read.",
    ]
    first, second, taken = tool_results(real_client.turn(skill, allow=prefix.removesuffix("__"))[-1])
    assert "step 60:" in first and "call again with offset=" in first and "step 74:" in second
    assert "Took 0 items" in taken
    memory.maintain()
    assert len(memory.containing("step 74:", filters="kind:tool")) == len(memory.containing("pelican")) == 0


def test_the_plugin_is_valid(real_client):
    for manifest in ("marketplace.json", "plugin.json"):
        report = real_client.run("plugin", "validate", REPOSITORY / ".claude-plugin" / manifest)
        assert report.rstrip().endswith("Validation passed")


def test_the_plugins_skills_reach_the_model_and_settings_hooks_do_not_double_it(real_client, client, memory, tmp_path):
    client.run("install")
    real_client.env["PATH"] += f":{BIN}"
    add_plugin(real_client, tmp_path / "market")
    memory.remember("We deploy to Hetzner", project=real_client.project)
    text = told(real_client.turn("/hindbrain:recall the pelican")[0])
    assert "Find this in Hindbrain's memory: the pelican" in text and text.count("Hetzner") == 1
    assert "Call `propose`" in told(real_client.turn("/hindbrain:consolidate")[0])
    assert memory.stats().prompts == 2


def test_without_the_package_the_plugin_says_so_and_blocks_nothing(real_client, tmp_path):
    add_plugin(real_client, tmp_path / "market")
    real_client.api.script["say hello"] = [call("Bash", command="echo hello$((6*7))"), "Said."]
    output = real_client.run(
        "-p", "--allowedTools", "Bash", "--output-format", "stream-json", "--verbose", stdin="say hello"
    )
    assert "package is not on the PATH" in output and f"pipx install '{tmp_path}" in output
    assert "hello42" in tool_results(real_client.api.requests[-1])[0]


def test_published_facts_are_loaded_by_the_client_and_import_nothing(real_client, client, memory):
    client.run("install")
    (real_client.project / "notes.md").write_text("ocelot")
    memory.remember("We deploy to Hetzner, see @../../notes.md first", project=real_client.project)
    memory.publish(project=real_client.project)
    request = json.dumps(real_client.turn("hello there", "Hello.")[0])
    assert request.count("Hetzner") == 1 and "ocelot" not in request


def test_an_install_for_one_project_brings_the_server_too(real_client, client):
    client.run("install", "--project", real_client.project)
    requests = real_client.turn("how are things", call("mcp__hindbrain__status"), "Well.", allow="mcp__hindbrain")
    assert "1 prompt" in tool_results(requests[-1])[0]
