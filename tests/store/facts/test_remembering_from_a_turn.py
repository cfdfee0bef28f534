import pytest

from hindbrain_store.base.errors import InvalidInputError
from tests.support import SHOP, assistant, user


@pytest.fixture
def reply(client, memory):
    session = client.transcript(
        user("why are totals off") + assistant("I looked.\n\nInvoices round the sum once.\n\nBye.")
    )
    memory.import_paths()
    return memory.events(session)[1]


def test_the_nearest_line_is_quoted_and_its_speaker_named(memory, reply):
    fact = memory.browser.remember_from("Round the sum, as invoices do", reply.id)
    [evidence] = fact.evidence
    assert (fact.status, fact.project) == ("active", SHOP)
    assert (evidence.event_id, evidence.quote, evidence.speaker) == (
        reply.id,
        "Invoices round the sum once.",
        "assistant",
    )
    memory.undo()
    assert memory.facts() == []


@pytest.mark.parametrize("text", ["Round the sum, as invoices do", "We use pnpm"])
def test_it_goes_and_returns_with_its_turn_and_a_purge_takes_its_quote(client, memory, reply, text):
    fact = memory.browser.remember_from(text, reply.id)
    memory.forget([reply.id])
    assert memory.facts() == []
    with pytest.raises(InvalidInputError, match="trash"):
        memory.browser.remember_from("Another thing", reply.id)
    memory.restore([reply.id])
    assert [each.id for each in memory.facts()] == [fact.id]
    memory.forget([reply.id])
    memory.purge([reply.id])
    assert memory.facts() == [] and b"round the sum once" not in client.stored_bytes()
