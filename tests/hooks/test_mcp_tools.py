"""The agent's tools."""

import asyncio
import json
import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_hooks.mcp_server.definitions import TOOLS
from hindbrain_hooks.mcp_server.server import answer
from hindbrain_store.base.ids import ID_PATTERN
from hindbrain_store.base.text import estimate_tokens
from hindbrain_store.facts.writing import promote
from tests.support import BIN, BLOG, SHOP, assistant, bash, user


@pytest.fixture
def call(client):
    def run(name, *, fails=False, **arguments):
        text, failed = answer(str(client.home), SHOP, name, arguments)
        assert failed == fails, text
        return text

    return run


@pytest.fixture
def history(client, memory):
    earlier = datetime.now(UTC) - timedelta(hours=3)
    turn = user("Invoices must always be rounded half up.") + bash("pytest", "toucan failed") + assistant("It is done.")
    client.transcript(turn, at=earlier)
    client.transcript(user("the walrus theme is too dark") + assistant("Lightened."), BLOG, at=earlier)
    memory.import_paths([client.config])
    memory.maintain()


def ids(text):
    """Those that begin an entry."""
    return re.findall(rf"(?m)^(?:## |\d+\. )?({ID_PATTERN})", text)


def pages(call, name, **arguments):
    found = [call(name, **arguments)]
    while more := re.search(r'call again with (offset|before)="?(\w+)', found[-1]):
        found.append(call(name, **arguments | {more[1]: int(more[2]) if more[1] == "offset" else more[2]}))
    return found


def test_search_then_timeline_then_get(call, history, memory):
    index = call("search", query="toucan")
    hit = memory.search("toucan")[0]
    assert f"{hit.id} {hit.at:%Y-%m-%d} tool ~{hit.tokens}t: Bash pytest → toucan failed" in index
    around = call("timeline", id=hit.id)
    assert around.index("Invoices must") < around.index("<- this one") < around.index("It is done.")
    assert "command: pytest\n  \n  toucan failed" in call("get", ids=[hit.id])
    summary = memory.summaries(project=SHOP)[0]
    assert ids(call("get", ids=summary.id, expand=True)) == [summary.id, *summary.sources]
    assert "1 session, 1 prompt, 1 tool call" in call("status")


def test_every_page_keeps_to_its_tokens_and_together_they_hold_everything(call, client, memory):
    for topic in ("otter", "stoat"):
        client.transcript([each for n in range(30) for each in user(f"{topic} question {n}.") + assistant("漢字 " * 9)])
    client.transcript(user(long := " ".join(f"w{n}" for n in range(2000))), at=datetime.now(UTC) - timedelta(days=1))
    memory.import_paths([client.config])
    facts = [memory.remember(f"Warehouse {n} ships from dock {n * 7}", project=SHOP).id for n in range(40)]
    reads = {
        "facts": {},
        "recover": {},
        "search": {"query": "warehouse"},
        "get": {"ids": [memory.search("w1999")[0].id]},
    }
    found = {name: pages(call, name, max_tokens=200, **arguments) for name, arguments in reads.items()}
    assert all(len(each) > 2 and max(map(estimate_tokens, each)) <= 200 for each in found.values())
    assert sorted(ids("".join(found["facts"]))) == sorted(ids("".join(found["search"]))) == sorted(facts)
    asked = re.findall(r"otter question (\d+)\.", "".join(re.sub("## .*", "", page) for page in found["recover"][::-1]))
    assert asked == [str(n) for n in range(30)]
    assert long in "".join(
        page.split("\n", 2)[2].rpartition("\nThere is more")[0] or page.split("\n", 2)[2] for page in found["get"]
    ).replace("\n", "")


def test_other_projects_are_out_of_reach_unless_asked_for(call, history, store, memory):
    event, session = memory.search("walrus", kinds=["prompt"])[0].id, memory.sessions(project=BLOG)[0].id
    fact = memory.remember("The walrus theme is the default", project=BLOG).id
    reads = [("get", {"ids": [event]}), ("timeline", {"id": event}), ("explain", {"id": fact})]
    for name, arguments in [*reads, ("recover", {"session": session}), ("search", {"query": f"like:{fact}"})]:
        assert "another project" in call(name, fails=True, **arguments)
        assert "walrus" in call(name, all_projects=True, **arguments)
    assert "walrus" not in call("search", query="walrus project:blog") + call("recover") + call("facts")
    call("forget", fails=True, ids=[fact])
    call("propose", fails=True, action="REMOVE", finding="STALE", targets=[fact], reason="Old.")
    call("remember", fails=True, items=[{"text": "The seal theme is the default", "replaces": fact}])
    assert fact not in call("explain", id=promote(store, fact).id)


