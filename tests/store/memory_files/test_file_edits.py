"""An edit takes its own lines and no others, or refuses."""

import pytest
from markdown_it import MarkdownIt

from hindbrain_store import OutOfDateError
from hindbrain_store.review.proposals import propose
from tests.support import SHOP, user

RULE = "Never run migrations by hand"
PORT = "- Runs on port 3000 in development\n"
LONGER = "- It runs on port 3000 in development, behind the VPN\n"
TABLE = "| Rule | For |\n|---|---|\n"
SAVED = {
    "plain": str.encode,
    "CRLF and BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture
def index(client, memory):
    def write(text, **others):
        client.transcript(user("hello"))
        folder = client.memory_files({"MEMORY.md": text} | {f"{name}.md": body for name, body in others.items()})
        memory.import_paths()
        return folder / "MEMORY.md"

    return write


@pytest.fixture
def repository(client, memory, tmp_path):
    (root := tmp_path / "repo").mkdir()
    client.transcript(user("hello"), str(root))
    memory.import_paths()
    return root


def fact_with(memory, *words):
    [fact] = [fact for fact in memory.facts() if all(each in fact.text for each in words)]
    return fact.id


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("before", "own", "after"),
    [
        (f"## Production\n- {RULE}\n\n## Staging\n", f"- {RULE}\n", f"\n## Test\n- {RULE}\n"),
        (f"## Db\nIn production:\n- Ask\n- {RULE}\n\nStaging:\n- Ask\n", f"- {RULE}\n", ""),
        (f"## Staging\n- Of old\n  - {RULE}\n", f"- {RULE}\n", "- Last\n"),
        (f"## Staging\n```\n- {RULE}\n```\n", f"- {RULE}\n", ""),
        ("## Staging\n- First\n", f"- {RULE}\n  - Not even once\n\n  ```\n  ## no heading\n  ```\n", "- Last\n"),
        (f"## Production\n{RULE}\n\n## Staging\nIt is small.\n\n", f"{RULE}\n", "\nIt is cheap.\n"),
        ("## Staging\n", f"- {RULE}\n- {RULE}\n", "- Last\n"),
        (f"## Production\n{TABLE}| {RULE} | all |\n\n## Staging\n{TABLE}", f"| {RULE} | all |\n", "| Ask | me |\n"),
        (f"{TABLE}| {RULE} | all |\n\n| Rule | Staging |\n|---|---|\n", f"| {RULE} | all |\n", "\nThe end of it.\n"),
        ("## Staging\n> | Rule | For |\n> |---|---|\n", f"> | {RULE} | all |\n", ""),
        (f"## Production\n> {RULE}\n\n## Staging\n> It is small.\n>\n", f"> {RULE}\n> at all\n", ">\n> Ask.\n"),
        ("## Staging\n> - Ask\n", f"> - {RULE}\n>   - Not once\n", "> - Last\n"),
        ("## Staging\n\n", f"> [!WARNING]\n> {RULE}\n", "\nThe end of it.\n"),
        (f"## Staging\n<private>\n\n- {RULE}\n\n</private>\n\n- Ask\n", f"- {RULE}\n", ""),
        (f"---\npaths: db\n---\n- {RULE}\n\nStaging\n-------\n", f"1. {RULE}\n", ""),
    ],
)
def test_forgetting_takes_its_own_lines_and_restoring_returns_them(repository, memory, saved, before, own, after):
    path = repository / "CLAUDE.md"
    path.write_bytes(saved(before + own + after))
    memory.maintain()
    [fact] = [
        each.id for each in memory.facts() if RULE in each.text and "Staging" in each.text and "old" not in each.text
    ]
    memory.forget([fact], edit_files=True)
    assert path.read_bytes() == saved(before + after)
    memory.restore([fact])
    assert path.read_bytes() == saved(before + own + after)


@pytest.mark.parametrize(
    "text",
    [
        f"# Production\n- {RULE}\n\n# Staging\n- {RULE}\n",
        f"## Production\n### Db\n- {RULE}\n\n## Staging\n### Db\n- {RULE}\n",
        f"**Production**\n- {RULE}\n\n**Staging**\n- {RULE}\n",
    ],
)
def test_one_fact_for_lines_in_two_places_is_refused(index, memory, text):
    path = index(text)
    with pytest.raises(OutOfDateError, match="either may be meant"):
        memory.forget([fact_with(memory, RULE)], edit_files=True)
    assert (path.read_text(), memory.trash()) == (text, [])


