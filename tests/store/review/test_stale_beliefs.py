"""A belief that names what the checkout has lost is flagged, and not told."""

import re
from pathlib import Path

import pytest

from tests.repositories import Checkout
from tests.support import new_id, user
from tests.tui.support import drive, make_app

RULE = "Always run scripts/seed_orders.sh before the importer tests"
CODE = {"scripts/seed_orders.sh": "true\n", "cart.py": "def old_total(): ...\n"}
LESS_CODE = {"scripts/seed_orders.sh": None, "cart.py": "def total(): ...\n"}


@pytest.fixture
def shop(tmp_path, client, memory):
    shop = Checkout(tmp_path / "shop")
    shop.commit("2026-01-10", "Begin", CODE)
    client.transcript(user(RULE), str(shop.root))
    memory.import_paths()
    memory.maintain()
    return shop


def gone(memory):
    assert memory.maintain() == []
    return sorted(fact.gone for fact in memory.facts() if fact.gone)


def test_it_is_withheld_for_as_long_as_the_name_is_gone(shop, memory, client):
    def recalled():
        return client.hook("UserPromptSubmit", new_id(), str(shop.root), prompt="how do I seed the importer tests")

    memory.remember("Sums come from `old_total`", project=shop.root)
    memory.remember("The till's prices come from till/prices.py", project=shop.root)
    [rule] = [fact.id for fact in memory.facts() if fact.text == RULE]
    assert gone(memory) == []

    shop.commit("2026-03-10", "Simplify", LESS_CODE)
    assert gone(memory) == ["old_total", "scripts/seed_orders.sh"]
    told = memory.context(project=shop.root)
    assert "till/prices.py" in told
    assert rule not in told + recalled()
    assert "old_total" not in told + Path(memory.publish(project=shop.root)).read_text()
    assert client.run("facts", "--project", shop.root).stdout.count("active, stale") == 2

    shop.commit("2026-03-11", "Revert", CODE)
    assert gone(memory) == []
    assert rule in memory.context(project=shop.root)
    assert rule in recalled()


def test_the_owner_can_vouch_for_it(shop, memory):
    [rule] = memory.facts()
    shop.commit("2026-03-10", "Simplify", LESS_CODE)
    assert gone(memory)
    memory.pin([rule.id])
    assert rule.id in memory.context(project=shop.root)
    memory.pin([rule.id], pinned=False)
    assert gone(memory)
    memory.reject([proposal.id for proposal in memory.audit()])
    assert gone(memory) == []


def test_a_purge_takes_the_name_with_the_fact(shop, memory, store):
    shop.commit("2026-03-10", "Simplify", LESS_CODE)
    assert gone(memory)
    memory.purge([item.id for item in memory.forget([memory.facts()[0].id])])
    assert store.db.rows("SELECT * FROM stale_facts") == []


def test_the_app_says_what_is_gone(shop, memory, store):
    shop.commit("2026-03-10", "Simplify", LESS_CODE)
    assert gone(memory)

    async def story(user):
        await user.press("2")
        assert re.search("▲ .* stale ", user.screen)
        assert "scripts/seed_orders.sh is gone from the checkout" in user.page

    drive(make_app(store, str(shop.root)), story)
