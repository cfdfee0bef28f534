"""What the owner keeps asking for is offered as a rule."""

from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store import InvalidInputError, Memory
from hindbrain_store.facts.habits.asking import as_rule, requests_in
from hindbrain_store.search.embedder import Embedder
from tests.support import BLOG, SHOP, assistant, user

START = datetime(2026, 3, 2, 10, tzinfo=UTC)
CHANGELOG = (
    "The totals look right now. Can you update the changelog too?",
    "ok, update the changelog please",
    "Commit, then update the changelog for the walrus export.",
)
RULE = "Update the changelog"


def ask(client, memory, prompts, *, project=SHOP, first_day=0, days_apart=4, **fields):
    """Each in a session of its own."""
    for number, prompt in enumerate(prompts):
        at = START + timedelta(days=first_day + number * days_apart, minutes=number)
        client.transcript([*user(prompt, **fields), *assistant("Done.")], project, at=at)
    memory.import_paths()
    assert memory.maintain() == []


def offered(memory, project=SHOP):
    return [memory.explain(item.id).fact for item in memory.review(project=project) if item.kind == "habit"]


@pytest.fixture
def habit(client, memory):
    ask(client, memory, CHANGELOG)
    [found] = offered(memory)
    return found


@pytest.mark.parametrize(
    ("message", "clauses"),
    [
        ("Looks good. Could you also run the linter?", ["run the linter"]),
        ("commit, push, then open a draft PR please", ["open a draft PR"]),
        ("When you are done, bump the version", ["bump the version"]),
        ("Do we need to update the README?", ["Do we need to update the README?"]),
        ("/ship never squash the commits", ["never squash the commits"]),
        ("pin the image so we get the same build", ["pin the image"]),
        ("yes, continue", []),
        ("commit and push the changes", []),
        ("fix the failing linter", []),
        ("Why do we update the changelog?", []),
        ("unit tests are slow", []),
        ("I updated the changelog", []),
        ("```\nupdate the changelog\n```", []),
        ("Sam wrote this:\nplease update the changelog", []),
    ],
)
def test_what_a_message_asks_for(message, clauses):
    assert [request.clause for request in requests_in(message)] == clauses


def test_a_rule_is_the_sentence_without_its_courtesies():
    assert as_rule("ok, could you please also run `make lint` again?") == "Run `make lint`"
    assert as_rule("and does the README need a change?") == "Does the README need a change?"


def test_a_request_in_three_sessions_is_offered_with_its_examples(memory, habit):
    assert (habit.text, habit.status) == (RULE, "proposed")
    assert habit.confidence < 0.7
    assert [each.quote for each in habit.evidence] == ["Can you update the changelog too?", *CHANGELOG[1:]]
    assert offered(memory, BLOG) == []
    assert memory.facts(status="all") == []
    assert RULE not in memory.context(project=SHOP).split("\n- ")


def test_two_sessions_are_too_few_however_often_it_is_said(client, memory):
    client.transcript([record for prompt in CHANGELOG for record in user(prompt)], at=START - timedelta(days=9))
    ask(client, memory, CHANGELOG[:1])
    assert offered(memory) == []


def test_a_fork_counts_with_its_original(client, memory):
    first = client.transcript(user(CHANGELOG[0]), at=START - timedelta(days=9))
    ask(client, memory, CHANGELOG[1:])
    assert len(offered(memory)) == 1
    store = memory._store
    with store.db.transaction():
        store.db.run("UPDATE sessions SET forked_from = ?1 WHERE session_id != ?1", first)
    ask(client, memory, CHANGELOG[:1], first_day=12)
    assert offered(memory) == []


def test_a_scripts_prompts_make_no_habit(client, memory):
    ask(client, memory, CHANGELOG, entrypoint="sdk-cli")
    assert offered(memory) == []


def test_a_few_days_on_one_feature_make_no_habit(client, memory):
    prompts = [
        "Move the coupon banner above the basket",
        "Translate the coupon banner into Dutch",
        "Hide the coupon banner on small screens",
        "Make the coupon banner fade out",
    ]
    ask(client, memory, prompts, days_apart=1, gitBranch="coupons")
    assert offered(memory) == []


def test_steps_through_one_tasks_folder_make_no_habit(client, memory):
    prompts = [f"Do the {step} for tasks/build-the-coupon-banner-engine" for step in ("outline", "survey", "sketch")]
    ask(client, memory, prompts)
    assert offered(memory) == []


def test_at_most_ten_wait_and_the_next_takes_the_place_of_one_that_is_decided(client, memory):
    verbs = "polish archive measure rotate compress notify tidy index sort warm scan stamp".split()
    things = "changelog readme docstring screenshot ticket benchmark worktree linter coverage style version draft"
    prompt = " ".join(f"Please {verb} the {thing}." for verb, thing in zip(verbs, things.split(), strict=True))
    ask(client, memory, [prompt] * 3)
    before = offered(memory)
    memory.reject([before[0].id])
    memory.maintain()
    assert (len(before), len(offered(memory))) == (10, 10)


def test_asking_for_a_thing_and_forbidding_it_are_not_one_habit(client, memory):
    ask(client, memory, ["Squash the commits", "Don't squash the commits", "Please squash the commits"])
    assert offered(memory) == []


def test_a_waiting_habit_keeps_its_id_as_it_gains_examples(client, memory, habit):
    ask(client, memory, ["Remember to update the changelog"], first_day=20)
    assert [(each.id, len(each.evidence)) for each in offered(memory)] == [(habit.id, 4)]


