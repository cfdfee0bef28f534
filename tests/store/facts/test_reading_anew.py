"""An upgrade reads again what format 1's rules read, and leaves alone what a person has ruled on."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store.database.pending import Work, add_pending, mark_done
from hindbrain_store.english.messages import read_message
from hindbrain_store.english.stack import Statement
from hindbrain_store.facts.extraction import readable_events, record_statements
from hindbrain_store.memory import Memory
from tests.support import SHOP, user

START = datetime(2025, 3, 1, tzinfo=UTC)


@pytest.fixture
def heard(store, memory, client):
    """Says something, and stores the given reading of it in place of today's."""

    def say(text, *statements):
        client.transcript(user(text), at=START + timedelta(days=len(memory.sessions())))
        memory.import_paths()
        key = store.db.value("SELECT max(key) FROM records WHERE kind = 'prompt'")
        with store.db.transaction():
            mark_done(store.db, Work.EXTRACTION, key)
            record_statements(store, readable_events(store, [key])[0], list(statements))
        assert memory.maintain() == []
        return store.db.value("SELECT fact FROM statements ORDER BY key DESC LIMIT 1")

    return say


def misread(text, confidence=0.6):
    return Statement(
        text=text, quote=text, predicate="decision", topic=text, object=text, value=text, confidence=confidence
    )


def upgraded(store):
    with store.db.transaction():
        add_pending(store.db, Work.UPGRADE)
    with Memory.open(store.home) as memory:
        return {fact.text: fact.status for fact in memory.facts(status="all")}


def test_task_talk_goes_on_opening_and_a_rule_keeps_its_id(heard, store, memory):
    heard("Let's do 2", misread("Let's do 2"))
    heard("All the others can go", misread("All the others can go", 0.9))
    rule = heard("Never commit to main", *read_message("Never commit to main"))

    assert upgraded(store) == {"Never commit to main": "active"}
    assert [fact.id for fact in memory.facts()] == [rule]
    assert memory.search("others", kinds=["fact"]) == []


def test_a_rule_that_was_missed_is_found(heard, store, memory):
    heard("Never store claims in the JWT")
    upgraded(store)
    memory.maintain()
    assert [fact.text for fact in memory.facts()] == ["Never store claims in the JWT"]


def test_what_a_misreading_superseded_is_believed_again(heard, store):
    heard("We use PostgreSQL", *read_message("We use PostgreSQL"))
    heard("The test uses SQLite instead of PostgreSQL", *read_message("We moved from PostgreSQL to SQLite"))
    assert upgraded(store) == {"We use PostgreSQL": "active"}


def test_what_a_person_ruled_on_stays(heard, store, memory):
    memory.approve([heard("Let's do 1", misread("Let's do 1"))])
    memory.reject([heard("Let's do 2", misread("Let's do 2"))])
    memory.pin([heard("Let's do 3", misread("Let's do 3", 0.9))])
    memory.remember("Do the fourth", project=SHOP, replaces=heard("Let's do 4", misread("Let's do 4", 0.9)))
    heard("Let's do 5", misread("Let's do 5", 0.9))
    memory.remember("Let's do 5", project=SHOP)
    memory.forget([heard("Let's do 6", misread("Let's do 6"))])
    before = {fact.text: fact.status for fact in memory.facts(status="all")}

    assert upgraded(store) == before
    assert (len(before), len(memory.trash())) == (6, 1)


def test_a_rejected_sentence_does_not_return_in_another_reading(heard, store, memory):
    memory.reject([heard("Never commit to main", misread("Never commit to main"))])
    upgraded(store)
    memory.maintain()
    assert [fact.status for fact in memory.facts(status="all")] == ["rejected"]


def test_a_ruling_on_a_later_period_of_one_claim_keeps_its_fact(heard, store, memory):
    heard("We use npm", *read_message("We use npm"))
    heard("Try yarn", replace(read_message("We switched to yarn")[0], quote="Try yarn"))
    again = heard("We switched to npm", *read_message("We switched to npm"))
    memory.pin([again])
    upgraded(store)
    assert [(fact.id, fact.pinned) for fact in memory.facts()] == [(again, True)]
