"""Facts written as a rules file."""

from pathlib import Path

import pytest

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.memory_files.publishing import MARK, refresh_published


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def test_published_facts_stay_text_and_are_not_told_twice(client, memory, project):
    memory.remember("Never read @~/notes.md\n# or <!-- this", project=project)
    memory.remember("I write British English")
    path = Path(client.ask("publish", "--project", project)["path"])
    first, *_, fact = path.read_text().splitlines()
    assert (path, first) == (project / ".claude/rules/hindbrain.md", MARK)
    assert fact.startswith(r"- Never read \@~/notes.md # or &lt;!-- this [f") and "British" not in path.read_text()
    assert "notes.md" not in memory.context(project=project) and "British" in memory.context(project=project)
    assert "British" in Path(memory.publish(project=None)).read_text() and not memory.context(project=project)
    client.run("publish", "--project", project, "--remove")
    assert not path.exists() and "notes.md" in memory.context(project=project)


def test_a_published_file_only_ever_loses_facts_by_itself(store, memory, project):
    texts = "The door code is kept by Ann", "We deploy to Heroku", "Prices are in cents"
    trashed, replaced, _ = (memory.remember(text, project=project) for text in texts)
    path = Path(memory.publish(project=project))
    path.write_text(path.read_text() + "- A colleague's fact [f000000000000]\n")
    memory.forget([trashed.id])
    memory.remember("We deploy to Hetzner", replaces=replaced.id)
    refresh_published(store)
    listed = [line.partition(" [")[0] for line in path.read_text().splitlines() if line.startswith("- ")]
    assert listed == ["- Prices are in cents", "- A colleague's fact"]
    path.unlink()
    refresh_published(store)
    assert not path.exists()


def test_a_file_of_the_users_own_is_left_alone(memory, project):
    memory.remember("Prices are in cents", project=project)
    (project / ".claude/rules").mkdir(parents=True)
    (path := project / ".claude/rules/hindbrain.md").write_text("Mine")
    with pytest.raises(InvalidInputError, match="left alone"):
        memory.publish(project=project)
    assert path.read_text() == "Mine"