def test_an_accepted_habit_is_a_fact_in_the_owners_wording_and_goes_on_counting(client, memory, habit):
    wording = "Every change that users can see gets a line in CHANGES"
    memory.reword_habit(habit.id, wording)
    memory.approve([habit.id])
    ask(client, memory, ["Remember to update the changelog"], first_day=20)
    assert [(fact.text, fact.kind, len(fact.evidence)) for fact in memory.facts()] == [(wording, "habit", 4)]
    assert wording in memory.context(project=SHOP)
    assert offered(memory) == []
    memory.undo()
    memory.undo()
    assert [each.text for each in offered(memory)] == [RULE]


def test_a_wording_must_be_short_and_of_a_waiting_habit(memory, habit):
    for target, wording in ((habit.id, " "), (habit.id, "word " * 70), (memory.remember("Tabs").id, "Spaces")):
        with pytest.raises(InvalidInputError):
            memory.reword_habit(target, wording)


@pytest.mark.parametrize("fate", ["rejected", "forgotten", "purged"])
def test_a_habit_that_was_turned_down_does_not_return_in_other_words(client, memory, habit, fate):
    if fate == "rejected":
        memory.reject([habit.id])
    else:
        memory.forget([habit.id])
    if fate == "purged":
        memory.purge([habit.id])
    ask(client, memory, ["Could you add an entry to the changelog?"] * 5, first_day=20)
    assert offered(memory) == []
    assert memory.facts(status="all") == []


def test_a_habit_that_is_stated_is_not_offered_until_that_belief_goes(memory, habit):
    belief = memory.remember("Update the changelog with every change")
    memory.maintain()
    assert offered(memory) == []
    memory.forget([belief.id])
    memory.remember("Never update the changelog by hand", project=SHOP)
    memory.remember("When rotating signing keys, update the changelog", project=SHOP)
    memory.maintain()
    assert [each.text for each in offered(memory)] == [RULE]


def test_a_habit_that_an_instruction_file_states_is_not_offered(client, memory, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "CLAUDE.md").write_text("- Keep the changelog updated.\n")
    ask(client, memory, CHANGELOG, project=str(project))
    assert offered(memory, project) == []


def test_a_waiting_habit_goes_and_returns_with_its_third_example(memory, habit):
    memory.forget([habit.evidence[0].event_id])
    assert offered(memory) == []
    memory.undo()
    memory.maintain()
    assert [each.id for each in offered(memory)] == [habit.id]


def test_a_purged_example_leaves_no_word_in_the_habit_that_it_worded(client, memory, embeddings):
    prompts = ["Update the changelog, walrus", *(f"Update the changelog for this {n}" for n in ("fix", "bug", "part"))]
    ask(client, memory, prompts)
    [habit] = offered(memory)
    assert "walrus" in habit.text
    memory.approve([habit.id])
    memory.forget([habit.evidence[0].event_id])
    [fact] = memory.facts()
    assert (len(fact.evidence), "walrus" in fact.text) == (3, False)
    assert memory.purge([habit.evidence[0].event_id]).verified
    assert b"walrus" not in client.stored_bytes()
    assert memory._store.db.value("SELECT count(vector) FROM requests") == 3


def test_the_model_joins_other_wordings_and_embeds_each_once(client, memory, store, embeddings, monkeypatch):
    ask(client, memory, ["Update the documentation", "please update the documentation", "Update the docs"])
    [habit] = offered(memory)
    assert len(habit.evidence) == 3
    embedded = []
    embed = Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    ask(client, memory, ["Could you bump the version?"], first_day=20)
    assert "bump the version" in embedded
    assert "update the documentation" not in embedded


def test_a_decision_travels_with_an_export(memory, habit, tmp_path):
    memory.reject([habit.id])
    memory.export(tmp_path / "all.jsonl")
    with Memory.open(tmp_path / "other") as other:
        other.import_paths([tmp_path / "all.jsonl"])
        other.maintain()
        assert offered(other) == []


def test_commands_show_a_habit_word_it_and_write_it_to_claude_md(client, memory, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    ask(client, memory, CHANGELOG, project=str(project))
    [habit] = offered(memory, project)
    shown = client.run("show", habit.id).stdout
    assert "Asked for in 3 sessions" in shown
    assert CHANGELOG[1] in shown
    client.run("reword", habit.id, "Note every change in the changelog")
    assert "+ - Note every change in the changelog" in client.run("approve", habit.id, "--claude-md").stdout
    assert not (project / "CLAUDE.md").exists()
    [proposal] = memory.audit(project=project)
    client.run("approve", proposal.id)
    assert "- Note every change in the changelog\n" in (project / "CLAUDE.md").read_text()
    assert memory.review(project=project) == []
    client.run("undo")
    assert not (project / "CLAUDE.md").exists()
    client.run("undo")
    assert [item.id for item in memory.review(project=project)] == [habit.id]


def test_a_project_that_is_not_here_has_no_claude_md(memory, habit):
    with pytest.raises(InvalidInputError, match="not on this machine"):
        memory.propose_habit(habit.id)
    assert memory.facts() == []


def test_an_example_that_is_rewound_no_longer_counts(memory, store, habit):
    with store.db.transaction():
        store.db.run("UPDATE records SET rewound = 1 WHERE id = ?", habit.evidence[0].event_id)
    memory.maintain()
    assert offered(memory) == []


def test_an_accepted_habit_goes_with_all_of_its_sessions(client, memory, habit):
    memory.approve([habit.id])
    sessions = [session.id for session in memory.sessions()]
    memory.forget(sessions)
    assert memory.facts() == []
    memory.undo()
    assert [fact.text for fact in memory.facts()] == [RULE]
    memory.forget(sessions)
    assert memory.purge(sessions).verified
    assert b"changelog" not in client.stored_bytes()
