"""Correcting an entry corrects its file, and a file is shown with its doubtful lines marked."""

import pytest

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from tests.repositories import Checkout
from tests.support import SHOP, user

INDEX = "# Memory\r\n\r\n## Queues\r\n\r\n* The staging queue is called quince\r\n* Builds run at night\r\n"


def take_in(client, memory, files):
    client.transcript(user("look at the cart page"))
    folder = client.memory_files(files)
    memory.import_paths([client.config])
    assert memory.maintain() == []
    return folder


def fact_with(memory, words):
    [fact] = [each for each in memory.facts() if words in each.text]
    return fact


@pytest.mark.parametrize("wording", ["The staging queue is called medlar", "Ask Robin where jobs go"])
def test_a_correction_is_one_line_of_the_file_and_the_next_link_of_the_chain(client, memory, wording):
    index = take_in(client, memory, {"MEMORY.md": INDEX}) / "MEMORY.md"
    old = fact_with(memory, "quince")
    memory.pin(old.id)
    new = memory.remember(f"Queues: {wording}", replaces=old.id, edit_files=True)
    assert index.read_bytes().decode() == INDEX.replace("The staging queue is called quince", wording)
    assert (new.text, new.pinned) == (f"Queues: {wording}", True)
    assert [each.id for each in memory.chain(new.id)] == [old.id, new.id]

    memory.undo()
    assert index.read_bytes().decode() == INDEX
    assert {each.text for each in memory.facts()} == {old.text, "Queues: Builds run at night"}


def test_an_instruction_file_is_read_again_at_once(client, memory):
    checkout = Checkout(client.root / "till")
    checkout.commit("2026-01-10", "Begin", {"CLAUDE.md": "- Keep functions short\n- Tabs in Makefiles\n"})
    client.transcript(user("look at the till"), str(checkout.root))
    memory.import_paths([client.config])
    memory.maintain()
    old = fact_with(memory, "functions")
    new = memory.remember("Keep functions under 40 lines", replaces=old.id, edit_files=True)
    assert (new.origin, new.evidence[0].line) == ("instruction-file", 1)
    assert memory.maintain() == []
    assert fact_with(memory, "functions").id == new.id
    memory.undo()
    assert fact_with(memory, "functions").id == old.id


def test_a_topic_file_gets_a_new_description_and_keeps_its_body(client, memory):
    topic = "---\nname: queue\ndescription: The queue is quince\n---\n\nIt was chosen in May.\n"
    folder = take_in(client, memory, {"MEMORY.md": "- [Queue](queue.md) — which\n", "queue.md": topic})
    new = memory.remember("The queue: medlar", replaces=fact_with(memory, "quince").id, edit_files=True)
    assert new.text == "The queue: medlar"
    assert (folder / "queue.md").read_text() == topic.replace("The queue is quince", '"The queue: medlar"')


def test_a_fact_of_no_file_is_simply_replaced(memory):
    old = memory.remember("Deploys go out on Fridays", project=SHOP)
    assert memory.remember("Deploys go out on Mondays", replaces=old.id, edit_files=True).project == SHOP
    with pytest.raises(InvalidInputError):
        memory.remember("Anything", edit_files=True)


def test_lines_are_left_alone_if_they_have_changed_or_are_private(client, memory):
    text = "- Builds run at night\n- The host is <private>moon</private> for staging\n"
    index = take_in(client, memory, {"MEMORY.md": text}) / "MEMORY.md"
    shown = memory.browser.marked_file(str(index), SHOP)
    assert "moon" not in shown.text
    first, second = (each.part for each in shown.parts)
    with pytest.raises(InvalidInputError):
        memory.browser.edit_lines(str(index), second.line, second.text, "- The host is new")
    with pytest.raises(InvalidInputError):
        memory.browser.edit_lines(str(index), first.line, first.text, "- Builds <private>x</private> run")
    with pytest.raises(InvalidInputError):
        memory.browser.edit_lines(str(client.root / "other.md"), 1, "", "- New")
    index.write_text("- Added above\n" + text)
    with pytest.raises(OutOfDateError):
        memory.browser.edit_lines(str(index), first.line, first.text, "- Builds run at noon")
    assert index.read_text() == "- Added above\n" + text


def test_stale_repeated_contradicted_and_forgotten_lines_are_marked(client, memory):
    checkout = Checkout(client.root / "till")
    rules = [
        "Receipts are printed by `bin/receipts.sh`",
        "Keep functions short and plain",
        "Keep functions short and plain",
        "Deploys go out on Fridays",
        "Tabs in Makefiles only",
        "Prices are kept in cents",
    ]
    files = {"CLAUDE.md": "# Rules\n\n" + "".join(f"- {rule}\n" for rule in rules), "bin/receipts.sh": "true\n"}
    checkout.commit("2026-01-10", "Begin", files)
    checkout.commit("2026-01-12", "Drop the script", {"bin/receipts.sh": None})
    client.transcript(user("look at the till"), str(checkout.root))
    memory.import_paths([client.config])
    memory.maintain()
    memory.remember("Deploys go out on Mondays", replaces=fact_with(memory, "Fridays").id)
    memory.forget(fact_with(memory, "Tabs").id)
    memory.audit()
    shown = memory.browser.marked_file(str(checkout.root / "CLAUDE.md"), str(checkout.root))
    assert [(each.part.line, each.mark.doubt) for each in shown.parts if each.mark] == [
        (3, "stale"),
        (5, "repeated"),
        (6, "contradicted"),
        (7, "forgotten"),
    ]
