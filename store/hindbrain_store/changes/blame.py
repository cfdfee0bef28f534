"""From a commit, a file or some lines to the sessions behind them."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.projects import top_of
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.changes.answers import Finding, earlier_than, tell
from hindbrain_store.changes.edit_index import catch_up_unless_busy, weight
from hindbrain_store.changes.matching import NEIGHBOURS, Contribution, Match, Matcher
from hindbrain_store.database.store import Store
from hindbrain_store.models import Blame
from hindbrain_store.repository.git import Git
from hindbrain_store.repository.lines import FileDiff, Line, NotTextError, Revision, blame_lines, read_commit, read_file
from hindbrain_store.states import Confidence

_LINES = re.compile(r"(.+?):(\d{1,9})(?:[-,](\d{1,9})|:\d+)?:?", re.DOTALL)
_MOST_SESSIONS = 20
GIT_SECONDS = 20
_THIS_LINE = "its edit matches this line"

Traced = tuple[Line, Match | None]


def _checkout_at(folder: str) -> Git:
    if not shutil.which("git"):
        raise InvalidInputError("Blame needs git, which is not on the PATH")
    top = top_of(os.path.realpath(folder))
    if not top or not os.path.exists(os.path.join(top, ".git")):
        raise InvalidInputError(f"{folder} is not in a git repository")
    return Git(top, GIT_SECONDS)


def blame(store: Store, target: str, folder: str, *, only_in: str | None = None) -> list[Blame]:
    """A path starts from `folder`, or from the top of its checkout. `only_in` refuses another project's files."""
    if not target.strip() or "\0" in target:
        raise InvalidInputError("Give a commit, PATH, PATH:LINE or PATH:LINE-LINE")
    folder = absolute(folder)
    numbered = None if _existing(target, folder) else _LINES.fullmatch(target)
    file = _existing(numbered[1] if numbered else target, folder)
    git = _checkout_at(os.path.dirname(file) if file else folder)
    project = store.project_at(git.root)
    if only_in and project != only_in:
        raise InvalidInputError("That is in another project")
    tracer = Tracer(store, git, project)
    if not file:
        return tracer.commit(target)
    path = os.path.relpath(file, git.root).replace(os.sep, "/")
    try:
        if not numbered:
            return tracer.file(path)
        first, last = sorted((int(numbered[2]), int(numbered[3] or numbered[2])))
        return tracer.lines(path, first, last)
    except NotTextError:  # A good target, which no edit can match.
        return []


def _existing(path: str, folder: str) -> str | None:
    """With links resolved. A folder does not count, since a branch may have its name."""
    for start in (folder, top_of(folder) or folder):
        whole = os.path.join(start, os.path.expanduser(path))
        if os.path.isfile(whole):
            return os.path.realpath(whole)
    return None


