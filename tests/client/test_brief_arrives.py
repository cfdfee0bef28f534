"""The real client receives a brief, on a first prompt and on either way of accepting a plan."""

import re

import pytest

from tests.client.real_client import told
from tests.client.scripted_api import call
from tests.histories import days_ago, take_in
from tests.hooks.test_brief import DECIDED, ENDING, TASK, edit, refunds
from tests.support import assistant, bash, user

pytestmark = [pytest.mark.client, pytest.mark.usefixtures("prefix", "earlier")]


@pytest.fixture
def earlier(real_client, client, memory):
    """Other work came after it, so a start does not mention it."""
    project = str(real_client.project)
    client.transcript(refunds(edit("refunds.py", project=project)), project, at=days_ago(30))
    for day in range(3):
        calls = [record for _ in range(6) for record in bash("make")]
        client.transcript(user(f"restyle widget {day}") + calls + assistant("Restyled."), project, at=days_ago(9 - day))
    take_in(memory, client)


def test_a_first_prompt_brings_a_brief(real_client):
    text = told(real_client.turn(TASK, "Mended.")[0])
    assert text.count(DECIDED) == 1 and ENDING in text


@pytest.mark.parametrize("choice", ["1", "2"], ids=["clearing the context", "keeping it"])
def test_an_accepted_plan_brings_a_brief_before_any_work_on_it(real_client, choice):
    api = real_client.api
    api.script["think about the pelican"] = ["Pondered."]
    with real_client.terminal("--permission-mode", "plan", showClearContextOnPlanAccept=True) as terminal:
        terminal.wait_for("plan mode")
        terminal.send("think about the pelican", "\r")
        terminal.wait_for("Pondered.")
        [file] = {path for request in api.requests for path in re.findall(r"/\S+/plans/\S+?\.md", told(request))}
        plan = call("Write", file_path=file, content=f"# Mend the refund rounding\n\n{TASK}")
        api.script["go ahead"] = [plan, call("ExitPlanMode"), "Accomplished."]
        api.script["Implement the following plan"] = ["Accomplished."]
        terminal.send("go ahead", "\r")
        terminal.wait_for("Yes, clear context")
        asked = len(api.requests)
        terminal.send(choice)
        terminal.wait_for("Accomplished.")
    assert not any(DECIDED in told(request) for request in api.requests[:asked])
    first = next(request for request in api.requests[asked:] if request.get("tools"))
    assert told(first).count(DECIDED) == 1
