"""Facts written as a rules file."""

from pathlib import Path

import pytest

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.memory_files.markdown import GENERATED_MARK
from hindbrain_store.memory_files.publishing import refresh_published


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def test_published_facts_stay_text_and_are_not_told_twice(client, memory, project):
    memory.remember("Never read @~/notes.md\n# or <!-- this", project=project)
    memory.remember("I write British English")
    path = Path(client.ask("publish", "--project", project)["path"])
    first, *_, fact = path.read_text().splitlines()
    assert (path, first) == (project / ".claude/rules/hindbrain.md", GENERATED_MARK)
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


@pytest.mark.parametrize(
    ("fact", "line"),
    [
        ("Ask **@ops.md** or _@dev.md_ first", r"Ask **\@ops.md** or _\@dev.md_ first"),
        (r"Written as \@ops.md already", r"Written as \@ops.md already"),
        (r"Not escaped in \\@ops.md", r"Not escaped in \\\@ops.md"),
        ("Mail ann@shop.example about `@types` in lib/@types", "Mail ann@shop.example about `@types` in lib/@types"),
        (r"A comment opens at \<!-- here", r"A comment opens at \&lt;!-- here"),
        ("# Prices are in cents", r"\# Prices are in cents"),
    ],
)
def test_a_published_fact_opens_no_import_comment_or_heading(memory, project, fact, line):
    remembered = memory.remember(fact, project=project)
    assert Path(memory.publish(project=project)).read_text().splitlines()[-1] == f"- {line} [{remembered.id}]"


def test_a_published_file_keeps_its_link_and_permissions(memory, project, tmp_path):
    memory.remember("Prices are in cents", project=project)
    path = Path(memory.publish(project=project))
    target = path.rename(tmp_path / "dotfile.md")
    target.chmod(0o640)
    path.symlink_to(target)
    memory.remember("Refunds need a reason", project=project)
    memory.publish(project=project)
    assert path.is_symlink()
    assert "Refunds" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640
