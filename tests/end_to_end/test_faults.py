"""Real processes under load, killed, and on disks that fail. No acknowledged event is lost or doubled."""

import json
import os
import pty
import random
import resource
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import apsw
import pytest

from hindbrain_store.database import migrations
from hindbrain_store.database.store import Store
from hindbrain_store.doctor import capture_health, damage, unindexed
from tests.support import BIN, SHOP, bash, new_id, ran, send, user

# Every event gets a process of its own, forked from one that has done the imports.
WRITER = """
import io, os, sys
import hindbrain_hooks.handling
from hindbrain_hooks.entry import main
for line in sys.stdin.buffer.readlines():
    if not os.fork():
        sys.stdin = io.TextIOWrapper(io.BytesIO(line))
        main()
    assert os.wait()[1] == 0
"""
MIGRATOR = """
import sys
from hindbrain_store.database import migrations
from hindbrain_store.database.store import Store
migrations.MIGRATIONS += (sys.argv[2],)
print(flush=True)
Store(sys.argv[1]).db.close()
"""
SLOW_MIGRATION = """ALTER TABLE sessions ADD COLUMN colour TEXT;
CREATE TABLE numbers AS
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 400000) SELECT i FROM n;"""


def payload(session, command, event="PostToolUse", output=""):
    return json.dumps({"hook_event_name": event, "session_id": session, "cwd": SHOP, **ran(command, output)}).encode()


