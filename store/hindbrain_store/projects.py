"""Which project a folder belongs to: its repository's main checkout, else the folder itself."""

import os

from hindbrain_store.checkouts import git_folder, git_settings, guess_repository, is_windows_path, main_checkout, top_of
from hindbrain_store.privacy.exclusions import UNLINKED as UNLINKED
from hindbrain_store.privacy.exclusions import is_excluded as is_excluded
from hindbrain_store.text import storable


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
    return f"{host}/{path}".lower() if len(host) > 1 and path and "/" not in host and "@" not in path else ""
