import codecs
import json

import pytest

from hindbrain_store import OutOfDateError
from hindbrain_store.agents.known import Unread
from hindbrain_store.repository.manifests import read_repository, watched_files
from hindbrain_store.review import decisions
from tests.support import user


@pytest.fixture
def repository(tmp_path, store):
    root = tmp_path / "shop"
    (root / ".git").mkdir(parents=True)
    with store.db.transaction():
        store.project_key(str(root))
    return root


def texts(memory, **options):
    assert memory.maintain() == []
    return sorted(fact.text for fact in memory.facts(**options))


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("package.json", '{"name": "vue", "dependencies": {"next": "1", "pg": "1"}}', "JavaScript Next.js PostgreSQL"),
        ("package.json", '{"devDependencies": {"vitest": "1"}}', "JavaScript Vitest"),
        (
            "pyproject.toml",
            '[project]\ndependencies = ["Django>=5", "psycopg[binary]"]\n[dependency-groups]\ndev = ["pytest"]',
            "Python Django PostgreSQL pytest",
        ),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "3"\nflask = "3"', "Python Flask"),
        ("requirements.txt", "# django\rfastapi==1\n", "Python FastAPI"),
        ("Cargo.toml", '[dependencies]\naxum = { version = "1", features = ["tokio"] }', "Rust Axum"),
        (
            "go.mod",
            "require (\n\tgithub.com/jackc/pgx/v5 v5.1.0\n\tgithub.com/gin-gonic/gin v1.0.0 // indirect\n)",
            "Go PostgreSQL",
        ),
        ("Gemfile", "gem 'rails'\ngem \"rspec-rails\"", "Ruby Rails RSpec"),
        ("composer.json", '{"require": {"php": "8", "laravel/framework": "11"}}', "PHP Laravel"),
        ("compose.yaml", "services:\n  db:\n    image: docker.io/mysql:8", "MySQL"),
        ("package.json", "[]", "JavaScript"),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()])
def test_manifests(repository, name, content, found, saved):
    (repository / name).write_bytes(saved(content))
    findings = read_repository(repository, watched_files(repository, Unread()), Unread())
    assert [each.technology.name for each in findings] == found.split()


@pytest.mark.parametrize("overlap", [False, True])
def test_changing_the_lockfile_makes_a_chain(repository, memory, overlap):
    (repository / "package-lock.json").touch()
    assert texts(memory) == ["The package manager is npm"]
    (repository / "pnpm-lock.yaml").touch()
    if overlap:
        assert len(texts(memory)) == 2
    (repository / "package-lock.json").unlink()
    assert len(texts(memory)) == 1
    assert [fact.object for fact in memory.chain(memory.facts()[0].id)] == ["npm", "pnpm"]


def test_a_half_edited_manifest_retracts_nothing_but_a_removed_dependency_does(repository, memory):
    manifest = repository / "package.json"
    manifest.write_text(json.dumps({"dependencies": {"react": "19"}}))
    before = texts(memory)
    manifest.write_text('{"dependencies": {')
    assert memory.maintain() == [f"{manifest} does not parse"]
    assert sorted(fact.text for fact in memory.facts()) == before == ["Uses React", "Written in JavaScript"]
    manifest.write_text("{}")
    assert texts(memory) == ["Written in JavaScript"]


def test_an_excluded_project_is_not_read(repository, memory, store):
    (repository / "CLAUDE.md").write_text("- Never push to main\n")
    (repository / "uv.lock").touch()
    store.settings.exclude_projects = (str(repository),)
    assert texts(memory) == []


def test_instruction_files_are_followed_and_our_own_are_not_read(repository, memory, client):
    (repository / ".claude/rules").mkdir(parents=True)
    client.config.mkdir()
    (client.config / "CLAUDE.md").write_text("Answer in British English.\n")
    (repository / ".claude/rules/api.md").write_text("---\npaths: src/**\n---\n- Handlers return JSON\n")
    (repository / ".claude/rules/ours.md").write_text("<!-- hindbrain:generated -->\n- An echo of a fact\n")
    (repository / "CLAUDE.md").write_text("## Releases\n- Tag them on Mondays\n")
    assert texts(memory, scope="global") == ["Answer in British English."]
    assert texts(memory, scope="project") == ["Handlers return JSON", "Releases: Tag them on Mondays"]
    (repository / "CLAUDE.md").write_text("## Releases\n- Tag them on Tuesdays\n")
    memory.maintain()
    [edited] = [fact for fact in memory.facts() if "Tuesdays" in fact.text]
    assert (edited.origin, edited.evidence[0].line, len(memory.chain(edited.id))) == ("instruction-file", 2, 2)


