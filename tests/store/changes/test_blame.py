"""From a commit or a line of a real repository to the session behind it."""

import shutil
from datetime import UTC, datetime

import pytest

from hindbrain_hooks.mcp_server.server import answer
from hindbrain_store import InvalidInputError
from tests.repositories import Checkout
from tests.support import assistant, bash, new_id, tool, user

CART = """def total(lines, factor):
    amounts = [line.price * line.count for line in lines]
    rounded = [round(amount * factor, 2) for amount in amounts]
    return to_cents(sum(rounded), currency=lines[0].currency)
"""
EACH = "    rounded = [round(amount * factor, 2) for amount in amounts]"
ONCE = "    rounded = [sum(amounts) * factor]  # Round once, as the invoice does."
MENDED = CART.replace(EACH, ONCE)
TAX = "".join(f"RATE_FOR_REGION_{number} = Decimal('0.{number}5') + SURCHARGE\n" for number in range(8))
ASKED = "Some carts are a cent off from their invoice"
WHY = "The cart has rounded amounts for each line, because it was written before invoices."


class Shop(Checkout):
    """A repository, and sessions in it, each in the morning of a day whose commits are made at noon."""

    def __init__(self, root, client, memory):
        super().__init__(root)
        self.client = client
        self.memory = memory
        self.commit("2026-01-01", "Begin", {"README.md": "The shop, as it was written by hand long ago.\n"})

    def session(self, day, records, folder=None):
        at = datetime.fromisoformat(f"{day}T11:50:00").replace(tzinfo=UTC)
        session = self.client.transcript(records, str(folder or self.root), at=at)
        self.memory.import_paths([self.client.config])
        return session

    def wrote(self, path, text, **options):
        return tool("Write", {"file_path": str(self.root / path), "content": text}, "ok", **options)

    def edited(self, path, old, new, **options):
        return tool("Edit", {"file_path": str(self.root / path), "old_string": old, "new_string": new}, **options)

    def blame(self, target):
        return self.memory.blame(target, project=self.root)

    def sessions(self, target):
        return [found.session for found in self.blame(target) if not found.earlier]

    def with_cart(self):
        self.first = self.session("2026-02-01", user("Add a cart that totals its lines") + self.wrote("cart.py", CART))
        self.commit("2026-02-01", "Add a cart", {"cart.py": CART})
        turn = user(ASKED) + assistant(WHY) + user("yes") + assistant("Now the edit:")
        self.second = self.session("2026-02-15", turn + self.edited("cart.py", EACH, ONCE) + assistant(WHY))
        self.fix = self.commit("2026-02-15", "Round once", {"cart.py": MENDED})
        return self


@pytest.fixture
def empty(tmp_path, client, memory):
    return Shop(tmp_path / "shop", client, memory)


@pytest.fixture
def shop(empty):
    return empty.with_cart()


def test_a_line_gives_its_turn_and_then_the_change_before_it(shop):
    shutil.rmtree(shop.client.config)
    found, earlier = shop.blame("cart.py:3")
    assert (found.session, found.commit, found.subject, found.lines) == (shop.second, shop.fix, "Round once", [3])
    assert (found.prompt, found.explanation) == (f"{ASKED}\n→ yes", WHY)
    assert found.diff == f"-{EACH}\n+{ONCE}"
    assert shop.memory.show(found.prompt_event).text == ASKED
    assert (earlier.session, earlier.earlier, earlier.commit) == (shop.first, True, None)


def test_a_commit_a_file_and_a_range(shop):
    assert shop.sessions(shop.fix[:7]) == shop.sessions("HEAD") == [shop.second]
    assert [(found.session, found.lines) for found in shop.blame("cart.py")] == [
        (shop.first, [1, 2, 4]),
        (shop.second, [3]),
    ]
    assert shop.sessions("cart.py:1-2") == shop.sessions("cart.py:4:17") == [shop.first]
    assert shop.memory.blame(f"{shop.root}/cart.py:3")[0].session == shop.second


def test_work_by_hand_gets_no_answer_whatever_its_time_or_trailers(shop):
    shop.session("2026-03-01", user("Look at the rates") + shop.wrote("notes.md", "The rates are in a table.\n"))
    shop.commit("2026-03-01", f"Add rates\n\nSession: {shop.second}", {"tax.py": TAX})
    assert shop.blame("HEAD") == shop.blame("tax.py:2") == shop.blame("README.md") == []


def test_failed_edits_and_later_rewrites_get_no_credit(shop):
    shop.session("2026-03-01", user("Add rates") + shop.wrote("tax.py", TAX, failed=True))
    shop.session("2026-03-02", user("Write the cart out again") + shop.wrote("cart.py", MENDED))
    shop.commit("2026-03-02", "Add rates", {"tax.py": TAX})
    assert shop.blame("HEAD") == []
    assert shop.sessions("cart.py:3") == [shop.second]