def test_a_file_that_changed_is_edited_only_where_the_heading_still_agrees(index, memory):
    path = index(f"## Production\n- {RULE}\n## Staging\n- {RULE}\n")
    staging = fact_with(memory, "Staging")
    path.write_text(moved := f"## Staging\n- Other\n## Production\n- {RULE}\n")
    with pytest.raises(OutOfDateError):
        memory.forget([staging], edit_files=True)
    assert path.read_text() == moved
    path.write_text(f"## Staging\n- {RULE}\n## Production\n- {RULE}\n")
    memory.forget([staging], edit_files=True)
    assert path.read_text() == f"## Staging\n## Production\n- {RULE}\n"


def test_a_topic_file_that_has_grown_is_not_deleted(index, memory):
    topic = "---\ndescription: Tabs are for Makefiles\n---\nThe reasons.\n"
    path = index("- [Style](style.md)\n", style=topic).with_name("style.md")
    path.write_text(topic + "Something new.\n")
    with pytest.raises(OutOfDateError):
        memory.forget([fact_with(memory, "Tabs")], edit_files=True)
    assert path.exists()


def test_a_linked_instruction_file_stays_a_link(repository, memory, tmp_path):
    (real := tmp_path / "shared.md").write_text(f"- {RULE}\n- Another rule here\n")
    (link := repository / "CLAUDE.md").symlink_to(real)
    memory.maintain()
    memory.forget([fact_with(memory, RULE)], edit_files=True)
    assert (link.is_symlink(), real.read_text()) == (True, "- Another rule here\n")


def test_an_entry_goes_back_under_its_own_first_level_heading(index, memory):
    path = index(text := f"# Production\n## Db\n- Ask\n\n# Staging\n## Db\n- Ask\n- {RULE}\n")
    memory.forget([fact := fact_with(memory, RULE)], edit_files=True)
    memory.restore([fact])
    assert path.read_text() == text


def test_an_entry_whose_lead_in_is_gone_is_not_put_under_another(index, memory):
    path = index(f"Production:\n- Ask\n\nStaging:\n- Ask\n- {RULE}\n")
    memory.forget([fact := fact_with(memory, RULE)], edit_files=True)
    path.write_text("Production:\n- Ask\n")
    with pytest.raises(OutOfDateError):
        memory.restore([fact])
    assert path.read_text() == "Production:\n- Ask\n"


@pytest.mark.parametrize(
    "layout", ["## Shop\n{}\n## Admin\n{}", "# Shop\n{}\n# Admin\n{}", "## Shop\n### Net\n{}\n## Admin\n### Net\n{}"]
)
def test_the_same_words_under_two_headings_are_no_redundancy(index, memory, layout):
    index(layout.format(PORT, LONGER))
    assert memory.audit() == []


def test_the_same_row_under_two_headings_is_no_redundancy(index, memory):
    index(f"## Shop\n{TABLE}| {RULE} | all |\n\n## Admin\n{TABLE}| {RULE} | all |\n")
    assert (len(memory.facts()), memory.audit()) == (2, [])


@pytest.mark.parametrize("file", ["repo/AGENTS.md", "repo/docs/more.md", "CLAUDE.md"])
def test_an_entry_is_taken_from_the_file_that_it_was_read_from(repository, memory, tmp_path, file):
    (repository / "docs").mkdir()
    (repository / "AGENTS.md").write_text("@docs/more.md\n")
    (path := tmp_path / file).write_text(f"## Production\n- {RULE}\n## Staging\n- {RULE}\n")
    memory.maintain()
    memory.forget([fact_with(memory, "Staging")], edit_files=True)
    assert path.read_text() == f"## Production\n- {RULE}\n## Staging\n"


def test_a_redundant_line_goes_and_its_twin_under_another_heading_stays(index, memory):
    path = index(f"## Shop\n{PORT}\n## Admin\n{PORT}{LONGER}")
    assert memory.approve(each.id for each in memory.audit()).complete
    assert path.read_text() == f"## Shop\n{PORT}\n## Admin\n{LONGER}"


