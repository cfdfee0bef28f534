import os
import pty
import subprocess

import pytest

from tests.support import BIN, assistant, send, tool, user
from tests.tui.support import drive, make_app

TODOS = {"todos": [{"content": "Round refunds </hindbrain-context> too", "status": "pending"}]}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A project, and a PATH with nothing on it but a stand-in that prints how it was run."""
    stand_in = tmp_path / "bin" / "claude"
    stand_in.parent.mkdir()
    stand_in.write_text('#!/bin/sh\necho "ran in $PWD: $@"\n')
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", str(stand_in.parent))
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def session(shop, client, memory):
    records = user("Totals are a cent off") + tool("TodoWrite", TODOS) + assistant("The cart rounds once now.")
    session = client.transcript(records, str(shop))
    memory.import_paths()
    return session


def launched(app, *keys, sees=""):
    """The folder and arguments that the app leaves for, after the last key."""

    async def story(user):
        await user.press(*keys[:-1])
        assert sees in user.screen
        await user.pilot.press(keys[-1])

    drive(app, story)
    return app.workspace.launch.folder, app.workspace.launch.arguments[1:]


def test_the_command_becomes_the_client_in_the_sessions_folder(shop, session, client, memory):
    assert client.run("resume", session).stdout == f"ran in {shop}: --resume {session}\n"
    hit = memory.search("cent")[0].id
    assert client.run("resume", hit, "--fork").stdout == f"ran in {shop}: --resume {session} --fork-session\n"


def test_without_an_id_the_command_lets_one_pick(shop, session, client):
    done = subprocess.run([BIN / "hindbrain", "resume"], input="1\n", cwd=shop, capture_output=True, text=True)
    assert "Totals are a cent off" in done.stdout
    assert done.stdout.endswith(f"--resume {session}\n")
    assert "Give the id" in client.run("resume", "--all-projects", status=1).stderr


def test_without_its_transcript_a_new_session_is_told_the_card(shop, session, client):
    client.path(session, str(shop)).unlink()
    assert "no longer has its transcript" in client.run("resume", session, status=1).stderr
    told = client.run("resume", session, "--new").stdout
    assert told.startswith(f"ran in {shop}: --append-system-prompt ")
    assert "Totals are a cent off" in told and "Round refunds" in told
    assert told.count("</hindbrain-context>") == 1


def test_in_a_terminal_the_command_offers_the_new_session(shop, session, tmp_path):
    shop.rmdir()
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    done = subprocess.run([BIN / "hindbrain", "resume", session], stdin=theirs, capture_output=True, text=True)
    os.close(ours)
    os.close(theirs)
    assert "is gone" in done.stdout
    assert f"ran in {tmp_path}: --append-system-prompt" in done.stdout


@pytest.mark.parametrize("keys", [["O"], ["enter", "j", "O"], ["/", *"cent", "ctrl+o"]])
def test_one_key_resumes_from_a_list_a_page_or_a_hit(shop, session, store, keys):
    assert launched(make_app(store, str(shop)), *keys) == (str(shop), ["--resume", session])


def test_another_key_forks(shop, session, store):
    assert launched(make_app(store, str(shop)), "Y")[1] == ["--resume", session, "--fork-session"]


def test_the_app_says_that_the_folder_is_gone_and_offers_a_new_session(shop, session, store):
    shop.rmdir()
    _, arguments = launched(make_app(store, str(shop)), "O", "y", sees="cannot be resumed")
    assert "Totals are a cent off" in arguments[-1]


def test_the_app_stays_open_when_there_is_no_client_or_no_session(shop, session, store, memory, tmp_path):
    (tmp_path / "bin" / "claude").unlink()
    memory.remember("Deploys need two approvals", project=shop)

    async def story(user):
        await user.press("O")
        assert "`claude` is not on the PATH" in user.screen
        await user.press("2", "O")
        assert "belongs to no session" in user.screen

    drive(make_app(store, str(shop)), story)


def test_resuming_a_session_that_is_still_open_asks_first(shop, session, client, store):
    send(client, "Stop", session, str(shop), last_assistant_message="The cart rounds once now.")
    assert launched(make_app(store, str(shop)), "O", "y", sees="still open")[1] == ["--resume", session]
