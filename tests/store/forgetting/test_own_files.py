"""Only what Hindbrain wrote is deleted or has its mode set, and the loss of the database shows."""

import os

import pytest

from hindbrain_store import Memory
from hindbrain_store.database.store import no_progress
from hindbrain_store.doctor import check_store
from tests.support import SHOP, new_id, send

THEIRS = (
    "accounts.db",
    "memory-2019.db",
    "memory.db.notes",
    "faults.log.mine",
    "draft.tmp",
    "2024-01.json",
    "scan.unreadable",
    "scratch-notebook/ideas.log",
    "shop/memory.db",
)


def failing(client):
    return {check.name: check for check in check_store(str(client.home)) if not check.ok}


def repair(client):
    for check in failing(client).values():
        if check.repair:
            check.repair(no_progress)


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("name", ["", "backups", "damaged", "spool"])
def test_the_owners_files_in_our_folders_are_left_alone(client, tmp_path, name, linked):
    place = client.home / name
    folder = tmp_path / "synced" if linked else place
    for path in (folder / each for each in THEIRS):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
        path.chmod(0o644)
        os.utime(path, (0, 0))
    folder.chmod(0o755)
    if linked:
        place.parent.mkdir(exist_ok=True)
        place.symlink_to(folder)
    before = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}

    with Memory.open() as memory:
        fact = memory.remember("Refunds go through quillfeather", project=SHOP)
        backups = [memory.backup() for _ in range(4)]
    (client.home / "memory.db").write_bytes(b"junk" * 5000)
    (client.home / "memory.db").chmod(0o644)
    repair(client)
    repair(client)
    assert failing(client) == {}
    with Memory.open() as memory:
        memory.forget(fact.id)
        assert memory.purge(fact.id).verified

    assert {path: path.stat().st_mode for path in before} == before
    assert not any(map(os.path.exists, backups))
    assert list(client.home.glob("damaged/2*/memory.db")) == []


def test_the_preview_lists_the_backups_and_the_receipt_names_the_owners_copy(client, memory):
    fact = memory.remember("Refunds go through quillfeather", project=SHOP)
    ours = memory.backup()
    theirs = memory.backup(client.home / "backups" / "before-holiday.db")
    memory.forget(fact.id)
    preview = client.run("purge", "--project", SHOP).stderr
    assert (ours in preview, theirs in preview) == (True, False)
    assert any(theirs in copy for copy in memory.purge(fact.id).out_of_reach)
    assert (os.path.exists(ours), os.path.exists(theirs)) == (False, True)


def test_purging_an_empty_trash_keeps_the_backups(memory):
    backup = memory.backup()
    assert memory.purge([]).erased == []
    assert os.path.exists(backup)


@pytest.mark.parametrize("lose", [os.unlink, lambda path: os.truncate(path, 0)])
def test_a_lost_database_is_noticed_without_a_backup_until_the_owner_accepts_it(client, lose):
    with Memory.open() as memory:
        memory.remember("Deploys need two approvals", project=SHOP)
    assert failing(client) == {}
    lose(client.home / "memory.db")
    send(client, "UserPromptSubmit", new_id(), prompt="the next day")
    assert "emptied or deleted" in failing(client)["history"].detail
    repair(client)
    assert failing(client) == {}
