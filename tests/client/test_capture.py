import pytest

from tests.client.real_client import told
from tests.client.scripted_api import call

pytestmark = pytest.mark.client


def test_a_turn_is_captured_once_and_the_next_session_is_told(real_client, client, memory):
    client.run("install")
    real_client.turn(
        "fix the pelican rounding", call("Bash", command="echo ok"), call("Bash", command="ls missing"), "It is mended."
    )
    memory.maintain()
    stats = memory.stats(project=real_client.project)
    assert (stats.sessions, stats.prompts, stats.tool_calls, stats.failed_tool_calls, stats.replies) == (1, 1, 2, 1, 1)
    assert "It is mended." in told(real_client.turn("where were we", "Here.")[0])
    assert not any(real_client.project.iterdir())
