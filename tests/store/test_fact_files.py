import codecs
import json

import pytest

from hindbrain_store.audit import decisions
from hindbrain_store.facts.manifests import read_repository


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
    assert [each.technology.name for each in read_repository(repository)] == found.split()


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
    assert texts(memory) == before == ["Uses React", "Written in JavaScript"]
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
    (repository / ".claude/rules/ours.md").write_text("<!-- Written by Hindbrain -->\n- An echo of a fact\n")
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
