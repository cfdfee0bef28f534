"""What changed between the failing and the working form of a command."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from hindbrain_store.lessons.commands import QUOTING, Part, is_check, is_utility, job_of, only_looks

_SLIP = 2
"""Letters by which two names may differ and still be one name."""


class Variant(NamedTuple):
    failed: Part
    worked: Part
    change: str
    """The same for the same change, whatever else the two commands hold."""
    blamed: bool = False
    """Whether the error names what was changed."""
    advice: str = ""
    """The change alone, if it can be said without the rest of the command."""


def as_variant(failed: Part, other: Part, error: str) -> Variant | None:
    """None unless `other` is the same job asked for another way. The same command on another target is not."""
    if _quotes_a_pattern(failed, other, error):
        return Variant(failed, other, QUOTING, blamed=True, advice=QUOTING)
    word = _blamed(failed, other, error)
    if word:
        return Variant(failed, other, f"without {word}", blamed=True, advice=_advice(word, failed, other))
    if is_utility(failed) or is_utility(other) or only_looks(other) != only_looks(failed):
        return None
    if job_of(failed) == job_of(other) and failed[0] == other[0]:
        change = _respelling(failed, other, error) or _other_options(failed, other)
    else:
        change = _other_runner(failed, other)
    return Variant(failed, other, re.sub(r"\d+", "0", change)) if change else None


def _quotes_a_pattern(failed: Part, other: Part, error: str) -> bool:
    unquoted = [re.sub(r"['\"\\]", "", word) for word in other if word not in failed]
    return any(word in unquoted and word in error and re.search(r"[*?[]", word) for word in failed)


def _advice(blamed: str, failed: Part, other: Part) -> str:
    if not _is_optional(blamed, failed):
        return ""
    added = _options(other) - _options(failed) - {"--"}
    if blamed.startswith("-") and len(added) == 1 and _operands(failed) == _operands(other):
        return f"use `{added.pop()}` in place of `{blamed}`"
    return f"leave out `{blamed}`"


def _blamed(failed: Part, other: Part, error: str) -> str:
    kept = _items(other)
    for item in _items(failed):
        if item in kept or not re.fullmatch(r"-*[A-Za-z][\w:-]+", item):
            continue
        if not re.search(rf"(?<![\w/.-]){re.escape(item)}(?![\w/-]|\.\w)", error):
            continue
        if _is_optional(item, failed):
            if job_of(failed) == job_of(other):
                return item
        elif item in job_of(failed) and not is_utility(failed) and _is_renamed(item, failed, other):
            return item
    return ""


def _is_optional(item: str, part: Part) -> bool:
    """An option, or one of a list."""
    return item.startswith("-") or item not in part


def _is_renamed(name: str, failed: Part, other: Part) -> bool:
    changed = [new for old, new in zip(failed, other, strict=False) if old != new]
    if len(failed) != len(other) or len(changed) != 1:
        return False
    if name == failed[0] and len(failed) > 1:
        return True
    return OSA.distance(name, changed[0]) <= _SLIP or bool(_pieces(name) & _pieces(changed[0]))


def _respelling(failed: Part, other: Part, error: str) -> str:
    """An argument was quoted, or an address was put in another shape."""
    for old in failed:
        for new in other:
            if old in other or new in failed:
                continue
            if new in (f"'{old}'", f'"{old}"'):
                return "quoted"
            is_address = old.count("/") > 1 and old.rpartition("/")[2] == new.rpartition("/")[2]
            is_lost_file = old.rpartition("/")[2] in error or new.endswith(old)
            if is_address and not is_lost_file and _pieces(old) <= _pieces(new):
                return new
    return ""


def _other_options(failed: Part, other: Part) -> str:
    """A check that passes with other options has most likely checked less."""
    if _operands(failed) != _operands(other) or is_check(failed):
        return ""
    return " ".join(sorted(_options(failed) ^ _options(other)))


def _other_runner(failed: Part, other: Part) -> str:
    """What starts the command changed, and what it works on did not."""
    if only_looks(failed) or {"install", "add"} & (set(other) - set(failed)):  # Installing is a step towards it.
        return ""
    wrapped = other[-len(failed) :] == failed or (len(other) > 1 and failed[-len(other) :] == other)
    swapped = len(job_of(failed)) > 1 and failed[1:] == other[1:]
    related = any(word in other for word in _operands(failed)[:2] if word not in _targets(failed))
    same_targets = bool(_targets(failed)) and _targets(failed) == _targets(other)
    if wrapped or swapped or (related and same_targets):
        return " ".join((other[0], *job_of(other)[:2]))
    return ""


def _items(part: Part) -> list[str]:
    return [item for word in part for item in re.split(r"[,=]", word)]


def _pieces(word: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", word))


def _options(part: Part) -> set[str]:
    return {word for word in part if word.startswith("-")}


def _operands(part: Part) -> list[str]:
    return [word for word in part if not word.startswith("-")]


def _targets(part: Part) -> list[str]:
    """The files that it works on."""
    return [word for word in _operands(part)[1:] if re.search(r"\w[/.]\w", word) and not word.startswith("/dev/")]
