"""What is read from instruction files, memory folders and manifests, and what a bad file costs."""

import json
import os
from importlib import resources

import pytest

from tests.support import user

APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        \0\2com.apple.quarantine" + bytes(50)


@pytest.fixture
def shop(tmp_path, client, memory):
    root = tmp_path / "code" / "shop"
    (root / ".git").mkdir(parents=True)
    client.transcript(user("hello"), str(root))
    memory.import_paths()
    return root


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def texts(memory, **options):
    assert memory.maintain() == []
    return sorted(fact.text for fact in memory.facts(**options))


def places(memory):
    memory.maintain()
    return sorted((fact.evidence[0].line, fact.evidence[0].quote, fact.text) for fact in memory.facts())


def test_agents_md_is_read_only_where_there_is_no_claude_md(shop, memory):
    write(shop, {"AGENTS.md": "- Agents tag releases\n"})
    assert texts(memory) == ["Agents tag releases"]
    write(shop, {".claude/CLAUDE.md": "- Claude signs commits\n"})
    assert texts(memory) == ["Claude signs commits"]


def test_parent_folders_are_read_and_the_users_own_file_only_once(shop, client, memory):
    write(shop.parent, {"CLAUDE.md": "- Every repository is MIT\n", ".claude/rules/a.md": "- Sign every commit\n"})
    write(client.config, {"CLAUDE.md": "- Answer briefly\n"})
    assert texts(memory, scope="project") == ["Every repository is MIT", "Sign every commit"]
    assert texts(memory, scope="global") == ["Answer briefly"]


def test_imports_are_followed_four_deep_and_round_a_cycle(shop, memory):
    write(shop, {"CLAUDE.md": "@docs/1.md\n"})
    write(shop, {f"docs/{n}.md": f"- Rule number {n}\n\n@{n + 1}.md @../CLAUDE.md\n" for n in range(1, 7)})
    assert texts(memory) == [f"Rule number {n}" for n in range(1, 5)]


@pytest.mark.parametrize(
    ("written", "is_import"),
    [
        ("See @more.md.", True),
        ("- **@./more.md#part**", True),
        ("> @~/code/shop/more.md", True),
        ("`@more.md`", False),
        ("```\n@more.md\n```", False),
        ("    @more.md", False),
        ("<!-- @more.md -->", False),
        ("\\@more.md", False),
        ("ann@more.md", False),
        ("<private>@more.md</private>", False),
    ],
)
def test_what_counts_as_an_import(shop, memory, written, is_import):
    write(shop, {"CLAUDE.md": written, "more.md": "- Imported rule\n"})
    assert ("Imported rule" in texts(memory)) == is_import


def test_an_import_is_followed_as_it_appears_changes_and_goes(shop, memory):
    write(shop, {"CLAUDE.md": "@docs/my\\ rules.md\n"})
    assert texts(memory) == texts(memory) == []
    for rule in ("Tag on Mondays", "Never deploy at night"):
        write(shop, {"docs/my rules.md": rule})
        assert texts(memory) == texts(memory) == [rule]
    (shop / "docs/my rules.md").unlink()
    assert texts(memory) == []


def test_an_import_reaches_no_data_no_key_and_no_excluded_folder(shop, memory, store, tmp_path):
    store.settings.exclude_projects = (str(tmp_path / "clients"),)
    write(tmp_path, {"keys/deploy": "not for reading", "clients/acme.md": "Acme pays late"})
    write(shop, {"CLAUDE.md": "@~/keys/deploy @~/clients/acme.md @.env @data.json @link.md\n"})
    write(shop, {".env": "HOST=somewhere", "data.json": '{"name": "shop"}'})
    (shop / "link.md").symlink_to(tmp_path / "keys/deploy")
    assert texts(memory) == []


def test_links_are_followed_once_and_loops_end(shop, memory, tmp_path):
    write(tmp_path, {"team/a.md": "- Team rules hold\n"})
    write(shop, {"AGENTS.md": "- Shared with all agents\n", "README.md": "Not an instruction\n"})
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    (rules := shop / ".claude/rules").mkdir(parents=True)
    (rules / "team").symlink_to(tmp_path / "team")
    (tmp_path / "team/back").symlink_to(rules)
    (rules / "up").symlink_to(shop)
    (rules / "itself").symlink_to("itself")
    assert texts(memory) == ["Shared with all agents", "Team rules hold"]


