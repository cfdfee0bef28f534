"""Whether a branch's work has reached the main line."""

import re
from collections.abc import Sequence

from hindbrain_store.repository.git import Git

MAIN_LINES = ("origin/HEAD", "main", "master")
_MOST_COMMITS = "--max-count=5000"
_MERGE = re.compile(r"Merge (?:pull request #\d+ from [^/ ]+/|branch ')([^' ]+)")
_PULL_REQUEST = re.compile(r" \(#\d+\)$")


def branch_tips(git: Git) -> dict[str, str]:
    """The commit at each local and remote branch, by its name."""
    printed = git.text("rev-parse", "--branches", "--remotes", "--symbolic", "--branches", "--remotes") or ""
    listed = printed.split()
    half = len(listed) // 2
    return dict(zip(listed[half:], listed[:half], strict=False))


class MainLine:
    """Read once, and asked about any number of branches."""

    def __init__(self, git: Git) -> None:
        self._merged_at: dict[str, int] = {}
        self._landed_at: dict[str, int] = {}
        self._ahead: set[str] = set()
        tips = branch_tips(git)
        main_tips = [tips[name] for name in MAIN_LINES if name in tips]
        self._names = {"main", "master"}
        if "origin/HEAD" in tips:
            default = git.text("rev-parse", "--abbrev-ref", "origin/HEAD") or ""
            self._names.add(default.strip().removeprefix("origin/"))
        if main_tips:
            self._read_log(git.text("log", "--format=%ct %s", _MOST_COMMITS, *main_tips, "--") or "")
            unmerged = set((git.text("rev-list", _MOST_COMMITS, "--branches", "--not", *main_tips) or "").split())
            self._ahead = {name for name, tip in tips.items() if tip in unmerged}

    def _read_log(self, printed: str) -> None:
        for line in reversed(printed.split("\n")[:-1]):
            seconds, _, subject = line.partition(" ")
            at = int(seconds) * 1000 if seconds.isdigit() else 0
            self._landed_at[_PULL_REQUEST.sub("", subject)] = at
            merge = _MERGE.match(subject)
            if merge:
                self._merged_at[merge[1]] = at

    def has_merged(self, branch: str, since: int, subjects: Sequence[str]) -> bool | None:
        """For work begun at `since`, in milliseconds. None on the main line itself, and if it cannot be told.

        A merged branch is often squashed and deleted, so the `subjects` of its last commit and pull request count too.
        """
        if branch in self._names:
            return None
        times = [self._merged_at.get(branch, 0), *(self._landed_at.get(subject, 0) for subject in subjects)]
        if max(times) >= since - 1000:  # Git keeps whole seconds.
            return True
        return False if branch in self._ahead else None
