"""Keys that arrive together, pasted text, and keys chosen in config.toml."""

import pytest

from hindbrain_store.database.store import Store
from tests.support import SHOP, user
from tests.tui.support import drive, make_app


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def test_keys_that_arrive_together_keep_their_order(store):
    async def story(person):
        await person.burst("/file:a/linx\x7ft error")
        assert person.app.window.search_box.value == "file:a/lint error"

    drive(make_app(store, demo=True), story)


def test_a_dialog_gets_the_keys_that_follow_the_one_that_opens_it(store, memory):
    async def story(person):
        await person.burst("2+Deploys need sudo\r\r+" + pasted("Tag it\nthen push") + "\r")
        assert {fact.text for fact in memory.facts()} == {"Deploys need sudo", "Tag it\nthen push"}

    drive(make_app(store, demo=True), story)


def test_enter_waits_for_the_results_and_more_come_at_the_end_of_the_list(client, store, memory):
    client.transcript([record for number in range(2100) for record in user(f"Retry webhook {number}")])
    memory.import_paths()

    async def story(person):
        window = person.app.window
        await person.burst("/" + pasted("kind:prompt") + "\r")
        assert window.panes.reading
        await person.press("escape", "tab")
        await person.sees("2,000+ results")
        window.panes.focus_list()
        await person.press("G")
        await person.sees("2,100 results")

    drive(make_app(store, demo=True), story)


@pytest.mark.parametrize(
    ("keys", "trash", "warning"),
    [
        ('trash = "D"', "D", ""),
        ('trash = "Ctrl+X"', "ctrl+x", ""),
        ('trash = "esc"\nback = "d"', "escape", ""),
        ('trash = "j"', "d", "j is the key for down"),
        ('trash = "3"', "d", "3 is the key for a tab"),
        ('trash = "ctrl-x"', "d", "should name a key"),
    ],
)
def test_a_chosen_key_works_or_is_refused_aloud(client, memory, keys, trash, warning):
    client.transcript(user("Rename the footer links"))
    memory.import_paths()
    (client.home / "config.toml").write_text(f"[keys]\n{keys}\n")

    async def story(person):
        assert [warning in each for each in person.app.window.warnings] == [True] * bool(warning)
        await person.press(trash)
        assert memory.sessions(project=SHOP) == []

    with Store(str(client.home)) as store:
        drive(make_app(store, demo=True), story)
