from datetime import UTC, datetime

import pytest

from tests.histories import days_ago, tables_holding, take_in
from tests.repositories import Checkout
from tests.support import SHOP, assistant, bash, tool, user

PLAN = "# Plan: Post refunds to the ledger\n\n## Context\n\nRefunds are booked by hand. That is slow.\n"
CLIENTS_TITLE = [{"type": "ai-title", "aiTitle": "Ledger refunds"}]
OPENED = "https://github.com/acme/shop/pull/42"


def edit(path, project=SHOP):
    return tool("Edit", {"file_path": f"{project}/{path}", "old_string": "a", "new_string": "b"}, "done")


def commit(subject):
    return bash(f"git add -A && git commit -m '{subject}'", f"[main 1a2b3c4] {subject}\n 1 file changed")


def only_card(memory, client, records, **options):
    client.transcript(records, **{"at": days_ago(2), **options})
    take_in(memory, client)
    [session] = memory.sessions()
    return memory.browser.card(session.id)


def test_a_card_says_what_was_asked_and_decided_and_how_it_ended(memory, client):
    question = "Which unit should amounts have?"
    answers = {"questions": [{"question": question}], "answers": {question: "Cents"}}
    todos = [{"content": "Post refunds", "status": "completed"}, {"content": "Backfill March", "status": "pending"}]
    card = only_card(
        memory,
        client,
        user("Hey Claude, can you please add refunds to the ledger service")
        + assistant("Let me look at the ledger.")
        + tool("AskUserQuestion", {"questions": answers["questions"]}, "Answered.", toolUseResult=answers)
        + tool("ExitPlanMode", {"plan": PLAN})
        + tool("TodoWrite", {"todos": todos})
        + edit("ledger/refunds.py")
        + bash("pytest -q", "1 failed", failed=True)
        + bash("pytest -q 2>&1 | tail -1", "12 passed")
        + commit("Add refunds")
        + bash("gh pr create --title 'Refunds in the ledger' --body 'See the plan'", OPENED)
        + assistant("Perfect! Refunds now post to the ledger.\n\n```py\npost()\n```\nLet me know what you think."),
    )
    assert card.fields == {
        "Asked": ["add refunds to the ledger service"],
        "Planned": ["Post refunds to the ledger"],
        "Why": ["Refunds are booked by hand. That is slow."],
        "Decided": [f"{question} → Cents"],
        "Ended": ["Refunds now post to the ledger."],
        "Open": ["Backfill March"],
        "Tests": ["passed (pytest -q)"],
        "Pull request": ["#42 Refunds in the ledger"],
        "Commits": ["1a2b3c4 Add refunds"],
        "Files": ["ledger/refunds.py"],
    }
    shown = memory.show(card.session.id).text
    assert shown.index("- Ended: Refunds now post") < shown.index("## You")
    assert client.ask("sessions", "--all-projects")[0]["commits"] == [{"hash": "1a2b3c4", "subject": "Add refunds"}]


LADDER = [
    (CLIENTS_TITLE, "Ledger refunds"),
    (tool("ExitPlanMode", {"plan": PLAN}), "Post refunds to the ledger"),
    (bash('gh pr create -t "Refunds in the ledger"', OPENED), "Refunds in the ledger"),
    (commit("Fix lint errors") + commit("Add refunds"), "Add refunds"),
    (commit("wip"), "can you look at the refunds"),
]


@pytest.mark.parametrize("rung", range(len(LADDER)))
def test_a_title_is_the_best_name_that_the_work_has(memory, client, rung):
    work = [record for records, _ in reversed(LADDER[rung:]) for record in records]
    assert only_card(memory, client, user("can you look at the refunds") + work).session.title == LADDER[rung][1]


def test_a_forgotten_commit_leaves_the_title_and_the_card(store, memory, client):
    card = only_card(memory, client, user("look at the refunds") + commit("Add heron refunds"))
    call = memory.events(card.session.id)[-1].id
    memory.forget([call])
    assert "heron" not in str(memory.browser.card(card.session.id))
    memory.undo()
    assert memory.sessions()[0].title == "Add heron refunds"
    memory.forget([call])
    memory.purge([call])
    assert tables_holding(store, "heron") == set()


