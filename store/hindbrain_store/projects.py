"""Which project a folder belongs to: its repository's main checkout, else the folder itself."""

import os

from hindbrain_store.places import absolute

# Where tools usually put worktrees, for folders that are no longer on disk.
_WORKTREE_MARKERS = ("/.claude/worktrees/", "/.worktrees/", "/.trees/", ".worktrees/", "-worktrees/")
UNLINKED = "unlinked:"


def project_of(folder: str) -> str:
    if os.path.isabs(folder):
        folder = os.path.realpath(folder)
        if checkout := _main_checkout(folder):
            return checkout
    slashed = folder.replace("\\", "/")
    for marker in _WORKTREE_MARKERS:
        if (cut := slashed.find(marker)) > 0:
            return folder[:cut]
    return folder.rstrip("/\\") or folder


def project_name(project: str) -> str:
    return project.removeprefix(UNLINKED).replace("\\", "/").rpartition("/")[2] or project


def distinct_name(project: str, others: list[str]) -> str:
    """Its name, after the nearest folder above it that none of its namesakes among `others` is in."""
    name = project_name(project)
    if not (namesakes := [other for other in others if other != project and project_name(other) == name]):
        return name
    own, *theirs = (path.removeprefix(UNLINKED).replace("\\", "/").split("/")[:-1] for path in (project, *namesakes))
    for height, folder in enumerate(reversed(own)):
        if folder and not any(folder in folders for folders in theirs):
            return f"{folder}/{'…/' * bool(height)}{name}"
    return "/".join([*own, name])


def is_excluded(patterns: tuple[str, ...], *folders: str) -> bool:
    """Whether any of `folders` is, or lies under, a folder or glob in `patterns`."""
    if not patterns:
        return False
    from fnmatch import fnmatch

    roots = [os.path.expanduser(pattern).rstrip("/\\") for pattern in patterns if pattern]
    # A source that gives only a folder's name may be any folder of that name.
    roots += [UNLINKED + name for root in roots if (name := os.path.basename(root)) != "*"]
    roots += [os.path.realpath(root) for root in roots if os.path.isabs(root)]
    return any(
        (folder + os.sep).startswith(root + os.sep) or fnmatch(folder, root) or fnmatch(folder, f"{root}{os.sep}*")
        for folder in folders
        for root in roots
    )


def remote_of(project: str) -> str:
    """The checkout's `origin`, or else its first remote, as `plain_remote` gives it."""
    try:
        with open(os.path.join(project, ".git", "config"), encoding="utf-8-sig", errors="replace") as file:
            lines = [line.strip() for line in file]
    except (OSError, ValueError):
        return ""
    section, urls = "", dict[str, str]()
    for line in lines:
        name, _, value = line.partition("=")
        section = line if line.startswith("[") else section
        if section.startswith("[remote ") and name.strip() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return plain_remote(urls.get('[remote "origin"]') or next(iter(urls.values()), ""))


def plain_remote(url: str) -> str:
    """`host/owner/name`: the same for SSH and HTTPS, and without any user name or token. Empty for a local path."""
    _, is_url, rest = url.partition("://")
    host, _, path = rest.partition("/") if is_url else url.partition(":")
    host = host.rpartition("@")[2].partition(":")[0]
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower() if len(host) > 1 and path and "/" not in host and "@" not in path else ""


def _main_checkout(folder: str) -> str | None:
    # A dotfiles repository in the home folder would otherwise swallow every project below it.
    home = os.path.realpath(absolute("~"))
    while folder != home and (parent := os.path.dirname(folder)) != folder:
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return folder
        if os.path.isfile(marker):
            return _worktree_owner(marker) or folder
        folder = parent
    return None


def _worktree_owner(marker: str) -> str | None:
    """The checkout that a `.git` file points back to; None for a submodule, which is its own project."""
    try:
        with open(marker, encoding="utf-8", errors="replace") as file:
            target = file.readline(4096).removeprefix("gitdir:").strip()
    except OSError:
        return None
    worktrees = os.path.dirname(os.path.realpath(os.path.join(os.path.dirname(marker), target)))
    common, name = os.path.split(worktrees)
    if name != "worktrees":
        return None
    return os.path.dirname(common) if os.path.basename(common) in (".git", ".bare") else common
