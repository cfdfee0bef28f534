import re
import subprocess
from importlib import import_module
from pkgutil import iter_modules

import click
import pytest

from hindbrain_tui import cli
from tests.support import BIN, SHOP, assistant, bash, user

HERE = ("--project", SHOP)


@pytest.fixture
def history(client):
    client.transcript(user("why \x1b]0;retitled\x07sqlite?") + bash("ls", "a.db") + assistant("It is one file."))
    assert client.ask("import").items() >= {"sessions": 1, "events": 3, "skipped": 0}.items()


def test_json_has_the_promised_fields(history, client):
    fact = client.ask("remember", "We use SQLite", "--at", "2026-03-14T09:00Z", *HERE)
    client.run("remember", "We always use SQLite", *HERE)
    promised = {
        ("sessions",): "id session_id agent project title started_at",
        ("search", "sqlite"): "id kind project session_id source_id at preview tokens score",
        (
            "facts",
        ): "id subject predicate object text status project valid_from valid_to recorded_at superseded_by evidence",
        ("forget", "sqlite"): "id kind",
        ("log",): "at actor action targets",
    }
    for command, fields in promised.items():
        assert client.ask(*command, *HERE)[0].keys() >= set(fields.split())
    assert fact["valid_from"] == "2026-03-14T09:00:00.000Z"
    assert (
        client.ask("show", fact["id"][:6]).items()
        >= {"id": fact["id"], "kind": "fact", "text": "We use SQLite"}.items()
    )


def test_audit_approve_forget_restore_and_purge(client):
    for text in ("Refunds need two approvals", "Refunds always need two approvals"):
        client.run("remember", text, *HERE)
    [proposal] = client.ask("audit", *HERE)
    assert (proposal["action"], proposal["finding"]) == ("REMOVE", "REDUNDANT")
    assert "Complete: 2 → 1 entries" in client.run("approve", "--all", *HERE).stdout
    assert "Out of date" in client.run("approve", proposal["id"], status=1).stderr
    assert "add --yes" in client.run("forget", "REFUNDS", *HERE).stderr
    assert client.ask("trash", *HERE) == []
    client.run("forget", "refunds", "--yes", *HERE)
    client.run("restore", client.ask("trash", *HERE)[0]["id"])
    client.run("purge", *HERE)
    assert len(client.ask("trash", *HERE)) == 1
    assert client.ask("purge", "--yes", *HERE)["verified"]
    assert client.ask("trash", *HERE) == []


@pytest.mark.parametrize("flags", [[], ["--alternative", "a Redis queue"], ["--outcome", "fine"]])
def test_a_decision_is_listed_told_pinned_and_explained_whichever_flags_recorded_it(client, flags):
    made = client.ask("remember", "Use an outbox", "--kind", "decision", *flags, *HERE)
    assert [fact["id"] for fact in client.ask("facts", "--view", "decisions", *HERE)] == [made["id"]]
    assert "Use an outbox" in client.ask("context", *HERE)["text"]
    assert client.ask("pin", made["id"]) == [made["id"]]
    assert client.ask("explain", made["id"])["fact"]["pinned"]


def test_a_decision_with_its_alternatives_is_among_the_lessons_too(client):
    client.run("remember", "Use an outbox", "--kind", "decision", "--alternative", "a Redis queue", *HERE)
    assert [(each["kind"], each["alternatives"]) for each in client.ask("lessons", *HERE)] == [
        ("decision", ["a Redis queue"])
    ]


def test_a_word_can_be_excluded_on_the_command_line(history, client):
    assert [hit["kind"] for hit in client.ask("search", "sqlite", "file", "-why", *HERE)] == ["reply"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["show", "nosuchid"],
        ["remember", " "],
        ["remember", "<no-recall> Sam is leaving", "--outcome", "fine"],
        ["projects", "--link", "nosuchproject", "."],
        ["remember", "x", "--at", "someday"],
        ["remember", "x", "--replaces", "f0000000"],
        ["search", "since:whenever"],
        ["import", "missing.jsonl"],
        ["facts", "--status", "odd"],
        ["approve"],
        ["forget"],
        ["undo"],
        ["export", "no/such/folder/out.jsonl"],
        ["frobnicate"],
        [],
    ],
)
def test_a_failure_is_one_line(client, arguments):
    done = client.run(*arguments, status=1)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1
    assert "unexpected" not in done.stderr


def test_in_a_pipe_output_is_plain_and_a_closed_pipe_is_no_error(history, client):
    assert "\x1b" not in client.run("sessions", *HERE).stdout + client.run("search", "sqlite", *HERE).stdout
    command = f"'{BIN / 'hindbrain'}' sessions --all-projects | true"
    assert subprocess.run(command, shell=True, capture_output=True).stderr == b""


def test_the_shell_completes_commands(client, monkeypatch):
    for name, value in {
        "_HINDBRAIN_COMPLETE": "bash_complete",
        "COMP_WORDS": "hindbrain pur",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert client.run().stdout == "plain,purge\n"


def test_the_help_lists_every_command(client):
    modules = [import_module(f"{cli.__name__}.{module.name}") for module in iter_modules(cli.__path__)]
    commands = {each.name for module in modules for each in vars(module).values() if type(each) is click.Command}
    assert set(re.findall(r"(?m)^  ([a-z][a-z-]+)  ", client.run("--help").stdout)) == commands


def test_only_a_named_file_that_cannot_be_read_fails_an_import(client, tmp_path):
    folder = client.path(client.transcript(user("Why is the cart slow?"))).parent
    (stray := folder / "notes.jsonl").write_text('{"a": 1}\n')
    (transcript := tmp_path / "notes.jsonl").write_text("".join(client.lines(user("And the search?"), "other")))
    assert str(stray) in client.run("import", folder, transcript).stderr
    assert str(stray) in client.run("import", stray, status=1).stderr


def test_review_lists_what_context_says_is_waiting(client):
    client.transcript(user("We use pnpm.") + user("We use yarn."))
    client.run("import")
    client.run("maintain")
    assert "`hindbrain review`" in client.ask("context", *HERE)["text"]
    [item] = client.ask("review", *HERE)
    assert item == {"id": item["id"], "kind": "conflict", "text": "Either “We use pnpm” or “We use yarn”"}
    plain = client.run("review", *HERE)
    assert plain.stdout == f"{item['id']}\tconflict\t{item['text']}\n"
    assert "hindbrain resolve" in plain.stderr
    client.run("resolve", item["id"], "--both")
    assert client.ask("review", *HERE) == []
    assert "hindbrain review" not in client.ask("context", *HERE)["text"]
