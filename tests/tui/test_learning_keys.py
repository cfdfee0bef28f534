"""Learning from the app, and taking its batch with exceptions."""

import pytest

from tests.learning_support import answer_to, install_model, teach
from tests.support import SHOP
from tests.tui.support import drive, make_app


def kinds(memory, status):
    return sorted(fact.kind for fact in memory.facts(status=status))


@pytest.fixture
def batch(client, memory):
    teach(client, memory)
    memory.submit_answer(answer_to(memory.next_batch(project=SHOP).text))


def test_learning_asks_first_with_the_cost_and_ends_in_one_batch(store, client, memory, tmp_path, monkeypatch):
    teach(client, memory)
    calls = install_model(tmp_path, monkeypatch)
    store.settings.model_command = str(tmp_path / "model")
    cost = memory.learn(project=SHOP, dry_run=True)

    async def story(user):
        await user.press("L")
        await user.sees(f"{cost.tokens:,}")
        await user.press("enter", "escape")
        assert not calls.exists() and not (client.home / "config.toml").exists()
        await user.press("L")
        await user.sees("use my login")
        await user.press("y")
        await user.sees("took 3 items")
        await user.press("4")
        assert "3 learnt statements" in user.screen
        await user.press("L")
        await user.sees("nothing unread")

    drive(make_app(store), story)
    assert "claude" in (client.home / "config.toml").read_text()


def test_a_batch_is_skimmed_by_kind_and_approved_with_exceptions(store, memory, batch):
    async def story(user):
        await user.press("4", "enter")
        assert user.page.index("1 RULE") < user.page.index("1 DECISION") < user.page.index("1 GOTCHA")
        await user.press("space", "r")
        assert "[ ] Invoices" in user.page and "1 of 2 ticked" in user.page
        await user.press("A")
        assert [kinds(memory, status) for status in ("proposed", "rejected", "active")] == [
            ["rule"],
            ["decision"],
            ["gotcha"],
        ]
        await user.press("A")
        assert "None of the batch is ticked" in user.screen
        await user.press("R")
        assert "Nothing to review" in user.screen

    drive(make_app(store), story, size=(80, 24))


def test_one_key_takes_the_batch_and_one_takes_it_back(store, memory, batch):
    async def story(user):
        await user.press("4", "a")
        assert len(memory.facts()) == 3
        await user.press("u")
        assert memory.facts() == [] and "3 learnt statements" in user.screen

    drive(make_app(store), story)


def test_a_statement_leads_to_its_quote_and_can_be_reworded(store, memory, batch):
    async def story(user):
        await user.press("4", "d", "e", "y", "m", "enter", "enter")
        assert "around here" in user.page
        await user.press("escape", "e", "!", "enter")
        assert [fact.text for fact in memory.facts()] == ["Invoices are rounded half to even!"]
        assert "2 of 2 ticked" in user.page

    drive(make_app(store), story)
