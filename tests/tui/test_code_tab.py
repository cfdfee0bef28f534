"""The Code tab, on a real repository."""

import pytest

from hindbrain_tui.app.bars import tab_pieces
from hindbrain_tui.app.file_picker import best_paths
from hindbrain_tui.app.window import TABS
from tests.store.changes.test_blame import ASKED, MENDED, TAX, Shop
from tests.support import bash, user
from tests.tui.support import drive, make_app


@pytest.fixture
def shop(tmp_path, client, memory):
    return Shop(tmp_path / "shop", client, memory).with_cart()


def use(store, shop, story, size=(140, 40), **options):
    drive(make_app(store, str(shop.root), **options), story, size)


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_from_a_file_to_a_line_to_its_turn_and_back(store, shop, size):
    async def story(person):
        await person.press("8")
        assert "2 sessions" in person.screen and "3 lines" in person.page
        await person.press("enter")
        assert "3 15 Feb┃" in person.screen and "1  1 Feb┃" in person.screen
        assert f"{shop.fix[:7]}" in person.page and "a cent off" in person.page
        await person.press("enter")
        assert "Now the edit" in person.page
        await person.press("escape", "{")
        assert "Add a cart" in person.page
        await person.press("escape")
        assert "1 edited file" in person.screen

    use(store, shop, story, size)


def test_the_page_has_earlier_changes_and_the_files_decisions_and_lessons(store, shop):
    committing = bash("git commit -m 'Keep cents' -m 'Floats lose a cent on large carts.'")
    shop.session("2026-03-01", user("Keep cents") + shop.edited("cart.py", "a", "b") + committing)
    shop.memory.record_lesson("Totals in cart.py are in cents", kind="pattern", project=shop.root)

    async def story(person):
        await person.press("8", "enter")
        assert all(part in person.page for part in ("EARLIER CHANGES", "Floats lose", "are in cents"))
        await person.press("tab", "G", "enter")
        assert "EARLIER CHANGES" not in person.page and "are in cents" in person.page

    use(store, shop, story, (200, 50))


def test_the_picker_opens_any_file_of_the_repository(store, shop):
    shop.commit("2026-03-01", "Add a logo", {"logo.png": "\0", "odd[b].py": "a = '[b]\x1b[2J'\rb\n\n"})

    async def story(person):
        await person.press("8", "F", *"rdm", "enter")
        assert "written by hand" in person.screen and "No recorded session" in person.page
        await person.press("F", *"logo", "enter")
        assert "binary" in person.screen
        await person.press("F", *"odd", "enter")
        assert "odd[b].py" in person.screen and "a = '[b]'b" in person.screen
        await person.press("F", *"zzz", "enter", "escape", "escape")
        assert "1 edited file" in person.screen

    use(store, shop, story)


def test_a_name_ranks_above_scattered_letters():
    paths = ["core/art/t.py", "cart/views.py", "tests/test_cart.py", "shop/cart.py", "README.md"]
    assert [paths[place] for place in best_paths(paths, "Cart")] == [paths[3], paths[2], paths[1], paths[0]]


def test_it_follows_forgetting_and_the_file(store, shop):
    async def story(person):
        await person.press("8", "enter", "d")
        assert "15 Feb┃" not in person.screen and ASKED not in person.page
        await person.press("u")
        assert ASKED in person.page
        shop.write({"cart.py": MENDED.partition("\n")[0]})
        await person.press("1", "8")
        assert "1/1" in person.screen

    use(store, shop, story)


def test_a_worktree_shows_its_own_files(store, shop, tmp_path):
    tree = tmp_path / "rates"
    shop.git("worktree", "add", "-q", str(tree))
    shop.session("2026-03-01", user("Add rates") + shop.wrote(tree / "tax.py", TAX), tree)
    (tree / "tax.py").write_text(TAX)

    async def story(person):
        await person.press("8", "enter")
        assert "1 Mar┃ RATE_FOR_REGION_0" in person.screen

    use(store, shop, story, checkout=str(tree))


def test_without_files_it_says_what_will_fill_it(store, client, memory):
    client.transcript(user("What does the cart do?"))
    memory.import_paths([client.config])

    async def story(person):
        await person.press("8", "enter", "}", "F")
        assert "No edited files yet" in person.screen and "no files to open" in person.screen

    drive(make_app(store), story)


def test_every_tab_fits_eighty_columns_beside_a_large_count():
    pieces = tab_pieces([tab.TITLE for tab in TABS], "Code", {"Review": 120}, 80)
    assert sum(piece.text.cell_len for piece in pieces) == 80
