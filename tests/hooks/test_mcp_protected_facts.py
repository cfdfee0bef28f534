"""An agent's request to forget what is pinned or published is a proposal."""

import re

import pytest

from hindbrain_hooks.mcp_server.server import answer
from tests.support import user


@pytest.fixture
def project(client, memory):
    folder = client.root / "shop"
    folder.mkdir()
    client.transcript(user("We use PostgreSQL.") + user("look at the heron page"), str(folder))
    memory.import_paths()
    memory.maintain()
    return folder


@pytest.fixture(params=["pin", "publish"])
def fact(request, client, memory, project):
    [found] = memory.facts()
    arguments = [found.id] if request.param == "pin" else ["--project", project]
    client.run(request.param, *arguments)
    return found


def forget(client, project, **arguments):
    preview, _ = answer(str(client.home), str(project), "forget", arguments)
    code = re.search(r'confirm="(\w+)"', preview)[1]
    return answer(str(client.home), str(project), "forget", arguments | {"confirm": code})[0]


@pytest.mark.parametrize("way", ["id", "event", "session", "text"])
def test_nothing_moves_until_the_owner_approves(client, memory, project, fact, way):
    arguments = {
        "id": {"ids": [fact.id]},
        "event": {"ids": [fact.evidence[0].event_id]},
        "session": {"ids": [memory.sessions()[0].id]},
        "text": {"text": "postgresql"},
    }[way]
    assert "waits for the user's review" in forget(client, project, **arguments)
    assert not memory.trash() and [each.id for each in memory.facts()] == [fact.id]
    [proposal] = memory.proposals()
    assert (proposal.action, proposal.actor) == ("REMOVE", "agent")
    assert memory.approve([proposal.id]).complete and not memory.facts()
    assert set(arguments.get("ids", [])) <= {each.id for each in memory.trash()}
    assert not [path for path in project.rglob("*.md") if "PostgreSQL" in path.read_text()]
    memory.undo()
    assert [each.id for each in memory.facts()] == [fact.id]


def test_a_request_that_was_rejected_does_not_return(client, memory, project, fact):
    forget(client, project, ids=[fact.id])
    memory.reject([memory.proposals()[0].id])
    assert "decided on this before" in forget(client, project, ids=[fact.id]) and not memory.proposals()


def test_what_they_do_not_rest_on_is_trashed_at_once(client, memory, project, fact):
    assert "Moved 1 record" in forget(client, project, text="heron")
    assert [each.id for each in memory.facts()] == [fact.id]


def test_a_fact_is_protected_while_its_published_file_is_on_another_branch(client, memory, project):
    memory.publish(project=project)
    (project / ".claude" / "rules" / "hindbrain.md").unlink()
    assert "waits for the user's review" in forget(client, project, text="postgresql")
