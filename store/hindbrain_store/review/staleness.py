"""Facts that name a file, script or dependency that is gone, and pointers that dangle."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from hindbrain_store.base.text import decode
from hindbrain_store.database.store import Store
from hindbrain_store.english.likeness import wording_of
from hindbrain_store.memory_files.markdown import pointed_file
from hindbrain_store.models import Fact, Proposal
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


def stale_findings(store: Store, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    repository = _Repository(store, project) if project and os.path.isdir(project) else None
    for fact in facts:
        if fact.pinned or fact.origin in (FactOrigin.INSTRUCTION_FILE, FactOrigin.REPOSITORY):
            continue
        # Retiring a topic file takes its body too, which may hold more than its description.
        is_topic = fact.origin == FactOrigin.MEMORY_FILE and not all(
            fact.text.endswith(each.quote) for each in fact.evidence
        )
        text = fact.evidence[0].quote if is_topic else fact.text
        reason = _dangling(fact)
        if not reason and repository and len(text) <= _ONE_POINT:
            reason = repository.lacks(text)
        if reason:
            yield Proposal(
                action=Action.REMOVE, finding=Finding.STALE, targets=[fact.id], reason=reason, project=project
            )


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
    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        self._project = project
        self._root = Path(project)

    def lacks(self, text: str) -> str:
        """Why `text` is stale. One that says a thing is gone, unwanted or yet to be made is not."""
        # A bare name outside code marks is more often a product, like Node.js, than a file.
        paths = [found[1] for found in _PATH.finditer(text) if "/" in found[0] or f"`{found[0]}`" in text]
        scripts = _SCRIPT.findall(text)
        dropped = [name for name, pattern in self._dropped.items() if pattern.search(text)]
        if not (paths or scripts or dropped):
            return ""
        said = wording_of(text)
        if said.negated or said.tells_of_change:
            return ""
        if paths and not _NOT_OURS_YET.search(text) and self._files and not any(map(self._has, paths)):
            return f"It names {paths[0]}, which the repository does not have."
        for script, goal in scripts:
            if script and self._scripts is not None and script not in self._scripts:
                return f"It names the script {script}, which the repository no longer has."
            if goal and self._goals is not None and goal not in self._goals:
                return f"It names the make target {goal}, which the repository no longer has."
        return f"It names {dropped[0]}, which the repository no longer uses." if dropped else ""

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
    def _dropped(self) -> dict[str, re.Pattern[str]]:
        """What the manifests once named, and name no more."""
        names = self._store.db.column(
            f"SELECT object FROM facts CROSS JOIN records r ON key = record WHERE origin = 'repository'"
            f" AND {self._store.scope(self._project)} AND NOT trashed GROUP BY 1 HAVING count(valid_to) = count(*)"
        )
        return {name: re.compile(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])") for name in names if len(name) > 2}
