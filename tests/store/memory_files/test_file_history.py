import json
import os
from datetime import UTC, datetime

import pytest

from tests.repositories import Checkout
from tests.support import user

SHORT = "- Keep functions short\n"


def rules(queue):
    return {"CLAUDE.md": f"# Rules\n\n- Background jobs go through the {queue} queue\n{SHORT}"}


def manifest(*packages):
    return {"package.json": json.dumps({"dependencies": dict.fromkeys(packages, "1")}, indent=1)}


@pytest.fixture
def shop(tmp_path, client, memory):
    shop = Checkout(tmp_path / "shop")
    client.transcript(user("look at the cart page"), str(shop.root))
    memory.import_paths()
    return shop


def story(memory, shop, word):
    memory.maintain()
    facts = [fact for fact in memory.facts(project=shop.root, status="all") if word in fact.text]
    facts.sort(key=lambda fact: fact.valid_from)
    return [(f"{fact.valid_from:%m-%d}", fact.valid_to and f"{fact.valid_to:%m-%d}", fact.text) for fact in facts]


def fact_with(memory, shop, word):
    [fact] = [fact for fact in memory.facts(project=shop.root, status="all") if word in fact.text]
    return fact


def without_git(memory, monkeypatch):
    """As the first release read the files."""
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        memory.maintain()


def upgrade(store):
    store.db.run(
        "UPDATE sources SET stamp = '', state = json_remove(state, '$.has_history') WHERE format != 'transcript'"
    )


def test_a_reworded_line_makes_a_chain_with_its_commits(memory, shop):
    first = shop.commit("2026-01-10", "Begin", rules("quince"))
    second = shop.commit("2026-03-10", "Use medlar", rules("medlar"))
    memory.maintain()
    old, new = memory.explain(fact_with(memory, shop, "medlar").id).chain
    assert (old.status, old.valid_to, old.superseded_by) == ("superseded", new.valid_from, new.id)
    assert [each.evidence[0].commit for each in (old, new)] == [f"{first[:8]} Begin", f"{second[:8]} Use medlar"]
    then = memory.facts(project=shop.root, as_of=datetime(2026, 2, 1, tzinfo=UTC))
    assert {fact.id for fact in then} == {old.id, fact_with(memory, shop, "short").id}


def test_later_commits_and_edits_continue_it(memory, shop):
    shop.commit("2026-01-10", "Begin", rules("quince"))
    memory.maintain()
    shop.commit("2026-02-10", "Use medlar", rules("medlar"))
    shop.commit("2026-03-10", "Use damson", rules("damson"))
    shop.write(rules("sloe"))
    memory.maintain()
    chain = memory.explain(fact_with(memory, shop, "sloe").id).chain
    assert [fact.text.split()[-2] for fact in chain] == ["quince", "medlar", "damson", "sloe"]
    assert chain[-1].evidence[0].commit is None
    shop.commit("2026-04-10", "Use sloe", {})
    assert [row[:2] for row in story(memory, shop, "queue")][2:] == [("03-10", "04-10"), ("04-10", None)]
    assert fact_with(memory, shop, "short").evidence[0].commit.endswith("Begin")


