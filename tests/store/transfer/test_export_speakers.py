"""Who spoke travels with an event, and files from before that was recorded still come in."""

import json
import shutil

import pytest

from hindbrain_store import Memory
from hindbrain_store.base.settings import load_settings
from hindbrain_store.database.store import no_progress
from hindbrain_store.pipeline import DERIVERS
from hindbrain_store.transfer import recovery
from tests.make_store_fixture import FIXTURES
from tests.support import user

MARKS = "SELECT speaker, rewound, automated FROM records JOIN sessions s ON s.key = session WHERE kind = 'prompt'"


@pytest.fixture
def scripted(client, memory, store):
    client.transcript(user("run the nightly report"))
    memory.import_paths()
    store.db.run("UPDATE records SET speaker = 'script', rewound = 1 WHERE kind = 'prompt'")
    store.db.run("UPDATE sessions SET automated = 1")
    memory.export("all.jsonl")
    shutil.rmtree(client.config)


def test_an_export_carries_the_marks(scripted, tmp_path):
    with Memory.open(tmp_path / "other") as other:
        assert other.import_paths("all.jsonl").skipped == 0
        assert other._store.db.rows(MARKS) == [("script", 1, 1)]


def test_of_two_equal_accounts_the_one_that_doubts_the_owner_wins(scripted, memory, store):
    store.db.run("UPDATE records SET speaker = 'owner', rewound = 0 WHERE kind = 'prompt'")
    memory.export("credulous.jsonl")
    memory.import_paths("all.jsonl")
    memory.import_paths("credulous.jsonl")
    assert store.db.rows(MARKS) == [("script", 1, 1)]


def test_an_export_of_version_1_takes_no_mark_away(scripted, memory, store, tmp_path):
    lines = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
    assert lines[0]["version"] == 2
    lines[0]["version"] = 1
    new = ("speaker", "rewound", "automated")
    old = [json.dumps({name: value for name, value in line.items() if name not in new}) + "\n" for line in lines]
    (tmp_path / "old.jsonl").write_text("".join(old))
    assert memory.import_paths("old.jsonl").skipped == 0
    assert store.db.rows(MARKS) == [("script", 1, 1)]


def test_a_rebuild_keeps_the_marks(scripted, client, memory):
    memory.close()
    recovery.rebuild(str(client.home), load_settings(str(client.home)), DERIVERS, no_progress)
    with Memory.open() as rebuilt:
        assert rebuilt._store.db.rows(MARKS) == [("script", 1, 1)]


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("lost_bytes", [0, 100, 4096])
def test_a_damaged_store_of_format_1_is_rebuilt(client, lost_bytes, upgraded):
    client.home.mkdir()
    shutil.copy(FIXTURES / "format-1.db", client.home / "memory.db")
    if upgraded:
        Memory.open().close()
        shutil.rmtree(client.home / "backups")
    whole = (client.home / "memory.db").read_bytes()
    (client.home / "memory.db").write_bytes(bytes(lost_bytes) + whole[lost_bytes:])
    recovery.rebuild(str(client.home), load_settings(str(client.home)), DERIVERS, no_progress)
    with Memory.open() as rebuilt:
        assert [session.session_id for session in rebuilt.sessions()] == ["second", "first"]


def test_a_backup_of_format_1_merges(memory, store):
    assert recovery.merge_backup(store, str(FIXTURES / "format-1.db")).skipped == 0
    assert [session.session_id for session in memory.sessions()] == ["second", "first"]
