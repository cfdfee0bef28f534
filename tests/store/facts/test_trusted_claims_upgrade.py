"""Format 1 believed an agent's claim that resembled the owner's words. The upgrade sends those to Review."""

from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest

from hindbrain_store.facts.resolver import replay_all
from hindbrain_store.facts.writing import anchor, claim
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.states import Actor
from tests.support import SHOP, user

SCRIPT = files("hindbrain_store.database") / "002_trust" / "60_agents_claims.sql"
CLAIMED = "We use PostgreSQL"


@pytest.fixture
def trusted(store):
    """As format 1 left it."""
    at = store.now() - 86_400_000
    fact = look_up(store, claim(store, CLAIMED, SHOP, actor=Actor.AGENT, origin="agent", at=at).id)
    with changing(store, Actor.AGENT, "remember") as change:
        change.set("facts", fact.key, status="active")
        anchor(store, fact, CLAIMED, at)
        replay_all(change)
    return fact.id


def upgrade(store):
    with store.db.transaction():
        store.db.run(SCRIPT.read_text())


def say(client, memory, text):
    client.transcript(user(text), at=datetime.now(UTC) - timedelta(hours=1))
    memory.import_paths()
    memory.maintain()


def statuses(memory):
    return sorted((fact.origin, fact.status) for fact in memory.facts(status="all"))


def test_it_is_no_longer_told_and_can_be_approved(trusted, store, memory):
    assert CLAIMED in memory.context(project=SHOP)
    upgrade(store)
    assert CLAIMED not in memory.context(project=SHOP)
    memory.maintain()
    assert statuses(memory) == [("agent", "proposed")]
    memory.approve([trusted])
    assert CLAIMED in memory.context(project=SHOP)


def test_one_that_was_pinned_stays(trusted, store, memory, client):
    client.run("pin", trusted)
    upgrade(store)
    assert statuses(memory) == [("agent", "active")]


def test_one_that_the_owner_typed_in_too_stays(trusted, store, memory):
    memory.remember(CLAIMED, project=SHOP)
    upgrade(store)
    assert statuses(memory) == [("agent", "active")]


def test_one_that_the_owner_chose_in_a_conflict_stays(trusted, store, memory, client):
    say(client, memory, "We use MySQL.")
    client.run("resolve", memory.conflicts()[0].id, "--keep", trusted)
    upgrade(store)
    memory.maintain()
    assert statuses(memory) == [("agent", "active"), ("extracted", "superseded")]


def test_what_it_disputed_holds_again(trusted, store, memory, client):
    say(client, memory, "We use MySQL.")
    assert statuses(memory) == [("agent", "disputed"), ("extracted", "disputed")]
    upgrade(store)
    assert statuses(memory) == [("agent", "proposed"), ("extracted", "active")] and not memory.conflicts()
    memory.maintain()
    assert statuses(memory) == [("agent", "proposed"), ("extracted", "active")]


def test_what_the_owner_said_since_becomes_a_fact_of_their_own(trusted, store, memory, client):
    say(client, memory, "We use PostgreSQL.")
    assert statuses(memory) == [("agent", "active")]
    upgrade(store)
    memory.maintain()
    assert statuses(memory) == [("agent", "proposed"), ("extracted", "active")]
