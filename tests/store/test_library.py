"""Arguments as a script's author might give them."""

from pathlib import Path

import pytest

from hindbrain_store import InvalidInputError, Memory, NotFoundError, StoreError
from tests.support import SHOP, user


def test_one_value_will_do_for_a_list(client, memory):
    path = client.path(client.transcript(user("Why is the cart slow?")))
    assert (memory.import_paths(str(path)).events, memory.import_paths(path).events) == (1, 0)
    [hit] = memory.search("cart", kinds="prompt")
    assert [item.id for item in memory.forget(hit.id)] == [hit.id]
    lesson = memory.record_lesson("Use the pool", kind="decision", files=Path("db.py"), alternatives="redis")
    assert (lesson.files, lesson.alternatives) == (["db.py"], ["redis"])


def test_what_makes_no_sense_is_refused(memory):
    fact = memory.remember("Deploys need two approvals", project=SHOP)
    with pytest.raises(InvalidInputError, match="not 'prompts'"):
        memory.search("deploys", kinds=["prompts"])
    with pytest.raises(InvalidInputError, match="negative"):
        memory.sessions(limit=-3)
    with pytest.raises(NotFoundError):
        memory.undo("")
    assert memory.facts() == [fact]


@pytest.mark.parametrize("method", ["stats", "maintain", "backup"])
def test_a_closed_memory_says_so(client, method):
    with Memory.open(client.home) as memory:
        memory.close()
    with pytest.raises(StoreError, match="closed"):
        getattr(memory, method)()
