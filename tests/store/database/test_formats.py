"""Stores and exports of every released format open whole."""

import shutil

import pytest

from hindbrain_store.database.migrations import MIGRATIONS
from hindbrain_store.database.tables import TABLES
from hindbrain_store.doctor import damage, unindexed
from hindbrain_store.memory import Memory
from tests.make_store_fixture import FIXTURES
from tests.references import DOCS
from tests.support import SHOP

COLUMNS = """SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
    WHERE t.schema = 'main' AND t.type = 'table' AND t.name NOT LIKE 'sqlite_%' ORDER BY 1, 2"""


@pytest.mark.parametrize("suffix", [".db", ".jsonl"])
@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_fixture_opens_whole(tmp_path, store, version, suffix):
    fixture, home = FIXTURES / f"format-{version}{suffix}", tmp_path / "old"
    home.mkdir()
    if suffix == ".db":
        shutil.copy(fixture, home / "memory.db")
    with Memory.open(home) as memory:
        assert memory._store.db.rows(COLUMNS) == store.db.rows(COLUMNS), "the schema changed without a migration"
        if suffix == ".jsonl":
            result = memory.import_paths([fixture])
            assert (result.skipped, result.problems) == (0, [])
        assert (memory.maintain(), damage(memory._store), unindexed(memory._store)) == ([], [], 0)
        assert [session.session_id for session in memory.sessions()] == ["second", "first"]
        facts = {fact.text: fact for fact in memory.facts(project=SHOP, status="all")}
        assert facts["Deploys need one approval"].superseded_by == facts["Deploys need two approvals"].id
        assert facts["Answer briefly"].pinned
        assert "Moved the orders to PostgreSQL." in [summary.text for summary in memory.summaries()]
        assert (len(memory.lessons()), len(memory.trash()), memory.audit()) == (2, 1, [])
        assert memory.search("pyyaml")


def test_the_manual_names_every_table_and_exported_field():
    manual = (DOCS / "reference" / "formats.md").read_text(encoding="utf-8")
    names = set(TABLES)
    for table in TABLES.values():
        names.update(table.exported)
    assert sorted(name for name in names if f"`{name}`" not in manual) == []