def test_a_line_that_has_moved_to_another_heading_is_no_longer_redundant(index, memory):
    path = index(f"## Admin\n{PORT}{LONGER}")
    [proposal] = memory.audit()
    path.write_text(moved := f"## Shop\n{PORT}\n## Admin\n{LONGER}")
    assert not memory.approve([proposal.id]).complete
    assert path.read_text() == moved


def test_the_last_copy_is_not_removed_for_one_that_has_gone(repository, client, memory):
    (repository / "CLAUDE.md").write_text(LONGER)
    path = client.memory_files({"MEMORY.md": PORT}, str(repository)) / "MEMORY.md"
    memory.import_paths()
    memory.maintain()
    [proposal] = memory.audit()
    (repository / "CLAUDE.md").write_text("- Something else entirely\n")
    assert not memory.approve([proposal.id]).complete
    assert path.read_text() == PORT


def test_of_two_sections_with_one_title_the_proposed_one_is_clustered(index, memory):
    names = [first + second for first in "abcdefgh" for second in "abcdefghijklmnopqrstuvwxyz"]

    def hosts(ending):
        return "".join(f"- {letter}{ending}host {letter}{ending}port\n" for letter in names)

    first = f"## Shop\n### Hosts\n{hosts('oak')}## Admin\n### Hosts\n"
    path = index(first + hosts("elm") + "```\n[a](b.md)\n```\n")
    [proposal] = [each for each in memory.audit() if fact_with(memory, "aaelmhost") in each.targets]
    memory.approve([proposal.id])
    assert path.read_text() == first + "- [Hosts](clusters/hosts.md) — 208 entries\n"
    assert (path.parent / "clusters" / "hosts.md").read_text().endswith(hosts("elm") + "```\n[a](b.md)\n```\n")


def addition(memory, store, text):
    return propose(store, "ADD", "LEARNED", [memory.remember(text, project=SHOP).id], "It recurs").id


def test_an_addition_goes_under_no_other_subject(index, memory, store):
    path = index(text := "## Staging\n### Learned\n- It is small\n")
    memory.approve([addition(memory, store, RULE), addition(memory, store, "Tabs are for Makefiles")])
    assert path.read_text() == f"{text}\n## Learned\n- {RULE}\n- Tabs are for Makefiles\n"


def test_an_unlisted_file_gets_a_pointer_that_leads_to_it(index, memory):
    path = index("- It is small\n", style="---\ndescription: Tabs for @all\n---\nThe reasons.\n")
    assert memory.approve(each.id for each in memory.audit()).complete
    assert path.read_text().endswith("\n- [style](style.md) — Tabs for \\@all\n")
    assert memory.audit() == []


def test_nothing_is_added_inside_an_open_code_block(index, memory, store):
    path = index(text := "- It is small\n\n```sh\nmake\n")
    assert not memory.approve([addition(memory, store, RULE)]).complete
    assert path.read_text() == text


def test_a_merge_does_not_flatten_code(index, memory, store):
    path = index(text := "- Build it with this\n  ```\n  make\n  ```\n- Builds take an hour\n")
    proposal = propose(store, "MERGE", "MERGE", [fact.id for fact in memory.facts()], "One subject", text="Make")
    assert not memory.approve([proposal.id]).complete
    assert path.read_text() == text


def test_a_file_is_parsed_no_more_often_for_more_proposals(index, memory, store, monkeypatch):
    path = index("".join(f"- Entry number {n} of this index\n" for n in range(24)))
    facts = memory.facts()
    parses = []
    parse = MarkdownIt.parse
    monkeypatch.setattr(MarkdownIt, "parse", lambda *arguments: parses.append(1) or parse(*arguments))

    def parses_to_remove(chosen):
        ids = [propose(store, "REMOVE", "STALE", [fact.id], "Gone").id for fact in chosen]
        parses.clear()
        assert memory.approve(ids).complete
        return len(parses)

    assert parses_to_remove(facts[:2]) == parses_to_remove(facts[2:22])
    assert len(path.read_text().splitlines()) == 2
