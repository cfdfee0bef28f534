"""Which calls are behind a commit or a line. Content decides; time only rules out, and breaks ties."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hindbrain_store.changes.edit_index import Call, calls_between, calls_on, commit_calls, line_hash, weight
from hindbrain_store.database.store import Store
from hindbrain_store.repository.lines import FileDiff, Line, Revision
from hindbrain_store.states import Confidence

_MINUTE = 60_000
_DAY = 24 * 60 * _MINUTE
_RECENT = 7 * _DAY
_CLOCK_ERROR = 2_000  # Git keeps whole seconds.
_COMMAND_WAIT = 60 * _MINUTE  # For permission, and for the repository's own hooks.
_DISTINCT_SUBJECT = 25
_PULL_REQUEST = re.compile(r" \(#\d+\)$")
_MOVED_WITHIN = 2 * _DAY
_FEWEST_MOVED_LINES = 5

# The rest are weights, which are about a line's length without its spaces, or shares of a commit's weight.
_DISTINCT = 15
_ENOUGH = 30
_STRONG = 60
_CERTAIN = 120
_MOST_OF_A_FILE = 2_000
"""So that a generated file does not drown the rest of its commit."""
_LEAST_SHARE = 0.05
_TELLING_SHARE = 0.1
_LEADING_SHARE = 0.25
_SURE_SHARE = 0.5
_REMOVAL = 0.3
NEIGHBOURS = 12
"""How many lines on each side can vouch for a line."""


class Match(NamedTuple):
    call: Call
    confidence: Confidence


@dataclass
class Share:
    """What one session did of a commit."""

    weight: float = 0
    lines: int = 0
    by_call: dict[tuple[Call, str], float] = field(default_factory=lambda: defaultdict(float))
    """The weight of each call, with the file."""


class Contribution(NamedTuple):
    match: Match
    path: str | None
    """None if the session only made the commit."""
    lines: int
    committed: bool
    share: float = 0

    @property
    def is_major(self) -> bool:
        return self.committed or self.share >= _LEADING_SHARE


class Matcher:
    """For one question about one project. It keeps what it has read of the index."""

    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        self._project = project
        self._calls: dict[str, list[Call]] = {}
        self._committers: dict[Revision, Call | None] = {}
        self._lately: dict[Revision, list[Call]] = {}

    def calls_on(self, *paths: str) -> list[Call]:
        """Oldest first."""
        for path in paths:
            if path not in self._calls:
                self._calls[path] = calls_on(self._store, self._project, path)
        return sorted((call for path in dict.fromkeys(paths) for call in self._calls[path]), key=lambda call: call.at)

    def _suspects(self, revision: Revision, paths: Sequence[str], hashes: set[int]) -> list[Call]:
        """Likeliest first. If no call names the file, it may have been written under another name, and then moved."""
        named = _candidates(self.calls_on(*paths), revision)
        if any(_is_close(call, revision) and not call.is_elsewhere for call in named):
            return named
        if revision not in self._lately:
            end = revision.authored_at + _CLOCK_ERROR
            self._lately[revision] = calls_between(self._store, self._project, end - _MOVED_WITHIN, end)
        moved = [
            call
            for call in reversed(self._lately[revision])
            if len(call.added & hashes) >= max(_FEWEST_MOVED_LINES, len(call.added) / 2)
        ]
        return [*named, *moved]

    @cached_property
    def _commit_calls(self) -> list[Call]:
        return commit_calls(self._store, self._project)

    def committer(self, revision: Revision) -> Call | None:
        """The call that gave this subject. One that many commits could have must be given just before the commit."""
        if revision not in self._committers:
            subject = _PULL_REQUEST.sub("", revision.subject)
            wanted = line_hash(subject)
            window = _RECENT if weight(subject) >= _DISTINCT_SUBJECT else _COMMAND_WAIT
            calls = [call for call in self._commit_calls if wanted in call.added]
            timely = [call for call in _candidates(calls, revision) if call.at >= revision.authored_at - window]
            self._committers[revision] = timely[0] if timely else None
        return self._committers[revision]

    def of_commit(self, revision: Revision, diffs: Sequence[FileDiff]) -> list[Contribution]:
        """One for each session, best first."""
        shares: dict[int, Share] = defaultdict(Share)
        whole = sum(self._share_out(revision, diff, shares) for diff in diffs)
        committer = self.committer(revision)
        committing_session = committer.session if committer else None
        least = max(_DISTINCT, min(_ENOUGH, whole), whole * _LEAST_SHARE)
        credible = {
            session: share
            for session, share in shares.items()
            if session == committing_session or share.weight >= least
        }
        explained = sum(share.weight for share in credible.values())
        needed = _TELLING_SHARE if explained >= _CERTAIN else _LEADING_SHARE
        if not committer and explained < whole * needed:
            return []
        found = []
        for session, share in sorted(credible.items(), key=lambda item: -item[1].weight):
            call, path = max(share.by_call, key=share.by_call.__getitem__)
            committed = session == committing_session
            is_sure = committed or (share.weight >= _CERTAIN and explained >= whole * _SURE_SHARE)
            match = Match(call, Confidence.SURE if is_sure else Confidence.LIKELY)
            found.append(Contribution(match, path, share.lines, committed, share.weight / (whole or 1)))
        if committer and committing_session not in credible:
            place = len(found) if explained >= whole * _LEADING_SHARE else 0
            found.insert(place, Contribution(Match(committer, Confidence.LIKELY), None, 0, committed=True))
        return found

    def _share_out(self, revision: Revision, diff: FileDiff, shares: dict[int, Share]) -> float:
        """Give each changed line to the session that last wrote or removed it. Returns the weight of them all."""
        total = sum(map(weight, diff.added)) + _REMOVAL * sum(map(weight, diff.removed))
        calls = self._suspects(revision, (diff.path, diff.former_path), set(map(line_hash, diff.added)))
        scale = min(1, _MOST_OF_A_FILE / total) if total else 0
        for lines, is_added in ((diff.added, True), (diff.removed, False)):
            writers: dict[int, Call] = {}
            for call in reversed(calls):
                if _is_close(call, revision):
                    writers |= dict.fromkeys(call.added if is_added else call.removed, call)
            for line in lines if writers else ():
                writer = writers.get(line_hash(line))
                if writer:
                    worth = weight(line) * scale * (1 if is_added else _REMOVAL)
                    share = shares[writer.session]
                    share.weight += worth
                    share.lines += 1
                    share.by_call[writer, diff.path] += worth
        return total * scale

    def of_lines(self, path: str, lines: Sequence[Line], whole: Sequence[str]) -> list[Match | None]:
        """For each of some consecutive lines of a file, whose text is `whole`."""
        hashes = set(map(line_hash, whole))
        by_origin: dict[tuple[Revision, str], list[Line]] = defaultdict(list)
        for line in lines:
            by_origin[line.revision, line.path].append(line)
        matches: dict[Line, Match | None] = {}
        for (revision, former_path), own in by_origin.items():
            calls = self._suspects(revision, (path, former_path), hashes)
            committer = self.committer(revision) if revision.id else None
            survivors = _Survivors([line.text for line in own], revision, calls, committer)
            matches |= zip(own, survivors.matches(), strict=True)
        return [matches[line] for line in lines]

    def writer_in(self, session: int, path: str, line: Line) -> Call | None:
        """The session's call that wrote such a line, however common the line is."""
        calls = _candidates(self.calls_on(path, line.path), line.revision)
        return next((call for call in calls if call.session == session and line_hash(line.text) in call.added), None)


