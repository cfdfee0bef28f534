import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindbrain_store import InvalidInputError, Memory, NotFoundError, OutOfDateError
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.english.messages import read_message
from hindbrain_store.facts.resolver import replay_pending
from hindbrain_store.facts.statements import close_fact, record_statement
from hindbrain_store.ledger.derivers import follow_session
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.pipeline import DERIVERS
from hindbrain_store.review import decisions
from hindbrain_store.states import Actor
from hindbrain_store.transfer.importing import import_paths
from tests.support import BLOG, SHOP, user

START = datetime(2025, 3, 1, tzinfo=UTC)
MOVE = "we migrated from mysql to postgres"


def on(day):
    return START + timedelta(days=day)


@pytest.fixture
def say(store, memory, client):
    def said(text, day, project=SHOP, **fields):
        client.transcript(user(text, **fields), project, at=on(day))
        import_paths(store, None, SHOP, no_progress)
        assert memory.maintain() == []

    return said


def states(memory, **options):
    return [(fact.object, fact.status) for fact in reversed(memory.facts(**{"status": "all"} | options))]


def test_saying_it_again_adds_evidence_under_any_alias(say, memory):
    say("our database is postgres", 1)
    say("we use PostgreSQL", 2)
    say("our database is mysql", 3, BLOG)
    [fact] = memory.facts(project=SHOP)
    assert [each.quote for each in fact.evidence] == ["our database is postgres", "we use PostgreSQL"]


def test_going_back_extends_the_chain_whatever_came_in_first(say, memory):
    say("we moved back to mysql", 9)
    say("our database is mysql", 1)
    say(MOVE, 5)
    assert [fact.object for fact in memory.chain(memory.facts()[0].id)] == ["MySQL", "PostgreSQL", "MySQL"]
    assert [[fact.object for fact in memory.facts(as_of=on(day))] for day in (0, 2, 6)] == [
        [],
        ["MySQL"],
        ["PostgreSQL"],
    ]
    assert [each.change for each in memory.changes(since=START)] == ["replaced", "replaced", "added"]


def test_what_was_believed_differs_from_what_was_true(say, memory, store):
    say("our database is mysql", 1)
    before = to_datetime(store.now())
    say(MOVE, 5)
    assert [fact.object for fact in memory.facts(known_at=before)] == ["MySQL"]
    assert [fact.object for fact in memory.facts(as_of=before)] == ["PostgreSQL"]
    assert memory.facts(known_at=on(6)) == []


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        ("we use postgres for orders", "we use mysql for billing", ["active", "active"]),
        ("we use pnpm", "we use uv", ["active", "active"]),
        ("we use pnpm", "we use yarn", ["disputed", "disputed"]),
        ("always use semicolons", "never use semicolons", ["disputed", "disputed"]),
        ("always use semicolons", "from now on never use semicolons", ["superseded", "active"]),
        ("file names are always kebab-case", "file names are snake_case from now on", ["superseded", "active"]),
        ("we decided on cursors for paging", "we decided on offsets for paging instead", ["superseded", "active"]),
        ("we use redis", "we no longer use redis", ["superseded"]),
    ],
)
def test_two_statements(say, memory, first, second, outcome):
    say(first, 1)
    say(second, 2)
    assert [status for _, status in states(memory)] == outcome


def test_a_change_on_a_branch_is_disputed_until_it_is_said_on_the_trunk(say, memory):
    say("our database is mysql", 1)
    say(MOVE, 2, gitBranch="try-postgres")
    assert "branch" in memory.conflicts()[0].reason
    say("our database is postgres", 3)
    assert (states(memory), memory.conflicts()) == ([("MySQL", "superseded"), ("PostgreSQL", "active")], [])


def test_a_setting_changes_the_policy(say, memory, store):
    say("we use pnpm", 1)
    say("we use yarn", 2)
    store.settings.multi_valued_predicates = ("package manager",)
    memory.maintain()
    assert len(memory.facts()) == 2


@pytest.mark.parametrize(("way", "standing"), [("keep", 1), ("both", 2), ("text", 1)])
def test_a_settled_conflict_stays_settled_until_undone(say, memory, way, standing):
    say("we use pnpm", 1)
    say("we use yarn", 2)
    [conflict] = memory.conflicts()
    kept = memory.resolve(conflict.id, **{way: {"keep": conflict.facts[0].id, "both": True, "text": "We use npm"}[way]})
    say("we use yarn", 3)
    assert {fact.id for fact in memory.facts()} == {fact.id for fact in kept}
    assert len(kept) == standing
    with pytest.raises(OutOfDateError):
        memory.resolve(conflict.id, both=True)
    memory.undo()
    memory.maintain()
    assert (memory.facts(), [each.id for each in memory.conflicts()]) == ([], [conflict.id])


def test_a_rejected_value_replaces_nothing_and_returns_only_by_approval(say, memory, store):
    say("our database is mysql", 1)
    say(MOVE, 2)
    wrong = memory.facts()[0].id
    decisions.reject(store, [wrong])
    say("we switched to postgres", 3)
    assert states(memory) == [("MySQL", "active"), ("PostgreSQL", "rejected")]
    decisions.approve(store, [wrong])
    assert states(memory) == [("MySQL", "superseded"), ("PostgreSQL", "active")]


