from hindbrain_hooks.mcp_server.server import answer
from tests.support import SHOP


def test_an_agent_cannot_record_anything_during_a_private_turn(client):
    def remember(text):
        return answer(str(client.home), SHOP, "remember", {"items": [{"text": text}]})

    client.hook("UserPromptSubmit", "live", prompt="<private> my salary is hushmoney", prompt_id="one")
    said, failed = remember("The salary is hushmoney")
    assert failed
    assert "private" in said
    assert b"hushmoney" not in client.stored_bytes()
    client.hook("UserPromptSubmit", "live", prompt="back to the cart", prompt_id="two")
    said, failed = remember("The cart rounds once")
    assert not failed
    assert "waits for the user's review" in said