def test_lines_that_are_not_committed(shop):
    session = shop.session("2026-03-01", user("Add rates") + shop.edited("cart.py", "def", f"{TAX}def"))
    shop.write({"cart.py": f"{TAX}{MENDED}BY_HAND = 'a line that no session ever wrote'\n"})
    assert [(found.session, found.commit) for found in shop.blame("cart.py:2")] == [(session, None)]
    assert shop.sessions("cart.py:11") == [shop.second]
    assert shop.blame("cart.py:13") == []


def test_a_line_is_traced_as_soon_as_a_hook_has_seen_it(shop):
    session = new_id()
    arguments = {"file_path": str(shop.root / "tax.py"), "content": TAX}
    shop.client.hook("UserPromptSubmit", session, str(shop.root), prompt="Add the rates of every region")
    shop.client.hook("PostToolUse", session, str(shop.root), tool_name="Write", tool_input=arguments, tool_use_id="t1")
    shop.write({"tax.py": TAX})
    assert [(found.session, found.prompt) for found in shop.blame("tax.py:1")] == [
        (session, "Add the rates of every region")
    ]


def test_a_squash_and_a_merge_name_each_session(shop):
    rates = shop.session("2026-02-16", user("Add rates") + shop.wrote("tax.py", TAX))
    shop.commit("2026-02-16", "Add rates", {"tax.py": TAX})
    shop.git("branch", "work")
    shop.git("reset", "-q", "--soft", "HEAD~2")
    shop.commit("2026-02-18", "Carts and tax (#4)", {})
    assert shop.sessions("HEAD") == [rates, shop.second]
    shop.git("reset", "-q", "--hard", "HEAD~")
    shop.git("merge", "-q", "--no-ff", "work", "-m", "Merge", day="2026-02-18")
    assert shop.sessions("HEAD") == [rates, shop.second]


def test_renames_before_and_after_the_commit(shop):
    rates = shop.session("2026-03-01", user("Add rates") + shop.wrote("draft.py", TAX))
    shop.commit("2026-03-01", "Add rates", {'billing/tax "é".py': TAX})
    assert shop.sessions("HEAD") == shop.sessions('billing/tax "é".py:4') == [rates]
    shop.git("mv", "cart.py", "billing/basket.py")
    shop.commit("2026-04-01", "Call it a basket", {})
    assert shop.blame("HEAD") == []
    assert shop.memory.blame("basket.py:3", project=shop.root / "billing")[0].diff.endswith(ONCE)


def test_a_worktree_shares_its_sessions(shop, tmp_path):
    tree = tmp_path / "rates"
    shop.git("worktree", "add", "-q", str(tree))
    session = shop.session("2026-03-01", user("Add rates") + shop.wrote(tree / "tax.py", TAX), tree)
    (tree / "tax.py").write_text(TAX)
    assert shop.memory.blame("tax.py:1", project=tree)[0].session == session
    shop.commit("2026-03-01", "Add rates", {"tax.py": TAX})
    assert shop.sessions("HEAD") == [session]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Bash", {"command": f"cd src && cat > tax.py <<'EOF'\n{TAX}EOF\npytest"}),
        ("Bash", {"command": f"cat <<EOF | tee -a src/tax.py\n{TAX}EOF"}),
        ("Bash", {"command": f"python3 - <<'E'\nnew = '''{TAX}'''\nopen('src/tax.py', 'w').write(new)\nE"}),
        ("MultiEdit", {"file_path": "src/tax.py", "edits": [{"old_string": "", "new_string": TAX}]}),
        ("apply_patch", {"patch": "*** Add File: src/tax.py\n+" + TAX.replace("\n", "\n+")}),
    ],
)
def test_other_ways_to_write_and_a_formatter_after_them(empty, name, arguments):
    session = empty.session("2026-03-01", user("Add rates") + tool(name, arguments))
    empty.commit("2026-03-01", "Add rates", {"src/tax.py": TAX.replace("'", '"').replace(" = ", "   = ")})
    assert [(found.session, found.confidence) for found in empty.blame("src/tax.py:5")] == [(session, "sure")]


def test_it_says_when_only_the_commit_matches(empty):
    session = empty.session("2026-03-01", user("Make the rates") + bash("make rates && git commit -qam 'Add rates'"))
    empty.commit("2026-03-01", "Add rates", {"tax.py": TAX})
    assert [(found.session, found.confidence) for found in empty.blame("HEAD")] == [(session, "likely")]
    assert [(found.confidence, found.diff) for found in empty.blame("tax.py:1")] == [("possible", "")]
    empty.commit("2026-03-02", "Add rates", {"more.py": TAX})
    assert empty.blame("HEAD") == []


