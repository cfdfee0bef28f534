"""fast-resume and agentsview on the same history, each in a throw-away home and with no network."""

import json
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from tests.benchmarks.watching import Watched

PROGRAMS = Path(__file__).parents[2] / ".peers" / "bin"
_NO_NETWORK = ["unshare", "--map-root-user", "--net"]
_QUIET = {"AGENTSVIEW_NO_DAEMON": "1", "AGENTSVIEW_TELEMETRY_ENABLED": "0", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1"}


def can_run():
    has_unshare = shutil.which("unshare") and not subprocess.run([*_NO_NETWORK, "true"], capture_output=True).returncode
    return bool(has_unshare) and (PROGRAMS / "fr").exists()


def fast_resume(transcripts):
    """It indexes prompts and replies, and keeps nothing of tool calls. It does not redact."""
    with tempfile.TemporaryDirectory() as home:
        run = _run(home, transcripts, "fr", "--json", "--all")
        return run, len(json.loads(run.output)["sessions"])


def agentsview(transcripts):
    """It indexes prompts and replies, and stores tool calls. It does not redact."""
    with tempfile.TemporaryDirectory() as home:
        run = _run(home, transcripts, "agentsview", "sync")
        with closing(sqlite3.connect(Path(home, ".agentsview", "sessions.db"))) as database:
            return run, database.execute("SELECT count(*) FROM sessions").fetchone()[0]


def _run(home, transcripts, program, *arguments):
    shutil.copytree(transcripts, Path(home, ".claude", "projects"))
    run = Watched([*_NO_NETWORK, PROGRAMS / program, *arguments], {"HOME": home, "PATH": "/usr/bin:/bin", **_QUIET})
    run.wait()
    return run
