"""Which paths and symbols a repository once had, and has lost.

That a name is missing says little: it may be an example, a library's, or yet to be made. That it was removed says more.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from hindbrain_store.repository.git import Commit, Git

_MAX_COMMITS = 3000
_SPACING = 1.6
"""Symbols are sought in earlier commits, each this many times further back than the last."""
_MIN_SYMBOL = 5
_NOT_PROSE = (":!*.md", ":!*.mdx", ":!*.txt", ":!*.rst", ":!*.jsonl", ":!*.lock", ":!*-lock.*")
_CODE = re.compile(r"`([^`\n]+)`")
_WORD = re.compile(r"[^\s`'\"()\[\],;|=]+")
_PATH = re.compile(r"(?:[\w.@-]+/)+[\w.-]*|[\w.-]*\w\.[a-z]{1,5}")
_SYMBOL = re.compile(r"(?<![\w/<{$*])[A-Za-z]\w*(?:[:-]\w+)*(?![\w/>}*])", re.ASCII)
_COMPOUND = re.compile(r"[a-z][A-Z]|[^\W_][_:-][^\W_]")
_PLAINLY_CODE = re.compile(r"[a-z]+[A-Z]\w*|\w+_\w+")


def names_in(text: str) -> list[str]:
    """What may be a path or a symbol. Outside code marks, only what cannot be a word or a product's name."""
    marked = " ".join(_CODE.findall(text))
    prose = _CODE.sub(" ", text)
    names = [*_paths(marked), *(path for path in _paths(prose) if "/" in path and "." in path)]
    symbols = [symbol for symbol in _SYMBOL.findall(marked) if _COMPOUND.search(symbol)]
    symbols += filter(_PLAINLY_CODE.fullmatch, _SYMBOL.findall(prose))
    stems = {name.partition(".")[0] for name in names if _is_file_name(name)}
    names += [symbol for symbol in symbols if len(symbol) >= _MIN_SYMBOL and symbol not in stems]
    return list(dict.fromkeys(names))


def moved_to(git: Git, path: str, commit: Commit) -> str:
    """Where the commit that removed a file or folder put one of the same name. Empty unless there is just one."""
    name = _as_part(posixpath.basename(path.rstrip("/")))
    places = set()
    for _, changes in git.log("-1", "--diff-filter=A", f"{commit.id}^!") or []:
        for change in changes:
            folder, found, _ = f"/{change.path}/".rpartition(name)
            if found:
                places.add(f"{folder}{name}".strip("/"))
    place = places.pop() if len(places) == 1 else ""
    if not place or not os.path.lexists(git.root / place):
        return ""
    return f"{place}/" if path.endswith("/") else place


def _paths(text: str) -> Iterator[str]:
    for word in _WORD.findall(text):
        path = word.rstrip(".:!?").removeprefix("./")
        if _PATH.fullmatch(path):
            yield path


def is_path(name: str) -> bool:
    return "/" in name or "." in name


def _is_file_name(name: str) -> bool:
    return "." in name and "/" not in name


def lost(git: Git, names: Iterable[str]) -> dict[str, Commit]:
    """Of `names`, those that are gone from the checkout, each with the commit that removed it.

    Ask about all names at once: the cost is that of a few searches, however many there are. The answer holds for as
    long as `git.head()` does, unless `git.timed_out`. The commit's subject has not been through the privacy filter.
    """
    wanted = set(names)
    paths = set(filter(is_path, wanted))
    symbols = set(filter(_SYMBOL.fullmatch, wanted))
    return _lost_paths(git, paths) | _lost_symbols(git, symbols)


def _lost_paths(git: Git, paths: set[str]) -> dict[str, Commit]:
    present = git.files() if paths else None
    if not present:
        return {}
    listing = "".join(f"/{file}/\n" for file in present)
    missing = {path for path in paths if _as_part(path) not in listing and not os.path.lexists(git.root / path)}
    deletions = git.log("--diff-filter=D", f"-{_MAX_COMMITS}") if missing else None
    found = {}
    for commit, changes in deletions or []:
        deleted = "".join(f"/{change.path}/\n" for change in changes)
        for path in [path for path in missing if _as_part(path) in deleted]:
            missing.remove(path)
            files = [change.path for change in changes if _as_part(path) in f"/{change.path}/"]
            # A file that git was told to ignore is still there.
            if not any(os.path.lexists(git.root / file) for file in files):
                found[path] = commit
    return found


def _as_part(path: str) -> str:
    """People name a file or folder by the end of its path."""
    return f"/{path.strip('/')}/"


def _lost_symbols(git: Git, symbols: set[str]) -> dict[str, Commit]:
    present = _holders(git, symbols, "--untracked") if symbols else None
    if present is None:
        return {}
    # A script or a package may be named by its file alone.
    listing = "\n".join(git.files() or [])
    missing = {symbol for symbol in symbols - present.keys() if symbol not in listing}
    revisions = git.text("rev-list", "--first-parent", f"-{_MAX_COMMITS}", "HEAD") if missing else None
    found = {}
    for revision in _samples((revisions or "").split()):
        holders = _holders(git, missing, revision) if missing else None
        for symbol, file in (holders or {}).items():
            missing.discard(symbol)
            removals = git.log("-1", f"-S{symbol}", f"{revision}..HEAD", paths=[file])
            if removals:
                found[symbol] = removals[0][0]
    return found


def _samples(revisions: list[str]) -> Iterator[str]:
    """Reading every commit would take seconds, so a symbol that lived briefly, long ago, is missed."""
    back = 1
    while back < len(revisions) - 1:
        yield revisions[back]
        back = int(back * _SPACING) + 1
    yield from revisions[1:][-1:]


def _holders(git: Git, symbols: Collection[str], where: str) -> dict[str, str] | None:
    """For each symbol that the code has, a file that has it. `where` is a revision, or an option of `git grep`."""
    pattern = "|".join(sorted(symbols, key=len, reverse=True))
    printed = git.text("grep", "-I", "-o", "-z", "-w", "-E", "-e", pattern, where, "--", *_NOT_PROSE)
    if printed is None:
        return None
    holders = {}
    for line in printed.split("\n"):
        file, _, match = line.removeprefix(f"{where}:").partition("\0")
        holders[match] = file
    # A match hides those inside it, as `test:unit:fast` does `test:unit`.
    return {symbol: file for match, file in holders.items() for symbol in symbols if symbol in match}
