"""Which project a folder belongs to: its repository's main checkout, else the folder itself."""

import os

from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import storable

# Folders of worktrees that lie inside their repository or beside it.
_NEARBY = ("/.claude/worktrees/", "/.worktrees/", "/.trees/", ".worktrees/", "-worktrees/")
# Folders that hold the worktrees of many repositories, and how many names below them tell one from another.
_POOLS = {
    "/.claude-worktrees/": 1,
    "/git-worktrees/": 1,
    "/.git-worktrees/": 1,
    "/.cursor/worktrees/": 1,
    "/conductor/workspaces/": 1,
    "/.codex/worktrees/": 2,
}
_MAX_FILE_CHARACTERS = 1_000_000

UNLINKED = "unlinked:"
"""Begins the name of a project whose source gives no path."""


def project_of(folder: str) -> str:
    if is_windows_path(folder):  # Terminals and editors spell these differently.
        folder = folder[0].upper() + folder[1:].replace("/", "\\")
    if not os.path.isabs(folder):
        return guess_repository(folder) or folder.rstrip("/\\") or folder
    folder = os.path.realpath(folder)
    top = top_of(folder)
    # A worktree that is gone must not fall to some other repository that happens to lie above it.
    if not (top and os.path.isdir(folder)):
        folder = guess_repository(folder, below=top or "") or folder
    return storable(main_checkout(folder) or folder)


def path_in_project(path: str, project: str, folder: str = "") -> str | None:
    """A file's path from the top of its checkout, for a session launched in `folder`. None if it lies outside."""
    path = path.replace("\\", "/")
    project = project.replace("\\", "/")
    if not path.startswith("/") and not is_windows_path(path):
        return path.removeprefix("./")
    for marker in _NEARBY:
        if path.startswith(project + marker):
            return path.removeprefix(project + marker).partition("/")[2]
    for top in (project, folder.replace("\\", "/")):
        if top and path.startswith(f"{top}/"):
            return path.removeprefix(f"{top}/")
    return None


def project_name(project: str) -> str:
    return project.removeprefix(UNLINKED).replace("\\", "/").rpartition("/")[2] or project


def distinct_name(project: str, others: list[str]) -> str:
    """Its name, after the nearest folder above it that none of its namesakes among `others` is in."""
    name = project_name(project)
    namesakes = [other for other in others if other != project and project_name(other) == name]
    if not namesakes:
        return name
    own = _folders_above(project)
    theirs = [_folders_above(other) for other in namesakes]
    for height, folder in enumerate(reversed(own)):
        if folder and not any(folder in folders for folders in theirs):
            return f"{folder}/…/{name}" if height else f"{folder}/{name}"
    return "/".join([*own, name])


def _folders_above(project: str) -> list[str]:
    return project.removeprefix(UNLINKED).replace("\\", "/").split("/")[:-1]


def remote_of(project: str) -> str:
    """The checkout's `origin`, or else its first remote, as `plain_remote` gives it."""
    urls: dict[str, str] = {}
    for section, name, value in git_settings(git_folder(project) or project):
        if section.startswith("[remote ") and name == "url":
            urls.setdefault(section, value)
    return plain_remote(urls.get('[remote "origin"]') or next(iter(urls.values()), ""))


def plain_remote(url: str) -> str:
    """`host/owner/name`: the same for SSH and HTTPS, and without any user name or token. Empty for a local path."""
    _, is_url, rest = url.partition("://")
    host, _, path = rest.partition("/") if is_url else url.partition(":")
    host = host.rpartition("@")[2].partition(":")[0]
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    if len(host) <= 1 or not path or "/" in host or "@" in path:
        return ""
    return f"{host}/{path}".lower()


def is_windows_path(path: str) -> bool:
    return (path[:1].isalpha() and path[1:3] in (":", ":\\", ":/")) or path.startswith("\\\\")


def main_checkout(folder: str) -> str | None:
    """None if `folder` is in no repository. A submodule is a repository of its own."""
    top = top_of(folder)
    return _owner(top) if top else None


def top_of(folder: str) -> str | None:
    """The nearest checkout or bare repository at or above `folder`."""
    # A dotfiles repository in the home folder would otherwise swallow every project below it.
    home = os.path.realpath(absolute("~"))
    while folder != home and os.path.dirname(folder) != folder:
        if os.path.exists(os.path.join(folder, ".git")) or is_git_folder(folder):
            return folder
        folder = os.path.dirname(folder)
    return None


