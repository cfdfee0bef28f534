"""The filter that all text passes before any byte of it reaches disk."""

from __future__ import annotations

from hindbrain_store.privacy.secrets import redact, redact_field
from hindbrain_store.privacy.spans import remove_opening_span, remove_spans
from hindbrain_store.settings import Settings
from hindbrain_store.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_FIELD_BYTES = 50_000
_MAX_DEPTH = 40


class PrivacyFilter:
    def __init__(self, settings: Settings) -> None:
        self._redacting = settings.redact_secrets

    def text(self, text: str, *, typed: bool = False) -> str:
        text = remove_spans(storable(text), typed=typed)
        return redact(text) if self._redacting else text

    def tool_output(self, text: str) -> str:
        # Clipped last: a cut could leave half a secret that no pattern knows, or drop an opening tag.
        return _clip(remove_opening_span(self.text(text)))

    def fields(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """A JSON value with every string in it, keys too, filtered and clipped."""
        if isinstance(value, str):
            text = remove_spans(storable(value))
            return _clip(redact_field(name, text) if self._redacting else text)
        if depth > _MAX_DEPTH:
            return "[nested too deeply]"
        if isinstance(value, dict):
            return {self.text(key): self.fields(item, key, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.fields(item, name, depth + 1) for item in value]
        return None if isinstance(value, float) and value - value != 0 else value  # NaN and infinity are not JSON.


def _clip(text: str) -> str:
    if len(text) * 4 <= MAX_FIELD_BYTES or len(data := text.encode()) <= MAX_FIELD_BYTES:
        return text
    half = MAX_FIELD_BYTES // 2 - 50  # Leaves room for the notice, so that clipping twice changes nothing.
    head, tail = data[:half].decode(errors="ignore"), data[-half:].decode(errors="ignore")
    return f"{head}\n[… {len(data) - 2 * half:,} bytes omitted …]\n{tail}"