def test_a_rejected_line_stays_rejected_when_it_leaves_and_returns(repository, memory, store):
    notes = repository / "CLAUDE.md"
    notes.write_text("- Tag releases on Mondays\n")
    memory.maintain()
    decisions.reject(store, [memory.facts()[0].id])
    for content in ("", "- Tag releases on Mondays\n\n"):
        notes.write_text(content)
        assert texts(memory) == []


def test_rulings_outlive_a_renamed_heading(client, memory):
    bullets = "- Zorblaxian pays late\n- Quillfeather is down\n- Marigold is wrong\n- Walrus matters most\n"
    memory.import_paths([client.path(client.transcript(user("hello")))])
    client.memory_files({"MEMORY.md": f"## Other\n{bullets}"})
    memory.maintain()
    purged, trashed, rejected, pinned = (memory.containing(word)[0].id for word in ("zorb", "quill", "marig", "walrus"))
    memory.forget([purged, trashed])
    memory.purge([purged])
    memory.reject([rejected])
    memory.pin([pinned])
    for heading in ("Misc", "Other"):
        client.memory_files({"MEMORY.md": f"## {heading}\n{bullets}"})
        memory.maintain()
        assert [(fact.text, fact.pinned) for fact in memory.facts()] == [(f"{heading}: Walrus matters most", True)]
        assert b"orblaxian" not in client.stored_bytes()
        assert (len(memory.facts(status="all")), [item.id for item in memory.trash()]) == (2, [trashed])


def test_the_same_words_under_two_headings_are_two_facts(client, memory):
    client.transcript(user("hello"))
    text = "## Staging\n### Data\n- Wipe the db freely\n\n## Prod\n### Data\n- Take a snapshot first\n"
    index = client.memory_files({"MEMORY.md": text + "## Dev\n- Wipe the db freely\n"}) / "MEMORY.md"
    memory.import_paths()
    before, ids = index.read_text(), {fact.text: fact.id for fact in memory.facts()}
    gone = [
        item.id
        for item in memory.forget(
            [ids["Data: Wipe the db freely"], ids["Data: Take a snapshot first"]], edit_files=True
        )
    ]
    assert texts(memory) == ["Dev: Wipe the db freely"]
    memory.restore(gone)
    assert index.read_text() == before and {fact.text: fact.id for fact in memory.facts()} == ids


def topic(description, body):
    return f"---\ndescription: {description}\n---\n{body}\n"


def test_topic_files_are_known_by_their_bodies_too(client, memory):
    client.transcript(user("hello"))
    bodies = {"a.md": "Snapshot the database first.", "b.md": "Never drain node one.", "c.md": "Never drain node one."}
    client.memory_files({name: topic("Deployment notes for the shop", body) for name, body in bodies.items()})
    memory.import_paths()
    assert len(memory.facts()) == 3
    assert [hit.preview for hit in memory.search("snapshot")] == [
        "Deployment notes for the shop → Snapshot the database first."
    ]
    [proposal] = [each for each in memory.audit() if each.action == "REMOVE"]
    assert memory.explain(proposal.targets[0]).fact.evidence[0].quote == "Never drain node one."


def test_an_entry_is_restored_under_its_own_heading(client, memory):
    client.transcript(user("hello"))
    prod = "## Prod\n- Take a snapshot first\n"
    index = client.memory_files({"MEMORY.md": f"## Staging\n- Wipe the db freely\n\n{prod}"}) / "MEMORY.md"
    memory.import_paths()
    [item] = memory.forget([memory.containing("wipe")[0].id], edit_files=True)
    index.write_text(prod)
    memory.restore([item.id])
    assert index.read_text() == f"{prod}\n## Staging\n- Wipe the db freely\n"
    assert texts(memory) == ["Prod: Take a snapshot first", "Staging: Wipe the db freely"]


def test_a_topic_file_stays_in_the_trash_while_its_name_is_taken(client, memory):
    client.transcript(user("hello"))
    path = client.memory_files({"d.md": topic("Old notes on deploys", "Drain first.")}) / "d.md"
    memory.import_paths()
    [item] = memory.forget([memory.facts()[0].id], edit_files=True)
    path.write_text(topic("New notes", "Something else."))
    with pytest.raises(OutOfDateError, match="rename that first"):
        memory.restore([item.id])
    path.rename(path.with_name("e.md"))
    memory.restore([item.id])
    assert "Drain first." in path.read_text()


def test_a_no_break_space_is_a_space(client, memory):
    client.transcript(user("hello"))
    index = (
        client.memory_files({"MEMORY.md": "##\xa0Prod\n-\xa0Take a snapshot\n-\xa0Tag every release\n"}) / "MEMORY.md"
    )
    memory.import_paths()
    assert texts(memory) == ["Prod: Tag every release", "Prod: Take a snapshot"]
    memory.forget(memory.containing("snapshot")[0].id, edit_files=True)
    assert index.read_text(encoding="utf-8") == "##\xa0Prod\n-\xa0Tag every release\n"
