"""A first import of a real history beside the peers, then `maintain` with the real model, blame and the brief."""

import json
import random
import subprocess
from contextlib import suppress

from hindbrain_store import Memory
from hindbrain_store.search.embedder import fetch_model
from tests.benchmarks import peers
from tests.benchmarks.building import bytes_under
from tests.benchmarks.common import seconds, spread
from tests.benchmarks.watching import Watched
from tests.support import BIN

_SAMPLES = 40
_TALK_WAITS = (
    """SELECT 1 FROM pending CROSS JOIN records ON key = item WHERE work = 'index' AND kind = 'prompt' LIMIT 1"""
)
_LATEST_WAIT = """SELECT 1 FROM (SELECT key FROM sessions ORDER BY updated_at DESC LIMIT 20) s
    JOIN records r ON r.session = s.key JOIN pending ON work = 'vectors' AND item = r.key LIMIT 1"""


def measure(root, transcripts, repository):
    files = sorted(transcripts.rglob("*.jsonl"))
    baseline = min(seconds(_parse_every_line, files) for _ in range(3))
    yield "parsing every line with json", f"{baseline:.1f} s", f"{bytes_under(transcripts, '*.jsonl') / 1e6:.0f} MB"
    with Memory.open(root / "store") as memory:
        db = memory._store.db
        has_model = fetch_model(memory._store)
        expected = len(list(transcripts.glob("*/*.jsonl")))

        def is_listed():
            return db.value("SELECT count(title) FROM sessions") >= 0.9 * expected

        def are_prompts_searchable():
            is_read = db.value("SELECT count(stamp) FROM sources WHERE format = 'transcript'") >= len(files)
            return is_read and not db.value(_TALK_WAITS)

        ours = Watched([BIN / "hindbrain", "import", transcripts])
        ours.wait(listed=is_listed, first=lambda: db.value("SELECT 1 FROM index_sizes"), prompts=are_prompts_searchable)
        names = {
            "listed": "until sessions are listed",
            "first": "until the newest session is searchable",
            "prompts": "until every prompt is searchable",
        }
        for milestone, name in names.items():
            taken = ours.reached.get(milestone, ours.seconds)
            yield name, f"{taken / baseline:.1f} times, {taken:.1f} s", ""
        yield "whole import", f"{ours.seconds / baseline:.1f} times, {ours}", f"{len(memory.sessions())} sessions"
        yield from _beside_peers(transcripts, ours)
        upkeep = Watched([BIN / "hindbrain", "maintain"])
        upkeep.wait(latest=lambda: db.value("SELECT 1 FROM chunks") and not db.value(_LATEST_WAIT))
        if has_model:
            yield "until meaning works for the latest 20 sessions", f"{upkeep.reached['latest']:.1f} s", ""
        yield "maintain", str(upkeep), f"{db.value('SELECT count(*) FROM chunks'):,} chunks embedded"
        yield "store size", f"{bytes_under(root / 'store', 'memory.db') / 1e6:.0f} MB", ""
        yield from _briefs(memory)
        if repository:
            yield from _blame(memory, repository.resolve())


def _parse_every_line(files):
    for path in files:
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):
                json.loads(line)


def _beside_peers(transcripts, ours):
    if not peers.can_run():
        yield "peers", "not measured: they need `unshare`, and `make bench` to install them", ""
        return
    for peer in (peers.fast_resume, peers.agentsview):
        run, sessions = peer(transcripts)
        about = f"we take {ours.seconds / run.seconds:.2f} times as long; {sessions} sessions. {peer.__doc__}"
        yield peer.__name__.replace("_", "-"), str(run), about


def _briefs(memory):
    prompts = memory._store.db.rows(
        "SELECT text, path FROM records r JOIN texts ON record = r.key JOIN projects p ON p.key = project"
        " WHERE kind = 'prompt' AND length(text) > 80 ORDER BY id LIMIT ?",
        _SAMPLES,
    )
    yield (
        "brief for a prompt",
        spread([seconds(memory.context, project=path, prompt=text) for text, path in prompts]),
        "",
    )


def _blame(memory, repository):
    log = subprocess.check_output(
        ["git", "-C", repository, "rev-list", "--no-merges", "-500", "HEAD"], text=True
    ).split()
    commits = random.Random(0).sample(log, min(_SAMPLES, len(log)))
    answered = sum(bool(memory.blame(commit, project=repository)) for commit in commits)
    times = [seconds(memory.blame, commit, project=repository) for commit in commits]
    yield "blame of a commit", spread(times), f"{answered} of {len(commits)} have an answer"
