"""What recall costs the model: python -m tests.benchmarks.recall_cost FOLDER [--show]

FOLDER holds real transcripts and memory files. Every fact in it is copied into one project, and every prompt is put to
that project: nearly all of those facts come from other work, so nearly any recall is a needless one.
"""

import re
import sys
from statistics import median

from hindbrain_hooks.mcp_server.server import answer
from hindbrain_store.base.text import estimate_tokens, one_line
from hindbrain_store.context.prompt_facts import bearing_on
from hindbrain_store.database.store import Store
from hindbrain_store.memory import Memory
from tests.benchmarks.common import sandbox, seconds

POOL = "/pool"


def _told(store, project, prompt):
    return [entry for entry in bearing_on(store, project, project, "", prompt) if entry.included]


def main(folder, show):
    with sandbox() as root, Store(str(root / "store")) as store:
        memory = Memory(store)
        memory.import_paths([folder])
        memory.maintain()
        prompts = [
            (session.project, event.text)
            for session in memory.sessions()
            for event in memory.events(session.id)
            if event.kind == "prompt"
        ]
        index_cost(store, prompts)
        own = sum(bool(_told(store, project, text)) for project, text in prompts)
        print(f"prompts that recall something from their own project: {own} of {len(prompts)}")
        for fact in (facts := memory.facts()):
            memory.remember(fact.text, project=POOL)
        recalled = [(text, found) for _, text in prompts if (found := _told(store, POOL, text))]
        taken = median(seconds(bearing_on, store, POOL, POOL, "", text) for _, text in prompts)
        print(f"from a pool of {len(facts)} facts: {len(recalled)} of {len(prompts)}, in {taken * 1000:.1f} ms each")
        for text, found in recalled if show else ():
            print(f"\n{one_line(text, 150)}\n    {one_line(found[0].text, 150)}")


def index_cost(store, prompts):
    """Each prompt's first words as a query, against the estimates that the index gives for its hits."""
    index = whole = 0
    for project, text in prompts:
        found, failed = answer(store.home, project, "search", {"query": " ".join(re.findall(r"\w+", text)[:8])})
        if not failed and (costs := re.findall(r"(?m)^\w+ [\d-]+ [^:]* ~(\d+)t:", found)):
            index, whole = index + estimate_tokens(found), whole + sum(map(int, costs))
    print(f"search index: {index:,} tokens for hits of {whole:,} ({index / whole:.2f})")


if __name__ == "__main__":
    main(sys.argv[1], "--show" in sys.argv)
