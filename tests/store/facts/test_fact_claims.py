from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store import InvalidInputError
from hindbrain_store.database.store import no_progress
from hindbrain_store.facts.writing import claim
from hindbrain_store.ledger.derivers import follow_session
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.review import decisions
from hindbrain_store.states import Actor, FactOrigin
from hindbrain_store.transfer.importing import import_paths
from tests.support import BLOG, SHOP, assistant, user

SAID = "Deploys need two approvals"


@pytest.fixture
def claiming(store, client):
    prompt = f"{SAID}. Never squash release commits. Should invoices be rounded up?\n```\nBackups run hourly\n```"
    client.transcript(user(prompt) + assistant("Caches expire nightly."))
    import_paths(store, None, SHOP, no_progress)

    def make(text, project=SHOP, origin=FactOrigin.AGENT, **options):
        return claim(store, text, project, actor=Actor.AGENT, origin=origin, **options)

    return make


def test_a_claim_that_repeats_the_user_waits_and_rests_on_their_prompt(claiming, memory):
    fact = claiming("A deploy needs two approvals", quote="deploys need two approvals")
    assert (fact.status, fact.evidence[0].speaker) == ("proposed", "user")
    assert memory.show(fact.evidence[0].event_id).kind == "prompt"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Deploys need three approvals", {"quote": SAID}),
        ("Squash release commits", {"quote": "squash release commits"}),
        ("Invoices should be rounded up", {"quote": "invoices be rounded up"}),
        ("Backups run hourly", {}),
        ("Caches expire nightly", {}),
        (SAID, {"project": None}),
        (SAID, {"project": BLOG}),
        (SAID, {"origin": FactOrigin.DISTILLED}),
        (SAID, {"origin": FactOrigin.IMPORTED}),
    ],
)
def test_any_other_claim_waits_for_review(claiming, text, options):
    assert claiming(text, **options).status == "proposed"


def test_a_replacement_takes_effect_on_approval_and_undo_takes_it_back(claiming, memory, store):
    old = memory.remember("Deploys need one approval", project=SHOP)
    new = claiming(SAID, replaces=old.id)
    assert [fact.status for fact in (new, *memory.chain(old.id))] == ["proposed", "active"]
    decisions.approve(store, [new.id])
    assert [fact.status for fact in memory.chain(old.id)] == ["superseded", "active"]
    memory.undo()
    assert [fact.id for fact in memory.facts(project=SHOP)] == [old.id]


def test_claiming_again_cannot_bring_back_what_was_rejected_or_forgotten(claiming, memory, store):
    fact = claiming(SAID)
    decisions.reject(store, [fact.id])
    assert claiming(SAID).status == "rejected"
    memory.forget([fact.id])
    with pytest.raises(InvalidInputError, match="forgotten"):
        claiming(SAID)


def test_a_claim_goes_and_returns_with_its_evidence(claiming, memory, store):
    fact = claiming(SAID)
    event = look_up(store, fact.evidence[0].event_id)
    memory.forget([event.id])
    assert not memory.facts(status="all")
    memory.undo()
    assert fact.id in [each.id for each in memory.facts(status="proposed")]
    with store.db.transaction():
        store.db.run("DELETE FROM records WHERE key = ?", event.key)
        follow_session(store, event.session)
    assert store.db.value("SELECT (SELECT count(*) FROM facts) + (SELECT count(*) FROM evidence)") == 0


@pytest.mark.parametrize("quote", ["Backups run hourly", "Caches expire nightly", "Nobody said this"])
def test_a_quote_that_was_pasted_or_is_not_the_owners_is_the_agents_word(claiming, quote):
    assert [(each.speaker, each.event_id) for each in claiming(quote, quote=quote).evidence] == [("assistant", None)]


@pytest.mark.parametrize("fields", [{"promptSource": "sdk"}, {"isMeta": True, "turnOrigin": "scheduled"}])
def test_a_quote_from_a_prompt_that_the_owner_did_not_type_is_the_agents_word(claiming, client, memory, fields):
    client.transcript(user("Releases skip the canary stage", **fields))
    memory.import_paths()
    assert claiming("Releases skip the canary stage").evidence[0].speaker == "assistant"


def test_a_quote_from_a_rewound_turn_is_the_agents_word(claiming, store):
    with store.db.transaction():
        store.db.run("UPDATE records SET rewound = 1 WHERE kind = 'prompt'")
    assert claiming(SAID).evidence[0].speaker == "assistant"


@pytest.mark.parametrize("origin", [FactOrigin.AGENT, FactOrigin.DISTILLED])
@pytest.mark.parametrize("quote", [SAID, "Never squash release commits", "the owner insists on this"])
def test_a_claim_leaves_a_believed_fact_as_it_is(claiming, memory, origin, quote):
    believed = memory.remember(SAID, project=SHOP)
    assert claiming(SAID, origin=origin, quote=quote, kind="decision") == believed


def test_a_claim_that_was_approved_gains_no_more_quotes(claiming, memory):
    memory.approve([claiming(SAID).id])
    [approved] = memory.facts(project=SHOP)
    assert claiming(SAID.upper(), quote="Never squash release commits") == approved


def say(memory, client, text):
    client.transcript(user(text), at=datetime.now(UTC) + timedelta(minutes=1))
    memory.import_paths()
    memory.maintain()


def test_an_approved_claim_is_superseded_by_a_later_change(claiming, memory, client):
    fact = claiming("Our database is MySQL")
    memory.approve([fact.id])
    say(memory, client, "We moved to Postgres.")
    old, new = memory.chain(fact.id)
    assert (old.status, new.status, new.object) == ("superseded", "active", "PostgreSQL")


def test_a_claim_waits_again_when_its_approval_is_undone(claiming, memory):
    fact = claiming("Our database is MySQL")
    for _ in range(2):
        memory.approve([fact.id])
        memory.maintain()
        assert memory.explain(fact.id).fact.status == "active"
        memory.undo()
        memory.maintain()
        assert memory.explain(fact.id).fact.status == "proposed"
