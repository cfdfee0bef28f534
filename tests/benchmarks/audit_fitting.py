"""Fit the weights in review/neighbours.py to audit_scenarios.txt: python -m tests.benchmarks.audit_fitting

It needs the embedding model, which `hindbrain maintain` fetches.
"""

import json
import sys
from pathlib import Path

from hindbrain_store.database.store import Store
from hindbrain_store.english.likeness import wording_of
from hindbrain_store.review.meaning import Meaning, nearest_pairs
from hindbrain_store.review.neighbours import Neighbours
from hindbrain_store.search.embedder import ready_embedder
from tests.benchmarks.common import sandbox
from tests.benchmarks.logistic import fit

RIDGE = 0.05


def projects():
    """Each a list of notes, as (line, label, text)."""
    found = []
    for number, line in enumerate(Path(__file__).with_name("audit_scenarios.txt").read_text().splitlines()):
        if line.startswith("#"):
            found.append([])
        elif line[:1].isalpha() and line[0] != "L":
            found[-1] += [(number, line[0], text) for text in line[2:].split(" | ")]
    return found


def examples(embedder, meaning):
    """Each pair both ways round, with its label: S, R, or K if the first has to stay."""
    for notes in projects():
        for first, second, similarity, lead in nearest_pairs(embedder.embed([text for *_, text in notes])):
            line, label, one = notes[first]
            other_line, _, other = notes[second]
            is_finding = line == other_line and label in "SR"
            ways = [(one, other, label if is_finding else "K")]
            if not (is_finding and label == "S"):  # Only their dates say which of those two is the later.
                ways.append((other, one, "K"))
            for going, staying, truth in ways:
                pair = Neighbours(wording_of(going), wording_of(staying), similarity, lead)
                if pair.are_comparable():
                    yield pair.features(meaning), truth


if __name__ == "__main__":
    with sandbox(embeddings=True) as root, Store(str(root / "store")) as store:
        found = list(examples(ready_embedder(store.settings) or sys.exit(__doc__), Meaning(store)))
    names = list(found[0][0])
    # That the later note is the longer is a habit of whoever wrote these, and no sign that it replaces another.
    unbiased = [name for name in names if name != "longer"]
    superseding = [(features, truth == "S") for features, truth in found if truth != "R"]
    repeating = [(features, truth == "R") for features, truth in found]
    print("SUPERSEDING =", json.dumps(fit(superseding, unbiased, RIDGE), indent=4))
    print("REPEATING =", json.dumps(fit(repeating, names, RIDGE), indent=4))