def test_what_a_person_retires_stays_closed_until_undone(say, memory, store):
    say("we use pnpm", 1)
    with changing(store, Actor.PERSON, "approve") as change:
        close_fact(change, look_up(store, memory.facts()[0].id), change.at)
    say("we use pnpm", 2)
    assert memory.facts() == []
    memory.undo()
    memory.maintain()
    assert states(memory) == [("pnpm", "active")]


def test_remembering_disturbs_nothing_but_can_be_confirmed_and_replaced(say, memory):
    for text in ("Our database is MySQL", "Our database is SQLite"):
        memory.remember(text, project=SHOP, at=on(0))
    say("we use mysql", 1)
    assert sorted(len(fact.evidence) for fact in memory.facts()) == [1, 2]
    say(MOVE, 2)
    assert [fact.object for fact in memory.facts()] == ["PostgreSQL"]


def test_a_cycle_or_an_unknown_id_changes_nothing(memory, store):
    old = memory.remember("Deploys are manual", project=SHOP)
    new = memory.remember("Deploys are automatic", replaces=old.id)
    with pytest.raises(InvalidInputError, match="circle"), changing(store, Actor.PERSON, "edit") as change:
        close_fact(change, look_up(store, new.id), change.at, old.id)
    with pytest.raises(NotFoundError):
        memory.remember("Deploys are rare", replaces="f000000000000")
    assert ([fact.id for fact in memory.facts()], len(memory.log())) == ([new.id], 2)


@pytest.mark.parametrize("target", ["fact", "event"])
def test_forgetting_the_new_value_does_not_revive_the_old(say, memory, store, target):
    say("our database is mysql", 1)
    say("we migrated from mysql to zorblax", 2)
    [fact] = memory.facts()
    gone = look_up(store, fact.id if target == "fact" else fact.evidence[0].event_id)
    memory.forget([gone.id])
    assert states(memory) == [("MySQL", "superseded")]
    memory.restore([gone.id])
    assert memory.facts() == [fact]
    with store.db.transaction():
        store.db.run("DELETE FROM records WHERE key = ?", gone.key)
        follow_session(store, look_up(store, fact.evidence[0].session_id).key)
    memory.maintain()
    assert states(memory) == [("MySQL", "superseded")]
    for table in ("statements", "evidence", "facts", "journal_details"):
        assert "zorblax" not in str(store.db.rows(f"SELECT * FROM {table}"))


def test_a_fact_takes_its_wording_from_the_evidence_that_is_left(say, memory):
    say("we use pnpm since the zorblax incident", 1)
    say("our package manager is pnpm", 2)
    memory.forget([memory.facts()[0].evidence[0].event_id])
    assert "zorblax" not in str(memory.facts())
    assert memory.facts()[0].text == "Our package manager is pnpm"


MANAGERS = st.sampled_from(["npm", "pnpm", "yarn"])
FORMS = ["we use {}", "we switched to {}", "we moved from {1} to {0}", "we no longer use {}", "that one uses {}"]
SAYINGS = st.lists(st.builds(str.format, st.sampled_from(FORMS), MANAGERS, MANAGERS), min_size=1, max_size=8)


def beliefs(numbered):
    with tempfile.TemporaryDirectory() as home, Store(home, derivers=lambda: DERIVERS) as store:
        for time, text in numbered:
            with store.db.transaction():
                for statement in read_message(text):
                    record_statement(store, statement, store.project_key(SHOP), time // 2, source=str(time))
            replay_pending(store, no_progress)
        facts = Memory(store).facts(status="all")
        return {
            fact.id: (
                fact.status,
                fact.superseded_by,
                fact.subject,
                fact.text,
                fact.valid_from,
                fact.valid_to,
                len(fact.evidence),
            )
            for fact in facts
        }, {conflict.id for conflict in Memory(store).conflicts()}


@given(SAYINGS, st.randoms(use_true_random=False))
def test_any_order_gives_the_same_beliefs_with_no_cycle_and_one_active_value(sayings, random):
    numbered = list(enumerate(sayings))
    facts, conflicts = beliefs(numbered)
    assert beliefs(random.sample(numbered, len(numbered))) == (facts, conflicts)
    assert max(Counter(fact[2] for fact in facts.values() if fact[0] == "active").values(), default=0) <= 1
    for link in facts:
        for _ in facts:
            link = link and facts[link][1]
        assert link is None


@pytest.mark.parametrize(
    ("rule", "later", "status"),
    [
        ("Never commit directly to main", "It's fine to commit directly to main now.", "superseded"),
        ("Never commit directly to main", "Drop the rule about committing directly to main", "superseded"),
        (
            "Always run the linter before committing",
            "Forget what I said about running the linter before committing.",
            "superseded",
        ),
        ("Always rebase before merging", "we don't need to rebase before merging anymore", "superseded"),
        ("Never commit directly to main", "It's fine to commit directly to main for now.", "active"),
        ("Never commit directly to main", "Is it fine to commit directly to main now?", "active"),
        ("Never commit directly to main", "It's fine to rebase to main now.", "active"),
        ("Always rebase before merging", "it's ok to rebase before merging now", "active"),
    ],
)
def test_a_rule_ends_when_it_is_repealed(say, memory, rule, later, status):
    say(rule, 0)
    say(later, 1)
    assert [(fact.text, fact.status) for fact in memory.facts(status="all")] == [(rule, status)]
