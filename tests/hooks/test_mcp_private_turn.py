import pytest

from hindbrain_hooks.mcp_server.call import Call
from hindbrain_hooks.mcp_server.writing import remember
from hindbrain_store import InvalidInputError
from tests.support import SHOP


def test_an_agent_cannot_record_anything_during_a_private_turn(client, store):
    client.hook("UserPromptSubmit", "live", prompt="<private> my salary is hushmoney", prompt_id="one")
    with pytest.raises(InvalidInputError, match="private"):
        remember(Call(store, SHOP), [{"text": "The salary is hushmoney"}])
    assert b"hushmoney" not in client.stored_bytes()
    client.hook("UserPromptSubmit", "live", prompt="back to the cart", prompt_id="two")
    assert "waits for the user's review" in remember(Call(store, SHOP), [{"text": "The cart rounds once"}])
