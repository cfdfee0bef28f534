"""A week's or a month's wording without a model: the main things built, chosen from its pieces of work."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.english.words import stems_in
from hindbrain_store.summaries.ending import split_sentences
from hindbrain_store.summaries.extract import BULLET, first_field, listed, parsed, unlisted, written
from hindbrain_store.summaries.titles import TITLE_LENGTH, is_upkeep

_PULL_REQUESTS = ("Pull request", "Merged in")
# How well each sort of title stands for a whole piece of work.
_SOURCES = {"Pull request": 3.0, "Merged in": 3.0, "Planned": 1.2, "Committed": 1.0}
_OF_THE_SESSION = 0.8
_UNNAMED = 0.25
_NEW = re.compile(r"(?i)^(?:feat|add|implement|introduce|support)")
_ASIDE = re.compile(
    r"(?i)^(?:docs?|tests?|ci|refactor)\b"
    r"|\b(?:tests?|comments?|docs?|documentation|readme|md|log(?:ging)?|review|analysis|rename|unused|prepare)\b"
)
_NUMBER = re.compile(r"^#\d+ ")
_TYPE = re.compile(r"(?i)^feat(?:ure)?(?:\(([^)]{1,40})\))?!?: +")
_ANY_CHANGE = frozenset(stems_in("add feat feature fix improve make update"))
_PROSE = (".md", ".txt", ".rst")
_MAIN_LINES = ("main", "master")
_MOST_OF_AN_EDIT = 3
_MOST_OF_A_TOPIC = 3
_SEATS_OF_A_PULL_REQUEST = 4
"""Its title says what several commits would."""
_ALIKE = 0.5


@dataclass(frozen=True)
class Piece:
    """A leaf; or a summary of any depth that a person has worded, which then speaks for all beneath it."""

    text: str
    is_edited: bool


class _Candidate(NamedTuple):
    title: str
    words: frozenset[str]
    branch: str
    strand: str
    """The pull request that its piece of work went into, else the branch."""
    size: float
    """Of its piece of work."""
    aptness: float
    place: int
    """Its piece's, in order of time."""
    source: str


