"""A word is put into the store through every feature, then forgotten and purged, and no byte of it is left."""

from hindbrain_store.database.store import Store
from hindbrain_store.database.tables import TABLES, Purge
from hindbrain_store.events import spool
from hindbrain_store.models import Proposal
from hindbrain_store.review.proposals import file_proposal
from hindbrain_store.search.searching import earlier_queries, keep_query
from hindbrain_store.states import Action, Finding
from hindbrain_store.transfer.merging import rename
from tests.histories import days_ago
from tests.repositories import Checkout
from tests.support import SHOP, assistant, bash, new_id, send, tool, user

WORD = "quillfeatherx"
TAIL = WORD[3:]  # An index keeps a word without the beginning that it shares with the one before.
INDEXES = ("talk_index", "tool_index")


def columns_holding(store):
    """Read from the schema, so that it does not depend on what is declared."""
    found = set()
    for table, column in store.db.rows(
        "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.schema = 'main'"
        " AND t.type = 'table'"
    ):
        if store.db.value(f'SELECT 1 FROM "{table}" WHERE instr(lower("{column}"), ?)', TAIL):
            found.add(f"{table}.{column}")
    for index in INDEXES:
        if store.db.value(f"SELECT 1 FROM {index} WHERE {index} MATCH ?", WORD):
            found.add(f"{index}.text")
    return found


def plant_in_sessions(client, memory):
    branch = {"gitBranch": f"fix/{WORD}"}
    records = [
        *user(f"Always run {WORD} before committing, because {WORD} checks the schema.", **branch),
        *assistant(f"I will run {WORD} each time.", **branch),
        *bash("make", f"Exit code 1\nError: no host {WORD}", failed=True, **branch),
        *bash(f"make hosts NAME={WORD}", **branch),
        *bash("make", "ok", **branch),
        *tool(f"mcp__{WORD}__list", {WORD: True}, **branch),
        *tool("Agent", {"prompt": "look"}, "done", toolUseResult={"agentId": WORD}, **branch),
        *user(f"The {WORD} service uses PostgreSQL.", **branch),
        {"type": "custom-title", "customTitle": f"Work for {WORD}", **branch},
    ]
    client.transcript(records, at=days_ago(9))
    commit = bash(f'git commit -m "Serve {WORD}"', f"[main 1a2b3c4] Serve {WORD}\n 1 file changed")
    client.transcript(user("commit the invoices") + commit, at=days_ago(10))
    client.transcript(user("We use MySQL for the orders.", **branch), at=days_ago(8))
    client.transcript(user(f"We use Redis as the cache because {WORD} needs it."), at=days_ago(6))
    client.transcript(user("tidy the marigold page please") + assistant("Done."), at=days_ago(7))
    client.memory_files({"MEMORY.md": f"# Memory\n\n## About {WORD}\n\n- Refunds for {WORD} take a week\n"})
    memory.import_paths([client.config])
    assert memory.maintain() == []


def plant_in_commits(client, memory):
    checkout = Checkout(client.home.parent / "till")
    checkout.commit("2026-01-10", f"Begin for {WORD}", {"CLAUDE.md": "- Keep functions short\n", "uv.lock": ""})
    checkout.commit("2026-01-11", "Add a script", {f"bin/{WORD}.sh": "true\n"})
    checkout.commit("2026-01-12", "Drop the script", {f"bin/{WORD}.sh": None})
    memory.remember(f"Receipts come from bin/{WORD}.sh", project=checkout.root)
    client.transcript(user("look at the till"), str(checkout.root), at=days_ago(5))
    memory.import_paths([client.config])
    assert memory.maintain() == []


def plant_in_what_is_derived(store, memory):
    rename(store, SHOP, WORD)
    memory.browser.rename_session(memory.sessions()[0].id, f"For {WORD}")
    memory.record_lesson(f"Seed {WORD} first", project=SHOP, kind="solution", error=f"no {WORD}", files=[WORD])
    [summary] = [each for each in memory.summaries() if "marigold" in each.text and not each.depth]
    memory.edit_summary(summary.id, f"Tidied for {WORD}")
    memory.edit_summary(summary.id, "Tidied the marigold page")

    bystander = memory.remember("Invoices are numbered by year", project=SHOP)
    memory.forget([bystander.id], reason=f"{WORD} asked")
    memory.restore([bystander.id])
    for reason, text in ((f"{WORD} said so", "Number invoices by year"), ("It is useful.", f"Invoices of {WORD}")):
        action = Action.MERGE if WORD in text else Action.ADD
        proposal = Proposal(
            action=action, finding=Finding.MERGE, targets=[bystander.id], reason=reason, text=text, project=SHOP
        )
        with store.db.transaction():
            file_proposal(store, proposal)
    memory.reject([each.id for each in memory.proposals() if bystander.id in each.targets])

    [from_file] = [fact for fact in memory.facts() if "Refunds" in fact.text]
    memory.forget([from_file.id], edit_files=True)
    keep_query(store, f"where is {WORD}")


def plant_in_error_messages(store):
    """No failure of ours quotes its input today, so these are written as one that did would leave them."""
    message = f"Could not read {WORD}"
    with store.db.transaction():
        store.db.run("UPDATE summaries SET fallback = ?", message)
        store.db.run("INSERT INTO summary_failures SELECT key, 0, 1, ? FROM sessions", message)
        store.db.insert("model_calls", at=store.now(), task="summary", tokens=1, problem=message)


def plant_in_files(client, memory):
    memory.backup()
    with Store(str(client.home)) as other, other.db.transaction():
        send(client, "UserPromptSubmit", new_id(), prompt=f"spooled {WORD}")
    assert spool.waiting(str(client.home))


def test_a_word_planted_through_every_feature_is_purged_from_every_column_and_file(client, store, memory):
    plant_in_sessions(client, memory)
    plant_in_commits(client, memory)
    plant_in_what_is_derived(store, memory)
    plant_in_error_messages(store)
    plant_in_files(client, memory)
    planted = columns_holding(store)
    found = memory.containing(WORD)
    memory.forget([item.id for item in found], text=WORD)
    planted |= columns_holding(store)

    of_words = {
        f"{table.name}.{column.name}"
        for table in TABLES.values()
        for column in table.columns.values()
        if column.purged and Purge.NEVER not in column.purged
    }
    assert of_words - planted == set(), "plant the word in these too"
    assert planted - of_words == set(), "these hold words: say so in database/tables.py"

    receipt = memory.purge([item.id for item in memory.trash()])
    assert columns_holding(store) == set()
    assert TAIL.encode() not in client.stored_bytes().lower()
    assert receipt.verified, receipt.notes

    assert memory.maintain() == []
    assert TAIL.encode() not in client.stored_bytes().lower()
    assert memory.search("marigold")
    assert {"Invoices are numbered by year"} < {fact.text for fact in memory.facts()}


def test_purging_a_record_by_its_id_erases_the_queries_that_may_have_found_it(client, store, memory):
    fact = memory.remember(f"The customer is {WORD}", project=SHOP)
    keep_query(store, WORD)
    assert earlier_queries(store) == [WORD]
    memory.purge([item.id for item in memory.forget([fact.id])])
    assert earlier_queries(store) == []
    assert TAIL.encode() not in client.stored_bytes()