def test_tables_and_block_quotes_are_entries(shop, memory):
    table = "| Command | Use | Port |\n|---|---|---|\n | `make dev` | runs it | 80 |\n| make test | checks it |\n"
    quotes = "> Never push\n> to main\n>\n> - Quoted bullet\n>   goes on\n\n> [!NOTE]\n> Mind the cache\n"
    write(shop, {"CLAUDE.md": f"{table}\n{quotes}"})
    assert places(memory) == [
        (3, "| `make dev` | runs it | 80 |", "`make dev` — Use: runs it; Port: 80"),
        (4, "| make test | checks it |", "make test — Use: checks it"),
        (6, "Never push to main", "Never push to main"),
        (9, "Quoted bullet goes on", "Quoted bullet goes on"),
        (12, "[!NOTE] Mind the cache", "Mind the cache"),
    ]


def test_private_text_and_keys_do_not_shift_line_numbers(shop, memory):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 3 + "-----END PRIVATE KEY-----"
    text = (
        "---\nname: x\n---\n<private>\n- The same words\n</private>\n- The same words\n"
        f"- Begins here <private>and\nhides</private> then ends\n\n```\n{key}\n```\n- The last rule\n"
    )
    write(shop, {"CLAUDE.md": text})
    assert [line for line, _, _ in places(memory)] == [7, 8, 18]


def test_only_our_mark_makes_a_file_ours(shop, memory):
    write(shop, {"CLAUDE.md": "<!-- try hindbrain here -->\n- A rule of mine\n"})
    write(shop / ".claude/rules", {"hindbrain.md": "- Ask Hindbrain first\n"})
    write(shop / ".claude/rules", {"copy.md": "<!-- hindbrain:generated -->\n- An echo of a fact\n"})
    assert texts(memory) == ["A rule of mine", "Ask Hindbrain first"]


SPOILERS = {
    "is over 4 MB": lambda path: path.write_text("x y z\n" * 900_000),
    "is not text": lambda path: path.write_bytes(bytes(range(256)) * 9),
    "has over 10,000 entries": lambda path: path.write_text("- x\n" * 10_001),
    "is not a file": lambda path: (path.unlink(), os.mkfifo(path)),
    "cannot be read": lambda path: (path.unlink(), path.symlink_to(path)),
}


@pytest.mark.parametrize("reason", SPOILERS)
@pytest.mark.parametrize("in_memory", [False, True])
def test_a_bad_file_is_named_and_costs_only_itself(shop, client, memory, reason, in_memory):
    folder = client.path("", str(shop)).parent / "memory" if in_memory else shop / ".claude/rules"
    write(folder, {"bad.md": "- Known from before\n", "good.md": "- Soon to be dropped\n"})
    memory.maintain()
    SPOILERS[reason](folder / "bad.md")
    write(folder, {"good.md": "- A healthy neighbour\n"})
    for _ in range(2):
        [problem] = memory.maintain()
        assert problem.startswith(f"{folder / 'bad.md'} {reason}")
    assert sorted(fact.text for fact in memory.facts()) == ["A healthy neighbour", "Known from before"]
    (folder / "bad.md").unlink()
    assert texts(memory) == ["A healthy neighbour"]


def test_a_bad_file_keeps_what_it_imported(shop, memory):
    write(shop, {"CLAUDE.md": "@more.md\n", "more.md": "- Imported rule\n"})
    memory.maintain()
    write(shop, {"CLAUDE.md": bytes(100)})
    assert len(memory.maintain()) == 1
    assert [fact.text for fact in memory.facts()] == ["Imported rule"]


def test_the_memory_of_an_excluded_folder_that_is_gone_is_not_read(client, memory, store):
    store.settings.exclude_projects = ("**/clients/**",)
    client.memory_files({"MEMORY.md": "- Acme pays late\n"}, "/srv/clients/acme")
    client.memory_files({"MEMORY.md": "- The blog is static\n"}, "/srv/blog")
    memory.import_paths()
    assert texts(memory) == ["The blog is static"]