def highlights(pieces: Sequence[Piece], heading: str, sessions: int, most: int) -> str:
    """`pieces` are in order of time."""
    fields = [dict(parsed(piece.text)) for piece in pieces]
    edited = [title for piece in pieces if piece.is_edited for title in _owners_titles(piece.text)]
    candidates = []
    for place, piece in enumerate(pieces):
        if not piece.is_edited:
            candidates += _candidates(fields[place], place)
    chosen = _choose(_in_pull_requests(candidates), max(most - len(edited), most // 2))
    lines = [f"{heading}: {counted(sessions, 'session')}"]
    lines += [BULLET + title for title in dict.fromkeys([*edited, *_with_branches(chosen)])]
    if len(lines) == 1:  # Nothing was built, so what was asked is all there is to tell.
        asked = (one_line(first_field(piece.text), TITLE_LENGTH) for piece in pieces)
        return "\n".join([*lines, written({"Looked into": listed(asked, most)})])
    named = {each.branch for each in chosen}
    others = [each.branch for each in sorted(candidates, key=lambda each: -each.size) if each.branch not in named]
    decided = [item for each in chosen for item in _decisions(each, fields[each.place])[-1:]]
    rest = {"Also on": listed(filter(None, others), 4), "Decided": listed(decided[:2], 2), "Areas": _areas(fields)}
    return "\n".join([*lines, written(rest)]).strip()


def _owners_titles(text: str) -> list[str]:
    """The first of its points; failing those, its first sentence of prose; failing that, its first field."""
    prose = [value for label, value in parsed(text) if not label]
    points = [line.removeprefix(BULLET) for line in prose if line.startswith(BULLET)]
    titles = points[:_MOST_OF_AN_EDIT] or split_sentences(" ".join(prose))[:1] or [first_field(text)]
    return [one_line(title, 2 * TITLE_LENGTH) for title in titles]


def _candidates(fields: dict[str, str], place: int) -> list[_Candidate]:
    branch = fields.get("Branch", "")
    branch = "" if branch in _MAIN_LINES else branch
    paths, files = unlisted(fields.get("Files", ""))
    commits = unlisted(fields.get("Committed", ""))[1]
    size = math.sqrt(files + commits) or 0.5
    if paths and all(path.endswith(_PROSE) for path in paths):
        size /= 2

    def candidate(title: str, worth: float, source: str) -> _Candidate:
        aptness = worth * _aptness(title, branch)
        return _Candidate(_as_a_line(title), _words(title), branch, branch, size, aptness, place, source)

    found = []
    for label, worth in _SOURCES.items():
        titles = [_NUMBER.sub("", title) for title in unlisted(fields.get(label, ""))[0]]
        found += [candidate(title, worth, label) for title in titles if not is_upkeep(title)]
    if found or not files:
        return found
    title = fields.get("Session", "")
    asked = fields.get("Asked") or fields.get("Prompt")
    if title and not is_upkeep(title):
        return [candidate(title, _OF_THE_SESSION, "Session")]
    if asked and not is_upkeep(asked) and not asked.endswith(("?", ":")):
        return [candidate(f"“{one_line(asked, TITLE_LENGTH)}”", _UNNAMED, "Asked")]
    return []


def _as_a_line(title: str) -> str:
    """Without "feat", which every line would begin with, and with a capital unless a name comes first."""
    line = _TYPE.sub(lambda found: f"{found[1]}: " if found[1] else "", title)
    return line[0].upper() + line[1:] if re.match(r"[a-z]+ ", line) else line


def _aptness(title: str, branch: str) -> float:
    """A title that echoes its branch's name says what the branch was for."""
    aptness = 1 + 0.5 * min(2, len(_words(title) & _words(branch.rpartition("/")[2])))
    if _ASIDE.search(title):
        return aptness / 4
    return aptness * 1.5 if _NEW.match(title) else aptness


def _words(text: str) -> frozenset[str]:
    return frozenset(stem for stem in stems_in(re.sub(r"[-_]", " ", text)) if len(stem) > 2) - _ANY_CHANGE


def _in_pull_requests(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """A pull request speaks for the work that went into it, and for the rest of a branch that had no other."""
    titles = [each for each in candidates if each.source in _PULL_REQUESTS]
    of_piece = {each.place: each.title for each in reversed(titles)}
    of_branch: dict[str, set[str]] = defaultdict(set)
    for each in titles:
        of_branch[each.branch].add(each.title)
    only = {branch: min(found) for branch, found in of_branch.items() if branch and len(found) == 1}
    return [
        each._replace(strand=each.title)
        if each.source in _PULL_REQUESTS
        else each._replace(strand=of_piece.get(each.place) or only.get(each.branch) or each.branch)
        for each in candidates
    ]


def _choose(candidates: Sequence[_Candidate], most: int) -> list[_Candidate]:
    """Strands share the lines by their size, as parties share seats, and each gives its best titles first."""
    pieces = {(each.strand, each.place): each.size for each in candidates}
    sizes: dict[str, float] = defaultdict(float)
    for (strand, _), size in pieces.items():
        sizes[strand] += size
    titled = {each.strand for each in candidates if each.source != "Asked"}
    waiting: dict[str, list[_Candidate]] = defaultdict(list)
    for each in candidates:
        if each.source != "Asked" or each.strand not in titled:
            waiting[each.strand].append(each)
    themes = {strand: _themes(titles) for strand, titles in waiting.items()}
    best = {strand: _best(titles, themes[strand]) for strand, titles in waiting.items()}
    chosen: list[_Candidate] = []
    seats: Counter[str] = Counter()
    while best and len(chosen) < most:
        strand = max(best, key=lambda name: sizes[name] * min(1, best[name].aptness) / (1 + 3 * seats[name]))
        taken = best.pop(strand)
        waiting[strand].remove(taken)
        if not any(_repeats(taken, other) for other in chosen):
            chosen.append(taken)
            seats[strand] += _SEATS_OF_A_PULL_REQUEST if taken.source in _PULL_REQUESTS else 1
            for word in taken.words:
                themes[strand][word] = 0
        if waiting[strand]:
            best[strand] = _best(waiting[strand], themes[strand])
    return sorted(chosen, key=lambda each: (-sizes[each.strand], each.strand))


def _themes(titles: Sequence[_Candidate]) -> Counter[str]:
    """For each word, how many other pieces of work have it in a title."""
    found = Counter(word for _, word in {(each.place, word) for each in titles for word in each.words})
    found.subtract(found.keys())
    return found


def _best(titles: Sequence[_Candidate], themes: Counter[str]) -> _Candidate:
    """A title that shares its words with other work stands for that too, until one like it has been chosen."""

    def worth(each: _Candidate) -> float:
        shared = sum(themes[word] for word in each.words) / math.sqrt(len(each.words) or 1)
        return each.aptness * math.sqrt(each.size * (1 + shared))

    return max(titles, key=worth)


def _repeats(candidate: _Candidate, other: _Candidate) -> bool:
    is_same_work = candidate.place == other.place and candidate.strand == other.strand
    return is_same_work or len(candidate.words & other.words) > _ALIKE * len(candidate.words | other.words)


def _with_branches(chosen: Sequence[_Candidate]) -> list[str]:
    """The name of a branch that everything goes through says nothing, and a pull request's title needs none."""
    lines = Counter(each.branch for each in chosen)
    topics = {branch for branch in lines if branch and lines[branch] <= _MOST_OF_A_TOPIC}
    return [
        f"{each.title} ({each.branch})" if each.branch in topics and each.source not in _PULL_REQUESTS else each.title
        for each in chosen
    ]


def _decisions(chosen: _Candidate, fields: dict[str, str]) -> list[str]:
    """Those about the thing built, and not about how to go on."""
    return [item for item in unlisted(fields.get("Decided", ""))[0] if len(_words(item) & chosen.words) > 1]


def _areas(fields: Sequence[dict[str, str]]) -> str:
    """The folders that most pieces of work changed."""
    folders: Counter[str] = Counter()
    for each in fields:
        paths = unlisted(each.get("Files", ""))[0]
        folders.update(list(dict.fromkeys(path.rpartition("/")[0] for path in paths if "/" in path)))
    return listed([folder for folder, _ in folders.most_common(4)], 4)
