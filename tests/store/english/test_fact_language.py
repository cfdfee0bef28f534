from typing import get_args

import pytest

from hindbrain_store.english.cues import Group, cues
from hindbrain_store.english.likeness import says_all_of, wording_of
from hindbrain_store.english.messages import read_message, read_prompt
from tests.support import SHOP, user


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("fix the join, our db is postgres btw", ("", "database", "PostgreSQL")),
        ("Invoices are stored in Mongo.", ("invoices", "database", "MongoDB")),
        ("this is a django project. add a health check", ("", "framework", "Django")),
        ("We use SQLite in tests.", ("tests", "database", "SQLite")),
        ("we use mysql, sorry I mean we use postgres", ("", "database", "PostgreSQL")),
        ("our bundler is glorp", ("", "bundler", "glorp")),
        ("we're on go 1.22 so range over ints works", ("", "go version", "Go 1.22")),
        ("we deploy with kamal, the container wont boot", ("", "hosting", "kamal")),
        ("the request timeout is 30s", ("", "request timeout", "30s")),
    ],
)
def test_a_clear_statement_is_parsed(message, parts):
    [found] = read_message(message)
    assert (found.subject, found.predicate, found.object) == parts
    assert found.confidence >= 0.7


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("money is always stored as integer cents. fix the total", "integer cents"),
        ("every endpoint needs a rate limit", "rate limit"),
        ("commit messages follow conventional commits here", "conventional"),
        ("no default exports in this codebase", "default exports"),
        ("please dont add emojis to commit messages, in any project", "emojis"),
        ("we agreed to soft delete users because support needs the history", "because support"),
        ("no. tests live next to the source file, not in a tests folder", "next to the source"),
        ("timestamps should be UTC everywhere", "UTC"),
        ("all our infra is terraform", "terraform"),
        ("ended up going with cursor pagination since offsets were too slow", "cursor"),
        ("no, we use snake_case for columns", "snake_case"),
    ],
)
def test_what_lasts_is_kept_in_the_users_words(message, kept):
    assert any(kept in each.text for each in read_message(message))


@pytest.mark.parametrize(
    "message",
    [
        "do we use postgres?",
        "if we moved to vite, the build is Rollup under the hood",
        "maybe we should always squash",
        "my friend's team uses svelte",
        "netflix uses cassandra",
        "at my last company we used jenkins",
        "we used to use jenkins",
        "we are evaluating kafka",
        "we should switch to vite",
        "we need to migrate to postgres",
        "we have to go",
        "we agree with priya",
        "that function uses recursion",
        "the loop uses recursion",
        "we moved the button to the footer",
        "we moved standup to friday",
        "we don't use redis for that one",
        "use sqlite for now",
        "switch the linter to ruff",
        "the build is broken",
        "the tests are always slow",
        "it always crashes on startup",
        "never mind",
        "never seen that before",
        "i always forget the flag",
        "i prefer the second one",
        "we decided nothing yet",
        'the banner should read "we use cookies for analytics"',
        "what do you make of this readme:\nWe use pnpm.\nNever commit to main.",
        "```\nwe use yarn\n```",
        "> Always pin your images",
        "write a haiku about how we use rust",
        "The docs say we use yarn but that's wrong.",
        "We use Django. Sorry, I meant Flask.",
        "we use mysql, no wait, that was before",
        "Always the same error, ugh.",
        "Oh great, we always break prod on Fridays.",
        "we always forget to bump the version",
        "The bug: we use lodash in the render loop and it's slow. Fix it.",
        "In the other repo we use Poetry.",
        "we use frobnix for geocoding",
    ],
)
def test_nothing_is_believed_from(message):
    assert [each.text for each in read_prompt(message) if each.confidence >= 0.7] == []


@pytest.mark.parametrize(
    ("message", "new", "old"),
    [
        ("we switched from yarn to pnpm", "pnpm", "yarn"),
        ("we replaced moment with luxon last week", "luxon", "moment.js"),
        ("dropped cypress, we use playwright now", "playwright", "cypress"),
        ("we're off heroku, everything runs on fly now", "fly.io", "heroku"),
        ("we swapped redux for zustand", "zustand", "redux"),
        ("we migrated from zorp to blix", "blix", "zorp"),
        ("from now on use spaces instead of tabs", "spac", "tab"),
    ],
)
def test_a_replacement_names_both_values(message, new, old):
    found = read_message(message)
    assert new in [each.value for each in found if each.stance == "change"]
    assert old in [each.value if each.stance == "retract" else each.replaces for each in found]


def test_a_preference_is_global_only_when_said_to_be():
    assert [read_message(text)[0].is_global for text in ("I prefer tabs", "I prefer tabs in all my projects")] == [
        False,
        True,
    ]


def test_a_tool_named_in_a_refusal_is_the_projects():
    assert [each.text for each in read_message("use pnpm", refusing=True)] == ["The package manager is pnpm"]
    assert read_message("use pnpm") == read_message("use python", refusing=True) == []


