"""What the agent is told around a tool call."""

from __future__ import annotations

from hindbrain_store.capture.record import Origin
from hindbrain_store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_hooks.payloads import Payload


def advise(home: str, settings: Settings, origin: Origin, event: str, payload: Payload) -> dict[str, object] | None:
    """The hook's output for PreToolUse or PostToolUseFailure."""
    return None
