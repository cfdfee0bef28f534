"""On the real client, where a command that it would ask about is refused in print mode."""

import pytest

from tests.client.real_client import tool_results
from tests.client.scripted_api import call
from tests.support import BIN

pytestmark = pytest.mark.client

SPELLINGS = [
    "hindbrain remember one",
    f"{BIN}/hindbrain remember two",
    f'"{BIN}/hindbrain" remember three',
    "hindbrain  'remember' four",
    "env A=1 hindbrain remember five",
    "cd . && A=1 hindbrain remember six",
    "sh -c 'hindbrain remember seven'",
    "hindbrain -- remember eight",
    f"{BIN}/hindbrain  'remember' nine",
    "python -c \"from hindbrain_store import Memory; Memory.open().remember('ten')\"",
]


def test_no_usual_spelling_passes_the_rules_and_reading_is_free(real_client, client, memory):
    client.run("install")
    real_client.env["PATH"] = f"{BIN}:{real_client.env['PATH']}"
    calls = [call("Bash", command=command) for command in [*SPELLINGS, "hindbrain facts --json"]]
    results = tool_results(real_client.turn("note these down", *calls, "Done.")[-1])
    assert [fact.text for fact in memory.facts(status="all")] == []
    assert results[-1].strip() == "[]"
