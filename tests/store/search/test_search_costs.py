"""What a search loads, and what it reads of a long list of pending work."""

import subprocess
import sys

from hindbrain_store.search import searching
from tests.support import SHOP, user

WAITING = """WITH RECURSIVE numbers (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 21000)
    INSERT INTO pending (work, item, at) SELECT 'vectors', n, n FROM numbers"""


def test_the_search_module_loads_nothing_that_only_its_other_jobs_need():
    script = "import sys, hindbrain_store.search.searching; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    ours = {f"hindbrain_store.{name}" for name in ("events.items", "events.sessions", "privacy.filter")}
    assert "hindbrain_store.search.ranking" in loaded
    assert not {*ours, "numpy", "onnxruntime", "regex", "rapidfuzz"} & set(loaded)


def test_a_search_does_not_count_a_long_backlog_of_vectors_to_its_end(client, embeddings, memory, store):
    client.transcript(user("Round the invoice total once"))
    memory.import_paths()
    memory.maintain()
    with store.db.transaction():
        store.db.run(WAITING)
    results = searching.search(store, "invoice", SHOP)
    assert "invoice" in results.hits[0].preview
    assert results.notices == ["Over 10,000 records have no vectors yet, and are found by their words only."]
