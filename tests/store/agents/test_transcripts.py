"""What is taken from a Claude Code transcript."""

import json
import shutil

import pytest

from hindbrain_store.agents import json_lines
from hindbrain_store.database.store import Store
from hindbrain_store.events.sessions import outline
from hindbrain_store.memory import Memory
from tests.support import RECORDED, assistant, bash, new_id, said, snapshot, tool, user

HEADLESS = RECORDED / "transcripts" / "headless" / "-home-dev-shop"
ORIGINAL, FORK = "fba4ac6a-61e7-44ac-b721-c48f2a5e4eda", "94011c03-eba2-4d0c-96cc-76395f59816f"


def imported(client, memory, records):
    session = client.transcript(records)
    assert not memory.import_paths().problems
    return said(memory, session)


def test_a_split_reply_is_one_reply_and_its_usage_counts_once(client, memory):
    parts = [("First.", 3), ("Second.", 9)]
    records = [
        line for text, used in parts for line in assistant(text, "m1", {"input_tokens": 50, "output_tokens": used})
    ]
    assert imported(client, memory, user("go") + records) == [("prompt", "go"), ("reply", "First.\n\nSecond.")]
    assert memory.stats().tokens == {"input": 50, "output": 9, "cache_read": 0, "cache_write": 0}
    assert (memory.sessions()[0].model, memory.sessions()[0].branch) == ("test", "main")


def test_only_a_persons_words_are_prompts(client, memory):
    records = [
        *user("Expanded skill text", isMeta=True),
        *user("<command-name>/model</command-name><command-args>opus</command-args>"),
        *user("<local-command-stdout>Set model</local-command-stdout>"),
        *user("<command-name>/goal</command-name><command-args>ship the cart</command-args>"),
        *user("<system-reminder>Injected</system-reminder>real words"),
        *user("[Request interrupted by user]"),
        *user("Implement the following plan:\n# Plan"),
        *user("This session continues. Summary:\nAll so far.", isCompactSummary=True),
        {"type": "api-request-blob", "message": {"role": "user", "content": "real words"}},
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["Injected"]}},
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and use tabs"}},
        {"type": "never-heard-of-it"},
    ]
    assert imported(client, memory, records) == [
        ("command", "/model opus"),
        ("prompt", "/goal ship the cart"),
        ("prompt", "real words"),
        ("interrupt", "Interrupted."),
        ("plan", "# Plan"),
        ("compaction", "All so far."),
        ("mid-turn", "and use tabs"),
    ]


def test_a_message_found_only_in_the_queue_is_kept_once(client, memory):
    queue = [{"type": "queue-operation", "operation": "enqueue", "content": "use tabs"}]
    queue += [{"type": "queue-operation", "operation": "remove"}]
    again = [{"type": "attachment", "attachment": {"type": "queued_command", "prompt": "use tabs"}}]
    assert imported(client, memory, user("go") + queue + again) == [("prompt", "go"), ("mid-turn", "use tabs")]


def test_a_refusal_is_no_failure_and_its_reason_is_kept(client, memory):
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nuse pnpm"
    events = imported(
        client, memory, user("go") + bash("npm i", refusal, failed=True) + bash("make", "Exit code 2", failed=True)
    )
    assert ("refusal", "use pnpm") in events
    assert (memory.stats().tool_calls, memory.stats().failed_tool_calls) == (2, 1)


def test_a_custom_title_beats_a_made_one_and_a_summary_is_no_title(client, memory):
    session = client.transcript([{"type": "summary", "summary": "Another file"}, *user("Fix the cart total")])
    for record, title in [
        ({"type": "mode"}, "Fix the cart total"),
        ({"type": "custom-title", "customTitle": "Mine"}, "Mine"),
        ({"type": "ai-title", "aiTitle": "Theirs"}, "Mine"),
    ]:
        client.transcript([record], session=session)
        memory.import_paths()
        assert memory.sessions()[0].title == title