def branch_in(folder: str) -> str:
    """The branch that is checked out there; empty if there is none."""
    top = top_of(folder)
    head = _read(os.path.join(git_folder(top) or top, "HEAD")).strip() if top else ""
    prefix = "ref: refs/heads/"
    return storable(head.removeprefix(prefix)) if head.startswith(prefix) else ""


def is_git_folder(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))


def git_folder(checkout: str) -> str | None:
    """Its `.git` folder, or the one that its `.git` file points to."""
    marker = os.path.join(checkout, ".git")
    if os.path.isdir(marker):
        return os.path.realpath(marker)
    line = _read(marker).partition("\n")[0]
    if not line.startswith("gitdir:"):
        return None
    return os.path.realpath(os.path.join(checkout, line.removeprefix("gitdir:").strip()))


def git_settings(repository: str) -> list[tuple[str, str, str]]:
    """The section, name and value of each line in a git folder's `config`."""
    section = ""
    found = []
    for line in map(str.strip, _read(os.path.join(repository, "config")).splitlines()):
        if line.startswith("["):
            section = line
        else:
            name, _, value = line.partition("=")
            found.append((section, name.strip(), value.strip().strip('"')))
    return found


def _owner(top: str) -> str:
    own = git_folder(top)
    if not own:
        return _checkout_of(top) if is_git_folder(top) else top
    common = _common_folder(own)
    if common:
        own = common
        top = _checkout_of(common)
    # Each worktree of a repository has its own copy of a submodule; they all stand for the main checkout's.
    if "/modules/" in own.replace("\\", "/").partition("/worktrees/")[2]:
        outer = top_of(os.path.dirname(top))
        outer_git = git_folder(outer) if outer else None
        if outer and outer_git and own.startswith(outer_git + os.sep):
            return os.path.join(_owner(outer), os.path.relpath(top, outer))
    return top


def _common_folder(own: str) -> str | None:
    """The repository's git folder, if `own` is a worktree's."""
    pointer = _read(os.path.join(own, "commondir")).strip()
    if pointer:
        return os.path.realpath(os.path.join(own, pointer))
    common, name = os.path.split(os.path.dirname(own))
    return common if name == "worktrees" and not is_git_folder(own) else None


def _checkout_of(repository: str) -> str:
    """The git folder itself, if it is bare or does not say where its checkout is."""
    parent, name = os.path.split(repository)
    if name in (".git", ".bare") or git_folder(parent) == repository:
        return parent
    for section, setting, value in git_settings(repository):
        if section == "[core]" and setting == "worktree":
            return os.path.realpath(os.path.join(repository, value))
    return repository


def guess_repository(folder: str, below: str = "") -> str | None:
    """By the usual places for worktrees, looking only at the part of the path after `below`.

    Where a place is shared by repositories, the answer is a folder in it that stands for just one of them.
    """
    slashed = folder.replace("\\", "/") + "/"
    for pool, names in _POOLS.items():
        start = slashed.find(pool, len(below))
        if start >= 0:
            return _in_pool(folder, start + len(pool), names)
    for marker in _NEARBY:
        start = slashed.find(marker, len(below))
        if start <= 0 or (start + len(marker) == len(slashed) and not marker.startswith("/")):
            continue
        repository = folder[:start]
        is_plain_folder = os.path.isdir(repository) and not top_of(repository) and marker != _NEARBY[0]
        if is_plain_folder or _is_home(slashed[:start]):
            return _in_pool(folder, start + len(marker), 1)
        return repository
    return None


def _in_pool(folder: str, start: int, names: int) -> str:
    parts = folder[start:].replace("\\", "/").split("/")
    group = folder[: start + len("/".join(parts[:names]))].rstrip("/\\")
    if len(parts) <= names or not os.path.isdir(group):
        return group
    # Two repositories of one name share a group, so a neighbour's repository must know this worktree too.
    name = parts[names]
    traces = (f"worktrees/{name}", f"refs/heads/{name}", f"refs/heads/claude/{name}")
    owners = set()
    for neighbour in _folders_in(group):
        own = git_folder(neighbour)
        common = _common_folder(own) if own else None
        if common and any(os.path.exists(os.path.join(common, trace)) for trace in traces):
            owners.add(_owner(neighbour))
    return owners.pop() if len(owners) == 1 else group


def _is_home(slashed: str) -> bool:
    """This machine's or another's."""
    names = slashed.split("/")[1:]
    if names == ["root"] or (len(names) == 2 and names[0].lower() in ("home", "users")):
        return True
    return slashed == os.path.realpath(absolute("~")).replace("\\", "/")


def _folders_in(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(_MAX_FILE_CHARACTERS).replace("\0", "")
    except OSError:
        return ""
