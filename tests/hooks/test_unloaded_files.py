"""A session is told what the client does not load from its files, and nothing that it does."""

import pytest

from tests.support import new_id, user

RULE = "Invoices are numbered by the medlar service"
TOPIC = f"---\ndescription: {RULE}\n---\nBecause of audit 7310.\n"
POINTER = "- [Billing](billing.md) — numbering\n"


def filler(count, width=0):
    return "".join(f"- Host h{number} {'é' * width}is up\n" for number in range(count))


@pytest.fixture
def shop(tmp_path, client, memory):
    root = tmp_path / "shop"
    (root / ".claude/rules").mkdir(parents=True)
    client.transcript(user("hello"), str(root))
    memory.import_paths()
    return root


@pytest.fixture
def told(shop, client, memory):
    def at_start_and_on_prompt():
        assert memory.maintain() == []
        start = client.hook("SessionStart", new_id(), str(shop), source="startup")
        prompt = client.hook("UserPromptSubmit", new_id(), str(shop), prompt="how are invoices numbered?")
        return "medlar" in start, "medlar" in prompt

    return at_start_and_on_prompt


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"MEMORY.md": f"{filler(199)}- {RULE}\n"}, (False, False)),
        ({"MEMORY.md": f"---\na: b\n---\n\n<!-- a\nnote -->\n{filler(199)}- {RULE}\n"}, (False, False)),
        ({"MEMORY.md": f"{filler(200)}- {RULE}\n"}, (True, True)),
        ({"MEMORY.md": f"<private>\n{filler(200)}</private>\n- {RULE}\n"}, (True, True)),
        ({"MEMORY.md": f"{filler(24, 1000)}- {RULE}\n"}, (False, False)),
        ({"MEMORY.md": f"{filler(25, 1000)}- {RULE}\n"}, (True, True)),
        ({"MEMORY.md": POINTER, "billing.md": TOPIC}, (False, True)),
        ({"MEMORY.md": POINTER, "billing.md": f"---\ndescription: Money\n---\n{filler(90)}{RULE}\n"}, (False, True)),
        ({"MEMORY.md": filler(200) + POINTER, "billing.md": TOPIC}, (True, True)),
        ({"MEMORY.md": filler(1), "billing.md": TOPIC}, (True, True)),
        ({"MEMORY.md": f"- {RULE}\n", "copy.md": f"- {RULE}.\n"}, (False, False)),
    ],
)
def test_memory_files(shop, client, told, files, expected):
    client.memory_files(files, str(shop))
    assert told() == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"AGENTS.md": RULE}, (False, False)),
        ({"AGENTS.md": RULE, "CLAUDE.local.md": "Be brief"}, (True, True)),
        ({"AGENTS.md": RULE, "CLAUDE.local.md": "@AGENTS.md"}, (False, False)),
        ({".claude/rules/a.md": RULE}, (False, False)),
        ({".claude/rules/a.md": f"---\npaths:\n  - src/**\n---\n{RULE}"}, (False, True)),
        ({".claude/rules/a.md": f'---\npaths: "**"\n---\n{RULE}'}, (False, False)),
    ],
)
def test_instruction_files(shop, told, files, expected):
    for name, text in files.items():
        (shop / name).write_text(text)
    assert told() == expected


def test_the_nearest_setting_says_whether_the_client_loads_its_memory(shop, client, told):
    client.memory_files({"MEMORY.md": f"- {RULE}\n"}, str(shop))
    (client.config / "settings.json").write_text('{"autoMemoryEnabled": false}')
    assert told() == (True, True)
    (shop / ".claude/settings.json").write_text('{"autoMemoryEnabled": true}')
    assert told() == (False, False)
    (shop / ".claude/settings.local.json").write_text('{"autoMemoryDirectory": "~/notes"}')
    assert told() == (True, True)


def test_a_moved_index_is_not_repeated(client, told, tmp_path):
    (client.config / "settings.json").write_text('{"autoMemoryDirectory": "~/ann\'s notes"}')
    (tmp_path / "ann's notes").mkdir()
    (tmp_path / "ann's notes/MEMORY.md").write_text(f"- {RULE}\n")
    assert told() == (False, False)


def test_a_topic_is_told_with_its_body_and_its_file(shop, client, memory):
    client.memory_files({"MEMORY.md": POINTER, "billing.md": TOPIC}, str(shop))
    memory.maintain()
    text = client.hook("UserPromptSubmit", new_id(), str(shop), prompt="how are invoices numbered?")
    assert f"- {RULE} → Because of audit 7310. (from billing.md) [" in text