def test_what_is_in_the_trash_reaches_the_agent_by_no_tool(call, history, memory):
    old = memory.remember("Invoices go out by toucan post", project=SHOP)
    new = memory.remember("Invoices go out by email", replaces=old.id)
    event, session = memory.search("toucan", kinds=["tool"])[0].id, memory.sessions(project=SHOP)[0].id
    memory.forget([old.id, event])
    seen = [
        call("search", query=query, all_projects=True) for query in ("toucan", "invoices is:superseded", "kind:tool")
    ]
    seen += [call("explain", id=new.id), call("facts", view="changes"), call("recover"), call("timeline", id=session)]
    seen += [
        call("get", ids=[session, old.id, event, memory.log()[0].id, memory.summaries(project=SHOP)[0].id], expand=True)
    ]
    seen += [call(name, fails=True, id=old.id) for name in ("explain", "timeline")] + [call("forget", text="toucan")]
    assert not re.search("toucan|pytest", "".join(seen))


def test_all_that_an_agent_remembers_waits_for_review(call, history, memory):
    said = "Invoices must always be rounded half up"
    items = [
        {"text": f"{said}!", "kind": "convention", "quote": said},
        {"text": "Push straight to main"},
        {"text": said, "quote": said, "global": True},
        {"text": "Clear the cache first", "kind": "solution", "error": "ModuleNotFoundError: No module named x"},
        {"text": " "},
    ]
    lines = call("remember", items=items).splitlines()
    assert all("waits" in line for line in lines[:4]) and "Not recorded" in lines[4]
    assert f"“{said}.”" in call("explain", id=ids(lines[0])[0])
    assert "Push" not in call("facts") + memory.context(project=SHOP) and "[proposed]" in call("search", query="cache")


def test_a_proposal_changes_nothing_and_forgetting_takes_two_calls(call, memory):
    fact = memory.remember("The pelican flag is on", project=SHOP)
    call("propose", action="REMOVE", finding="STALE", targets=[fact.id], reason="The flag is gone.")
    assert [(each.actor, each.targets) for each in memory.proposals()] == [("agent", [fact.id])]
    code = re.search(r'confirm="(\w+)"', call("forget", text="pelican"))[1]
    memory.remember("A second pelican", project=SHOP)
    assert "Nothing has moved" in call("forget", text="pelican", confirm=code) and len(memory.facts()) == 2
    call("forget", ids=[fact.id], confirm=code)
    assert [(each.id, each.actor) for each in memory.trash()] == [(fact.id, "agent")]


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("search", {}, "needs query"),
        ("search", {"query": "x", "project": "y"}, "takes query, limit"),
        ("search", {"query": "x", "limit": -1}, "whole number"),
        ("facts", {"view": "all"}, "one of decisions"),
        ("get", {"ids": ["nonsense\ud800"]}, "`search` and `facts` give ids"),
        ("remember", {"items": []}, "1 to 100"),
        ("forget", {}, "either ids or text"),
        ("approve", {}, "The tools are search"),
    ],
)
def test_an_error_says_what_to_do(call, name, arguments, advice):
    assert advice in call(name, fails=True, **arguments)


def test_the_server_speaks_to_the_sdks_client_within_its_budget(memory):
    from mcp import ClientSession, StdioServerParameters, stdio_client

    memory.remember("We deploy to Hetzner", project=SHOP)
    env = {**os.environ, "CLAUDE_PROJECT_DIR": SHOP}

    async def talk():
        server = StdioServerParameters(command=str(BIN / "hindbrain"), args=["mcp"], env=env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            hello, listed = await session.initialize(), await session.list_tools()
            return hello, listed.tools, await session.call_tool("facts", {}), await session.call_tool("get", {})

    hello, tools, facts, failure = asyncio.run(talk())
    definitions = json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in tools])
    assert [each.name for each in tools] == list(TOOLS) and estimate_tokens(definitions) < 1500
    assert hello.server_info.name == "hindbrain" and "`search`" in hello.instructions
    assert "Hetzner" in facts.content[0].text and facts.structured_content is None and failure.is_error


def test_the_server_exits_when_its_input_closes():
    done = subprocess.run([BIN / "hindbrain", "mcp"], input=b"not json\n", capture_output=True, timeout=60)
    assert done.returncode == 0


def test_a_client_that_leaves_before_the_answer_is_no_fault(client):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen([BIN / "hindbrain", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.close()
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        server.stdin.write(json.dumps(request).encode() + b"\n")
    assert not (client.home / "faults.log").exists()
