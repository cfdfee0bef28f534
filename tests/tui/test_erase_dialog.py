"""Erasing a string from the app."""

import pytest

from tests.support import BLOG, SHOP, assistant, said, user
from tests.tui.support import drive, make_app


@pytest.fixture
def sessions(client, memory):
    made = (
        client.transcript(user("Globexia cannot log in") + assistant("GLOBEXIA has an old client.")),
        client.transcript(user("write a post about Globexia"), BLOG),
        client.transcript(user("tidy the marigold page") + assistant("Done.")),
    )
    memory.import_paths()
    memory.maintain()
    return made


async def count(person, text):
    await person.press("ctrl+x")
    await person.type(text)
    await person.press("enter")
    await person.until(lambda: "Counting" not in person.screen)


def test_it_is_counted_replaced_and_can_be_taken_back(client, store, memory, sessions):
    async def story(person):
        await count(person, "globexia")
        for shown in ("shop  2 in 1 session", "1 prompt, 1 reply", "blog  1 in 1 session", sessions[0], sessions[1]):
            assert shown in person.screen
        assert sessions[2] not in person.screen
        await person.press("enter")
        await person.sees("Erase 2 items for good?")
        await person.press("escape")
        assert "[erased] cannot log in" in person.screen
        assert said(memory, sessions[1]) == [("prompt", "write a post about Globexia")]
        await person.press("u")
        assert "Globexia cannot log in" in person.screen
        assert memory.trash() == []

    drive(make_app(store), story, size=(80, 24))


def test_its_messages_go_everywhere_and_leave_no_empty_session(client, store, memory, sessions):
    bystander = memory.forget(memory.remember("Dock A is closed", project=SHOP).id)

    async def story(person):
        await count(person, "Globexia")
        await person.press("j", "j", "j", "enter")
        await person.sees("Erase 3 items for good?")
        await person.press("y")
        await person.sees("Checked")

    drive(make_app(store), story)
    assert b"lobexia" not in client.stored_bytes().lower()
    assert [item.id for item in memory.trash()] == [bystander[0].id]
    assert [session.session_id for session in memory.sessions()] == [sessions[2]]
    assert "Untitled" not in memory.context(project=SHOP)


def test_nothing_is_offered_for_a_string_that_is_not_there_or_was_retyped(store, memory, sessions):
    async def story(person):
        await count(person, "[/bold] nowhere")
        assert "does not have it" in person.screen
        await person.press("escape")
        await count(person, "Globexia")
        await person.press("tab", "s")
        assert "replace it" not in person.screen

    drive(make_app(store), story)
    assert memory.trash() == []
