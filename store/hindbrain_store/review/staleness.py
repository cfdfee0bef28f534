"""Facts that name a file, symbol, script or dependency that is gone, and pointers that dangle."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hindbrain_store.base.text import decode
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store
from hindbrain_store.english.likeness import wording_of
from hindbrain_store.memory_files.markdown import pointed_file
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.repository.git import Commit, Git
from hindbrain_store.repository.losses import is_path, lost, moved_to, names_in
from hindbrain_store.review.corrections import correction, is_instruction
from hindbrain_store.states import Action, FactOrigin, Finding

_SOURCE_ENDINGS = (
    "py js jsx ts tsx mjs go rs rb java kt swift c h cpp cs php ex exs erl sh sql md toml yaml yml json tf"
)
_PATH = re.compile(
    rf"(?<![\w/~.:*<{{$-])(?:\./)?((?:[\w.-]+/)*[\w-][\w.-]*\.(?:{'|'.join(_SOURCE_ENDINGS.split())}))(?![\w/*>}}-])"
)
_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun) run ([\w:.-]*\w)|`make ([a-z][\w-]*)")
_SKIPPED = {".git", "node_modules", ".venv", "venv", "__pycache__", "target"}
# A path to be made, an example, or one of another repository or package.
_NOT_OURS_YET = re.compile(
    r"(?i)\b(?:creat|generat|writ|output|todo|plan|add)\w*\b"
    r"|\b(?:e\.g|example|such as|like|style|new|import from|(?:other|backend|frontend|upstream|their) repo\w*)\b"
)
_ONE_POINT = 500
"""A longer text, in characters, says more than one missing name can outdate."""
_MAX_FILES = 200_000


class _Loss(NamedTuple):
    name: str
    reason: str
    at: int | None = None
    """When it went, if that is known."""
    new_name: str = ""
    is_symbol: bool = False


def stale_findings(store: Store, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    judged = [(fact, _judged_text(fact)) for fact in facts if _may_be_stale(fact, project)]
    texts = [text for _, text in judged]
    repository = _Repository(store, project, texts) if project and os.path.isdir(project) else None
    for fact, text in judged:
        losses = [loss for loss in repository.losses(text) if _misleads(fact, text, loss)] if repository else []
        if fact.origin == FactOrigin.INSTRUCTION_FILE:
            dated = [loss for loss in losses if loss.at is not None]
            proposals = (
                correction(store, fact, each.name, each.reason, Finding.STALE, each.new_name) for each in dated
            )
            yield from islice(filter(None, proposals), 1)
            continue
        reason = _dangling(fact) or next((loss.reason for loss in losses), "")
        if reason:
            yield Proposal(
                action=Action.REMOVE, finding=Finding.STALE, targets=[fact.id], reason=reason, project=project
            )


def lost_names(git: Git, facts: Sequence[Fact]) -> dict[str, str]:
    """By fact id, a path or symbol that it relies on and that a commit has removed."""
    texts = {fact.id: _judged_text(fact) for fact in facts}
    removed = lost(git, (name for text in texts.values() for name in names_in(text)))
    found: dict[str, str] = {}
    for fact in facts:
        for name in filter(removed.__contains__, names_in(texts[fact.id])):
            if _misleads(fact, texts[fact.id], _removal(name, name, removed[name])):
                found.setdefault(fact.id, name)
    return found


def _may_be_stale(fact: Fact, project: str | None) -> bool:
    if fact.origin == FactOrigin.INSTRUCTION_FILE:
        return is_instruction(fact, project)
    return not fact.pinned and fact.origin != FactOrigin.REPOSITORY


def _judged_text(fact: Fact) -> str:
    if fact.origin == FactOrigin.INSTRUCTION_FILE:
        return fact.evidence[0].quote
    # Retiring a topic file takes its body too, which may hold more than its description.
    is_topic = fact.origin == FactOrigin.MEMORY_FILE and not all(
        fact.text.endswith(each.quote) for each in fact.evidence
    )
    text = fact.evidence[0].quote if is_topic else fact.text
    return text if len(text) <= _ONE_POINT else ""


def _misleads(fact: Fact, text: str, loss: _Loss) -> bool:
    """A text from after the loss may be telling of it, or warning against bringing the thing back."""
    if loss.at is not None and fact.valid_from < to_datetime(loss.at):
        return True
    # A symbol that was still worth writing down may have moved into a dependency.
    if loss.is_symbol and fact.origin == FactOrigin.INSTRUCTION_FILE and fact.valid_from > to_datetime(loss.at or 0):
        return False
    said = wording_of(text)
    return not (said.negated or said.tells_of_change)


def _dangling(fact: Fact) -> str:
    if fact.origin != FactOrigin.MEMORY_FILE:
        return ""
    for evidence in fact.evidence:
        holder = evidence.file or ""
        target = pointed_file(evidence.quote, holder)
        if target and os.path.isfile(holder) and not os.path.exists(target):
            return f"It points to {os.path.basename(target)}, which does not exist."
    return ""


class _Repository:
    """With git, a name must have been removed. Without, its absence is all that there is to go by."""

    def __init__(self, store: Store, project: str, texts: Sequence[str]) -> None:
        self._store = store
        self._project = project
        self._root = Path(project)
        self._git = Git(project)
        self._has_git = bool(any(texts) and self._git.head())
        self._lost = lost(self._git, (name for text in texts for name in names_in(text))) if self._has_git else {}

    def losses(self, text: str) -> Iterator[_Loss]:
        yield from self._removed_names(text) if self._has_git else self._absent_paths(text)
        for script, goal in _SCRIPT.findall(text):
            if script and self._scripts is not None and script not in self._scripts:
                yield from self._missing_task(f"the script {script}", script, f'-S"{script}":', "package.json")
            if goal and self._goals is not None and goal not in self._goals:
                yield from self._missing_task(f"the make target {goal}", goal, f"-G^{goal}:", "Makefile")
        for name, at in self._dropped.items():
            if re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w/-])|(?i:`{re.escape(name)}[ `])", text):
                yield _Loss(name, f"It names {name}, which the repository has not used since {_day(at)}.", at)

    def _removed_names(self, text: str) -> Iterator[_Loss]:
        for name in filter(self._lost.__contains__, names_in(text)):
            commit = self._lost[name]
            new_name = moved_to(self._git, name, commit) if "/" in name else ""
            yield _removal(name, name, commit, new_name)._replace(is_symbol=not is_path(name))

    def _absent_paths(self, text: str) -> Iterator[_Loss]:
        # A bare name outside code marks is more often a product, like Node.js, than a file.
        paths = [found[1] for found in _PATH.finditer(text) if "/" in found[0] or f"`{found[0]}`" in text]
        if paths and not _NOT_OURS_YET.search(text) and self._files and not any(map(self._has, paths)):
            yield _Loss(paths[0], f"It names {paths[0]}, which the repository does not have.")

    def _missing_task(self, label: str, name: str, search: str, file: str) -> Iterator[_Loss]:
        if not self._has_git:
            yield _Loss(name, f"It names {label}, which the repository does not have.")
        for commit, _ in self._git.log("-1", search, paths=[file]) or []:
            yield _removal(label, name, commit)

    def _has(self, path: str) -> bool:
        return (self._root / path).exists() or any(
            f"/{file}".endswith(f"/{path}") for file in self._files.get(Path(path).name, ())
        )

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """Paths by file name. Empty if there are too many to be sure that one is missing."""
        found: dict[str, list[str]] = {}
        seen = 0
        for folder, folders, names in os.walk(self._root):
            folders[:] = set(folders) - _SKIPPED
            for name in names:
                found.setdefault(name, []).append(Path(folder, name).as_posix())
            seen += len(names)
            if seen > _MAX_FILES:
                return {}
        return found

    @cached_property
    def _scripts(self) -> set[str] | None:
        names: set[str] = set()
        for path in self._files.get("package.json", []):
            with suppress(OSError, ValueError, AttributeError, TypeError):
                names |= set(json.loads(decode(Path(path).read_bytes())).get("scripts", {}))
        return names or None

    @cached_property
    def _goals(self) -> set[str] | None:
        text = "\n".join(
            decode(Path(path).read_bytes()) for path in self._files.get("Makefile", []) if os.path.isfile(path)
        )
        if not text or re.search(r"(?m)^-?include\b|^%:", text):
            return None
        return {goal for line in re.findall(r"(?m)^([^\s:=#][^:=\n]*):(?!=)", text) for goal in line.split()}

    @cached_property
    def _dropped(self) -> dict[str, int]:
        """What the manifests once named, and when they ceased to. A language outlives its manifest."""
        return dict(
            self._store.db.rows(
                "SELECT object, max(valid_to) FROM facts CROSS JOIN records r ON key = record"
                f" WHERE origin = 'repository' AND predicate != 'language' AND {self._store.scope(self._project)}"
                " AND NOT trashed GROUP BY 1 HAVING count(valid_to) = count(*)"
            )
        )


def _removal(label: str, name: str, commit: Commit, new_name: str = "") -> _Loss:
    done = f"moved to {new_name}" if new_name else "removed"
    return _Loss(
        name, f"It names {label}, which commit {commit.id[:8]} {done} on {_day(commit.at)}.", commit.at, new_name
    )


def _day(at: int) -> str:
    return to_datetime(at).astimezone().date().isoformat()