class Tracer:
    """For one question about a checkout. Paths start from its top. Without a repository, no line is committed."""

    def __init__(self, store: Store, git: Git, project: str) -> None:
        self._git = git
        self._store = store
        self._matcher = Matcher(store, project)
        catch_up_unless_busy(store)

    def commit(self, name: str) -> list[Blame]:
        revision, diffs = self._read_commit(name)
        findings = []
        for each in self._matcher.of_commit(revision, diffs)[:_MOST_SESSIONS]:
            shown = [diff for diff in diffs if diff.path == each.path]
            texts = [line for diff in shown for line in (*diff.added, *diff.removed)]
            names = [diff.former_path for diff in shown]
            findings.append(Finding(each.match, revision, _basis(each, diffs), each.path, texts=texts, names=names))
        return self._told(findings)

    def file(self, path: str) -> list[Blame]:
        return self._told(_by_session(path, self.trace(path)))

    def lines(self, path: str, first: int, last: int) -> list[Blame]:
        texts = read_file(self._git, path)
        if not 1 <= first <= len(texts):
            raise InvalidInputError(f"{path} has {counted(len(texts), 'line')}, and no line {first}")
        around = range(max(1, first - NEIGHBOURS), min(len(texts), last + NEIGHBOURS) + 1)
        traced = self._traced(path, texts, around)
        return self.tell_lines(path, [(line, match) for line, match in traced if first <= line.number <= last])

    def trace(self, path: str) -> list[Traced]:
        """Every line of the file."""
        texts = read_file(self._git, path)
        return self._traced(path, texts, range(1, len(texts) + 1))

    def tell_lines(self, path: str, traced: Sequence[Traced]) -> list[Blame]:
        """The sessions behind them, then the earlier changes to those of the first."""
        findings = _by_session(path, traced) or self._by_commit(path, [line for line, _ in traced])
        if findings:
            findings += earlier_than(self._store, findings[0], self._matcher.calls_on(path, *findings[0].names))
        return self._told(findings)

    def _traced(self, path: str, texts: Sequence[str], wanted: range) -> list[Traced]:
        lines = blame_lines(self._git, path, texts, wanted, self._store.now())
        return list(zip(lines, self._matcher.of_lines(path, lines, texts), strict=True))

    def _by_commit(self, path: str, lines: Sequence[Line]) -> list[Finding]:
        """For lines that are too common to tell by, or that a formatter, a generator or `sed` wrote."""
        line = max(lines, key=lambda line: weight(line.text))
        if not line.revision.id:
            return []
        revision, diffs = self._read_commit(line.revision.id)
        contributions = self._matcher.of_commit(revision, diffs)
        for each in contributions:
            writer = self._matcher.writer_in(each.match.call.session, path, line)
            if writer:
                match = Match(writer, Confidence.LIKELY)
                return [Finding(match, revision, _THIS_LINE, path, [line.number], [line.text], [line.path])]
        leader = next((each for each in contributions if each.is_major), None)
        if not leader:
            return []
        basis = f"none of its edits has this line, but it is behind the commit: {_basis(leader, diffs)}"
        return [Finding(Match(leader.match.call, Confidence.POSSIBLE), revision, basis)]

    def _read_commit(self, name: str) -> tuple[Revision, list[FileDiff]]:
        # A range, an exclusion or `HEAD:path` would give some other commit than was meant.
        is_one_name = ".." not in name and ":" not in name and not name.startswith(("-", "^"))
        found = read_commit(self._git, name) if is_one_name else None
        if self._git.timed_out:
            raise InvalidInputError("git took too long over that commit")
        if not found:
            raise InvalidInputError(f"{one_line(name, 200)} is neither a file nor a commit in {self._git.root}")
        return found

    def _told(self, findings: Sequence[Finding]) -> list[Blame]:
        return [tell(self._store, finding) for finding in findings]


def _basis(contribution: Contribution, diffs: Sequence[FileDiff]) -> str:
    if not contribution.path:
        return "it made the commit, though no edit of its own matches"
    changed = sum(1 for diff in diffs for line in (*diff.added, *diff.removed) if weight(line))
    basis = f"its edits match {contribution.lines:,} of {counted(changed, 'changed line')}"
    return f"{basis}, and it made the commit" if contribution.committed else basis


def _by_session(path: str, traced: Sequence[Traced]) -> list[Finding]:
    """The session with most of the lines first, each told by its call that wrote most."""
    sessions: dict[int, dict[Match, list[Line]]] = defaultdict(lambda: defaultdict(list))
    for line, match in traced:
        if match:
            sessions[match.call.session][match].append(line)
    findings = [_of_session(path, by_match, len(traced)) for by_match in sessions.values()]
    findings.sort(key=lambda finding: -len(finding.numbers))
    return findings[:_MOST_SESSIONS]


def _of_session(path: str, by_match: dict[Match, list[Line]], asked: int) -> Finding:
    best = max(by_match, key=lambda match: sum(weight(line.text) for line in by_match[match]))
    numbers = sorted(line.number for lines in by_match.values() for line in lines)
    basis = _THIS_LINE if asked == 1 else f"its edits match {len(numbers):,} of {asked:,} lines"
    lines = by_match[best]
    return Finding(best, lines[0].revision, basis, path, numbers, [line.text for line in lines], [lines[0].path])
