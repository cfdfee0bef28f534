import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support import SHOP, assistant, user

REPOSITORY = Path(__file__).parents[2]
OUTSIDE = dict(os.environ)  # Taken before the home is replaced: pip needs its own settings and cache.
OPEN_THE_DEMO = """
import pathlib
from hindbrain_tui.app.app import HindbrainApp
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.demo.build import PROJECT, build_demo
async def look(pilot):
    await pilot.press(*"1234567")
    print(__import__("hindbrain_store").__file__, pilot.app.window.header.text, file=open("seen", "w"))
    pilot.app.exit()
memory = build_demo(pathlib.Path("demo"))
HindbrainApp(Workspace(memory, PROJECT, demo=True)).run(headless=True, auto_pilot=look)
"""


@pytest.mark.wheel
def test_the_installed_wheel_does_the_main_job(client, tmp_path, monkeypatch):
    def pip(*arguments):
        subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments)], check=True, env=OUTSIDE)

    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env" / "bin" / "python"
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, REPOSITORY)
    pip("--python", python, "install", "--no-compile", "-c", REPOSITORY / "constraints.txt", *tmp_path.glob("*.whl"))
    monkeypatch.setattr("tests.support.BIN", python.parent)

    client.transcript(user("We always use pnpm in this repo.") + assistant("Noted."))
    client.run("import")
    client.run("install")
    client.hook("UserPromptSubmit", "live", prompt="why does the pelican test fail")
    client.run("maintain")
    assert "pelican" in client.ask("search", "pelcian", "--project", SHOP)[0]["preview"]
    assert "pnpm" in client.hook("SessionStart", "next", source="startup")
    subprocess.run([python, "-c", OPEN_THE_DEMO], check=True)
    assert str(tmp_path / "env") in Path("seen").read_text()
    assert "19 sessions" in Path("seen").read_text()
