"""Seeing and steering what sessions are told."""

import re

from tests.support import SHOP, new_id, send
from tests.tui.support import drive, make_app


def test_pinning_and_excluding_change_what_the_next_session_is_told(store, memory):
    for text in ("Prices are in cents", "We deploy to Hetzner"):
        memory.remember(text, project=SHOP)

    async def story(user):
        await user.press("5")
        assert "<hindbrain-memory>" in user.page and "of 2,400 tokens" in user.screen
        await user.press("G", "P")
        assert "## Facts\n- Prices" in memory.context(project=SHOP) and "You pinned it." in user.page
        await user.press("G", "-")
        assert "Hetzner" not in memory.context(project=SHOP) and re.search(
            "× We deploy to Hetzner +excluded", user.screen
        )
        await user.press("u")
        assert "Hetzner" in memory.context(project=SHOP)

    drive(make_app(store), story)


def test_a_past_session_shows_what_it_was_told_and_what_became_of_it(client, store, memory):
    fact = memory.remember("We deploy to Heroku", project=SHOP)
    send(client, "SessionStart", session := new_id(), source="startup")
    send(client, "UserPromptSubmit", session, prompt="ship the release")
    memory.remember("We deploy to Hetzner", replaces=fact.id)

    async def story(user):
        await user.press("5", "v")
        assert (
            "ship the release" in user.screen and "We deploy to Heroku" in user.page and "now superseded" in user.page
        )
        await user.press("enter", "j", "enter")
        assert "Hetzner" in user.page

    drive(make_app(store), story)


def test_publishing_asks_first(store, memory, tmp_path):
    memory.remember("Prices are in cents", project=tmp_path)

    async def story(user):
        await user.press("5", "W")
        assert not (tmp_path / ".claude").exists()
        await user.press("enter")
        assert "cents" in (tmp_path / ".claude/rules/hindbrain.md").read_text() and "loaded from a file" in user.screen

    drive(make_app(store, str(tmp_path)), story)
