import pytest

from tests.support import SHOP, assistant, user
from tests.tui.support import demo_store, drive, make_app


@pytest.fixture
def app(tmp_path):
    with demo_store(tmp_path) as store:
        yield make_app(store, demo=True)


def test_results_come_while_typing_and_enter_opens_the_match(app):
    async def story(user):
        await user.press("3", "/")
        await user.type("tool:bash psycop")
        assert "1 result in" in user.screen
        await user.press("enter")
        assert "Connection refused" in user.page
        await user.press("escape", "escape")
        assert app.window.panes.view.TITLE == "Summaries"

    drive(app, story, (80, 24))


def test_a_correction_and_a_bad_date_are_explained(app):
    async def story(user):
        await user.press("/")
        await user.type("webhoks")
        assert "Showing webhooks for webhoks" in user.screen
        await user.type(" since:whenever")
        assert "cannot be read as a date" in user.screen

    drive(app, story)


def test_tab_completes_a_filter_and_earlier_queries_are_recalled(app):
    async def story(user):
        await user.press("/", "b", "r", "tab", "p", "tab")
        assert app.window.search_box.value == "branch:perf/orders"
        await user.press("enter", "/", "x", "ctrl+r")
        assert app.window.search_box.value == "branch:perf/orders"

    drive(app, story)


def test_more_like_this_searches_from_the_selection(app):
    async def story(user):
        await user.press("j", "j", "enter", "m")
        assert app.window.search_box.value.startswith("like:e")
        assert "preview" in user.page

    drive(app, story)


def test_results_by_meaning_are_merged_in_without_moving_the_selection(client, embeddings, memory, store):
    client.transcript(user("Round the invoice total once") + assistant("The amount is right."))
    memory.import_paths()
    memory.maintain()
    app = make_app(store, SHOP)

    async def story(user):
        await user.press("/")
        app.window.search_box.enter("bill amount")
        listing = app.window.results.listing
        await user.until(lambda: listing.ids)
        selected = listing.selected
        await user.until(lambda: len(listing.ids) > 1)
        assert (listing.selected, listing.cursor) == (selected, 0)

    drive(app, story)


def test_coming_back_from_a_hit_leaves_the_query_alone_and_j_goes_to_the_next(app):
    async def story(user):
        await user.press("/", *"rounding", "tab", "enter", "escape")
        listing = app.window.results.listing
        opened = listing.cursor
        await user.press("j")
        assert app.window.search_box.value == "rounding"
        assert listing.cursor > opened

    drive(app, story)


@pytest.mark.parametrize("query", ["face123", "face123 ", "FACE123"])
def test_a_short_hash_finds_only_itself(client, memory, query):
    for text in ("reverted face123", "see face123d09a7b1c", "the face of it", "facet 123", "face124 broke it"):
        client.transcript(user(text))
    memory.import_paths()
    assert {hit.preview for hit in memory.search(query)} == {"reverted face123", "see face123d09a7b1c"}
    assert not memory.search("facf123")
