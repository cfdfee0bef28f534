"""How much of an event is stored. Text is clipped after it is filtered: a cut could leave half a secret."""

from hindbrain_store.text import storable

MAX_MESSAGE_BYTES = 180_000
MAX_FIELD_BYTES = 50_000
MAX_INPUT_BYTES = 120_000  # Room for both sides of an edit at their longest.
MAX_NAME_BYTES = 500
MAX_DEPTH = 40


def clip(text: str, limit: int) -> str:
    """The beginning and end of `text`, in at most `limit` bytes."""
    if len(text) * 4 <= limit:
        return text
    data = text.encode()
    if len(data) <= limit:
        return text
    half = limit // 2 - 50  # Leaves room for the notice, so that clipping twice changes nothing.
    head = data[:half].decode(errors="ignore")
    tail = data[-half:].decode(errors="ignore")
    return f"{head}\n[… {len(data) - 2 * half:,} bytes omitted …]\n{tail}"


def clip_name(name: str) -> str:
    return clip(storable(name), MAX_NAME_BYTES)
