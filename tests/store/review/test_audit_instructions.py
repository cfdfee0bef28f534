import json
from datetime import UTC, datetime

import pytest

from tests.repositories import Checkout
from tests.support import bash, user

CODE = {"src/cart.py": "def add_line(): ...\ndef old_total(): ...\n", "src/tax.py": "RATE = 1\n"}
LESS_CODE = {"src/cart.py": "def add_line(): ...\n", "src/tax.py": None}
MISSING = 'Exit code 1\nnpm error Missing script: "check"'


@pytest.fixture
def shop(tmp_path, client):
    shop = Checkout(tmp_path / "shop")
    client.transcript(user("look at the cart page"), str(shop.root))
    return shop


def audit(memory):
    memory.import_paths()
    memory.maintain()
    return memory.audit()


def approved(memory, shop):
    """CLAUDE.md, once all has been approved."""
    proposals = audit(memory)
    assert not proposals or memory.approve(each.id for each in proposals).complete
    return (shop.root / "CLAUDE.md").read_bytes().decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Tax is worked out in `src/tax.py`\n- Be brief\n", "- Be brief\n"),
        ("- Do not edit src/tax.py by hand\n", ""),
        (
            "- The cart\n  - `add_line` adds\n  - `old_total()` sums,\n    with tax\n",
            "- The cart\n  - `add_line` adds\n",
        ),
        ("- Helpers: `add_line`, `old_total`\r\n- Be brief\r\n", "- Helpers: `add_line`\r\n- Be brief\r\n"),
        ("- Call `add_line` once. It is faster than `old_total`\n", None),
        ("- Put a new rule in `src/rules/my_rule.py`, and call it `my_rule`\n", None),
    ],
)
def test_only_what_names_a_loss_is_taken_out(memory, shop, before, after):
    shop.commit("2026-01-10", "Begin", CODE | {"CLAUDE.md": before})
    shop.commit("2026-03-10", "Simplify", LESS_CODE)
    assert approved(memory, shop) == (before if after is None else after)


def test_a_path_that_moved_is_corrected_and_one_undo_takes_it_back(memory, shop):
    before = "- Tax is worked out in `src/tax.py`\n"
    shop.commit("2026-01-10", "Begin", CODE | {"CLAUDE.md": before})
    move = shop.commit("2026-03-10", "Move", {"src/tax.py": None, "billing/tax.py": "RATE = 1\n"})
    [proposal] = audit(memory)
    assert proposal.reason == f"It names src/tax.py, which commit {move[:8]} moved to billing/tax.py on 2026-03-10."
    assert approved(memory, shop) == "- Tax is worked out in `billing/tax.py`\n"
    assert audit(memory) == []
    memory.undo()
    assert (shop.root / "CLAUDE.md").read_text() == before


def test_a_line_that_tells_of_the_loss_stays(memory, shop):
    shop.commit("2026-01-10", "Begin", CODE)
    shop.commit("2026-03-10", "Simplify", LESS_CODE | {"CLAUDE.md": "- Never bring back `src/tax.py`\n"})
    assert audit(memory) == []


def test_a_script_and_a_dependency_that_were_dropped(memory, shop):
    rules = "- Run `npm run types` first\n- Run `npm run docs` last\n- Mock timers with Jest\n"
    manifest = {"scripts": {"types": "tsc", "test": "jest"}, "devDependencies": {"jest": "1"}}
    shop.commit("2026-01-10", "Begin", {"CLAUDE.md": rules, "package.json": json.dumps(manifest)})
    shop.commit("2026-03-10", "Simplify", {"package.json": json.dumps({"scripts": {"test": "node --test"}})})
    assert approved(memory, shop) == "- Run `npm run docs` last\n"


def test_in_a_repository_a_memory_is_stale_only_for_what_was_removed(memory, shop):
    shop.commit("2026-01-10", "Begin", CODE)
    shop.commit("2026-03-10", "Simplify", LESS_CODE)
    stale = memory.remember("Sums come from `old_total`", project=shop.root)
    memory.remember("The till's prices come from till/prices.py", project=shop.root)
    assert [each.targets for each in audit(memory)] == [[stale.id]]


def run_in_sessions(client, shop, *runs):
    shop.commit("2026-01-10", "Begin", {"CLAUDE.md": "- Run `npm run check` before a commit\n"})
    for day, (command, output) in enumerate(runs, 1):
        records = user("commit it") + bash(command, output, failed=output.startswith("Exit code"))
        client.transcript(records, str(shop.root), at=datetime(2026, 2, day, tzinfo=UTC))


def test_a_command_that_keeps_failing_is_proposed_with_its_error_until_that_is_forgotten(client, memory, shop):
    failure = ("npm run check 2>&1", MISSING)
    piped = ("npm run check | tail", MISSING.removeprefix("Exit code 1\n"))
    run_in_sessions(client, shop, ("npm run check", "ok"), failure, piped, failure)
    [proposal] = audit(memory)
    assert proposal.action == "REMOVE"
    assert "failed the last 3 times that it was run, in 3 sessions" in proposal.reason
    assert 'Missing script: "check"' in proposal.reason
    memory.forget([proposal.reason.rpartition("(")[2].rstrip(")")])
    assert memory.proposals() == []


@pytest.mark.parametrize(
    "runs",
    [
        [("npm run check", MISSING)] * 2,
        [("npm run check", MISSING)] * 3 + [("npm run check", "ok")],
        [("cd docs && npm run check", MISSING)] * 3,
        [("npm run check:all", MISSING)] * 3,
        [("npm run check", "Exit code 1\nsrc/cart.ts:3: error: the check is always true")] * 3,
    ],
)
def test_a_command_is_not_blamed_for_other_failures(client, memory, shop, runs):
    run_in_sessions(client, shop, *runs)
    assert audit(memory) == []


@pytest.mark.parametrize(
    ("line", "said", "is_contradicted"),
    [
        ("Install packages with Yarn", "We switched to pnpm.", True),
        ("Always squash commits before merging", "Never squash commits before merging.", True),
        ("Never install packages with Yarn", "We switched to pnpm.", False),
        ("Install packages with Yarn. Commit the lockfile with them", "We switched to pnpm.", False),
        ("Always squash commits before merging", "Never squash release commits.", False),
    ],
)
def test_a_line_that_the_owner_has_since_contradicted(client, memory, shop, line, said, is_contradicted):
    shop.commit("2026-01-10", "Begin", {"CLAUDE.md": f"- {line}\n"})
    client.transcript(user(said), str(shop.root), at=datetime(2026, 3, 10, 12, tzinfo=UTC))
    for proposal in audit(memory):
        assert proposal.reason.startswith("What you said on 2026-03-10")
        assert memory.explain(proposal.kept).fact.evidence[0].speaker == "user"
    assert approved(memory, shop) == ("" if is_contradicted else f"- {line}\n")


def test_a_line_written_after_what_the_owner_said_stands(client, memory, shop):
    client.transcript(user("We switched to pnpm."), str(shop.root), at=datetime(2026, 1, 10, tzinfo=UTC))
    shop.commit("2026-03-10", "Begin", {"CLAUDE.md": "- Install packages with Yarn\n"})
    assert audit(memory) == []


def test_an_accepted_habit_is_proposed_for_the_instructions_once(memory, shop):
    shop.commit("2026-01-10", "Begin", {"CLAUDE.md": "- Keep functions short\n"})
    memory.remember("Open a draft pull request after the first commit", project=shop.root, kind="habit")
    assert approved(memory, shop).endswith("## Learned\n- Open a draft pull request after the first commit\n")
    assert audit(memory) == []
