import pytest

from tests.client.real_client import BINARY, RealClient
from tests.client.scripted_api import ScriptedApi


@pytest.fixture
def real_client(tmp_path):
    if not BINARY.exists():
        pytest.skip("needs the project's own copy of the client; `make test-client` installs it")
    with ScriptedApi() as api:
        yield RealClient(tmp_path, api)