def test_prompts_stay_whole_tool_fields_are_clipped_and_images_leave_a_mark(client, memory):
    long = "head " + "word " * 30_000 + "tail"
    picture = [{"type": "image", "source": {"data": "AAAA"}}, {"type": "text", "text": "see"}]
    prompt, call, shown = imported(client, memory, user(long) + bash("cat", long) + user(picture))
    assert prompt[1] == long
    assert call[1].startswith("head") and call[1].endswith("tail") and "bytes omitted" in call[1]
    assert len(call[1].encode()) <= 50_000
    assert shown == ("prompt", "[image]\nsee")


def test_our_own_calls_are_stored_as_ids(client, memory):
    records = tool("mcp__hindbrain__search", {"query": "zebra"}, "f0123456789ab We deploy on Fridays")
    assert imported(client, memory, user("go") + records)[1][1] == "f0123456789ab"
    assert b"zebra" not in client.stored_bytes()


def test_words_typed_twice_are_kept_twice(client, memory):
    assert imported(client, memory, user("yes") + user("yes")) == [("prompt", "yes")] * 2


def test_half_a_line_waits_and_a_broken_one_is_counted(client, memory):
    session = client.transcript(user("one"))
    [line] = client.lines(user("two"), session)
    with client.path(session).open("a") as file:
        file.write("{broken\n" + line[:40])
    assert (memory.import_paths().skipped, len(said(memory, session))) == (1, 1)
    with client.path(session).open("a") as file:
        file.write(line[40:])
    assert (memory.import_paths().skipped, len(said(memory, session))) == (0, 2)


def test_history_outlives_a_shortened_replaced_or_deleted_file(client, memory):
    session = client.transcript(user("one") + user("two"))
    memory.import_paths()
    first = client.path(session).read_text().splitlines(keepends=True)[0]
    client.path(session).write_text(first + "".join(client.lines(user("three") + user("four"), session)))
    assert memory.maintain() == []
    client.path(session).unlink()
    assert memory.maintain() == []
    assert sorted(text for _, text in said(memory, session)) == ["four", "one", "three", "two"]


