from hindbrain_store.database.store import Store
from hindbrain_store.facts.writing import claim
from tests.histories import days_ago
from tests.support import SHOP, tool, user
from tests.tui.support import drive, make_app


def test_a_memory_file_added_while_the_app_is_open_is_audited(client, store, memory):
    client.transcript(user("look at the cart page"))
    memory.import_paths()

    async def story(person):
        index = "# Notes\n- Deploys need two approvals\n- Deploys need two approvals.\n"
        client.memory_files({"MEMORY.md": index})
        await person.press("4", "!")
        await person.sees("Audited: 1 proposal")

    drive(make_app(store), story)


def test_the_chosen_theme_outlasts_the_app(client):
    async def choose(user):
        await user.press("ctrl+p", *"theme")
        await user.sees("Change the theme")
        await user.press("down", "enter")
        await user.sees("gruvbox")
        await user.type("gruvbox")
        await user.until(lambda: "dracula" not in user.screen and user.screen.count("gruvbox") == 2)
        await user.press("down", "enter")
        await user.until(lambda: user.app.theme == "gruvbox")

    async def come_back(user):
        assert user.app.theme == "gruvbox"

    for story in (choose, come_back):
        with Store(str(client.home)) as store:
            drive(make_app(store, demo=True), story)


def test_typing_narrows_the_files_whose_history_is_offered(client, store, memory):
    calls = [tool("Read", {"file_path": f"{SHOP}/{name}"}, "text") for name in ("cart.py", "cart.py", "refund.py")]
    client.transcript(user("look") + [record for call in calls for record in call])
    memory.import_paths()

    async def story(person):
        await person.press("7", "F")
        assert "cart.py" in person.screen
        await person.type("refu")
        assert "cart.py" not in person.screen
        await person.press("enter")
        assert "refund.py" in person.page and "1 read" in person.page

    drive(make_app(store), story)


def test_insights_after_a_long_gap_end_on_the_last_work_and_offer_a_range(client, store, memory):
    for days, name in ((400, "cart.py"), (800, "till.py")):
        client.transcript(user("look") + tool("Read", {"file_path": f"{SHOP}/{name}"}, "text"), at=days_ago(days))
    memory.import_paths()

    async def story(person):
        await person.press("7", "v", "j", "j", "j")
        assert "cart.py" in person.page and "till.py" not in person.page
        await person.press("V", "end", "enter")
        assert "all time" in person.screen and "till.py" in person.page

    drive(make_app(store), story)


def test_titles_and_details_differ_in_the_terminals_own_colours(client, store, memory):
    client.transcript(user("Mend the cart", gitBranch="rounding"))
    client.transcript(user("Mend the till"), at=days_ago(-0.001))
    memory.import_paths()
    app = make_app(store)
    app.theme = "ansi-light"

    async def story(person):
        [row] = [line for line in app.screen._compositor.render_strips() if "rounding" in line.text]
        [title, branch] = (next(each.style for each in row if word in each.text) for word in ("cart", "rounding"))
        assert (title.color, title.dim) != (branch.color, branch.dim)

    drive(app, story)


def test_reject_all_rejects_proposed_facts(store, memory):
    memory.remember("Builds run at night", project=SHOP)
    for text in ("Refunds need approval", "Exports run at night"):
        claim(store, text, SHOP, actor="agent", origin="agent")

    async def story(person):
        await person.press("4", "R")
        assert len(memory.facts(status="rejected")) == 2

    drive(make_app(store), story)


def test_editing_a_files_line_from_a_search_hit_edits_the_file(client, store, memory):
    client.transcript(user("look at the cart page"))
    client.memory_files({"MEMORY.md": "# Notes\n- Deploys need two approvals\n"})
    memory.import_paths()
    [index] = client.config.rglob("MEMORY.md")

    async def story(person):
        await person.press("/", *"approvals ", "tab", "e")
        await person.type(" from finance")
        await person.press("enter")
        assert index.read_text() == "# Notes\n- Deploys need two approvals from finance\n"

    drive(make_app(store), story)
