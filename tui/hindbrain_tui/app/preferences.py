"""The theme and keys from `config.toml`, and what the app remembers between runs."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress

from hindbrain_store.places import AtomicFile
from hindbrain_tui.app.keys import Key

_FILE_NAME = "app.json"


def rebound(defaults: Mapping[str, Key], chosen: Mapping[str, object]) -> tuple[dict[str, Key], list[str]]:
    """The keys with the person's choices in place, and a warning for each choice that cannot be used."""
    keys, warnings = dict(defaults), []
    for name, value in chosen.items():
        listed = value if isinstance(value, list) else str(value).split(",") if isinstance(value, str) else []
        if name not in keys:
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, keys, 1))
            warnings.append(f"config.toml: there is no action {name!r}{hint}")
        elif not listed or not all(isinstance(key, str) and key.strip() for key in listed):
            warnings.append(f"config.toml: keys.{name} should name a key, so it is ignored")
        else:
            keys[name] = keys[name]._replace(keys=",".join(key.strip() for key in listed))
    return keys, warnings


def recall(home: str) -> dict[str, str]:
    try:
        with open(os.path.join(home, _FILE_NAME), "rb") as file:
            return {name: str(value) for name, value in json.load(file).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def keep(home: str, **state: str) -> None:
    with suppress(OSError), AtomicFile(os.path.join(home, _FILE_NAME)) as file:
        file.write(json.dumps(recall(home) | state).encode())
