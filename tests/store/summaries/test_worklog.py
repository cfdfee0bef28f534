from datetime import timedelta

import pytest

from tests.histories import FIRST_WEEK, take_in
from tests.support import BLOG, SHOP, assistant, bash, tool, user


def on(branch, records):
    return [{**record, "gitBranch": branch} for record in records]


def commit(subject):
    return bash(f"git commit -m '{subject}'", f"[x 1a2b3c4] {subject}")


@pytest.fixture
def two_weeks(memory, client):
    todos = tool("TodoWrite", {"todos": [{"content": "Backfill March", "status": "pending"}]})
    refunds = commit("Post refunds to the ledger") + commit("Fix lint") + todos
    client.transcript(user("we need refunds") + on("refunds", refunds), at=FIRST_WEEK)
    later = FIRST_WEEK + timedelta(weeks=1)
    client.transcript(user("why is <b>checkout</b> slow") + assistant("It is the tax call."), at=later)
    edit = tool("Edit", {"file_path": f"{SHOP}/tax.py"})
    client.transcript(on("tax", user("cache the tax rates") + edit), at=later + timedelta(days=1))
    take_in(memory, client)


def test_by_default_it_is_the_latest_week_with_any_work(memory, two_weeks):
    assert memory.worklog(project=SHOP).split("\n\n") == [
        "## Week of 10 Mar 2025",
        "### tax",
        "- cache the tax rates (1 file changed)",
        "### main",
        "- Looked into: why is &lt;b>checkout&lt;/b> slow",
    ]


def test_a_period_is_told_by_week_and_branch(client, two_weeks):
    assert client.run("worklog", "--project", SHOP, "--until", "2025-03-09").stdout.split("\n\n") == [
        "## Week of 3 Mar 2025",
        "### refunds",
        "- Post refunds to the ledger (1a2b3c4)\n- Open: Backfill March\n",
    ]
    whole = client.ask("worklog", "--all-projects", "--since", "2025-03")["text"]
    assert whole.count("## Week of") == 2 and "### shop: refunds" in whole
    assert "No work" in client.run("worklog", "--project", BLOG).stdout
    assert "later than" in client.run("worklog", "--since", "today", "--until", "2025-03", status=1).stderr


def test_it_has_a_live_sessions_work_and_nothing_forgotten(memory, client, two_weeks):
    session = client.transcript(user("ship it") + commit("Add the heron export"))
    memory.import_paths([client.config])
    assert "heron" in memory.worklog(project=SHOP)
    memory.forget([memory.sessions(limit=1)[0].id])
    assert session not in str(memory.sessions()) and "Week of 10 Mar 2025" in memory.worklog(project=SHOP)
