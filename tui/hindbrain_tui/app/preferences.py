"""The app's themes, the keys chosen in `config.toml`, and what the app remembers between runs."""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from textual.keys import Keys
from textual.theme import Theme

from hindbrain_store.base.paths import AtomicFile
from hindbrain_store.browsing import Browser
from hindbrain_tui.app.keys import SHOWN_AS, Key

DARK = Theme(
    name="hindbrain-dark",
    primary="#7aa2f7",
    secondary="#bb9af7",
    accent="#56c8d8",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
    foreground="#d5daf0",
    background="#16181f",
    surface="#1d2029",
    panel="#262a37",
)
LIGHT = Theme(
    name="hindbrain-light",
    primary="#2757c4",
    secondary="#7b3fc4",
    accent="#0b7285",
    success="#2b7a2b",
    warning="#96600a",
    error="#c42847",
    foreground="#22252e",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e4e1d8",
    dark=False,
)

_FILE_NAME = "app.json"
_SPLIT = "split."
_SHARES = frozenset(map(str, range(10, 91)))
_SPELLINGS = {shown: name for name, shown in SHOWN_AS.items()} | {",": "comma"}
_KEEP_THEIR_KEYS = frozenset({"down", "up", "open", "back", "undo", "help", "quit"})
_MODIFIERS = frozenset({"ctrl", "alt", "shift", "meta", "super"})
_KEY_NAMES = frozenset({"comma", *(key.value for key in Keys)})


def rebound(
    defaults: Mapping[str, Key],
    chosen: Mapping[str, object],
    together: Sequence[Sequence[str]],
    tab_keys: Sequence[str],
) -> tuple[dict[str, Key], list[str]]:
    """The keys with the person's choices in place, and a warning for each choice that cannot be used.

    Each list in `together` names the actions of one tab, which cannot share a key. A choice wins over a default, so
    that a new action never takes a person's key; only the few actions that nobody can do without keep theirs.
    """
    keys = dict(defaults)
    warnings: list[str] = []
    if not chosen:
        return keys, warnings

    def is_refused(clash: tuple[str, str, str]) -> bool:
        other = clash[2]
        return other not in keys or other in _KEEP_THEIR_KEYS or keys[other] != defaults[other]

    for name, value in chosen.items():
        spelt = [_key_name(key) for key in _listed(value)]
        if name not in keys:
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, keys, 1))
            warnings.append(f"config.toml: there is no action {name!r}{hint}")
        elif not spelt or not all(spelt):
            warnings.append(f'config.toml: keys.{name} should name a key, such as "D" or "ctrl+x", so it is ignored')
        else:
            keys[name] = keys[name]._replace(keys=",".join(spelt))
    while clash := next(filter(is_refused, _clashes(keys, defaults, together, tab_keys)), None):
        name, key, other = clash
        warnings.append(f"config.toml: keys.{name} is ignored, because {key} is the key for {other}")
        keys[name] = defaults[name]
    for _, key, other in list(_clashes(keys, defaults, together, tab_keys)):
        keys[other] = keys[other]._replace(keys=",".join(each for each in keys[other].keys.split(",") if each != key))
    return keys, warnings


def _listed(value: object) -> list[str]:
    if isinstance(value, str):
        value = value.split(",")
    if isinstance(value, list):
        return [str(key).strip() for key in value]
    return []


def _key_name(typed: str) -> str:
    """As Textual spells it; empty if it is no key."""
    if len(typed) == 1:
        return _SPELLINGS.get(typed, typed)
    *modifiers, last = typed.lower().split("+")
    last = _SPELLINGS.get(last, last)
    known = _MODIFIERS.issuperset(modifiers) and (len(last) == 1 or last in _KEY_NAMES)
    return "+".join([*modifiers, last]) if known else ""


def _clashes(
    keys: Mapping[str, Key], defaults: Mapping[str, Key], together: Sequence[Sequence[str]], tab_keys: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """A changed action, its key, and what else has that key."""
    for names in together:
        owners = [(key, name) for name in names for key in keys[name].keys.split(",")]
        for key, name in owners:
            others = [other for taken, other in owners if taken == key and other != name]
            if key in tab_keys:
                others.append("a tab")
            if keys[name] != defaults[name]:
                yield from ((name, key, other) for other in others)


def recall(home: str) -> dict[str, str]:
    try:
        with open(os.path.join(home, _FILE_NAME), "rb") as file:
            return {name: str(value) for name, value in json.load(file).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def keep(home: str, **state: str) -> None:
    with suppress(OSError), AtomicFile(os.path.join(home, _FILE_NAME)) as file:
        file.write(json.dumps(recall(home) | state).encode())


def first_theme(browser: Browser, available: Collection[str]) -> tuple[str, list[str]]:
    """The one last chosen in the app, unless the setting has changed since; and a warning if that names no theme."""
    wanted = browser.settings.theme
    last = recall(browser.home)
    chosen = [last.get("theme", "")] if last.get("theme_setting") == wanted else []
    for name in (*chosen, wanted, f"hindbrain-{wanted}"):
        if name in available:
            return name, []
    return DARK.name, [f"config.toml: there is no theme {wanted!r}; ctrl+p lists them"]


def keep_theme(browser: Browser, name: str) -> None:
    keep(browser.home, theme=name, theme_setting=browser.settings.theme)


def kept_splits(splits: Mapping[str, int]) -> dict[str, str]:
    return {f"{_SPLIT}{name}": str(share) for name, share in splits.items()}


def splits_in(state: Mapping[str, str]) -> dict[str, int]:
    return {
        name.removeprefix(_SPLIT): int(share)
        for name, share in state.items()
        if name.startswith(_SPLIT) and share in _SHARES
    }
