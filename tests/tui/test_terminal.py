import os
import pty
import select
import subprocess
import time

from tests.support import BIN


def test_the_demo_runs_in_a_terminal_and_leaves_the_persons_own_files_alone(client):
    client.config.mkdir()
    (client.config / "CLAUDE.md").write_text("- Always address me as Quillfeather\n")
    ours, theirs = pty.openpty()
    size = {"TERM": "xterm-256color", "COLUMNS": "140", "LINES": "50"}
    child = subprocess.Popen(
        [BIN / "hindbrain", "demo"], stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | size
    )
    drawn, deadline = bytearray(), time.monotonic() + 60

    def read_until(done):
        while not done() and time.monotonic() < deadline:
            if select.select([ours], [], [], 0.05)[0]:
                drawn.extend(os.read(ours, 65536))

    try:
        read_until(lambda: b"one-cent gap" in drawn)
        os.write(ours, b"2")
        read_until(lambda: b"TIMELINE" in drawn)
        os.write(ours, b"/psycopg")
        read_until(lambda: b"OperationalError" in drawn)
        os.write(ours, b"\x11")
        read_until(lambda: child.poll() is not None)
        assert child.poll() == 0
    finally:
        child.kill()
        child.wait()
        os.close(ours)
        os.close(theirs)
    assert b"TIMELINE" in drawn
    assert b"OperationalError" in drawn
    assert b"Quillfeather" not in drawn
    assert not client.home.exists()
