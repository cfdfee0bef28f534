"""The telling words and files of a prompt, and whether it sets a task. The index of stretches stores their hashes."""

import re
from binascii import crc32

from hindbrain_store.english.words import stem, stems_in

FEWEST_STEMS = 2
_NEW_SUBJECT_STEMS = 6
_MOST_SHARED = 0.35
_READ_CHARACTERS = 3_000
_MOST_NAMED = 30
_JOINT = r"(?<=[a-z])(?=[A-Z])|_"
_FILE_NAME = r"[\w./@\[\]-]{1,200}\.[A-Za-z]\w{0,7}\b"
# What is asked for at the end of any task, and so says nothing of which task it is.
_CHORES = frozenset(
    map(stem, "branch commit committed create git main master merge open pr proceed pull push rebase request".split())
)


def telling_stems(text: str) -> list[str]:
    """Of the opening of `text`. An identifier gives itself and its parts; "commit this" gives nothing."""
    opening = text[:_READ_CHARACTERS]
    stems = dict.fromkeys([*stems_in(opening), *stems_in(re.sub(_JOINT, " ", opening))])
    return [each for each in stems if each not in _CHORES and (len(each) > 2 or not each.isdigit())]


def changes_subject(stems: list[str], before: set[str] | str) -> bool:
    """`before` is the talk that led up to it, as its stems or in lower case."""
    shared = sum(each in before for each in stems)
    return len(stems) >= _NEW_SUBJECT_STEMS and shared < _MOST_SHARED * len(stems)


def named_files(text: str) -> list[str]:
    """Each by its name and, if that is given, its folder."""
    words = (word for word in text[: 10 * _READ_CHARACTERS].split() if "." in word[:-1])
    names = (name for word in words for name in re.findall(_FILE_NAME, word[:300]))
    return list(dict.fromkeys(file_endings(name.lstrip("@./"))[-1] for name in names))[:_MOST_NAMED]


def file_endings(path: str) -> list[str]:
    """The ways in which `named_files` may give it."""
    parts = path.lower().split("/")
    return list(dict.fromkeys([parts[-1], "/".join(parts[-2:])]))


def word_term(word: str) -> int:
    return crc32(word.encode("utf-8", "replace")) >> 1


def file_term(ending: str) -> int:
    return word_term(f"/{ending}")


def path_term(path: str) -> int:
    """For the whole of a path from the top of the checkout."""
    return word_term(f"//{path}")