def test_an_overlong_line_is_skipped(client, memory, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_BYTES", 300_000)
    session = client.transcript(user("one") + user("x" * 900_000) + user("two"))
    assert memory.import_paths().skipped == 1
    assert said(memory, session) == [("prompt", "one"), ("prompt", "two")]


def test_an_interrupted_import_resumes(client, memory):
    client.transcript([line for number in range(1500) for line in user(f"step {number}")])

    def interrupt(activity, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        memory.import_paths(progress=interrupt)
    assert 0 < (first := memory.stats().prompts) < 1500
    assert memory.import_paths().events == 1500 - first


@pytest.mark.parametrize("content", [b"a,b\n1,2\n", b'{"name": "x"}\n', bytes(range(256))])
def test_a_file_that_is_no_transcript_is_named(memory, tmp_path, content):
    (tmp_path / "other.jsonl").write_bytes(content)
    [problem] = memory.import_paths([tmp_path / "other.jsonl"]).problems
    assert "other.jsonl" in problem


SAVED_AS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_transcript_reads_the_same_however_it_was_saved(client, memory, tmp_path, save):
    lines = client.lines(user("上海 ਊ 🙂") + assistant("naïve"), session := new_id())
    path = tmp_path / "мои файлы" / f"{session}.jsonl"
    path.parent.mkdir()
    path.write_bytes(save("".join(json.dumps(json.loads(line), ensure_ascii=False) + "\n" for line in lines)))
    assert memory.import_paths([path]).skipped == 0
    assert said(memory, session) == [("prompt", "上海 ਊ 🙂"), ("reply", "naïve")]


def test_a_fork_and_its_original_give_the_same_store_in_either_order(tmp_path):
    stores = []
    for number, order in enumerate([(ORIGINAL, FORK), (FORK, ORIGINAL)]):
        with Store(str(tmp_path / f"store{number}")) as store:
            for session in order:
                Memory(store).import_paths([HEADLESS / f"{session}.jsonl"])
            sessions = {session.session_id: session for session in Memory(store).sessions()}
            assert sessions[FORK].forked_from == sessions[ORIGINAL].id
            assert sessions[ORIGINAL].forked_from is None
            stores.append(snapshot(store))
    assert stores[0] == stores[1]


def test_forgetting_a_fork_does_not_hide_the_original_read_later(memory):
    memory.import_paths([HEADLESS / f"{FORK}.jsonl"])
    memory.forget(ids=[FORK])
    memory.import_paths([HEADLESS / f"{ORIGINAL}.jsonl"])
    assert ("prompt", "Fix the cart total so it counts quantity.") in said(memory, ORIGINAL)


def test_oversized_output_comes_from_its_side_file(memory):
    memory.import_paths([HEADLESS])
    assert any(text.rstrip().endswith("\n20000") for _, text in said(memory, ORIGINAL))


@pytest.mark.parametrize("layout", ["inline", "beside", "folder", "folder with meta"])
def test_a_subagent_nests_under_its_call(client, memory, layout):
    brief = "Reworded brief" if layout == "folder with meta" else "Find the callers"
    work = user(brief) + bash("grep total", "cart.py") + assistant("Only cart.py")
    work = [
        {**line, "isSidechain": True, "uuid": f"u{step}", "parentUuid": f"u{step - 1}"}
        for step, line in enumerate(work)
    ]
    call, result = tool("Task", {"prompt": "Find the callers"}, "Only cart.py", call_id="toolu_task")
    inside = work if layout == "inline" else []
    session = client.transcript([*user("go"), call, *inside, result, *assistant("Done")])
    if not inside:
        folder = client.path(session).parent / ("" if layout == "beside" else f"{session}/subagents")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "agent-a1.jsonl").write_text("".join(client.lines(work, session)))
        (folder / "agent-a2.jsonl").write_text("".join(client.lines(user("Warmup") + assistant("Ready"), session)))
        if layout == "folder with meta":
            (folder / "agent-a1.meta.json").write_text('{"toolUseId": "toolu_task"}')
    memory.import_paths()
    [found] = memory.sessions()
    shape = [(entry.form or entry.kind, entry.depth) for entry in outline(memory._store, found.id)]
    assert shape == [("prompt", 0), ("Task", 0), ("brief", 1), ("Bash", 1), ("reply", 1), ("reply", 0)]
    assert memory.stats().prompts == 1


def test_a_subagents_own_subagent_nests_deeper(client, memory, store):
    session = client.transcript(user("go") + tool("Agent", {"prompt": "outer"}, toolUseResult={"agentId": "a1"}))
    folder = client.path(session).with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    (folder / "agent-a1.jsonl").write_text(
        "".join(client.lines(user("outer") + tool("Agent", {"prompt": "inner"}), session))
    )
    (folder / "agent-a2.jsonl").write_text("".join(client.lines(user("inner") + assistant("found"), session)))
    memory.import_paths()
    assert [entry.depth for entry in outline(store, memory.sessions()[0].id)] == [0, 0, 1, 1, 2, 2]


def test_a_subagent_whose_session_is_gone_gets_a_placeholder(memory, tmp_path):
    shutil.copytree(HEADLESS / ORIGINAL, tmp_path / "left" / ORIGINAL)
    memory.import_paths([tmp_path / "left"])
    assert [(found.session_id, found.title) for found in memory.sessions()] == [
        (ORIGINAL, "Subagent: Find the callers of total().")
    ]


def test_public_transcripts_are_taken_in_whole_and_once(memory, shared):
    result = memory.import_paths([shared / "public" / "projects"])
    assert (result.skipped, result.problems, memory.stats().tool_calls) == (0, [], 2215)
    assert memory.import_paths([shared / "public" / "projects"]).events == 0
