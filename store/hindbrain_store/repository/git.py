"""The one place that runs git. It only reads, within a time limit, and runs nothing that a repository configures."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_SETTINGS = (
    # These would run a program.
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "diff.submodule=short",
    "log.diffMerges=first-parent",
    "log.showSignature=false",
    "format.pretty=medium",
    "submodule.recurse=false",
    # These would change the output.
    "color.ui=false",
    "core.quotePath=false",
    "grep.column=false",
    "grep.lineNumber=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",  # Stops the lazy fetches of a git too old to know the next line.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_COMMANDS = {
    "blame": ("--no-textconv", "--ignore-revs-file=", "HEAD"),  # Of the working tree, it would run filters.
    "cat-file": (),
    "grep": ("--no-textconv", "--no-color"),
    "log": ("--no-textconv", "--no-ext-diff", "--no-color"),
    "ls-tree": (),
    "rev-list": (),
    "rev-parse": (),
}
"""Those that may be run, each with the arguments that keep it harmless."""
_NO_MATCH = 1
_COMMIT_MARK = "\x01"


class Commit(NamedTuple):
    id: str
    at: int
    """When it was authored, in milliseconds."""
    subject: str
    is_merge: bool = False


class FileChange(NamedTuple):
    path: str
    blob: str | None
    """What the file holds after the commit; None if the commit deleted it."""
    is_link: bool


class Git:
    """The repository whose checkout is `root`. All calls share `seconds`, so make one for each job.

    Without git, outside a repository and out of time, there is no answer and no error.
    """

    def __init__(self, root: str | Path, seconds: float = 5) -> None:
        self.root = Path(root)
        self.timed_out = False
        self._seconds = seconds
        is_checkout = self.root.is_absolute() and os.path.exists(self.root / ".git")
        self._program = shutil.which("git") if is_checkout else None

    def run(self, command: str, *arguments: str, given: bytes = b"") -> bytes | None:
        """What it printed, or None if it failed. Put `--` before paths, and `-e` before patterns."""
        guards = _COMMANDS[command]
        if not self._program or self.timed_out:
            return None
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        began = time.monotonic()
        try:
            finished = subprocess.run(
                [self._program, "--no-pager", "-C", str(self.root), *settings, command, *guards, *arguments],
                input=given,
                capture_output=True,
                env=inherited | _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(self.root.parent)},
                timeout=max(self._seconds, 0),
                check=False,
            )
        except subprocess.TimeoutExpired:
            self.timed_out = True
            return None
        except (OSError, ValueError):
            return None
        finally:
            self._seconds -= time.monotonic() - began
        found_nothing = command == "grep" and finished.returncode == _NO_MATCH
        return finished.stdout if finished.returncode == 0 or found_nothing else None

    def text(self, command: str, *arguments: str) -> str | None:
        printed = self.run(command, *arguments)
        return None if printed is None else printed.decode("utf-8", "replace")

    def head(self) -> str | None:
        """The id of the commit that is checked out."""
        printed = self.text("rev-parse", "--verify", "HEAD")
        return printed.strip() if printed else None

    def files(self, revision: str = "HEAD") -> list[str] | None:
        printed = self.text("ls-tree", "-r", "-z", "--name-only", revision)
        return None if printed is None else printed.split("\0")[:-1]

    def log(self, *options: str, paths: Sequence[str] = ()) -> list[tuple[Commit, list[FileChange]]] | None:
        """Commits, newest first, each with what it did to files. `paths` are taken literally."""
        shape = ("-z", "--raw", "--no-abbrev", "--no-renames", f"--format={_COMMIT_MARK}%H %at %P%n%s")
        printed = self.text("log", *shape, *options, "--", *(f":(literal){path}" for path in paths))
        if printed is None:
            return None
        commits: list[tuple[Commit, list[FileChange]]] = []
        fields = iter(printed.split("\0"))
        for field in fields:
            if field.startswith(_COMMIT_MARK):
                header, _, subject = field.removeprefix(_COMMIT_MARK).partition("\n")
                commit_id, seconds, parents = header.split(" ", 2)
                commits.append((Commit(commit_id, int(seconds or 0) * 1000, subject, " " in parents), []))
            elif field.strip():
                _, mode, _, blob, status = field.split()
                commits[-1][1].append(FileChange(next(fields), None if status == "D" else blob, mode == "120000"))
        return commits

    def blobs(self, names: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        """By id, or by `revision:path`. Those that are missing or larger than `max_bytes` are left out."""
        asked = [name for name in dict.fromkeys(names) if "\n" not in name]
        listing = self.run("cat-file", "--batch-check", given=_lines(asked)) if asked else None
        sizes = {}
        for name, line in zip(asked, (listing or b"").splitlines(), strict=False):
            *_, kind, size = line.split()
            if kind == b"blob" and size.isdigit() and int(size) <= max_bytes:
                sizes[name] = int(size)
        printed = self.run("cat-file", "--batch", given=_lines(sizes)) if sizes else None
        if not printed:
            return {}
        contents = {}
        place = 0
        for name, size_in_bytes in sizes.items():
            start = printed.index(b"\n", place) + 1
            contents[name] = printed[start : start + size_in_bytes]
            place = start + size_in_bytes + 1
        return contents


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode("utf-8", "replace")
