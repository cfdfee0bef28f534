"""Git's account of lines: those that a commit changed, and the commit behind each line of a file."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.repository.git import Git

_MOST_BYTES = 2 * 1024 * 1024
_PATCH = ("--patch", "--unified=0", "--find-renames", "--first-parent", "-m", "--src-prefix=a/", "--dst-prefix=b/")
_BLAMED = re.compile(r"([0-9a-f]{40,64}) \d+ (\d+)")


class NotTextError(InvalidInputError):
    """The file has no lines to speak of."""


class Revision(NamedTuple):
    """A commit; or, with no id, what is not committed yet. Times are in milliseconds."""

    id: str | None
    subject: str
    authored_at: int
    committed_at: int


@dataclass
class FileDiff:
    path: str
    former_path: str
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


class Line(NamedTuple):
    number: int
    text: str
    revision: Revision
    path: str
    """What the file was called in that revision."""


def read_commit(git: Git, name: str) -> tuple[Revision, list[FileDiff]] | None:
    """A merge's changes are those that it brought to its first parent."""
    shape = "--format=%H %at %ct %s"
    printed = git.text("log", "-1", shape, *_PATCH, "--end-of-options", f"{name}^{{commit}}", "--")
    if not printed:
        return None
    header, *patch = printed.split("\n")
    commit_id, authored, committed, subject = header.split(" ", 3)
    return Revision(commit_id, subject, _millis(authored), _millis(committed)), _file_diffs(patch)


def _millis(seconds: str) -> int:
    return int(seconds) * 1000 if seconds.isdigit() else 0


def _file_diffs(patch: Sequence[str]) -> list[FileDiff]:
    diffs: list[FileDiff] = []
    former_path = ""
    in_header = True
    for line in patch:
        if line.startswith("diff --git "):
            in_header = True
        elif in_header and line.startswith("--- "):
            former_path = _path_in_header(line)
        elif in_header and line.startswith("+++ "):
            path = _path_in_header(line)
            diffs.append(FileDiff(path or former_path, former_path or path))
            in_header = False
        elif not in_header and line.startswith("+"):
            diffs[-1].added.append(line[1:])
        elif not in_header and line.startswith("-"):
            diffs[-1].removed.append(line[1:])
    return diffs


def _path_in_header(line: str) -> str:
    path = _unquoted(line[4:].removesuffix("\t"))
    return "" if path == "/dev/null" else path[2:]


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode("utf-8", "replace")


def read_file(git: Git, path: str) -> list[str]:
    """The lines of a file in the checkout, numbered as git and editors number them."""
    file = git.root / path
    try:
        if not file.is_file() or not file.resolve().is_relative_to(git.root.resolve()):
            raise InvalidInputError(f"{path} is not a file in this repository")
        with file.open("rb") as opened:
            content = opened.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}") from error
    if len(content) > _MOST_BYTES or b"\0" in content:
        raise NotTextError(f"{path} is binary or too large to trace")
    return _split(content)


def _split(content: bytes) -> list[str]:
    text = content.decode("utf-8", "replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def blame_lines(git: Git, path: str, texts: Sequence[str], wanted: range, now: int) -> list[Line]:
    """The `wanted` lines of `texts`, the file as it stands.

    Git would run the repository's filters to blame that, so HEAD is blamed and the two are lined up here.
    """
    blob = git.run("cat-file", "blob", f"HEAD:{path}")
    at_head = _numbers_at_head(_split(blob or b""), texts)
    committed = [at_head[number] for number in wanted if number in at_head]
    origins = dict(_origins(git, path, min(committed), max(committed))) if committed else {}
    uncommitted = (Revision(None, "", now, now), path)
    return [Line(number, texts[number - 1], *origins.get(at_head.get(number, 0), uncommitted)) for number in wanted]


def _numbers_at_head(committed: Sequence[str], present: Sequence[str]) -> dict[int, int]:
    if committed == present:
        return {number: number for number in range(1, len(present) + 1)}
    blocks = SequenceMatcher(None, committed, present).get_matching_blocks()
    return {block.b + step: block.a + step for block in blocks for step in range(1, block.size + 1)}


def _origins(git: Git, path: str, first: int, last: int) -> Iterator[tuple[int, tuple[Revision, str]]]:
    printed = git.text("blame", "--porcelain", f"-L{first},{last}", "--", path)
    if printed is None:
        raise InvalidInputError(f"git could not blame {path}" + (" in time" if git.timed_out else ""))
    details: dict[str, dict[str, str]] = {}
    commit_id = ""
    number = 0
    for line in printed.split("\n"):
        if line.startswith("\t"):
            known = details[commit_id]
            times = (_millis(known["author-time"]), _millis(known["committer-time"]))
            yield number, (Revision(commit_id, known["summary"], *times), _unquoted(known["filename"]))
        elif blamed := _BLAMED.match(line):
            commit_id = blamed[1]
            number = int(blamed[2])
        else:
            name, _, value = line.partition(" ")
            details.setdefault(commit_id, {})[name] = value
