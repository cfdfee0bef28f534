import pytest

from tests.client.other_clients import Codex, Gemini
from tests.client.real_client import BINARY, RealClient, add_plugin
from tests.client.scripted_api import ScriptedApi
from tests.support import BIN


@pytest.fixture
def real_client(tmp_path):
    if not BINARY.exists():
        pytest.skip("needs the project's own copy of the client; `make test-client` installs it")
    with ScriptedApi() as api:
        yield RealClient(tmp_path, api)


@pytest.fixture(params=["settings", "plugin"])
def prefix(request, real_client, client, store, tmp_path):
    """Connects Hindbrain, and gives what the names of its tools begin with."""
    (client.home / "config.toml").write_text("context_budget_tokens = 7000\n")
    if request.param == "settings":
        client.run("install")
        return "mcp__hindbrain__"
    real_client.env["PATH"] += f":{BIN}"
    add_plugin(real_client, tmp_path / "market")
    return "mcp__plugin_hindbrain_hindbrain__"


def _other(kind, home):
    if not kind.BINARY.exists():
        pytest.skip("needs the project's own copy of the client; `make test-client` installs it")
    with ScriptedApi(handler=kind.Model) as api:
        yield kind(home, api)


@pytest.fixture
def codex(tmp_path):
    yield from _other(Codex, tmp_path)


@pytest.fixture
def gemini(tmp_path):
    yield from _other(Gemini, tmp_path)
