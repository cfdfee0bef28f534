"""Arguments as a script's author might give them."""

from contextlib import closing
from pathlib import Path

import apsw
import pytest

from hindbrain_store import InvalidInputError, Memory, NotFoundError, StoreError
from tests.support import SHOP, user


def test_one_value_will_do_for_a_list(client, memory):
    path = client.path(client.transcript(user("Why is the cart slow?")))
    assert (memory.import_paths(str(path)).events, memory.import_paths(path).events) == (1, 0)
    [hit] = memory.search("cart", kinds="prompt")
    assert [item.id for item in memory.forget(hit.id)] == [hit.id]
    lesson = memory.record_lesson("Use the pool", kind="decision", files=Path("db.py"), alternatives="redis")
    assert (lesson.files, lesson.alternatives) == (["db.py"], ["redis"])


def test_what_makes_no_sense_is_refused(memory):
    fact = memory.remember("Deploys need two approvals", project=SHOP)
    with pytest.raises(InvalidInputError, match="not 'prompts'"):
        memory.search("deploys", kinds=["prompts"])
    with pytest.raises(InvalidInputError, match="negative"):
        memory.sessions(limit=-3)
    with pytest.raises(NotFoundError):
        memory.undo("")
    assert memory.facts() == [fact]


@pytest.mark.parametrize("method", ["stats", "maintain", "backup"])
def test_a_closed_memory_says_so(client, method):
    with Memory.open(client.home) as memory:
        memory.close()
    with pytest.raises(StoreError, match="closed"):
        getattr(memory, method)()


def damage(home, table):
    """Overwrites a table's first page, which opening the store does not read."""
    with closing(apsw.Connection(str(home / "memory.db"))) as db:
        db.pragma("wal_checkpoint(TRUNCATE)")
        size = db.pragma("page_size")
        page = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table]).get
    with (home / "memory.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


READS = {
    "facts": lambda memory: memory.facts(),
    "search": lambda memory: memory.search("deploys"),
    "context": lambda memory: memory.context(project=SHOP),
    "export": lambda memory: memory.export("all.jsonl"),
    "the app's": lambda memory: memory.browser.build_context(SHOP),
}


@pytest.mark.parametrize("read", READS)
def test_reading_a_damaged_store_raises_our_own_error(client, read):
    with Memory.open(client.home) as memory:
        memory.remember("Deploys need two approvals", project=SHOP)
        memory.maintain()
    damage(client.home, "texts")
    with Memory.open(client.home) as memory, pytest.raises(StoreError, match="damaged"):
        READS[read](memory)


def test_projects_are_listed_renamed_linked_and_merged(memory, tmp_path):
    memory.remember("Deploys need two approvals", project=SHOP)
    memory.remember("Posts are written in Markdown", project="/home/dev/blog")
    assert memory.rename_project("shop", "storefront") == SHOP
    assert {each.name for each in memory.projects()} == {"storefront", "blog"}

    moved = tmp_path / "moved"
    with pytest.raises(InvalidInputError, match="not a folder"):
        memory.link_project("storefront", to=moved)
    moved.mkdir()
    assert memory.link_project("storefront", to=moved) == str(moved)
    with pytest.raises(InvalidInputError, match="history of its own"):
        memory.link_project("blog", to=moved)

    assert memory.merge_project("blog", into="storefront") == str(moved)
    assert [(each.path, each.facts) for each in memory.projects()] == [(str(moved), 2)]


def test_a_backup_is_merged_and_a_published_file_removed(memory, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    memory.remember("Deploys need two approvals", project=project)
    with Memory.open(tmp_path / "other") as other:
        assert other.merge_backup(memory.backup()).facts == 1
        path = other.publish(project=project)
        assert other.unpublish(project=project) == path
    assert not Path(path).exists()
