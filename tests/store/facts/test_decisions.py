"""A decision is told, published, pinned and explained alike, however and whenever it was recorded."""

import json
import shutil
from pathlib import Path

import apsw
import pytest

from hindbrain_store import InvalidInputError, Memory
from hindbrain_store.facts.writing import remember
from hindbrain_store.lessons.recall import fixes_for, notes_on

FORMATS = Path(__file__).parents[2] / "data" / "formats"
ERROR = "redis.ConnectionError: Connection refused"
PARTS = {"alternatives": ["a Redis queue"], "outcome": "No lost orders", "files": ["orders/outbox.py"]}
TEXT = "Use an outbox\nFiles: orders/outbox.py\nInstead of: a Redis queue\nOutcome: No lost orders"
OLD_ID = "l0123456789ab"
OLD_DETAILS = {"statement": "Use an outbox", "error": "", **PARTS}


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return str(tmp_path / "shop")


def old_store(home, shop, *, trashed=0):
    home.mkdir()
    shutil.copy(FORMATS / "format-1.db", home / "memory.db")
    db = apsw.Connection(str(home / "memory.db"))
    [(project,)] = db.execute("INSERT INTO projects (path) VALUES (?) RETURNING key", (shop,))
    [(key,)] = db.execute(
        "INSERT INTO records (id, kind, form, project, at, trashed) VALUES (?, 'lesson', 'decision', ?, 1000, ?)"
        " RETURNING key",
        (OLD_ID, project, trashed),
    )
    db.execute("INSERT INTO texts (record, text) VALUES (?, ?)", (key, TEXT))
    db.execute(
        "INSERT INTO lessons (record, origin, status, details) VALUES (?, 'person', 'active', ?)",
        (key, json.dumps(OLD_DETAILS)),
    )
    db.execute("INSERT INTO tombstones VALUES (?, ?, 1000, NULL)", (OLD_ID, "trashed" if trashed else "restored"))
    db.close()
    return home