def commands_stored(client):
    """After `maintain`, and once the checks of SQLite and FTS5 have passed."""
    assert client.ask("maintain") == {"problems": []}
    with Store(str(client.home)) as store:
        for index in ("talk_index", "tool_index"):
            store.db.run(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
        assert (damage(store), unindexed(store), capture_health(store).spooled) == ([], 0, 0)
        return sorted(store.db.column("SELECT input ->> 'command' FROM texts WHERE input NOT NULL"))


def killed(command, seconds, data=b""):
    """Whether it was still running."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(data, seconds)
        process.kill()
    return process.returncode != 0


def timed(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


@contextmanager
def the_app():
    ours, theirs = pty.openpty()
    shown = bytearray()
    app = subprocess.Popen([BIN / "hindbrain", "--all-projects"], stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)

    def watch():
        with suppress(OSError):
            while data := os.read(ours, 65536):
                shown.extend(data)

    threading.Thread(target=watch, daemon=True).start()
    try:
        while b"Sessions" not in shown:
            assert app.poll() is None
            time.sleep(0.05)
        yield
        os.write(ours, b"q")
        assert app.wait(60) == 0
    finally:
        app.kill()
        app.wait()
        os.close(ours)


def test_sixteen_writers_beside_the_app_maintain_and_backup(client):
    client.hook("UserPromptSubmit", new_id(), prompt="start")
    shares = [[f"make {writer}-{step}" for step in range(125)] for writer in range(16)]

    def write(share):
        lines = b"\n".join(payload(f"session-{share[0]}", command) for command in share)
        subprocess.run([sys.executable, "-c", WRITER], input=lines, check=True)

    with the_app(), ThreadPoolExecutor(16) as pool:
        writers = [pool.submit(write, share) for share in shares]
        while not all(writer.done() for writer in writers):
            client.run("maintain")
            with closing(apsw.Connection(client.ask("backup")["file"])) as copy:
                assert copy.pragma("integrity_check") == "ok"
        assert [writer.result() for writer in writers] == [None] * 16
    assert commands_stored(client) == sorted(command for share in shares for command in share)


def test_hooks_killed_at_random(client):
    chance, session, acknowledged = random.Random(1), new_id(), set()
    usual = timed(lambda: client.raw_hook(payload(session, "first")))
    shutil.rmtree(client.home)  # So that some are killed while they create the database.
    for step in range(40):
        if not killed([BIN / "hindbrain-hook"], usual * chance.uniform(0.3, 1.3), payload(session, f"make {step}")):
            acknowledged.add(f"make {step}")
    stored = commands_stored(client)
    assert acknowledged <= set(stored) and len(stored) == len(set(stored))


@pytest.mark.parametrize("command", ["import", "maintain"])
def test_import_and_maintain_killed_at_random(client, command):
    expected = [f"make {step}" for step in range(3000)]
    for start in range(0, 3000, 1000):
        session = client.transcript(
            user("go") + [line for each in expected[start : start + 1000] for line in bash(each, "ok")]
        )
        client.hook("SessionStart", session)
    chance, startup = random.Random(command), timed(lambda: client.run("stats"))
    assert sum(killed([BIN / "hindbrain", command], startup + chance.uniform(0, 0.4)) for _ in range(6))
    assert commands_stored(client) == sorted(expected)


def test_a_migration_is_whole_or_not_at_all_and_follows_a_backup(client, tmp_path):
    client.hook("PostToolUse", new_id(), **ran("make"))
    (tmp_path / "002").mkdir()
    (tmp_path / "002" / "1.sql").write_text(SLOW_MIGRATION)
    current = len(migrations.MIGRATIONS)
    for seconds in (0, 0.005, 0.01, 0.02, 0.04, 0.08, 60):
        with subprocess.Popen(
            [sys.executable, "-c", MIGRATOR, client.home, tmp_path / "002"], stdout=subprocess.PIPE
        ) as run:
            run.stdout.readline()
            with suppress(subprocess.TimeoutExpired):
                run.wait(seconds)
            run.kill()
        with closing(apsw.Connection(str(client.home / "memory.db"))) as db:
            version = db.pragma("user_version")
            assert db.pragma("integrity_check") == "ok"
            assert (
                db.table_exists("main", "numbers")
                == ("colour" in str(db.execute("PRAGMA table_info(sessions)").get))
                == version - current
            )
    with closing(apsw.Connection(str(max(client.home.glob("backups/*.db"))))) as backup:
        assert (version, backup.pragma("user_version")) == (current + 1, current)
        assert backup.execute("SELECT count(*) FROM texts WHERE input NOT NULL").get == 1


def test_a_hook_leaves_a_migration_to_others(client, monkeypatch):
    client.hook("PostToolUse", new_id(), **ran("before"))
    with monkeypatch.context() as patched:
        patched.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, "next"))
        send(client, "PostToolUse", new_id(), **ran("during"))
    assert not (client.home / "backups").exists()
    assert commands_stored(client) == ["before", "during"]


def test_a_store_from_a_newer_version_is_refused_untouched(client):
    client.hook("PostToolUse", new_id(), **ran("before"))
    with closing(apsw.Connection(str(path := client.home / "memory.db"))) as db:
        db.pragma("user_version", 99)
    before = path.read_bytes()
    client.hook("PostToolUse", new_id(), **ran("during"))
    assert "newer Hindbrain" in client.run("import", status=1).stderr
    assert "newer Hindbrain" in client.run("doctor", "--fix", status=1).stdout
    assert path.read_bytes() == before
    with closing(apsw.Connection(str(path))) as db:
        db.pragma("user_version", len(migrations.MIGRATIONS))
    assert commands_stored(client) == ["before", "during"]


def test_a_full_disk(client):
    """A limit on file size makes writes fail part-way, as a full disk does."""

    def run(command, limit, data=b""):
        def limited():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(command, input=data, capture_output=True, preexec_fn=limited, env=environment)

    client.hook("PostToolUse", session := new_id(), **ran("before"))
    for limit, command in ((0, "no room at all"), (8192, "room for the spool")):
        done = run([BIN / "hindbrain-hook"], limit, payload(session, command))
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    expected = [f"make {step}" for step in range(300)]
    client.transcript([line for each in expected for line in bash(each, "x " * 2000)])
    for arguments in (["import"], ["backup"], ["export", "all.jsonl", "--all-projects"]):
        done = run([BIN / "hindbrain", *arguments], 200 if "export" in arguments else 200_000)
        assert done.returncode == 1 and len(done.stderr.splitlines()) == 1 and b"unexpected" not in done.stderr
    assert not list(client.root.rglob("*.tmp"))
    client.run("import")
    assert commands_stored(client) == sorted(["before", "room for the spool", *expected])


def test_a_read_only_folder(client):
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root ignores file modes, and setpriv is not here to change that")

    def run(*command, data=b""):
        return subprocess.run([*as_user, *command], input=data, capture_output=True)

    client.hook("PostToolUse", session := new_id(), **ran("before"))
    for path in (*client.home.iterdir(), client.home):
        path.chmod(0o500 if path.is_dir() else 0o400)
    client.transcript(bash("during"), session=session)
    done = run(BIN / "hindbrain-hook", data=payload(session, "lost but for the transcript"))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    done = run(BIN / "hindbrain", "import")
    assert done.returncode == 1 and b"cannot be used" in done.stderr
    assert b"FAIL  access" in run(BIN / "hindbrain", "doctor").stdout
    assert b"fixed access" in run(BIN / "hindbrain", "doctor", "--fix").stdout
    assert commands_stored(client) == ["before", "during"]


def test_many_stops_leave_no_process(client, monkeypatch):
    def running():
        listing = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True).stdout
        return [line for line in listing.splitlines() if line.endswith(f"background {client.home}")]

    monkeypatch.setenv("HINDBRAIN_BACKGROUND", "on")
    session = client.transcript(user("go") + bash("missed by the hooks"))
    stop = {"hook_event_name": "Stop", "session_id": session, "cwd": SHOP, "transcript_path": str(client.path(session))}
    subprocess.run([sys.executable, "-c", WRITER], input=f"{json.dumps(stop)}\n".encode() * 200, check=True)
    most, deadline = 0, time.monotonic() + 90
    while (left := running()) and time.monotonic() < deadline:
        most = max(most, len(left))
        time.sleep(0.1)
    assert not left and most < 10
    assert client.ask("stats", "--all-projects")["tool_calls"] == 1
