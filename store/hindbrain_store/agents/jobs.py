"""What a child process does in a long import: read one session's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hindbrain_store.agents.batches import Batch, Reading, batches_of
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.privacy.secrets import prepare_for_bulk


class Job(NamedTuple):
    readings: list[Reading]
    main: Path | None
    """If this file fails, the others are not read."""


def read_whole(job: Job | None) -> tuple[list[Batch], list[str]] | None:
    problems: list[str] = []
    return (list(batches_in(job, problems)), problems) if job else None


def batches_in(job: Job, problems: list[str]) -> Iterator[Batch]:
    prepare_for_bulk()
    for reading in job.readings:
        with noting_failure(reading.path, problems) as failures:
            yield from batches_of(reading)
        if failures and reading.path == job.main:
            return


@contextmanager
def noting_failure(path: Path, problems: list[str]) -> Iterator[list[str]]:
    """Gives a list that afterwards has the failure, if there was one."""
    failures: list[str] = []
    try:
        yield failures
    except InvalidInputError as error:
        failures.append(str(error))
    except RecursionError:
        failures.append(f"{path} is nested too deeply to be read")
    except OSError as error:
        failures.append(f"{path} cannot be read: {error.strerror}")
    problems += failures
