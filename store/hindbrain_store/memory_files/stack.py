"""Keeping facts in step with what a project's manifests say, and have said."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hindbrain_store.agents import known
from hindbrain_store.agents.known import Unread, stamp_of_all
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Store
from hindbrain_store.english.lexicon import Technology, lexicon
from hindbrain_store.english.stack import about, describe
from hindbrain_store.facts.statements import record_statement
from hindbrain_store.memory_files.history import Forgotten, commit_line
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.repository.git import Commit, Git
from hindbrain_store.repository.manifests import DECLARATIONS, Detected, ManifestHistory, read_repository, watched_files
from hindbrain_store.repository.versions import Files
from hindbrain_store.states import FactOrigin, Manner, Quoted, Stance

_REPOSITORY = "repository"

Stack = dict[Technology, Detected]
_RULED_ON = """SELECT 1 FROM statements s LEFT JOIN tombstones t ON t.id = s.fact LEFT JOIN records r ON r.id = s.fact
    LEFT JOIN facts ON record = r.key
    WHERE value = ? AND s.project = ? AND (state IN ('trashed', 'purged') OR closed_at OR pinned)"""


class _Step(NamedTuple):
    finding: Detected
    stance: Stance
    replaces: Technology | None = None


def sync_stack(store: Store, project: str, forgotten: Forgotten) -> list[str]:
    """Returns a message for each manifest that cannot be read."""
    source = known.load(store, storable(f"{_REPOSITORY}:{project}"), _REPOSITORY)
    unread = Unread()
    files = watched_files(Path(project), unread)
    stamp = stamp_of_all(files, unread)
    if stamp != source.stamp and (files or source.state or unread.problems):
        source.stamp = stamp
        source.project = project
        _Reading(store, source, Path(project), forgotten).run(files, unread)
    return list(source.state.get("problems", []))


def _key(technology: Technology) -> str:
    return str(fingerprint(technology.value))


def _steps(before: list[Technology], found: Stack, root: Path) -> list[_Step]:
    """The statements that lead from one stack to the next."""
    gone = [each for each in before if each not in found]
    steps: list[_Step] = []
    for new, finding in found.items():
        kin = [each for each in (*found, *gone) if (each.predicate, each.family) == (new.predicate, new.family)]
        old = next((each for each in kin if each in gone), None)
        # With an old one gone and none new, the new lockfile came first, and the old one has now been removed.
        if new in before and not old:
            continue
        if new in before or len([each for each in kin if each not in gone]) > 1:
            stance = Stance.ALONGSIDE
        else:
            stance = Stance.CHANGE if old else Stance.ASSERT
        steps.append(_Step(finding, stance, old))
        if old:
            gone.remove(old)
    return steps + [_removal(technology, root) for technology in gone]


def _removal(technology: Technology, root: Path) -> _Step:
    return _Step(Detected(technology, root, None, f"{technology.name} is no longer in the repository"), Stance.RETRACT)


class _Reading:
    """Goes from the stack as it was last read, through the commits since then, to the files as they are."""

    def __init__(self, store: Store, source: known.Source, root: Path, forgotten: Forgotten) -> None:
        self._store = store
        self._source = source
        self._root = root
        self._is_forgotten = forgotten
        self._privacy = PrivacyFilter(store.settings)
        self._now = max(store.now(), source.state.get("at", 0) + 1)
        self._said: list[tuple[_Step, int, Commit | None]] = []
        by_key = {_key(each): each for each in lexicon().names.values()}
        files = source.state.get("files", {})
        self._held = {by_key[key]: files.get(key) for key in source.state.get("values", []) if key in by_key}
        """Each with its file, which the first release did not note."""

    def run(self, files: list[Path], unread: Unread) -> None:
        state = self._source.state
        found = {each.technology: each for each in read_repository(self._root, files, unread)}
        git = Git(self._root)
        before = self._follow_commits(ManifestHistory(git, files), found)
        doubtful = {each: file for each, file in self._held.items() if self._is_in_doubt(file, unread)}
        before = [each for each in before if each in found or each not in doubtful]
        last_commit = max((at for _, at, _ in self._said), default=0)
        for step in _steps(before, found, self._root):
            finding, stance, _ = step
            at = self._now
            if "at" not in state and stance != Stance.RETRACT:
                at = min(at, max(int(finding.file.stat().st_mtime * 1000), last_commit + 1))
            self._said.append((step, at, None))
        held = doubtful | {each: storable(one.file.relative_to(self._root).as_posix()) for each, one in found.items()}
        self._source.state = {
            "values": [_key(each) for each in held],
            "files": {_key(each): file for each, file in held.items()},
            "at": self._now,
            "has_history": state.get("has_history") or not git.timed_out,
            "problems": unread.problems,
        }
        with self._store.db.transaction():
            for said in self._said:
                self._record(*said)
            known.save(self._store, self._source)

    def _is_in_doubt(self, file: str | None, unread: Unread) -> bool:
        """Whether what `file` said may still hold, though it was not found."""
        if file is None:
            return bool(unread.problems)
        members_unknown = any(unread.covers(self._root / name) for name in DECLARATIONS)
        path = self._root / file
        return unread.covers(path) or (members_unknown and "/" in file and os.path.exists(path))

    def _follow_commits(self, history: ManifestHistory, found: Stack) -> list[Technology]:
        """Returns the stack that the files are to be compared with."""
        at = self._source.state["at"] if self._source.state.get("has_history") else 0
        versions = [version for version in history.versions if at < version.commit.at < self._now]
        if not versions:
            return list(self._held)
        history.load_from(versions)
        committed = {each.technology for each in history.findings(history.versions[-1].files) or []}
        # Git knows nothing of an ignored lockfile, so no commit removes it.
        aside = [each for each in self._held if at and each in found and each not in committed]
        stack = [each for each in self._held if at and each not in aside]
        for version in versions:
            findings = history.findings(version.files)
            if findings is None:
                continue
            after = {each.technology: each for each in findings}
            is_known = history.is_whole or version is not history.versions[0]
            earliest = at + 1  # Commits' dates need not be in order, and statements must be.
            for step in _steps(stack, after, self._root):
                commit = history.author_of(version, self._test_for(step, history))
                for allowed in self._allowed(step):
                    self._said.append((allowed, max(commit.at, earliest), commit if is_known else None))
                at = max(at, commit.at, earliest)
            stack = list(after)
        vanished = [each for each in self._held if each not in found and not self._source.state.get("has_history")]
        return list(dict.fromkeys([*stack, *aside, *vanished]))

    def _allowed(self, step: _Step) -> list[_Step]:
        """What the owner has forgotten or ruled on gets no past, in which it could come back as another fact."""
        technology = step.finding.technology
        project = self._store.project_key(str(self._root))
        is_ruled_on = self._store.db.value(_RULED_ON, fingerprint(technology.value), project)
        is_forgotten = self._is_forgotten(technology.name) or self._is_forgotten(step.finding.quote)
        if not (is_ruled_on or is_forgotten):
            return [step]
        return self._allowed(_removal(step.replaces, self._root)) if step.replaces else []

    @staticmethod
    def _test_for(step: _Step, history: ManifestHistory) -> Callable[[Files], bool]:
        finding, stance, replaced = step

        def is_done(files: Files) -> bool:
            values = {each.technology for each in history.findings(files) or []}
            return (finding.technology in values) != (stance == Stance.RETRACT) and replaced not in values

        return is_done

    def _record(self, step: _Step, at: int, commit: Commit | None) -> None:
        finding, stance, replaces = step
        quote = self._privacy.text(finding.quote)
        statement = about(finding.technology, "", quote)
        text = f"Written in {statement.object}" if statement.predicate == "language" else describe(statement)
        if stance == Stance.ALONGSIDE and statement.single_valued:
            text = f"Uses {statement.object} ({statement.predicate})"
        statement = replace(
            statement,
            text=text,
            stance=stance,
            replaces=replaces.value if replaces else "",
            file=storable(str(finding.file)),
            line=finding.line,
            origin=FactOrigin.REPOSITORY,
            speaker=Quoted.FILE,
            manner=Manner.INFERRED,
        )
        project = self._store.project_key(str(self._root))
        line = commit_line(commit, self._privacy, self._is_forgotten) if commit else None
        record_statement(self._store, statement, project, at, source=f"{self._root}:{at}", commit=line)
