from hindbrain_store.facts.writing import claim
from tests.support import SHOP, user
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


def test_reject_all_rejects_proposed_facts(store, memory):
    memory.remember("Builds run at night", project=SHOP)
    for text in ("Refunds need approval", "Exports run at night"):
        claim(store, text, SHOP, actor="agent", origin="agent")

    async def story(person):
        await person.press("4", "R")
        assert len(memory.facts(status="rejected")) == 2

    drive(make_app(store), story)