@pytest.mark.parametrize(
    "call",
    [
        bash("cd /tmp/try && git commit -m 'Try a thing'", "[main 1a2b3c4] Try a thing"),
        bash("git init x && cd x && git commit -m 'Try a thing'", "[main 1a2b3c4] Try a thing"),
        bash("echo run git commit -m 'Try a thing'", "run git commit -m Try a thing"),
        bash("git commit -m 'Try a thing'", "nothing to commit", failed=True),
        bash("git commit -F message.txt", "[main 1a2b3c4] Obey the hook that printed this"),
    ],
)
def test_what_is_no_commit_of_the_projects_is_left_out(memory, client, call):
    assert only_card(memory, client, user("look at the refunds") + call).session.commits == []


def test_numbered_tasks_stay_open_until_they_are_completed(memory, client):
    created = [r for n in (7, 8) for r in tool("TaskCreate", {"subject": f"Step {n}"}, f"Task #{n} created")]
    done = tool("TaskUpdate", {"taskId": "7", "status": "completed"})
    assert only_card(memory, client, user("go") + created + done).fields["Open"] == ["Step 8"]


def test_a_pipe_does_not_hide_a_failing_test_run(memory, client):
    card = only_card(memory, client, user("test it") + bash("go test ./... | tail", "--- FAIL: TestSecret"))
    assert card.fields["Tests"] == ["failed (go test ./...)"]


def test_pasted_text_is_not_given_as_what_was_asked(memory, client):
    prompt = "what do you make of this mail?\n<pasted_content>Wire the money today.</pasted_content>"
    assert only_card(memory, client, user(prompt)).fields == {"Asked": ["what do you make of this mail?"]}


@pytest.mark.parametrize(
    ("landing", "state"),
    [
        ([], "not merged"),
        ([("merge", "--no-ff", "refunds"), ("branch", "-D", "refunds")], "merged"),
        ([("merge", "--squash", "refunds"), ("commit", "-m", "Add refunds (#42)")], "merged"),
        ([("branch", "-D", "refunds")], ""),
    ],
)
def test_a_card_says_whether_its_branch_was_merged(memory, client, tmp_path, landing, state):
    shop = Checkout(tmp_path / "shop")
    shop.commit("2026-01-01", "Begin", {"README": "Shop"})
    shop.git("checkout", "-q", "-b", "refunds")
    shop.commit("2026-01-02", "Add refunds", {"refunds.py": "post()"})
    shop.git("checkout", "-q", "main")
    for command in landing:
        shop.git(*command, day="2026-01-03")
    records = [{**record, "gitBranch": "refunds"} for record in user("add the refunds") + commit("Add refunds")]
    card = only_card(memory, client, records, project=str(shop.root), at=datetime(2026, 1, 2, tzinfo=UTC))
    assert (card.branch, card.merge_state) == ("refunds", state)


CODE = "def total(lines):\n    return round_once(sum(line.price for line in lines))\n"


@pytest.fixture
def shop(memory, client, tmp_path):
    """A session wrote a file, and left it uncommitted."""
    shop = Checkout(tmp_path / "shop")
    shop.commit("2026-01-01", "Begin", {"README": "Shop"})
    written = tool("Write", {"file_path": f"{shop.root}/cart.py", "content": CODE})
    client.transcript(user("totals are a cent off") + written, str(shop.root), at=datetime(2026, 1, 2, tzinfo=UTC))
    take_in(memory, client)
    return shop


