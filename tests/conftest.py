import os
import time
from pathlib import Path

import apsw
import pytest
from hypothesis import HealthCheck, settings

from hindbrain_store.database.store import Store
from hindbrain_store.memory import Memory
from hindbrain_store.pipeline import DERIVERS
from tests.support import Client

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
MODEL_CACHE = os.environ.get("HF_HOME") or str(REPOSITORY / ".venv" / "huggingface")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_report_header():
    return f"SQLite {apsw.sqlite_lib_version()}"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test, and no process that it starts, can reach the real home."""
    for name in list(os.environ):
        if name.startswith(
            ("CLAUDE", "ANTHROPIC", "HINDBRAIN", "XDG_", "CODEX", "GEMINI", "COPILOT", "NO_COLOR", "FORCE_COLOR")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
    monkeypatch.setenv("HINDBRAIN_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("HINDBRAIN_BACKGROUND", "off")
    monkeypatch.setenv("HINDBRAIN_EMBEDDINGS", "off")
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(tmp_path)
    time.tzset()


@pytest.fixture
def store(isolated, tmp_path):
    with Store(str(tmp_path / "store"), derivers=lambda: DERIVERS) as opened:
        yield opened


@pytest.fixture
def memory(store):
    return Memory(store)


@pytest.fixture
def client(isolated, tmp_path):
    return Client(tmp_path)


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data in ../shared, which is not part of the repository")
    return SHARED / "data"


@pytest.fixture
def embeddings(store, monkeypatch):
    """Turns the real embedding model on, fetching it on a first run."""
    from hindbrain_store.search.embedder import fetch_model

    monkeypatch.setenv("HINDBRAIN_EMBEDDINGS", "on")
    store.settings.embeddings = True
    if not fetch_model(store):
        pytest.skip("needs the embedding model, which could not be downloaded")