def test_a_plan_stands_for_the_request(empty):
    plan = "# Tax by region\n\n## Context\n\nOne rate is wrong abroad.\n\n## Steps\n\n1. Add a table"
    empty.session("2026-03-01", user("tax") + tool("ExitPlanMode", {"plan": plan}) + empty.wrote("tax.py", TAX))
    empty.write({"tax.py": TAX})
    assert empty.blame("tax.py:1")[0].prompt == "Plan: Tax by region\n\nOne rate is wrong abroad."


def echoed(records):
    return [{"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": r}} for r in records]


def test_a_subagents_edit_that_only_its_parent_echoes(empty):
    work = echoed(bash("ls") + empty.wrote("tax.py", TAX) + empty.wrote("no.py", CART, failed=True))
    session = empty.session("2026-03-01", user("Have the rates of every region added") + work)
    empty.commit("2026-03-01", "Add rates", {"tax.py": TAX})
    assert empty.sessions("HEAD") == [session]
    calls = [event for event in empty.memory.events(session) if event.kind == "tool"]
    assert [(call.form, call.outcome, call.subagent) for call in calls] == [
        ("Write", "ok", "a1"),
        ("Write", "failed", "a1"),
    ]


def test_an_echo_in_a_private_turn_is_not_stored(empty):
    empty.session("2026-03-01", user("<private>Add rates</private>") + echoed(empty.wrote("tax.py", TAX)))
    assert b"RATE_FOR_REGION" not in empty.client.stored_bytes()


def test_it_follows_forgetting_and_purge(shop, store):
    found = shop.blame("cart.py:3")[0]
    shop.memory.forget([found.prompt_event])
    assert shop.blame("cart.py:3")[0].prompt == "yes"
    shop.memory.forget([found.event])
    assert shop.blame("cart.py:3") == []
    shop.memory.undo()
    assert shop.sessions("HEAD") == [shop.second]
    shop.memory.purge([item.id for item in shop.memory.forget([shop.first, shop.second])])
    assert shop.blame("cart.py") == []
    assert not store.db.value("SELECT count(*) FROM edits")


def test_another_projects_sessions_are_not_named(shop, tmp_path):
    other = Checkout(tmp_path / "blog")
    other.commit("2026-02-15", "Copy the cart", {"cart.py": MENDED})
    assert shop.memory.blame("HEAD", project=other.root) == []
    text, failed = answer(str(shop.client.home), str(other.root), "blame", {"target": f"{shop.root}/cart.py:3"})
    assert failed and "another project" in text


@pytest.mark.parametrize(
    "target", ["", "nothing.py", "cart.py:0", "cart.py:99", "--output=x", "HEAD~1..HEAD", "HEAD^{tree}", "\0"]
)
def test_a_bad_target_is_refused(shop, target):
    with pytest.raises(InvalidInputError):
        shop.blame(target)


def test_a_binary_file_gets_no_answer(shop):
    (shop.root / "a.png").write_bytes(b"\0\1")
    assert shop.blame("a.png") == shop.blame("a.png:1") == []


def test_it_leaves_the_repository_alone_and_runs_none_of_its_programs(shop, tmp_path):
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    shop.write({".gitattributes": "* diff=trap filter=trap\n", "cart.py": MENDED + "\n"})
    for name in ("core.fsmonitor", "diff.external", "diff.trap.textconv", "diff.trap.command", "filter.trap.clean"):
        shop.git("config", name, str(trap))
    shop.git("config", "diff.noprefix", "true")
    before = {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")}
    assert shop.sessions("HEAD") == shop.sessions("cart.py:3") == [shop.second]
    assert {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")} == before
    assert not (tmp_path / "sprung").exists()


def test_the_command(shop, monkeypatch, tmp_path):
    run = shop.client.run
    assert run("blame", "HEAD", status=1).stderr == f"hindbrain: {tmp_path} is not in a git repository\n"
    monkeypatch.chdir(shop.root)
    printed = run("blame", "cart.py:3").stdout
    assert all(part in printed for part in (ASKED, WHY[:60], f"+{ONCE}", f"{shop.fix[:7]} Round once", "Earlier, "))
    assert shop.client.ask("blame", "HEAD")[0]["session"] == shop.second
    assert shop.client.ask("blame", "README.md:1") == []
    assert "No recorded session" in run("blame", "README.md").stderr
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs git" in run("blame", "HEAD", status=1).stderr


def test_the_agents_tool(shop):
    text, failed = answer(str(shop.client.home), str(shop.root), "blame", {"target": "cart.py:3"})
    assert not failed and ASKED in text and "earlier change" in text


def test_a_hash_or_a_path_leads_a_search(shop):
    event = shop.blame("HEAD")[0].event
    for query in (shop.fix[:8], "cart.py:3"):
        hit = shop.memory.search(query, project=shop.root)[0]
        assert hit.id == event and ASKED in hit.preview
    assert shop.memory.search("abcdef12", project=shop.root) == []
