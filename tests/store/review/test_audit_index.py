"""What the audit says of a memory index: that it is too long, or leaves a file out."""

import pytest

from tests.support import user

TOPIC = "---\ndescription: Refunds go through the quince desk\n---\nSince the audit.\n"


@pytest.fixture
def audit(client, memory):
    def of(files):
        client.transcript(user("hello"))
        client.memory_files(files)
        memory.import_paths()
        return [each for each in memory.audit() if each.finding in ("OVERFLOW", "UNLISTED")]

    return of


@pytest.mark.parametrize(
    ("lines", "width", "too_long"),
    [(60, 0, False), (179, 0, False), (180, 0, True), (20, 1000, False), (23, 1000, True)],
)
def test_an_index_is_too_long_only_near_the_clients_limit(audit, lines, width, too_long):
    index = "".join(f"- Host h{number} {'語' * width} listens\n" for number in range(lines))
    assert bool(audit({"MEMORY.md": index})) == too_long


@pytest.mark.parametrize(
    "index", ["- [Refunds](./my%20refunds.md)", "See `my refunds.md`", "See [[my refunds]]", "- [More](more.md)"]
)
def test_a_file_that_the_index_leads_to_is_listed(audit, index):
    files = {"MEMORY.md": index, "my refunds.md": TOPIC, "more.md": "- [Refunds](<my refunds.md>)\n"}
    assert audit(files) == []


def test_an_unlisted_file_is_reported_until_its_pointer_is_approved(audit, client, memory):
    [proposal] = audit({"MEMORY.md": "- [Old](old-refunds.md) — the old way\n", "refunds.md": TOPIC})
    assert (proposal.finding, proposal.reason) == (
        "UNLISTED",
        "MEMORY.md does not list refunds.md, so the client never hears of it.",
    )
    assert memory.approve([proposal.id]).complete
    assert "(refunds.md) — Refunds go through the quince desk" in (client.memory_files({}) / "MEMORY.md").read_text()
    assert audit({}) == []


def test_the_index_does_not_matter_while_the_clients_memory_is_off(audit, client):
    assert len(audit({"MEMORY.md": "- Deploys need approval\n", "refunds.md": TOPIC})) == 1
    (client.config / "settings.json").write_text('{"autoMemoryEnabled": false}')
    assert audit({}) == []


def test_approving_an_unlisted_file_writes_a_link_to_it(memory, client):
    client.transcript(user("look at the cart page"))
    folder = client.memory_files({"MEMORY.md": "# Memory\n", "hosts.md": "- The staging host is called alder\n"})
    memory.import_paths([client.config])
    memory.approve([proposal.id for proposal in memory.audit()])
    assert "- [hosts](hosts.md) — The staging host is called alder\n" in (folder / "MEMORY.md").read_text()
    assert memory.audit() == []
