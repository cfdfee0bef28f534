"""A private turn reaches no file, whichever road its parts take."""

import pytest

from hindbrain_store.database.store import Store
from tests.support import assistant, bash, new_id, ran, said, send, tool, user

WITHHELD = ("withheld", "A private turn was not recorded.")


@pytest.fixture(autouse=True)
def nothing_leaks(client, memory):
    yield
    assert memory.maintain() == []
    assert b"hush" not in client.stored_bytes()


def private_turn_by_hook(client, session, turn):
    send(client, "UserPromptSubmit", session, prompt="<private> hush one", prompt_id=turn)
    send(client, "PostToolUse", session, **ran("cat hush", "hush two", "toolu_1", prompt_id=turn))
    send(client, "Stop", session, last_assistant_message="hush three", prompt_id=turn)


@pytest.mark.parametrize("opening", ["<private> hush", "hush <no-recall>"], ids=["unclosed", "no-recall"])
def test_by_import(client, memory, opening):
    session = client.transcript(
        user(opening) + bash("cat hush", "hush") + assistant("hush") + user("open") + assistant("ok")
    )
    memory.import_paths()
    assert said(memory, session) == [WITHHELD, ("prompt", "open"), ("reply", "ok")]


@pytest.mark.parametrize("turn", ["p1", None])
def test_by_hook_and_then_by_import(client, memory, turn):
    private_turn_by_hook(client, session := new_id(), turn)
    client.transcript(
        user("<private> hush one", promptId=turn) + bash("cat hush", "hush two", call_id="toolu_1"), session=session
    )
    memory.maintain()
    assert said(memory, session) == [WITHHELD]


def test_while_the_database_is_locked(client, memory):
    with Store(str(client.home)) as other, other.db.transaction():
        private_turn_by_hook(client, session := new_id(), "p1")
        send(client, "UserPromptSubmit", session, prompt="open", prompt_id="p2")
        send(client, "PostCompact", session, compact_summary="<summary>hush four</summary>")
        assert b"hush" not in client.stored_bytes()
    memory.maintain()
    assert [form for form, _ in said(memory, session)] == ["withheld", "prompt", "withheld"]


def test_when_a_slow_tool_hook_arrives_in_the_next_turn(client, memory):
    private_turn_by_hook(client, session := new_id(), "p1")
    send(client, "UserPromptSubmit", session, prompt="open", prompt_id="p2")
    send(client, "PostToolUse", session, **ran("cat hush", prompt_id="p1"))
    assert said(memory, session) == [WITHHELD, ("prompt", "open")]


def test_when_import_resumes_at_every_line(client, memory):
    call, result = bash("cat hush", "hush")
    session = new_id()
    for record in [*user("<private> hush", promptId=None), call, *assistant("hush"), *user("open"), result]:
        client.transcript([record], session=session)
        memory.import_paths()
    assert said(memory, session) == [WITHHELD, ("prompt", "open")]


def test_a_message_typed_mid_turn_neither_ends_nor_escapes_it(client, memory):
    def typed(text):
        return [{"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}]

    session = client.transcript(user("open") + typed("<private> hush") + typed("more hush") + assistant("hush"))
    memory.import_paths()
    assert said(memory, session) == [("prompt", "open"), WITHHELD]


@pytest.mark.parametrize("folder", ["", "{}/subagents"])
def test_in_a_subagent_even_when_only_its_file_is_named(client, memory, folder):
    session = client.transcript(user("<private> hush") + tool("Task", {"prompt": "look at hush"}))
    path = client.path(session).parent / folder.format(session) / "agent-a1.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(client.lines(user("look at hush", promptId=None) + assistant("hush"), session)))
    memory.import_paths([path])
    assert said(memory, session) == [WITHHELD]


def test_in_a_background_subagent_that_outlasts_the_turn(client, memory):
    session = new_id()
    send(client, "UserPromptSubmit", session, prompt="<private> hush", prompt_id="p1")
    launch = {"tool_name": "Agent", "tool_input": {"prompt": "hush"}, "tool_response": {"agentId": "a1"}}
    send(client, "PostToolUse", session, tool_use_id="toolu_1", prompt_id="p1", **launch)
    send(client, "UserPromptSubmit", session, prompt="open", prompt_id="p2")
    send(client, "SubagentStop", session, agent_id="a1", agent_type="x", last_assistant_message="hush", prompt_id="p2")
    notice = "<task-notification><task-id>a1</task-id><result>hush</result></task-notification>"
    send(client, "UserPromptSubmit", session, prompt=notice, prompt_id="p3")
    send(client, "Stop", session, last_assistant_message="It found hush.", prompt_id="p3")
    assert said(memory, session) == [WITHHELD, ("prompt", "open")]


@pytest.mark.parametrize("opening", ["<private> hush", "keep <private>hush</private>"], ids=["turn", "span"])
def test_in_later_recaps_titles_and_compactions(client, memory, opening):
    later = [{"type": "system", "subtype": "away_summary", "content": "hush"}, {"type": "ai-title", "aiTitle": "hush"}]
    session = client.transcript(user(opening) + user("open") + later + user("hush", isCompactSummary=True))
    memory.import_paths()
    assert "compaction summary was withheld" in said(memory, session)[-1][1]


def test_in_the_compaction_of_a_history_that_no_hook_saw(client, memory):
    fork = client.transcript(user("<private> hush") + user("open"))
    send(client, "PostCompact", fork, compact_summary="<summary>hush</summary>")
    assert memory.stats().sessions == 0


def test_in_a_forks_copy_of_a_compaction_that_was_read_first(client, memory, store):
    summary = user("It was about mum", isCompactSummary=True, uuid="u1")
    fork = client.transcript(summary + user("open"))
    memory.import_paths()
    client.transcript(user("<private> hush") + user("open") + summary)
    memory.import_paths()
    assert said(memory, fork)[0][0] == "withheld"
    assert not memory.search("mum")


def test_the_spool_holds_no_unfiltered_compaction(client, memory):
    with Store(str(client.home)) as other, other.db.transaction():
        send(client, "PostCompact", session := new_id(), compact_summary="<summary>DB_PASSWORD=hush1234</summary>")
        assert b"hush" not in client.stored_bytes()
    memory.maintain()
    assert said(memory, session) == [("compaction", "DB_PASSWORD=[REDACTED:PASSWORD]")]


def test_an_excluded_project_is_not_captured(client, store, memory):
    (client.home / "config.toml").write_text('exclude_projects = ["/home/dev/sh*"]')
    store.settings.exclude_projects = ("/home/dev/sh*",)
    send(client, "UserPromptSubmit", new_id(), "/home/dev/shop/web", prompt="hush")
    client.transcript(user("hush"))
    assert memory.import_paths().events == 0
