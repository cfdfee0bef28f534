from hindbrain_store.browsing.events import MEMORY, Among
from tests.support import BLOG, SHOP, assistant, bash, tool, user


def grouped(memory, text, among=Among.EVERYTHING, limit=2000, project=SHOP):
    return memory.browser.search_by_session(text, project, among, limit=limit, semantic=True)


def previews(memory, found):
    return [hit.preview for hits in found.groups.values() for hit in memory.browser.previews(hits, found.matcher)]


def test_the_total_counts_past_what_ranking_weighs(client, memory):
    for session in range(4):
        client.transcript([record for n in range(110) for record in user(f"quince order {session} {n} is late")])
    client.transcript(user("quince in the other project"), BLOG)
    memory.import_paths()
    memory.remember("Quince ships on Fridays", project=SHOP)
    found = grouped(memory, "quince -kind:summary")
    assert sorted(map(len, found.groups.values())) == [1, 110, 110, 110, 110] and not found.more
    assert len(found.groups[MEMORY]) == 1
    assert grouped(memory, "quince", limit=440).more
    assert len(memory.search("quince -fridays -kind:summary", project=SHOP, limit=1000)) == 440


def test_prompts_commands_and_edits_are_searched_apart(client, memory):
    edit = tool("Edit", {"file_path": "a.py", "old_string": "pear", "new_string": "quince"})
    client.transcript(
        user("add quince") + edit + bash("make quince", failed=True) + bash("ls") + assistant("Quince added.")
    )
    memory.import_paths()
    assert previews(memory, grouped(memory, "quince", Among.PROMPTS)) == ["add quince"]
    assert previews(memory, grouped(memory, "quince", Among.EDITS)) == ["Edit a.py → quince"]
    assert previews(memory, grouped(memory, "is:error", Among.COMMANDS)) == ["Bash make quince"]
    assert previews(memory, grouped(memory, "", Among.COMMANDS)) == ["Bash ls", "Bash make quince"]


def test_a_filter_alone_lists_the_sessions_of_the_scope_that_are_not_in_the_trash(client, memory):
    for project, branch in ((SHOP, "fix/a"), (SHOP, "fix/b"), (SHOP, "main"), (BLOG, "fix/c")):
        client.transcript(user(f"work on {branch}", gitBranch=branch), project)
    memory.import_paths()
    ids = {session.branch: session.id for session in memory.sessions()}
    assert set(grouped(memory, "branch:fix/*").sessions) == {ids["fix/a"], ids["fix/b"]}
    assert len(grouped(memory, "project:blog", project=None).sessions) == 1
    memory.forget([ids["fix/a"]])
    assert grouped(memory, "branch:fix/*").sessions == [ids["fix/b"]]
    assert previews(memory, grouped(memory, "branch:fix/* kind:prompt")) == ["work on fix/b"]