def test_a_removal_is_credited_to_the_merged_commit_and_a_link_is_followed(memory, shop):
    os.symlink("AGENTS.md", shop.root / "CLAUDE.md")
    shop.commit("2026-01-10", "Begin", {"AGENTS.md": f"- Deploy on Tuesdays only\n{SHORT}"})
    shop.git("checkout", "-qb", "tidy")
    shop.commit("2026-02-10", "Deploy any day", {"AGENTS.md": SHORT})
    shop.commit("2026-02-11", "Name things", {"AGENTS.md": f"{SHORT}- Name tests as sentences\n"})
    shop.git("checkout", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge", "tidy", day="2026-03-10")
    assert story(memory, shop, "Tuesdays") == [("01-10", "02-10", "Deploy on Tuesdays only")]
    assert fact_with(memory, shop, "Tuesdays").evidence[-1].commit.endswith("Deploy any day")
    assert fact_with(memory, shop, "sentences").evidence[0].commit.endswith("Name things")
    assert len(story(memory, shop, "")) == 3


def test_going_back_to_a_wording_makes_no_circle(memory, shop):
    for day, queue in (("01", "quince"), ("02", "medlar"), ("03", "quince")):
        shop.commit(f"2026-{day}-10", "Change the queue", rules(queue))
    assert [row[:2] for row in story(memory, shop, "queue")] == [("02-10", "03-10"), ("03-10", None)]


def test_secrets_and_what_was_later_made_private_stay_out(memory, shop):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    shop.commit("2026-01-10", f"Add {token}", {"CLAUDE.md": f"- Log in with {token}\n- The buyer is Quince\n{SHORT}"})
    shop.commit("2026-02-10", "Spell it out", {"CLAUDE.md": f"- The buyer is Quince Ltd\n{SHORT}"})
    shop.commit("2026-03-10", "Hide it", {"CLAUDE.md": f"<private>\n- The buyer is Quince Ltd\n</private>\n\n{SHORT}"})
    assert story(memory, shop, "Log in")
    stored = repr(memory.facts(project=shop.root, status="all"))
    assert token not in stored
    assert "Quince" not in stored


@pytest.mark.parametrize("purged", [False, True])
def test_what_was_forgotten_does_not_come_back_from_git(memory, store, shop, monkeypatch, purged):
    shop.commit("2026-01-10", "Begin", {"CLAUDE.md": f"- Bill Tamarind by the month\n{SHORT}"})
    shop.commit("2026-02-10", "Tamarind has left", rules("quince") | manifest("jest"))
    shop.commit("2026-02-20", "No tests", manifest())
    shop.commit("2026-03-10", "Use medlar", rules("medlar") | manifest("jest"))
    memory.remember("Tamarind pays late", project=str(shop.root))
    without_git(memory, monkeypatch)
    memory.forget([fact_with(memory, shop, word).id for word in ("medlar", "Jest")])
    memory.forget([each.id for each in memory.containing("tamarind")], text="tamarind")
    if purged:
        memory.purge([each.id for each in memory.trash()])
    upgrade(store)
    assert story(memory, shop, "short")[0][0] == "01-10"
    stored = repr(memory.facts(project=shop.root, status="all"))
    assert not [word for word in ("Tamarind", "queue", "Jest") if word in stored]


@pytest.mark.parametrize("read_before", [False, True])
def test_manifests_give_the_history_of_the_stack(memory, store, shop, monkeypatch, read_before):
    shop.commit("2026-01-10", "Begin", manifest("jest", "redis") | rules("quince"))
    shop.commit("2026-02-10", "Break it", {"package.json": "{"})
    shop.commit("2026-03-10", "Move to Vitest", manifest("vitest", "redis") | rules("medlar"))
    shop.commit("2026-04-10", "Drop the cache", manifest("vitest"))
    if read_before:
        without_git(memory, monkeypatch)
        upgrade(store)
    assert [row[:2] for row in story(memory, shop, "test runner")] == [("01-10", "03-10"), ("03-10", None)]
    assert [row[:2] for row in story(memory, shop, "Redis")] == [("01-10", "04-10")]
    assert [row[:2] for row in story(memory, shop, "queue")] == [("01-10", "03-10"), ("03-10", None)]
    vitest = fact_with(memory, shop, "Vitest")
    assert (vitest.status, fact_with(memory, shop, "Jest").superseded_by) == ("active", vitest.id)
    assert vitest.evidence[0].commit.endswith("Move to Vitest")


def test_a_lockfile_that_git_now_ignores_still_counts(memory, shop):
    shop.commit("2026-01-10", "Begin", manifest() | {"yarn.lock": ""})
    shop.git("rm", "-q", "--cached", "yarn.lock")
    shop.commit("2026-02-10", "Ignore it", {".gitignore": "yarn.lock"})
    assert story(memory, shop, "Yarn")[-1][1] is None


def test_a_shallow_clone_credits_no_commit_with_what_it_did_not_write(memory, shop, tmp_path):
    origin = Checkout(tmp_path / "origin")
    origin.commit("2026-01-10", "Begin", rules("quince"))
    origin.commit("2026-03-10", "Use medlar", rules("medlar"))
    shop.git("pull", "-q", "--depth=1", origin.root.as_uri(), "main")
    assert story(memory, shop, "short")[0][0] == "03-10"
    assert fact_with(memory, shop, "short").evidence[0].commit is None
