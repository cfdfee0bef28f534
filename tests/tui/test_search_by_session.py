import re

import pytest

from tests.support import assistant, bash, user
from tests.tui.support import drive, make_app


@pytest.fixture
def app(client, memory, store):
    many = [record for number in range(8) for record in assistant(f"Quince crate {number} is packed")]
    client.transcript(user("Pack the crates", gitBranch="crates") + many + bash("make quince"))
    client.transcript(user("Price the quince jam") + assistant("Priced."))
    memory.import_paths()
    return make_app(store)


def test_hits_stand_under_their_session_with_a_total_and_unfold(app):
    async def story(person):
        await person.press("/", *"quince ", "tab")
        assert "10 results in 2 sessions" in person.screen and re.search("Pack the crates +3 of 9", person.screen)
        listing = app.window.results.listing
        assert len(listing.ids) == 4
        await person.press("G", "k", "o")
        assert len(listing.ids) == 10 and "3 of 9" not in person.screen
        await person.press("j", "j", "j", "j", "k", "o")
        assert len(listing.ids) == 4

    drive(app, story)


def test_select_all_takes_the_folded_hits_too(app, memory):
    async def story(person):
        await person.press("/", *"quince ", "tab", "*")
        await person.sees("10 selected")
        await person.press("d")
        assert memory.containing("quince") == []

    drive(app, story)


def test_the_search_narrows_to_prompts_commands_or_edits_even_while_typing(app):
    async def story(person):
        await person.press("/", *"quince ", "ctrl+t")
        assert "prompts · 1 result" in person.screen
        await person.press("tab", "v")
        assert "commands · 1 result" in person.screen and "make quince" in person.screen
        await person.press("v")
        assert "Nothing found among edits" in person.screen

    drive(app, story)


def test_a_filter_alone_lists_sessions(app):
    async def story(person):
        await person.press("/", *"branch:crates ")
        assert "Search · 1 session" in person.screen and "Price the" not in person.screen
        await person.press("enter")
        assert "Quince crate 0" in person.page

    drive(app, story)
