"""The shortcuts that keep search quick in a large store, made to apply in a small one."""

from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store.search import searching, vectors
from tests.support import SHOP, user

OLD = "the stock order was late"


@pytest.fixture
def first_hit(client, memory, store, monkeypatch):
    monkeypatch.setattr(searching, "_WORDS_BUDGET", 5)
    client.transcript(user(OLD) + user("heron order"), at=datetime.now(UTC) - timedelta(days=900))
    client.transcript([record for n in range(400) for record in user(f"order {n} is late, the stock was low")])
    client.transcript(user("late stock again"))
    memory.import_paths()
    return lambda query: searching.search(store, query, SHOP, ["prompt"], semantic=False).hits[0].preview


@pytest.mark.parametrize("query", ['"stock order"', "stock_order_was", '"order was late" stock'])
def test_a_phrase_of_common_words_is_found_however_old(first_hit, query):
    assert first_hit(query) == OLD


def test_a_rare_word_is_found_however_old(first_hit):
    assert first_hit("late order heron") == "heron order"


def test_recent_words_in_a_row_come_first_without_quotes(first_hit):
    assert first_hit("late stock again") == "late stock again"


def test_the_nearest_vector_is_found_through_a_short_list(client, embeddings, memory, monkeypatch):
    monkeypatch.setattr(vectors, "_NEAREST", 2)
    monkeypatch.setattr(vectors, "_RUNNERS_UP", 3)
    client.transcript(user("Round the invoice total once"))
    client.transcript([record for n in range(30) for record in user(f"Move the logo {n} pixels to the left")])
    memory.import_paths()
    memory.maintain()
    assert "invoice" in memory.search("bill amount", project=SHOP, kinds=["prompt"])[0].preview
