from tests.support import SHOP, assistant, user
from tests.tui.support import drive, make_app


def test_a_list_longer_than_the_screen_is_selected_whole_and_again_not_at_all(store, memory):
    for number in range(60):
        memory.remember(f"Warehouse {number} ships from dock {number * 7}", project=SHOP)

    async def story(person):
        await person.press("2", "ctrl+a")
        assert "60 selected" in person.screen
        await person.press("*")
        assert "selected" not in person.screen
        await person.press("*", "d")
        assert memory.facts() == []
        await person.press("6", "*", "r")
        assert len(memory.facts()) == 60

    drive(make_app(store), story)


def test_results_that_have_not_been_fetched_are_selected_too(client, store, memory):
    for number in range(90):
        client.transcript(user(f"Quince order {number} is late") + assistant("Looking."))
    memory.import_paths()
    memory.maintain()

    async def story(person):
        await person.press("/", *"quince kind:prompt ", "tab", "*")
        await person.sees("90 selected")
        await person.press("d")
        assert memory.containing("quince") == []

    drive(make_app(store), story)
