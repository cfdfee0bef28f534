"""`hindbrain learn`, and accepting its batch, as real processes."""

import codecs
import json
import os
import pty
import subprocess

import pytest

from tests.learning_support import answer_to, install_model, teach
from tests.support import BIN, SHOP

HERE = ("--project", SHOP)


@pytest.fixture(autouse=True)
def calls(client, memory, tmp_path, monkeypatch):
    teach(client, memory)
    return install_model(tmp_path, monkeypatch)


def test_the_cost_is_shown_and_without_a_yes_nothing_happens(client, calls):
    cost = client.ask("learn", "--dry-run", *HERE)
    assert (list(cost), cost["sessions"]) == (["sessions", "batches", "tokens"], 1)
    refused = client.run("learn", *HERE, status=1)
    assert f"{cost['tokens']:,} tokens" in " ".join(refused.stderr.split()) and "--yes" in refused.stderr
    assert not calls.exists() and not (client.home / "config.toml").exists()


@pytest.mark.parametrize(("typed", "agreed"), [(b"\n", False), (b"y\n", True)])
def test_a_terminal_is_asked(calls, typed, agreed):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    done = subprocess.run([BIN / "hindbrain", "learn", *HERE], stdin=theirs, stdout=theirs, stderr=theirs, timeout=60)
    assert b"[y/N]" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode == 0, calls.exists()) == (agreed, agreed)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b'model_backend = "claude"\n'),
        (b"# mine\nmodel_backend = 'off' # for now\n", b'# mine\nmodel_backend = "claude" # for now\n'),
        (codecs.BOM_UTF8 + b"[keys]\r\n", codecs.BOM_UTF8 + b'model_backend = "claude"\r\n[keys]\r\n'),
    ],
)
def test_a_yes_learns_and_turns_it_on(client, memory, before, after):
    (client.home / "config.toml").write_bytes(before)
    done = client.run("learn", "--yes", "--json", *HERE)
    assert json.loads(done.stdout)["accepted"] == 3 and "keep up by itself" in done.stderr
    assert (client.home / "config.toml").read_bytes() == after
    assert (memory.facts(), len(memory.facts(status="proposed"))) == ([], 3)
    assert "nothing unread" in client.run("learn", *HERE).stdout


def test_a_login_that_cannot_be_used_is_not_turned_on(client, monkeypatch):
    monkeypatch.setenv("HINDBRAIN_MODEL_COMMAND", str(client.root / "missing"))
    assert "was not found" in client.run("learn", "--yes", *HERE, status=1).stderr
    assert not (client.home / "config.toml").exists()


def test_the_daily_cap_is_named_when_it_stops_a_run(client, calls, monkeypatch):
    monkeypatch.setenv("HINDBRAIN_MODEL_DAILY_TOKENS", "1000")
    assert "model_daily_tokens" in client.run("learn", "--yes", *HERE).stdout
    assert not calls.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_any_model_can_answer_through_a_file(client, tmp_path, encoding):
    request = client.ask("learn", "--next", *HERE)
    assert client.run("learn", "--next", *HERE).stdout == request["text"] + "\n"
    path = tmp_path / "answer.json"
    path.write_text(answer_to(request["text"]), encoding=encoding, newline="\r\n")
    assert client.ask("learn", "--submit", path, *HERE) == {"accepted": 3, "refused": []}


def test_refusals_come_line_by_line_and_the_end_is_null(client):
    def submit(text):
        command = [BIN / "hindbrain", "learn", "--submit", "-", *HERE]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)

    answer = answer_to(client.run("learn", "--next", *HERE).stdout)
    assert "not JSON" in submit("I found nothing.").stderr
    lines = submit(answer.replace('"rule"', "rule").replace("these days", "since Monday")).stdout.splitlines()
    assert lines[0].startswith("Refused line 2: ") and lines[1].startswith("Refused line 3: its quote")
    assert lines[2] == "Took 1 item, and refused 2."
    assert client.ask("learn", "--next", *HERE) is None


def test_a_batch_is_accepted_with_exceptions_and_undone_whole(client, memory):
    client.run("learn", "--yes", *HERE)
    spared = next(fact.id for fact in memory.facts(status="proposed") if fact.kind == "gotcha")
    stray = memory.remember("The shop opens at nine").id
    assert "nothing was decided" in client.run("approve", "--learnt", "--except", stray, *HERE, status=1).stderr
    client.run("approve", "--learnt", "--except", spared, *HERE)
    assert [fact.id for fact in memory.facts(status="proposed")] == [spared]
    client.run("undo")
    assert len(client.ask("reject", "--learnt", *HERE)) == 3


def test_a_batch_is_found_from_any_spelling_of_its_folder(client, memory):
    client.run("learn", "--yes", *HERE)
    here = ("--project", f"{SHOP}/.")
    assert "\tlearnt rule\t" in client.run("review", *here).stdout
    client.run("approve", "--learnt", *here)
    assert not memory.facts(status="proposed")


def test_one_statement_that_is_out_of_date_does_not_hold_back_the_batch(client, memory):
    old = memory.remember("Invoices are rounded up", project=SHOP).id
    answer = answer_to(memory.next_batch(project=SHOP).text)
    memory.submit_answer(answer.replace('"kind": "rule"', f'"replaces": ["{old}"], "kind": "rule"'))
    memory.remember("Invoices are never rounded", replaces=old)
    assert "\tlearnt rule\t" in client.run("review", *HERE).stdout
    assert "has replaced since" in client.run("approve", "--learnt", *HERE, status=1).stderr
    assert [fact.kind for fact in memory.facts(status="proposed")] == ["rule"]