class _Survivors:
    """The lines that are left of one revision, in order. A line that could be anyone's is told by those around it."""

    def __init__(self, texts: Sequence[str], revision: Revision, calls: Sequence[Call], committer: Call | None) -> None:
        self._hashes = [line_hash(text) for text in texts]
        self._weights = [weight(text) for text in texts]
        self._revision = revision
        self._committer = committer
        self._writers: dict[int, list[Call]] = defaultdict(list)
        present = set(self._hashes)
        for call in calls:
            for hashed in call.added & present:
                self._writers[hashed].append(call)

    def matches(self) -> list[Match | None]:
        written = {place: self._writer(place) for place, counts in enumerate(self._weights) if counts}
        # Blanks and brackets go with the line above them, or at the top with the first that counts.
        latest = next(iter(written.values()), None)
        matches = []
        for place in range(len(self._hashes)):
            latest = written.get(place, latest)
            matches.append(latest)
        return matches

    def _writer(self, place: int) -> Match | None:
        likely = None
        for call in self._writers.get(self._hashes[place], ()):
            run = self._run(call, place)
            committed = self._committer is not None and call.session == self._committer.session
            if committed or (_is_close(call, self._revision) and sum(run) >= _CERTAIN):
                return Match(call, Confidence.SURE)
            if not likely and sum(run) >= self._needed(call, run):
                likely = Match(call, Confidence.LIKELY)
        return likely

    def _needed(self, call: Call, run: Sequence[int]) -> int:
        """A short line tells if it is all that the call wrote, and not if it is one of hundreds."""
        is_most_of_call = 2 * len(run) >= len(call.added) and not call.is_elsewhere
        if _is_close(call, self._revision):
            return _DISTINCT if is_most_of_call else _STRONG
        return _ENOUGH if is_most_of_call else _CERTAIN

    def _run(self, call: Call, place: int) -> list[int]:
        """The weights in the unbroken run of the call's lines through this one."""
        above = range(place - 1, max(place - NEIGHBOURS, 0) - 1, -1)
        below = range(place + 1, min(place + NEIGHBOURS + 1, len(self._hashes)))
        run = [self._weights[place]]
        for side in (above, below):
            for other in side:
                if self._hashes[other] in call.added:
                    run.append(self._weights[other])
                elif self._weights[other]:
                    break
        return run


def _candidates(calls: Iterable[Call], revision: Revision) -> list[Call]:
    """Likeliest first: back from when it was authored, then those that an amendment or a squash could have added."""
    authored = revision.authored_at + _CLOCK_ERROR
    latest = max(authored, revision.committed_at + _CLOCK_ERROR)
    possible = [call for call in calls if call.at <= latest]
    possible.reverse()
    return sorted(possible, key=lambda call: (call.is_elsewhere, call.at > authored))


def _is_close(call: Call, revision: Revision) -> bool:
    return call.at >= revision.authored_at - _RECENT
