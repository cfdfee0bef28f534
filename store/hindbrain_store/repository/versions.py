"""What a few files of a repository held, commit by commit."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hindbrain_store.base.text import decode
from hindbrain_store.repository.git import Commit, FileChange, Git

Files = dict[str, str]
"""The blob at each path."""

_MAX_BLOB_BYTES = 256_000
_MAX_MERGED_COMMITS = 20


class Version(NamedTuple):
    commit: Commit
    files: Files


class FileHistory:
    """The latest versions of `paths` on the branch that is checked out. A merge is one step."""

    def __init__(self, git: Git, paths: Sequence[str], most: int) -> None:
        self._git = git
        self._paths = paths
        self._texts: dict[str, str | None] = {}
        self._merged: dict[str, list[Version]] = {}
        log = git.log("--first-parent", "-m", paths=paths) if paths else None
        versions = _versions(log or [], {})
        self.versions = versions[-most:]
        """Oldest first."""
        self.is_whole = len(versions) <= most and not (git.root / ".git/shallow").exists()
        """Otherwise the first version's commit did not write all that is in it."""

    def load(self, blobs: Iterable[str]) -> None:
        """Fetches many at once, for `text`."""
        wanted = [blob for blob in blobs if blob not in self._texts]
        contents = self._git.blobs(wanted, _MAX_BLOB_BYTES)
        for blob in wanted:
            self._texts[blob] = decode(contents[blob]).replace("\r\n", "\n") if blob in contents else None

    def text(self, blob: str) -> str | None:
        """None if it is too large, or a partial clone lacks it."""
        self.load([blob])
        return self._texts[blob]

    def author_of(self, version: Version, is_done: Callable[[Files], bool]) -> Commit:
        """The commit that made one of the version's changes: of a merge, the first merged one that has it done."""
        commit = version.commit
        if not commit.is_merge:
            return commit
        if commit.id not in self._merged:
            log = self._git.log("--no-merges", f"{commit.id}^..{commit.id}", paths=self._paths) or []
            place = self.versions.index(version)
            is_worth_reading = place and len(log) <= _MAX_MERGED_COMMITS
            self._merged[commit.id] = _versions(log, self.versions[place - 1].files) if is_worth_reading else []
        return next((step.commit for step in self._merged[commit.id] if is_done(step.files)), commit)


def _versions(log: list[tuple[Commit, list[FileChange]]], files: Files) -> list[Version]:
    versions = []
    for commit, changes in reversed(log):
        files = dict(files)
        for change in changes:
            if change.blob and not change.is_link:
                files[change.path] = change.blob
            else:
                files.pop(change.path, None)
        versions.append(Version(commit, files))
    return versions