CUES = [pytest.param(group, cue, id=cue.example) for group in get_args(Group) for cue in cues(group)]


@pytest.mark.parametrize(("group", "cue"), CUES)
def test_a_cue_acts_on_its_example_and_not_on_its_counter_example(group, cue):
    if group == "veto":
        assert cue.pattern.search(cue.example)
        assert read_prompt(cue.example) == []
        assert read_prompt(cue.counter_example)
        return
    said = cue.example.rstrip(".")
    assert any(cue.pattern.search(said[:end]) for end in range(len(said) + 1))
    [found, *_] = read_prompt(cue.example)
    assert read_prompt(cue.counter_example) == []
    assert (found.confidence >= 0.7) == (cue.believed or group != "rule")


@pytest.mark.parametrize(
    "rule",
    [
        "Never store claims in the JWT",
        "Never use sample data in production",
        "Always link an article to its tutorial",
        "Always validate the quiz on the server",
        "When you finish a task, always run the linter",
        "Always indent with tabs (except in YAML)",
        "Always retry but not on a timeout",
        "Never edit a migration once it is merged",
    ],
)
def test_a_rule_is_believed_whole_whatever_its_topic(rule):
    assert [(each.text, each.confidence >= 0.7) for each in read_prompt(f"{rule}.")] == [(rule, True)]


@pytest.mark.parametrize(
    "message",
    [
        "Let's do 2",
        "Keep going",
        "ok let's go with B and keep the rest",
        "I like option 3",
        "no, don't touch the lockfile",
        "leave a note so we never lose track",
        "keep reading the old field but always write the new one",
        "always run it first",
        "never do that again",
        "always use a map here",
        "never add logging to this function",
        "you always skip the tests",
        "we use pnpm, right?",
        "it runs on node 18",
        "the test uses sqlite instead of postgres",
        "the worker dropped redis connections",
        "sounds like we dropped redis",
        "increase the default timeout to 15 seconds",
        "all the others can go",
        "From the wiki: tests live next to their source file",
    ],
)
def test_task_talk_is_neither_believed_nor_proposed(message):
    assert read_prompt(message) == []


def test_a_rule_that_is_narrowed_by_only_does_not_cover_the_wider_one():
    wider = wording_of("Deploy the API from main")
    assert not says_all_of(wording_of("Deploy the API only from main"), wider)
    assert says_all_of(wording_of("Deploy the public API from main"), wider)


@pytest.mark.parametrize("unit", ["we use ", "a", "x, ", " ", '"a b ', "<a>\n", "```", "we use go and ", "(", "é\0"])
def test_a_huge_repetitive_prompt_is_read_to_the_end(unit):
    assert len(read_message(unit * 50_000 + ".")) <= 8


@pytest.mark.parametrize(
    ("said", "believed"),
    [
        (
            "From now on always round once, on the total, never per line.",
            ["From now on always round once, on the total, never per line"],
        ),
        ("Always validate at the boundary, and never twice.", ["Always validate at the boundary, and never twice"]),
        ("the page always shows a spinner, never the list", []),
    ],
)
def test_a_contrast_stays_with_the_rule_that_it_qualifies(client, memory, said, believed):
    client.transcript(user(said))
    memory.import_paths()
    memory.maintain()
    assert [fact.text for fact in memory.facts()] == believed


@pytest.mark.parametrize(
    ("prompts", "statuses"),
    [
        (["Nobody said we use Tailwind"], []),
        (["For this one PR only, always use single quotes"], []),
        (["Here is the customer's ticket:\n\nWe always export to CSV.\n\nreproduce it"], []),
        (["I don't think we use Redis anywhere, grep for it"], []),
        (["remember that the sandbox DB is wiped every Sunday"], ["active"]),
        (["remember that time the preview kept flickering", "remember that the deploy failed yesterday"], []),
        (["always squash merge PRs", "from now on never squash merge PRs, use rebase"], ["active", "superseded"]),
        (["always use tabs for indentation", "always use spaces for indentation"], ["disputed", "disputed"]),
    ],
)
def test_what_is_held_after_these_prompts(client, memory, prompts, statuses):
    client.transcript([record for prompt in prompts for record in user(prompt)])
    memory.import_paths()
    memory.maintain()
    assert [fact.status for fact in memory.facts(status="all")] == statuses


def test_everywhere_in_a_project_is_not_every_project(client, memory):
    client.transcript(user("stop using default exports, we use named exports everywhere"))
    memory.import_paths()
    memory.maintain()
    assert {fact.project for fact in memory.facts(status="all")} == {SHOP}


@pytest.mark.parametrize("field", ["Server=cloudflare", "database=postgres", "it failed with cache=redis"])
def test_a_field_of_a_pasted_log_is_no_statement(field):
    assert read_prompt(field) == []
