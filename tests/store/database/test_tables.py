"""The table of tables and the table of kinds agree with the schema, and an import obeys them."""

import json

import pytest

from hindbrain_store import Memory
from hindbrain_store.database.tables import FILTERED, TABLES, Column, Holds, Purge, Trace
from hindbrain_store.kinds import TRAITS, Kind
from hindbrain_store.privacy.filter import MAX_MESSAGE_BYTES
from hindbrain_store.transfer.recovery import merge_backup
from tests.make_store_fixture import FIXTURES
from tests.support import SHOP

SCHEMA = """SELECT t.name, c.name, c.type FROM pragma_table_list t, pragma_table_info(t.name) c
    WHERE t.schema = 'main' AND t.type IN ('table', 'virtual') AND t.name NOT LIKE 'sqlite_%'"""
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def declared():
    return [(table, column) for table in TABLES.values() for column in table.columns.values()]


def test_every_table_and_column_is_declared(store):
    in_schema = {f"{table}.{column}" for table, column, _ in store.db.rows(SCHEMA)}
    assert in_schema == {f"{table.name}.{column.name}" for table, column in declared()}, "see database/tables.py"


def test_no_text_is_declared_as_a_number_nor_a_number_as_text(store):
    textual = (*FILTERED, Holds.NAME, Holds.PATH, Holds.IDS)
    for table, column, sql_type in store.db.rows(SCHEMA):
        assert (TABLES[table].columns[column].holds in textual) == (sql_type in ("TEXT", "")), (table, column)


def test_a_column_of_words_must_say_how_it_is_purged():
    with pytest.raises(ValueError, match="say how they are purged"):
        Column("nickname")


def test_what_is_declared_can_be_done(store):
    without_rowid = store.db.column("SELECT name FROM pragma_table_list WHERE wr AND type = 'table'")
    assert [name for name in without_rowid if TABLES[name].salvaged] == []
    for table, column in declared():
        if Purge.WITH_RECORD in column.purged:
            assert table.record or table.name == "records"
        for trace in column.purged:
            if isinstance(trace, Trace) and trace.erase:
                store.db.run(f"UPDATE {table.name} SET {trace.erase} WHERE {trace.only} AND {table.project_sql()}")


def test_every_kind_has_its_traits_and_its_table():
    assert list(TRAITS) == list(Kind)
    for traits in TRAITS.values():
        table = TABLES[traits.table]
        assert table.columns[traits.time_column].holds == Holds.TIME
        assert traits.forgettable == ("trashed" in table.columns)


def import_altered(memory, tmp_path, alter):
    lines = [json.loads(line) for line in (FIXTURES / "format-2.jsonl").read_text().splitlines()]
    for line in lines:
        alter(line)
    path = tmp_path / "altered.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    result = memory.import_paths([path])
    assert (result.skipped, result.problems) == (0, [])


def test_an_import_filters_every_column_of_prose(memory, client, tmp_path):
    names = {column.name for table, column in declared() if column.holds in (Holds.PROSE, Holds.LABEL)}

    def alter(line):
        for part in (line, *line.get("evidence", [])):
            for name in names.intersection(part):
                part[name] += f" {SECRET}"

    import_altered(memory, tmp_path, alter)
    assert b"[REDACTED" in client.stored_bytes()
    assert SECRET.encode() not in client.stored_bytes()


def test_an_import_holds_prose_to_the_size_limit(memory, tmp_path):
    def alter(line):
        if line.get("text") == "The tests pass.":
            line["text"] = "All of it passes. " * 20_000

    import_altered(memory, tmp_path, alter)
    longest = max(len(event.text.encode()) for event in memory.events("first"))
    assert MAX_MESSAGE_BYTES - 1000 < longest <= MAX_MESSAGE_BYTES


def test_a_backup_brings_back_whole_what_was_stored_before_there_was_a_limit(memory, store, tmp_path):
    memory.import_paths([FIXTURES / "format-2.jsonl"])
    long = "All of it passes. " * 20_000
    with store.db.transaction():
        store.db.run("UPDATE texts SET text = ? WHERE text = 'The tests pass.'", long)
    with Memory.open(tmp_path / "other") as other:
        merge_backup(other._store, memory.backup())
        assert long in [event.text for event in other.events("first")]


def test_a_backup_brings_the_line_that_left_a_file_with_its_fact(memory, client, tmp_path):
    text = "# Rules\n\n- Refunds need two approvals\n- Deploy on weekdays only\n"
    folder = client.memory_files({"MEMORY.md": text})
    memory.import_paths([folder], project=SHOP)
    [fact] = [fact for fact in memory.facts() if "Refunds" in fact.text]
    memory.forget([fact.id], edit_files=True)
    backup = memory.backup(tmp_path / "copy.db")
    assert "Refunds" not in (folder / "MEMORY.md").read_text()
    with Memory.open(tmp_path / "other") as other:
        merge_backup(other._store, backup)
        merge_backup(other._store, backup)
        other.restore([fact.id])
    assert (folder / "MEMORY.md").read_text() == text
