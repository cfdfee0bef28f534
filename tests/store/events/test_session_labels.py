import pytest

from hindbrain_store import Memory
from hindbrain_store.base.errors import InvalidInputError
from tests.support import SHOP, assistant, user

ASKED = "Totals are a cent off"


@pytest.fixture
def session(client, memory):
    session = client.transcript(user(ASKED) + assistant("The cart rounds once now."))
    memory.import_paths()
    return session


def labels(memory):
    return [(each.title, bool(each.starred)) for each in memory.browser.listed_sessions(None)]


def test_a_name_and_a_star_last_as_the_session_goes_on_and_can_be_undone(client, memory, session):
    client.run("rename", session, "Quince\nrounding")
    client.run("star", session)
    client.transcript([*user("And refunds?"), {"type": "custom-title", "customTitle": "Theirs"}], session=session)
    memory.maintain()
    assert labels(memory) == [("Quince rounding", True)]
    assert [memory.undo().action for _ in range(2)] == ["star", "rename"]
    assert labels(memory) == [("Theirs", False)]


def test_an_empty_name_gives_the_title_back(memory, session):
    memory.browser.rename_session(session, "Quince")
    memory.browser.rename_session(session, " ")
    assert labels(memory) == [(ASKED, False)]


def test_a_name_is_checked_like_all_typed_text(memory, session):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    memory.browser.rename_session(session, f"Token {secret}")
    assert secret not in labels(memory)[0][0]
    with pytest.raises(InvalidInputError, match="at most 100"):
        memory.browser.rename_session(session, "long " * 30)
    memory.forget([session])
    with pytest.raises(InvalidInputError, match="in the trash"):
        memory.browser.star_sessions([session], True)


def test_the_later_labels_win_a_merge_and_an_undo_is_later(memory, session, tmp_path):
    memory.browser.rename_session(session, "Quince")
    memory.browser.star_sessions([session], True)
    memory.export(tmp_path / "first.jsonl")
    memory.undo()
    memory.undo()
    memory.export(tmp_path / "second.jsonl")
    with Memory.open(tmp_path / "other") as other:
        for name, expected in [("first", ("Quince", True)), ("second", (ASKED, False)), ("first", (ASKED, False))]:
            other.import_paths([tmp_path / f"{name}.jsonl"])
            assert labels(other) == [expected]


def test_a_purged_phrase_leaves_the_name(client, memory, session):
    memory.browser.rename_session(session, "Rounding for Globexia")
    client.run("forget", "Globexia", "--project", SHOP, "--yes")
    client.run("purge", "--project", SHOP, "--yes")
    assert b"Globexia" not in client.stored_bytes()
    memory.maintain()
    assert labels(memory) == [(ASKED, False)]


def test_a_session_whose_messages_are_forgotten_is_not_listed(client, memory):
    session = client.transcript([*user(ASKED), *assistant("Rounded."), {"type": "custom-title", "customTitle": "Cart"}])
    memory.import_paths()
    memory.forget([event.id for event in memory.events(session) if event.kind != "note"])
    assert labels(memory) == []
    memory.undo()
    assert labels(memory) == [("Cart", False)]
