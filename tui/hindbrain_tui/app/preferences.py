"""The theme and keys from `config.toml`, and what the app remembers between runs."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from textual.keys import Keys

from hindbrain_store.base.paths import AtomicFile
from hindbrain_tui.app.keys import SHOWN_AS, Key

_FILE_NAME = "app.json"
_SPELLINGS = {shown: name for name, shown in SHOWN_AS.items()} | {",": "comma"}
_MODIFIERS = frozenset({"ctrl", "alt", "shift", "meta", "super"})
_KEY_NAMES = frozenset({"comma", *(key.value for key in Keys)})
_TABS = tuple("1234567")


def rebound(
    defaults: Mapping[str, Key], chosen: Mapping[str, object], together: Sequence[Sequence[str]]
) -> tuple[dict[str, Key], list[str]]:
    """The keys with the person's choices in place, and a warning for each choice that cannot be used.

    Each list in `together` names the actions of one tab, which cannot share a key.
    """
    keys = dict(defaults)
    warnings = []
    for name, value in chosen.items():
        listed = value if isinstance(value, list) else str(value).split(",") if isinstance(value, str) else []
        if name not in keys:
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, keys, 1))
            warnings.append(f"config.toml: there is no action {name!r}{hint}")
        elif not listed or not all(spelt := [_key_name(str(key).strip()) for key in listed]):
            warnings.append(f'config.toml: keys.{name} should name a key, such as "D" or "ctrl+x", so it is ignored')
        else:
            keys[name] = keys[name]._replace(keys=",".join(spelt))
    while clash := next(_clashes(keys, defaults, together), None):
        name, key, other = clash
        warnings.append(f"config.toml: keys.{name} is ignored, because {key} is the key for {other}")
        keys[name] = defaults[name]
    return keys, warnings


def _key_name(typed: str) -> str:
    """As Textual spells it; empty if it is no key."""
    if len(typed) == 1:
        return _SPELLINGS.get(typed, typed)
    *modifiers, last = typed.lower().split("+")
    last = _SPELLINGS.get(last, last)
    known = _MODIFIERS.issuperset(modifiers) and (len(last) == 1 or last in _KEY_NAMES)
    return "+".join([*modifiers, last]) if known else ""


def _clashes(
    keys: Mapping[str, Key], defaults: Mapping[str, Key], together: Sequence[Sequence[str]]
) -> Iterator[tuple[str, str, str]]:
    """A changed action, its key, and what else has that key."""
    for names in together:
        owners = [(key, name) for name in names for key in keys[name].keys.split(",")]
        for key, name in owners:
            others = [other for taken, other in owners if taken == key and other != name] + ["a tab"] * (key in _TABS)
            if others and keys[name] != defaults[name]:
                yield name, key, others[0]


def recall(home: str) -> dict[str, str]:
    try:
        with open(os.path.join(home, _FILE_NAME), "rb") as file:
            return {name: str(value) for name, value in json.load(file).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def keep(home: str, **state: str) -> None:
    with suppress(OSError), AtomicFile(os.path.join(home, _FILE_NAME)) as file:
        file.write(json.dumps(recall(home) | state).encode())
