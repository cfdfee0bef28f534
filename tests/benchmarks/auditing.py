"""How the audit's time grows with the number of facts.

python -m tests.benchmarks.auditing
"""

import random
import time
from datetime import UTC, datetime, timedelta

from hindbrain_store.memory import Memory
from tests.benchmarks.common import sandbox
from tests.support import SHOP

FRAMES = (
    "The {} {} is {}",
    "Always {} the {} before the {}",
    "The {} service sends {} to the {} queue",
    "Never {} a {} in the {} module",
    "We moved the {} from {} to {}",
    "{} reports are kept for {} and {}",
)


def audit_seconds(count):
    rng, start = random.Random(0), datetime(2024, 1, 1, tzinfo=UTC)
    words = ["".join(rng.choices("bcdfgklmnprstvz", k=3)) + rng.choice(["ana", "elo", "iru"]) for _ in range(3000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    with sandbox(embeddings=True), Memory.open() as memory:
        for number in range(count):
            text = rng.choice(FRAMES).format(*rng.choices(words, weights, k=3))
            memory.remember(text, project=SHOP, at=start + timedelta(hours=2 * number))
        memory.maintain()
        started = time.process_time()
        proposals = memory.audit()
        return time.process_time() - started, len(proposals)


if __name__ == "__main__":
    for count in (1_000, 2_500, 10_000):
        print("{:>6,} facts: {:.1f} s of CPU, {:,} proposals".format(count, *audit_seconds(count)), flush=True)
