from hindbrain_store.facts.writing import claim
from tests.store.facts.test_habits import CHANGELOG, ask
from tests.support import SHOP, assistant, user
from tests.tui.support import drive, make_app


def test_r_rejects_one_proposal_and_a_approves_the_next(store, memory):
    for text in ("Container images are pinned by digest", "Refunds need two approvals"):
        memory.remember(text, project=SHOP)
        memory.remember(f"{text}, always", project=SHOP)
    memory.audit()

    async def story(user):
        await user.press("4", "r", "a")
        assert "Nothing to review" in user.screen
        assert len(memory.facts()) == 3
        await user.press("u")
        assert (len(memory.facts()), len(memory.proposals())) == (4, 1)

    drive(make_app(store), story)


def test_a_merge_is_reworded_and_approving_all_shows_the_run(store, memory):
    for text in (
        "Password resets expire after an hour",
        "Password resets are mailed through Postmark",
        "CI is slow today",
    ):
        memory.remember(text, project=SHOP)

    async def story(user):
        await user.press("4", "!")
        await user.sees("2 waiting")
        await user.press("j", "e", "f7", "backspace")
        await user.type("Resets last an hour")
        await user.press("enter", "A")
        assert "Complete: 3 → 1 entries" in user.screen
        assert [fact.text for fact in memory.facts()] == ["Resets last an hour"]

    drive(make_app(store), story)


def test_a_proposal_shows_its_file_edit_and_a_proposed_fact_is_decided_beside_it(client, store, memory):
    folder = client.memory_files({"MEMORY.md": "- Deploys need two approvals\n- The build is slow today\n"})
    client.transcript(user("hello"))
    memory.import_paths()
    memory.audit()
    claim(store, "Staging runs on two nodes", SHOP, actor="agent", origin="agent")

    async def story(user):
        await user.press("4")
        assert "memory/MEMORY.md" in user.page
        assert "- - The build is slow today" in user.page
        await user.press("a", "a")
        assert (folder / "MEMORY.md").read_text() == "- Deploys need two approvals\n"
        assert "Staging runs on two nodes" in [fact.text for fact in memory.facts()]

    drive(make_app(store), story)


def test_a_habit_is_worded_and_written_to_claude_md(client, store, memory, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "CLAUDE.md").write_text("# Shop\n")
    ask(client, memory, CHANGELOG, project=str(project))

    async def story(user):
        await user.press("4")
        assert "3 sessions" in user.screen
        assert "ASKED FOR IN 3 SESSIONS" in user.page.upper()
        assert CHANGELOG[1] in user.page
        await user.press("e", "ctrl+u")
        await user.type("Log every change")
        await user.press("enter", "M")
        assert "+ - Log every change" in user.page
        assert (project / "CLAUDE.md").read_text() == "# Shop\n"
        await user.press("a")
        assert "- Log every change" in (project / "CLAUDE.md").read_text()
        await user.press("u")
        assert (project / "CLAUDE.md").read_text() == "# Shop\n"

    drive(make_app(store, str(project)), story)


def test_a_suggestion_shows_the_exchange_that_it_came_from(client, store, memory):
    client.transcript(
        user("Why is the export slow?")
        + assistant("It reads every row. " * 60 + "Shall I keep local times?")
        + user("Timestamps should be UTC everywhere.")
        + assistant("I converted the columns.")
        + user("Now the footer.")
    )
    memory.import_paths()
    memory.maintain()

    async def story(user):
        await user.press("4")
        exchange = " ".join(user.page.partition("EXCHANGE")[2].replace("│", "").split())
        assert "local times? You Timestamps should be UTC everywhere. Agent I converted the columns." in exchange
        assert "footer" not in exchange

    drive(make_app(store), story)
