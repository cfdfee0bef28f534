"""Speed, memory and size, each beside its baseline from the same run. docs/benchmarks.md has the method."""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path

from hindbrain_store.database.store import Store
from hindbrain_store.search.embedder import fetch_model
from hindbrain_store.search.index import catch_up
from tests.benchmarks import building, processes, real_history, searching, terminal
from tests.benchmarks.common import sandbox

_SIZED, _UNSIZED = ("search", "commands", "hooks", "app"), ("huge", "turn")


def show(title, figures):
    for name, figure, baseline in figures:
        print(f"{title:<10} {name:<46} {figure:<36} {baseline}".rstrip(), flush=True)


def import_rows(figures):
    cpu, plain, stored, source = (figures[name] for name in ("cpu", "plain_cpu", "stored", "source"))
    yield "import", f"{cpu / plain:.1f} times, {cpu:.1f} s of CPU", f"json.loads and plain FTS5 {plain:.1f} s"
    yield "import's peak memory", f"{figures['megabytes']:.0f} MB", ""
    yield "store size", f"{stored / source:.2f} times, {stored / 1e6:.0f} MB", f"transcripts {source / 1e6:.0f} MB"


def sized_rows(root, parts):
    with Store(str(root / "store")) as store:
        catch_up(store)
        if fetch_model(store):
            searching.fill_with_random_vectors(store)
        if "search" in parts:
            yield from searching.measure(root, store)
        for name, measure in {
            "commands": processes.commands,
            "hooks": processes.hooks,
            "app": terminal.measure,
        }.items():
            if name in parts:
                yield from measure(root)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--events", type=int, nargs="*", default=[100_000, 1_000_000], metavar="N")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the stores here, and use them again")
    parser.add_argument("--only", nargs="*", choices=_SIZED + _UNSIZED, default=_SIZED + _UNSIZED)
    parser.add_argument("--transcripts", type=Path, metavar="DIR", help="a real history: a copy of a `projects` folder")
    parser.add_argument("--repository", type=Path, metavar="DIR", help="that history's repository, for blame")
    options = parser.parse_args()
    with nullcontext(options.work) if options.work else tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        # Imports come first: a child's peak memory starts from this process's, which the model would swell.
        if options.transcripts:
            with sandbox(embeddings=True) as root:
                show("real", real_history.measure(root, options.transcripts.resolve(), options.repository))
        if "huge" in options.only:
            with sandbox() as root:
                show("1 GB", import_rows(building.huge_transcript(root)))
        for events in options.events:
            with sandbox(work / str(events)) as root:
                show(f"{events:,}", import_rows(building.build(root, events)))
        for events in options.events:
            with sandbox(work / str(events), embeddings=True) as root:
                show(f"{events:,}", sized_rows(root, options.only))
        if "turn" in options.only:
            with sandbox(embeddings=True) as root:
                show("turn", processes.turns(root))


main()
