"""Checking a call's arguments against its definition, in words that let the model mend the call."""

from typing import Any

from hindbrain_hooks.mcp_server.definitions import Schema
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.text import storable

_MAX_NUMBER, _MAX_ITEMS = 10**9, 100
_EXPECTED = {"string": "a string", "integer": "a whole number, 0 or more", "boolean": "true or false"}


def checked(value: Any, schema: Schema, name: str) -> Any:
    """Nulls count as absent, and a lone item as a list of one."""
    match schema.get("type"):
        case "object" if isinstance(value, dict):
            return _fields({key: item for key, item in value.items() if item is not None}, schema, name)
        case "array":
            items = value if isinstance(value, list) else [value]
            if not 0 < len(items) <= _MAX_ITEMS:
                raise InvalidInputError(f"{name} takes 1 to {_MAX_ITEMS} items")
            return [checked(item, schema["items"], f"each of {name}") for item in items]
        case "string" if isinstance(value, str):
            return storable(value)
        case "integer" if type(value) is int and value >= 0:
            return min(value, _MAX_NUMBER)
        case "boolean" if isinstance(value, bool):
            return value
        case None if value in schema["enum"]:
            return value
    expected = f"one of {', '.join(schema['enum'])}" if "enum" in schema else _EXPECTED.get(schema["type"], "an object")
    raise InvalidInputError(f"{name} should be {expected}")


def _fields(given: dict[str, Any], schema: Schema, name: str) -> dict[str, Any]:
    known = schema["properties"]
    if unknown := [key for key in given if key not in known]:
        raise InvalidInputError(f"{name} takes {', '.join(known)}, not {unknown[0][:40]!r}")
    if missing := [key for key in schema.get("required", ()) if key not in given]:
        raise InvalidInputError(f"{name} needs {' and '.join(missing)}")
    return {key: checked(value, known[key], key) for key, value in given.items()}