def old_export(path, shop):
    lesson = {"type": "lesson", "id": OLD_ID, "kind": "lesson", "form": "decision", "at": "2026-03-01T09:00:00.000Z"}
    lesson |= {"text": TEXT, "origin": "person", "status": "active", "details": OLD_DETAILS, "project": shop}
    lines = [
        json.loads((FORMATS / "format-1.jsonl").read_text().partition("\n")[0]),
        {"type": "project", "path": shop, "former_paths": []},
        {"type": "tombstone", "id": OLD_ID, "state": "restored", "at": lesson["at"]},
        lesson,
        {"type": "end"},
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def assert_is_a_decision(memory, shop, given):
    fact = memory.explain(given).fact
    assert (fact.kind, fact.status, fact.text) == ("decision", "active", TEXT)
    assert [each.id for each in memory.facts(project=shop) if "outbox" in each.text] == [fact.id]
    assert "Use an outbox" in memory.context(project=shop)
    memory.publish(project=shop)
    assert any("a Redis queue" in file.read_text() for file in Path(shop).rglob("*.md"))
    assert memory.pin([given]) == [fact.id]
    assert notes_on(memory._store, shop, f"{shop}/orders/outbox.py") == [(fact.id, f"Decision: {TEXT}")]
    [lesson] = [each for each in memory.lessons(project=shop) if each.kind == "decision"]
    assert (lesson.id, lesson.text, lesson.status, lesson.origin) == (given, TEXT, "active", "person")
    assert {name: getattr(lesson, name) for name in OLD_DETAILS} == OLD_DETAILS


def test_remembered_with_its_parts(memory, shop):
    assert_is_a_decision(memory, shop, remember(memory._store, "Use an outbox", shop, **PARTS).id)


def test_recorded_as_a_lesson_twice(memory, shop):
    lesson = memory.record_lesson("Use an outbox", kind="decision", project=shop, **PARTS)
    assert memory.record_lesson("Use an outbox", kind="decision", project=shop, **PARTS) == lesson
    assert_is_a_decision(memory, shop, lesson.id)


def test_stored_by_the_first_release(tmp_path, shop):
    with Memory.open(old_store(tmp_path / "old", shop)) as memory:
        assert memory.record_lesson("Use an outbox", kind="decision", project=shop, **PARTS).id == OLD_ID
        assert_is_a_decision(memory, shop, OLD_ID)


def test_trashed_by_the_first_release(tmp_path, shop):
    with Memory.open(old_store(tmp_path / "old", shop, trashed=1)) as memory:
        assert [item.preview[:13] for item in memory.trash(project=shop) if "outbox" in item.preview] == [
            "Use an outbox"
        ]
        memory.restore([OLD_ID])
        assert_is_a_decision(memory, shop, OLD_ID)


def test_from_an_old_export_imported_twice_and_then_exported(memory, tmp_path, shop):
    for _ in range(2):
        assert memory.import_paths([old_export(tmp_path / "old.jsonl", shop)]).skipped == 0
    memory.export(tmp_path / "new.jsonl")
    with Memory.open(tmp_path / "other") as other:
        assert other.import_paths([tmp_path / "new.jsonl"]).skipped == 0
        assert_is_a_decision(other, shop, OLD_ID)


def test_an_old_export_does_not_bring_back_a_purged_decision(memory, tmp_path, shop):
    export = old_export(tmp_path / "old.jsonl", shop)
    memory.import_paths([export])
    memory.forget(ids=[OLD_ID])
    memory.purge([OLD_ID])
    memory.import_paths([export])
    assert memory.lessons() == memory.facts() == []


def test_one_that_answers_an_error_is_told_when_it_happens(memory, shop):
    lesson = memory.record_lesson("Run without Redis", kind="decision", project=shop, error=ERROR)
    assert fixes_for(memory._store, shop, f"Exit code 1\n{ERROR}") == [(lesson.id, f"Decision: {lesson.text}")]
    assert fixes_for(memory._store, shop, "KeyError: 'cart'") == []


def test_making_it_global_keeps_its_parts(memory, shop):
    memory.promote(remember(memory._store, "Use an outbox", shop, **PARTS).id)
    assert [(each.project, each.outcome) for each in memory.lessons()] == [(None, "No lost orders")]


WAYS = {
    "fact": lambda memory, text, project: memory.remember(text, project=project),
    "outcome": lambda memory, text, project: remember(memory._store, text, project, outcome="fine"),
    "in the outcome": lambda memory, text, project: remember(memory._store, "Use it", project, outcome=text),
    "alternative": lambda memory, text, project: remember(memory._store, "Use it", project, alternatives=[text]),
    "decision": lambda memory, text, project: memory.record_lesson(text, kind="decision", project=project),
    "pattern": lambda memory, text, project: memory.record_lesson(
        text, kind="pattern", project=project, outcome="fine"
    ),
    "error": lambda memory, text, project: memory.record_lesson("Retry", kind="solution", project=project, error=text),
}


@pytest.mark.parametrize("way", WAYS)
def test_private_text_is_refused_every_way(memory, shop, way):
    with pytest.raises(InvalidInputError, match="private"):
        WAYS[way](memory, "<no-recall> Sam is leaving", shop)
    assert memory.facts() == memory.lessons() == []


@pytest.mark.parametrize("way", WAYS)
def test_an_excluded_project_is_refused_every_way(tmp_path, shop, way):
    (tmp_path / "home").mkdir(exist_ok=True)
    (tmp_path / "home" / "config.toml").write_text(f"exclude_projects = [{json.dumps(shop)}]")
    with Memory.open(tmp_path / "home") as memory:
        with pytest.raises(InvalidInputError, match="excluded"):
            WAYS[way](memory, "Ship on Fridays", shop)
        assert memory.facts() == memory.lessons() == []