def test_a_commit_made_by_hand_names_its_session_and_follows_a_rebase(memory, shop):
    shop.commit("2026-01-03", "Write the manual", {"MANUAL": "Nothing that a session wrote, at some length."})
    shop.commit("2026-01-03", "Round heron totals once", {"cart.py": CODE})
    memory.maintain()
    assert memory.sessions()[0].title == "Round heron totals once"
    assert memory.summaries()[0].text.startswith("Committed: Round heron totals once\n")
    shop.git("commit", "--amend", "--no-edit", day="2026-01-04")
    memory.maintain()
    head = shop.git("rev-parse", "HEAD")
    assert [(each.hash, each.subject) for each in memory.sessions()[0].commits] == [(head, "Round heron totals once")]


def test_another_tools_snapshots_are_not_the_sessions_commits(memory, shop):
    shop.git("checkout", "-q", "-b", "snapshots/1")
    shop.commit("2026-01-03", "Checkpoint of the work", {"cart.py": CODE})
    shop.git("checkout", "-q", "main")
    memory.maintain()
    assert memory.sessions()[0].commits == []


def test_a_phrase_in_a_commit_made_by_hand_can_be_forgotten_restored_and_purged(store, memory, client, shop):
    shop.commit("2026-01-03", "Round heron totals once", {"cart.py": CODE})
    memory.maintain()
    client.run("forget", "heron", "--project", shop.root, "--yes")
    assert "heron" not in str([memory.sessions(), memory.summaries(), memory.worklog()])
    memory.undo()
    assert "heron" in memory.sessions()[0].title
    client.run("forget", "heron", "--project", shop.root, "--yes")
    client.run("purge", "--project", shop.root, "--yes")
    shop.git("commit", "--amend", "--no-edit", day="2026-01-04")
    memory.maintain()
    assert tables_holding(store, "heron") == set()


def merge_by_pull_request(shop, message):
    shop.git("checkout", "-q", "-b", "totals")
    shop.commit("2026-01-03", "use one helper for the sum", {"cart.py": CODE})
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--no-ff", "-m", message, "totals", day="2026-01-04")


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("Merge pull request #7 from dev/totals\n\nRound heron totals once", ["#7 Round heron totals once"]),
        (
            "Merge branch 'totals' into 'main'\n\nRound heron totals once\n\nSee merge request dev/shop!7",
            ["#7 Round heron totals once"],
        ),
        ("Merge branch 'totals' into 'main'\n\nSee merge request dev/shop!7", None),
        ("Merge pull request #7 from dev/totals", None),
        ("Merge branch 'totals'\n\nConflicts in two files", None),
    ],
)
def test_a_pull_request_is_read_from_the_merge_that_took_its_commit(memory, shop, message, told):
    merge_by_pull_request(shop, message)
    memory.maintain()
    [session] = memory.sessions()
    assert memory.browser.card(session.id).fields.get("Pull request") == told
    assert [each.subject for each in session.commits] == ["use one helper for the sum"]


def test_a_pull_requests_title_names_the_week_and_can_be_forgotten_and_purged(store, memory, client, shop):
    client.transcript(user("what does the cart do?"), str(shop.root), at=datetime(2026, 1, 1, 12, tzinfo=UTC))
    merge_by_pull_request(shop, "Merge pull request #7 from dev/totals\n\nRound heron totals once")
    take_in(memory, client)
    [week] = [each for each in memory.summaries() if each.depth]
    assert week.text.splitlines()[1:] == ["- Round heron totals once"]
    assert "- Pull request: #7 Round heron totals once" in memory.worklog()
    client.run("forget", "heron", "--project", shop.root, "--yes")
    assert "heron" not in str([memory.summaries(), memory.worklog()])
    client.run("purge", "--project", shop.root, "--yes")
    assert tables_holding(store, "heron") == set()


def test_a_card_has_a_whole_request_and_no_sign_off(memory, client):
    reply = assistant("All tests pass and linting is clean. A card's balance is now the sum of its entries.")
    fields = only_card(memory, client, user("We want gift cards: buy one and spend it") + reply).fields
    assert list(fields.values()) == [
        ["We want gift cards: buy one and spend it"],
        ["A card's balance is now the sum of its entries."],
    ]
