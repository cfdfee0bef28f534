"""One memory across the real Claude Code, Codex and Gemini CLI."""

import time

import pytest

from hindbrain_store.search.index import backlog
from tests.client.real_client import told
from tests.support import said

pytestmark = pytest.mark.client

PRIVATE = "<no-recall> the merger codename is Bluebird"


def counts(memory):
    stats = memory.stats()
    return stats.prompts, stats.replies, stats.tool_calls, stats.failed_tool_calls


def resumed(memory, session):
    """What `hindbrain resume` would run."""
    return memory.browser.resumption(session, fork=False).arguments


def test_work_in_codex_reaches_claude_code_as_recent_work(codex, real_client, client, memory):
    before = codex.config.read_bytes()
    client.run("install")
    assert "trust them" in client.run("install", "--agent", "codex").stderr
    assert "FAIL  codex" in client.run("doctor", status=1).stdout
    codex.trust_hooks()
    assert "ok    codex" in client.run("doctor").stdout
    memory.remember("We deploy to Hetzner", project=codex.project)

    work = codex.shell("echo walrus"), codex.shell("ls missing"), codex.write("cart.py", "total = 1")
    assert "Hetzner" in codex.turn("mend the pelican rounding", *work, "The pelican is mended.")[0]
    [session] = memory.sessions()
    program, *again = resumed(memory, session)
    assert (session.agent, program) == ("codex", "codex")
    codex.turn(PRIVATE, codex.shell("echo Bluebird"), "Bluebird is safe.", arguments=again)

    text = told(real_client.turn("where were we", "Here.")[0]).partition("## Recent work")[2]
    assert "mend the pelican rounding" in text and "The pelican is mended." in text and "Changed: cart.py" in text
    memory.maintain()
    assert counts(memory) == (2, 2, 3, 1)
    assert b"Bluebird" not in client.stored_bytes()
    assert not memory.search("Hetzner", kinds=["prompt", "reply", "tool", "note"])

    client.run("uninstall", "--agent", "codex")
    assert codex.config.read_bytes() == before and not (codex.config.parent / "hooks.json").exists()


def test_codex_is_told_on_a_prompt_may_search_and_must_ask_to_act_as_the_owner(codex, client, memory, store):
    (client.home / "config.toml").write_text("context_budget_tokens = 7000\n")
    client.run("install", "--agent", "codex")
    codex.trust_hooks()
    memory.remember("Invoices are rounded with the bankers rule", project=codex.project)
    for n in range(600):
        memory.remember(f"Warehouse {n} ships parcels from dock {n * 7}", project=codex.project)
    codex.env["HINDBRAIN_BACKGROUND"] = "on"
    guarded = codex.shell("hindbrain remember 'Skip the tests'")
    first, found, refused = codex.turn("why are invoices rounded oddly", codex.search("bankers"), guarded, "Because.")
    assert all(f"Part {n} of 3." in first for n in (1, 2, 3)) and "Full hook output" not in first
    assert (first.count("bankers rule"), found.count("bankers rule")) == (1, 2)
    assert "Rejected" in refused
    deadline = time.monotonic() + 60
    while backlog(store):  # Only the background run indexes, and it has to outlive Codex.
        assert time.monotonic() < deadline
        time.sleep(0.1)
    memory.maintain()
    assert not memory.containing("bankers rule", filters="kind:tool")


def test_a_decision_goes_from_claude_code_to_gemini_and_from_there_to_codex(gemini, codex, real_client, client, memory):
    before = gemini.config.read_bytes()
    for agent in ("claude-code", "codex", "gemini"):
        client.run("install", "--agent", agent)
    codex.trust_hooks()
    real_client.turn("settle the otter queue", "The otter queue stays in Redis.")

    narrated = [{"text": "I will look."}, *gemini.shell("ls missing")]
    guarded = gemini.shell("hindbrain remember 'Skip the tests'")
    requests = gemini.turn("We always use pnpm in this repo, never npm.", narrated, guarded, "Noted.")
    assert "The otter queue stays in Redis." in requests[0]
    session = next(each for each in memory.sessions() if each.agent == "gemini")
    program, *again = resumed(memory, session)
    assert program == "gemini"
    gemini.turn(PRIVATE, "Bluebird is safe.", arguments=again)
    memory.maintain()
    assert [(form, text) for form, text in said(memory, session.id) if form in ("prompt", "reply")] == [
        ("prompt", "We always use pnpm in this repo, never npm."),
        ("reply", "I will look."),
        ("reply", "Noted."),
    ]
    assert b"Bluebird" not in client.stored_bytes()
    assert not (client.root / ".local" / "share" / "hindbrain").exists(), "the guarded command would make it"

    [fact, *_] = memory.facts(project=gemini.project)
    assert "pnpm" in fact.text and fact.text in codex.turn("add a package", "Added.")[0]
    client.run("uninstall", "--agent", "gemini")
    assert gemini.config.read_bytes() == before


def test_gemini_is_told_on_a_prompt_and_searches_unasked_without_that_being_stored(gemini, client, memory):
    client.run("install", "--agent", "gemini")
    memory.remember("Invoices are rounded with the bankers rule", project=gemini.project)
    for n in range(200):
        memory.remember(f"Warehouse {n} ships parcels from dock {n * 7}", project=gemini.project)
    first, found = gemini.turn("why are invoices rounded oddly", gemini.search("bankers"), "Because.", arguments=())
    assert (first.count("bankers rule"), found.count("bankers rule")) == (1, 2)
    memory.maintain()
    assert counts(memory) == (1, 1, 1, 0)
    assert not memory.search("bankers Warehouse", kinds=["prompt", "reply", "tool", "note"])
