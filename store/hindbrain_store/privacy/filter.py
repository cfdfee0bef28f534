"""The filter that all text passes before any byte of it reaches disk."""

from __future__ import annotations

from functools import lru_cache

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import storable
from hindbrain_store.privacy.secrets import field_kind, find_secrets, replace_secrets, without_colours
from hindbrain_store.privacy.spans import remove_spans, withholds_turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hindbrain_store.database.store import Store
    from hindbrain_store.privacy.marks import PrivateMarks
    from hindbrain_store.privacy.secret_values import Span


_OMITTED = "[… the rest is omitted …]"
_LONGEST_REPEATED = 200
_PUNCTUATION_BYTES = 4  # What JSON puts around a value.

MAX_MESSAGE_BYTES = 180_000
MAX_FIELD_BYTES = 50_000
MAX_INPUT_BYTES = 120_000  # Room for both sides of an edit at their longest.
MAX_NAME_BYTES = 500
MAX_DEPTH = 40


def checked_text(
    store: Store, text: str, *, what: str, project: str | None = None, limit: int = 10_000, required: bool = True
) -> str:
    """Text that a person or an agent typed into memory, as it may be stored. Raises if it may not be.

    `what` names it in messages, such as "A fact". Text that is not `required` may come back empty.
    """
    if project and is_excluded(store.settings.exclude_projects, project):
        raise InvalidInputError(f"{project} is excluded from memory")
    if len(text) > limit:
        raise InvalidInputError(f"{what} can have at most {limit:,} characters; this has {len(text):,}")
    if withholds_turn(text):
        raise InvalidInputError(f"{what} cannot be marked private, so nothing was stored")
    kept = PrivacyFilter(store.settings).text(text, typed=True).strip()
    if required and not kept:
        raise InvalidInputError(f"{what} cannot be empty")
    return kept


@lru_cache(maxsize=1000)
def _is_plain(text: str) -> bool:
    """Most strings are field names, branches and paths, which come again and again."""
    return text.isprintable() and "<" not in text and not find_secrets(text)


class PrivacyFilter:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def text(self, text: str, *, typed: bool = False) -> str:
        if len(text) <= _LONGEST_REPEATED and _is_plain(text) and not self._find_known(text):
            return text
        text = storable(text)
        kept = remove_spans(text, typed=typed)
        if not self.settings.redact_secrets:
            return kept
        if kept != text:
            self._learn(text, list(find_secrets(text)))
        return self._redact(kept)

    def tool_output(self, text: str) -> str:
        return clip(self.text(text), MAX_FIELD_BYTES)

    def field(self, name: str, value: str) -> str:
        """A string from structured data, where the field's name may be all that gives it away."""
        if not self.settings.redact_secrets:
            return self.text(value)
        if name.lower() in ("authorization", "cookie"):
            return self._redact(f"{name}: {remove_spans(storable(value))}").partition(": ")[2]
        kind = field_kind(name, value)
        if not kind:
            return self.text(value)
        self._learn(value, [(0, len(value), kind)])
        return f"[REDACTED:{kind}]"

    def fields(self, value: Any) -> Any:
        """A JSON value with everything in it, keys too, filtered, and clipped to the limit for a tool's input."""
        return _FieldWalk(self).filtered(value, "", 0)

    def _redact(self, text: str) -> str:
        # A colour code can stand between a name and its value. They are dropped only from text that has a secret.
        plain = without_colours(text)
        for version in (text,) if plain is text else (plain, text):
            spans = list(find_secrets(version))
            self._learn(version, spans)
            spans += self._find_known(version)
            if spans:
                return replace_secrets(version, spans)
        return text

    def _learn(self, text: str, spans: list[Span]) -> None:
        """Outside a session, nothing is remembered."""

    def _find_known(self, text: str) -> list[Span]:
        return []