def test_import_names_an_apple_double_file_and_reads_the_rest(client, memory):
    client.transcript(user("hello"))
    client.memory_files({"MEMORY.md": "- Deploys need approval\n", "._MEMORY.md": APPLE_DOUBLE})
    assert "._MEMORY.md is macOS metadata" in "".join(client.run("import").stderr.splitlines())
    assert [fact.text for fact in memory.facts()] == ["Deploys need approval"]


@pytest.mark.parametrize(
    ("settings", "is_global"),
    [
        (".claude/settings.json", True),
        ("code/shop/.claude/settings.json", False),
        ("code/shop/.claude/settings.local.json", False),
    ],
)
def test_a_moved_memory_folder_is_found(shop, memory, tmp_path, settings, is_global):
    write(tmp_path, {settings: '{"autoMemoryDirectory": "~/notes/"}', "notes/MEMORY.md": "- The queue is quince\n"})
    assert memory.import_paths().facts == 1
    write(tmp_path, {"notes/MEMORY.md": "- The queue is called medlar\n"})
    assert texts(memory) == ["The queue is called medlar"]
    assert memory.facts()[0].project == (None if is_global else str(shop))


@pytest.mark.parametrize("settings", ['{"autoMemoryDirectory": "~"}', '{"autoMemoryDirectory": 7}', "[]", "{"])
def test_a_setting_that_names_no_memory_folder_reads_nothing(shop, memory, tmp_path, settings):
    write(tmp_path, {"code/shop/.claude/settings.json": settings, "diary.md": "- Not for the agent\n"})
    assert texts(memory) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", '{"workspaces": ["apps/*", "!apps/old"]}'),
        ("package.json", '{"workspaces": {"packages": ["./apps/web/"]}}'),
        ("pnpm-workspace.yaml", "packages:\n  - '**'\n  - '!**/old'\n"),
        ("lerna.json", '{"packages": ["apps/w*"]}'),
        ("Cargo.toml", '[workspace]\nmembers = ["apps/*"]\nexclude = ["apps/old"]'),
        ("pyproject.toml", '[tool.uv.workspace]\nmembers = ["apps/web", "../other"]'),
        ("go.work", "go 1.22\nuse (\n\t./apps/web\n\t// ./apps/old\n)\n"),
        ("pom.xml", "<modules><module>apps/web</module></modules>"),
        ("settings.gradle.kts", 'include(":apps:web")'),
    ],
)
def test_the_manifests_of_a_workspace_are_read(shop, memory, name, content):
    write(shop, {name: content, "apps/web/package.json": json.dumps({"dependencies": {"react": "19"}})})
    for stranger in ("apps/old", "node_modules/x", "../other"):
        write(shop / stranger, {"package.json": json.dumps({"dependencies": {"vue": "3"}})})
    found = texts(memory)
    assert "Uses React" in found
    assert not any("Vue" in text for text in found)


@pytest.mark.parametrize("broken", ["package.json", "web/package.json"])
def test_a_broken_manifest_costs_only_itself(shop, memory, broken):
    write(shop, {"package.json": '{"workspaces": ["web"]}', "web/package.json": '{"dependencies": {"react": "1"}}'})
    write(shop, {"yarn.lock": ""})
    memory.maintain()
    write(shop, {broken: "{,}", "go.mod": "module x\n"})
    (shop / "yarn.lock").unlink()
    assert memory.maintain() == [f"{shop / broken} does not parse"]
    assert sorted(fact.object for fact in memory.facts()) == ["Go", "JavaScript", "React"]


def test_an_upgrade_reads_the_files_again_and_keeps_ids(shop, client, memory, store):
    write(shop, {"CLAUDE.md": "- Tag on Mondays\n\n> Never push to main\n"})
    memory.maintain()
    ids = {fact.text: fact.id for fact in memory.facts()}
    script = resources.files("hindbrain_store.database") / "002_trust" / "30_files.sql"
    with store.db.transaction():  # The first release passed over block quotes.
        store.db.run("DELETE FROM records WHERE id = ?", ids["Never push to main"])
        store.db.run("DROP TABLE unloaded_facts; DROP TRIGGER unloaded_fact_deleted")
        store.db.run(script.read_text(encoding="utf-8"))
    memory.maintain()
    assert {fact.text: fact.id for fact in memory.facts()} == ids
