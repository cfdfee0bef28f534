"""What a released version offered is still offered."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support import SHOP, assistant, bash, user
from tests.surface import surface

RELEASES = sorted((Path(__file__).parent / "data" / "releases").glob("*.txt"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_nothing_that_was_offered_is_gone(release):
    offered = release.read_text(encoding="utf-8").splitlines()
    assert len(offered) > 500
    assert sorted(set(offered) - set(surface())) == []


def test_the_same_sources_give_the_ids_that_the_first_release_gave(memory, client):
    """Tombstones and merges between machines depend on it."""
    records = (
        user("We use PostgreSQL. Always run the linters before committing.", uuid="u1")
        + bash("pytest", "3 passed", call_id="toolu_1")
        + assistant("They pass.", uuid="a1")
    )
    client.transcript(records, session="one", at=datetime(2026, 1, 5, tzinfo=UTC))
    client.memory_files({"MEMORY.md": "- Invoices are numbered by the ledger service\n"})
    memory.import_paths([client.config])
    memory.remember("Deploys need two approvals", project=SHOP, at=datetime(2026, 1, 6, tzinfo=UTC))
    memory.maintain()
    ids = {
        "session": [session.id for session in memory.sessions()],
        "events": [event.id for event in memory.events("one")],
        "facts": sorted(fact.id for fact in memory.facts()),
        "summaries": [summary.id for summary in memory.summaries()],
    }
    assert ids == {
        "session": ["sachenwds43km"],
        "events": ["esbtcgjyk09at", "epmtqftaws0kc", "esrbwa8tbjbf8"],
        "facts": ["f8281bgwrwapg", "famms1qswbm1e", "fch621d2a6svw", "fcm4m422jrje4"],
        "summaries": ["ma1b46a3d45yg"],
    }