class SessionFilter(PrivacyFilter):
    """The filter for one session, which learns its secrets and redacts them wherever they come again."""

    def __init__(self, settings: Settings, marks: PrivateMarks) -> None:
        super().__init__(settings)
        self._marks = marks
        self._now = 0
        self._hindsight = True

    def move_to(self, at: int, *, hindsight: bool) -> None:
        """What follows was said at `at`. Without `hindsight`, secrets first shown later than that do not count."""
        self._now = max(at, 0)
        self._hindsight = hindsight

    def learn_from(self, text: str, fields: Any) -> None:
        """Note the secrets in what will not be stored, since a later turn may repeat them."""
        self.text(text)
        self.fields(fields)

    def _learn(self, text: str, spans: list[Span]) -> None:
        if spans:
            from hindbrain_store.privacy.known_secrets import traces_of  # Few sessions have a secret.

            self._marks.add_secrets(traces_of(text, spans, self._marks.name), self._now)

    def _find_known(self, text: str) -> list[Span]:
        if not self._marks.secrets:
            return []
        from hindbrain_store.privacy.known_secrets import find_traced

        traces = frozenset(trace for trace, at in self._marks.secrets.items() if self._hindsight or at <= self._now)
        return find_traced(text, traces, self._marks.name)


class _FieldWalk:
    """One pass over a JSON value, which stops when the room for it is used up."""

    def __init__(self, privacy: PrivacyFilter) -> None:
        self._privacy = privacy
        self._room = MAX_INPUT_BYTES

    def filtered(self, value: Any, name: str, depth: int) -> Any:
        self._room -= _PUNCTUATION_BYTES
        if not isinstance(value, dict | list):
            return self._scalar(value, name)
        if depth > MAX_DEPTH:
            return self._scalar("[nested too deeply]", "")
        if isinstance(value, dict):
            return self._object(value, name, depth + 1)
        kept: list[Any] = []
        for item in value:
            if self._room <= 0:
                return [*kept, _OMITTED]
            kept.append(self.filtered(item, name, depth + 1))
        return kept

    def _object(self, fields: dict[str, Any], name: str, depth: int) -> dict[str, Any]:
        kept = {}
        # Short values first, so that a huge one does not crowd out the command or the path beside it.
        for key in sorted(fields, key=lambda key: _rough_size(fields[key])):
            if self._room <= 0:
                break
            stored_key = clip_name(self._privacy.text(key))
            self._room -= len(stored_key.encode()) + _PUNCTUATION_BYTES
            label = _label_of_value(fields, name) if key in ("value", "Value") else key
            kept[key] = (stored_key, self.filtered(fields[key], label, depth))
        result = dict(kept[key] for key in fields if key in kept)
        if len(kept) < len(fields):
            result["…"] = _OMITTED
        return result

    def _scalar(self, value: Any, name: str) -> Any:
        if isinstance(value, float) and value - value != 0:  # NaN and infinity are not JSON.
            value = None
        if isinstance(value, str):
            limit = max(MAX_NAME_BYTES, min(MAX_FIELD_BYTES, self._room))
            value = clip(self._privacy.field(name, value), limit)
        elif isinstance(value, int | float) and abs(value) >= 1000:
            redacted = self._privacy.field(name, str(value))
            if redacted != str(value):
                value = redacted
        self._room -= len(str(value).encode())
        return value


def _label_of_value(record: dict[str, Any], parent: str) -> str:
    """The name that a record's `value` field stands for."""
    if record.get("Type") == "SecureString" or record.get("sensitive") is True:
        return "password"
    for key in ("name", "Name", "key", "Key", "keyName"):
        if isinstance(record.get(key), str):
            return str(record[key])
    return parent


def _rough_size(value: Any) -> int:
    if isinstance(value, dict | list):
        return MAX_FIELD_BYTES + len(value)
    return min(len(value), MAX_FIELD_BYTES) if isinstance(value, str) else 0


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
    return name and clip(storable(name), MAX_NAME_BYTES)
