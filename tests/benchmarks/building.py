"""Building the store that the other benchmarks read, and measuring import on the way."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime
from typing import NamedTuple

import apsw

from hindbrain_store.agents.claude_records import content_text
from hindbrain_store.base.text import strings_in
from tests.benchmarks.history import PROJECTS, Author, write_history
from tests.support import BIN

PLAIN = "plain.db"


class Usage(NamedTuple):
    cpu: float
    megabytes: float


def usage_of(*arguments):
    """Runs the real command to its end."""
    child = subprocess.Popen([BIN / "hindbrain", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert not child.returncode, arguments
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def bytes_under(folder, pattern="*"):
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())


def plain_import(folder, database):
    """CPU seconds to parse every line and put its text in a default FTS5 table."""

    def rows():
        for path in sorted(folder.rglob("*.jsonl")):
            with path.open("rb") as file:
                for line in map(json.loads, file):
                    if text := _text_of(line):
                        yield text, line.get("cwd")

    started, connection = time.process_time(), apsw.Connection(str(database))
    with connection:
        connection.execute("DROP TABLE IF EXISTS plain; CREATE VIRTUAL TABLE plain USING fts5(text, project UNINDEXED)")
        connection.executemany("INSERT INTO plain VALUES (?, ?)", rows())
    connection.close()
    return time.process_time() - started


def _text_of(line):
    content = line.get("message", {}).get("content") or ""
    if isinstance(content, str):
        return content
    parts = [block.get("thinking") or content_text(block.get("content") or [block]) for block in content]
    return "\n".join([*parts, *strings_in([block.get("input") for block in content])])


def import_figures(root, transcripts):
    """Imports into the sandbox's store, which must be empty."""
    cpu, megabytes = usage_of("import", transcripts)
    return {
        "cpu": cpu,
        "megabytes": megabytes,
        "stored": bytes_under(root / "store"),
        "source": bytes_under(transcripts, "*.jsonl"),
        "plain_cpu": plain_import(transcripts, root / PLAIN),
    }


def build(root, events):
    """The figures of its import. A folder that was built before is used again."""
    noted = root / "import.json"
    if not noted.exists():
        transcripts = root / ".claude" / "projects"
        write_history(transcripts, events)
        figures = import_figures(root, transcripts)
        figures["maintain_cpu"] = usage_of("maintain").cpu
        noted.write_text(json.dumps(figures))
    return json.loads(noted.read_text())


def huge_transcript(root):
    """The figures of importing one session of about a gigabyte."""
    Author().session(root / "huge", PROJECTS[0], 260_000, datetime(2025, 1, 1, tzinfo=UTC))
    return import_figures(root, root / "huge")
