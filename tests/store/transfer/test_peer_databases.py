"""The databases of other memory tools."""

import json

import apsw
import pytest

from tests.support import SHOP, assistant, bash, said, user

WHEN = "2026-01-02T00:00:0{}Z".format
SESSIONS = [{"id": 1, "content_session_id": "s1", "memory_session_id": "m1", "project": "shop"}]
PROMPTS = [{"id": 1, "content_session_id": "s1", "prompt_text": "run the tests", "created_at": WHEN(1)}]


def database(path, **tables):
    connection = apsw.Connection(str(path))
    connection.pragma("journal_mode", "wal")
    for name, rows in tables.items():
        columns = list(dict.fromkeys(column for row in rows for column in row))
        connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        marks = ", ".join("?" * len(columns))
        connection.executemany(f"INSERT INTO {name} VALUES ({marks})", [tuple(map(row.get, columns)) for row in rows])
    connection.close()
    return path


def recall(
    folder, output='{"stdout": "3 passed"}', replies='[{"prompt_number": 2, "text": "They pass."}]', prompts=PROMPTS
):
    common = {"content_session_id": "s1", "cwd": SHOP, "created_at": WHEN(2)}
    observed = [
        {"id": 1, "tool_name": "Bash", "tool_input": '{"command": "pytest"}', "tool_response": output, **common},
        {"id": 2, "tool_name": "_assistant_responses", "tool_response": replies, **common},
    ]
    return database(folder / "claude-recall.db", sdk_sessions=SESSIONS, user_prompts=prompts, raw_observations=observed)


@pytest.mark.parametrize("order", ["peer", "peer transcript peer", "transcript peer"])
def test_a_session_is_stored_once_in_any_order(tmp_path, client, memory, order):
    (folder := tmp_path / "peer files").mkdir()
    before = (path := recall(folder)).read_bytes()
    client.transcript(user("run the tests") + bash("pytest", "3 passed") + assistant("They pass."), session="s1")
    for source in order.split():
        assert not memory.import_paths([folder] if source == "peer" else None).problems
    assert said(memory, "s1") == [("prompt", "run the tests"), ("Bash", "3 passed"), ("reply", "They pass.")]
    assert len(memory.sessions(project=SHOP)) == 1
    assert (path.read_bytes(), list(folder.iterdir())) == (before, [path])


def test_rows_still_in_the_log_of_a_running_tool_are_read(tmp_path, memory):
    running = apsw.Connection(str(path := recall(tmp_path)))
    running.execute("INSERT INTO user_prompts VALUES (2, 's1', 'and lint', ?)", (WHEN(5),))
    memory.import_paths([path])
    running.close()
    assert said(memory, "s1")[-1] == ("prompt", "and lint")


def test_cut_json_is_decoded_before_it_is_filtered(tmp_path, memory):
    output = json.dumps({"stdout": "a\nPASS=hunter22x\nb" + "c" * 50})[:-30]
    memory.import_paths([recall(tmp_path, output, '[{"prompt_number": 2, "text": "Whole."},{"prompt_number": 2, "te')])
    _, (_, result), answer = said(memory, "s1")
    assert ("hunter" not in result, answer) == (True, ("reply", "Whole."))


def test_a_private_prompt_keeps_out_every_reply(tmp_path, memory):
    private = {**PROMPTS[0], "id": 2, "prompt_text": "[PRIVATE - prompt not stored]", "created_at": WHEN(3)}
    memory.import_paths([recall(tmp_path, prompts=[*PROMPTS, private])])
    assert [form for form, _ in said(memory, "s1")] == ["prompt", "Bash", "withheld"]


def test_claude_mems_notes_are_notes_and_never_facts(tmp_path, memory):
    note = {
        "memory_session_id": "m1",
        "project": "shop",
        "title": "Cart",
        "facts": '["We use Redis"]',
        "created_at": WHEN(3),
    }
    path = database(
        tmp_path / "claude-mem.db",
        sdk_sessions=SESSIONS,
        user_prompts=PROMPTS,
        observations=[{"id": 1, **note}, {"id": 2, **note, "memory_session_id": "gone"}],
        session_summaries=[{"id": 1, "memory_session_id": "m1", "next_steps": "Ship", "created_at": WHEN(4)}],
    )
    assert memory.import_paths([path]).sessions == 2
    assert memory.import_paths([path]).events == 0
    memory.maintain()
    assert said(memory, "s1")[1:] == [("observation", "Cart\n\n- We use Redis"), ("recap", "Next steps: Ship")]
    assert {session.project for session in memory.sessions()} == {"unlinked:shop"}
    assert not memory.facts()


def test_claude_memorys_facts_keep_their_chains_quotes_and_standing(tmp_path, memory):
    rows = [("MySQL", "superseded"), ("PostgreSQL", "active"), ("Redis", "active"), ("Oracle", "rejected")]
    common = {"subject_entity_id": 1, "predicate": "uses_database", "project_path": SHOP}
    path = database(
        tmp_path / "memory.sqlite3",
        facts=[
            {"id": n, "object_literal": value, "status": status, "valid_from": WHEN(n), **common}
            for n, (value, status) in enumerate(rows)
        ],
        entities=[{"id": 1, "canonical_name": "repo"}],
        provenance=[
            {"fact_id": n, "quote": f"we use {value}", "strength": "inferred" if value == "Redis" else "stated"}
            for n, (value, _) in enumerate(rows)
        ],
        fact_links=[{"from_fact_id": 1, "to_fact_id": 0, "link_type": "supersedes"}],
    )

    def standing():
        return {fact.text.split()[-1]: fact for fact in memory.facts(project=SHOP, status="all")}

    assert memory.import_paths([path]).facts == 4
    facts = standing()
    assert [facts[value].status for value, _ in rows] == ["superseded", "active", "proposed", "rejected"]
    assert facts["MySQL"].superseded_by == facts["PostgreSQL"].id
    assert [each.quote for each in facts["PostgreSQL"].evidence] == ["we use PostgreSQL"]
    memory.forget([facts["PostgreSQL"].id])
    assert memory.import_paths([path]).facts == 0
    assert standing().keys() == {"MySQL", "Redis", "Oracle"}


@pytest.mark.parametrize(
    ("tables", "named"),
    [
        ({"things": [{"id": 1}]}, "no table raw_observations"),
        (
            {"sdk_sessions": SESSIONS, "observations": [{"id": 1}]},
            "no table user_prompts, no column observations.memory_",
        ),
        ({"facts": [{"id": 1}]}, "column facts.predicate"),
    ],
)
def test_an_unknown_layout_is_told_what_it_lacks(tmp_path, memory, tables, named):
    [problem] = memory.import_paths([database(tmp_path / "other.db", **tables)]).problems
    assert named in problem


def test_the_real_claude_recall_sample(client, memory, shared):
    result = memory.import_paths([shared / "peers" / "claude-recall.db"])
    assert (result.sessions, result.skipped, memory.stats().prompts, memory.stats().tool_calls) == (22, 0, 23, 25)
    assert {session.project for session in memory.sessions()} == {SHOP, "/home/dev/blog"}
    assert b"Bluebird" not in client.stored_bytes()
