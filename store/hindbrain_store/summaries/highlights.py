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

# How well each sort of title stands for a whole piece of work.
_SOURCES = {"Pull request": 2.0, "Planned": 1.2, "Committed": 1.0}
_OF_THE_SESSION = 0.8
_UNNAMED = 0.25
_NEW = re.compile(r"(?i)^(?:feat|add|implement|introduce|support)\b")
_ASIDE = re.compile(r"(?i)\b(?:tests?|comments?|docs?|documentation|logging|review|analysis)\b")
_MAIN_LINES = ("main", "master")
_MOST_OF_AN_EDIT = 3
_MOST_OF_A_TOPIC = 3
_ALIKE = 0.5


@dataclass(frozen=True)
class Piece:
    """A leaf; or a summary of any depth that a person has worded, which then speaks for all beneath it."""

    text: str
    is_edited: bool


class _Candidate(NamedTuple):
    title: str
    branch: str
    size: float
    """Of its piece of work."""
    aptness: float
    place: int
    """Its piece's, in order of time."""
    is_request: bool = False
    """Its work left no title, so what was asked stands in."""


def highlights(pieces: Sequence[Piece], heading: str, sessions: int, most: int) -> str:
    """`pieces` are in order of time."""
    fields = [dict(parsed(piece.text)) for piece in pieces]
    edited = [title for piece in pieces if piece.is_edited for title in _owners_titles(piece.text)]
    candidates = []
    for place, piece in enumerate(pieces):
        if not piece.is_edited:
            candidates += _candidates(fields[place], place)
    chosen = _choose(candidates, max(most - len(edited), most // 2))
    lines = [f"{heading}: {counted(sessions, 'session')}"]
    lines += [BULLET + title for title in dict.fromkeys([*edited, *_with_branches(chosen)])]
    if len(lines) == 1:  # Nothing was built, so what was asked is all there is to tell.
        asked = (one_line(first_field(piece.text), TITLE_LENGTH) for piece in pieces)
        return "\n".join([*lines, written({"Looked into": listed(asked, most)})])
    named = {each.branch for each in chosen}
    others = [branch for branch, _ in _branch_sizes(candidates).most_common() if branch and branch not in named]
    decided = [item for each in chosen for item in _decisions(each, fields[each.place])[-1:]]
    rest = {"Also on": listed(others, most // 2), "Decided": listed(decided[:2], 2), "Areas": _areas(fields)}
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
    files = unlisted(fields.get("Files", ""))[1]
    commits = unlisted(fields.get("Committed", ""))[1]
    size = math.sqrt(files + commits) or 0.5
    found = []
    for label, worth in _SOURCES.items():
        for title in unlisted(fields.get(label, ""))[0]:
            if not is_upkeep(title):
                found.append(_Candidate(title, branch, size, worth * _aptness(title, branch), place))
    if found or not files:
        return found
    title = fields.get("Session", "")
    asked = fields.get("Asked") or fields.get("Prompt")
    if title and not is_upkeep(title):
        found.append(_Candidate(title, branch, size, _OF_THE_SESSION * _aptness(title, branch), place))
    elif asked and not is_upkeep(asked) and not asked.endswith(("?", ":")):
        title = f"“{one_line(asked, TITLE_LENGTH)}”"
        found.append(_Candidate(title, branch, size, _UNNAMED * _aptness(asked, branch), place, is_request=True))
    return found


def _aptness(title: str, branch: str) -> float:
    """A title that echoes its branch's name says what the branch was for."""
    aptness = 1 + 0.5 * min(2, len(_words(title) & _words(branch.rpartition("/")[2])))
    if _ASIDE.search(title):
        return aptness / 2
    return aptness * 1.5 if _NEW.match(title) else aptness


def _words(text: str) -> set[str]:
    return {stem for stem in stems_in(re.sub(r"[-_]", " ", text)) if len(stem) > 3}


def _branch_sizes(candidates: Sequence[_Candidate]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for each in {each.place: each for each in candidates}.values():
        sizes[each.branch] += round(10 * each.size)
    return sizes


def _choose(candidates: Sequence[_Candidate], most: int) -> list[_Candidate]:
    """Branches share the lines by their size, as parties share seats, and each gives its best titles first."""
    sizes = _branch_sizes(candidates)
    waiting: dict[str, list[_Candidate]] = defaultdict(list)
    titled = {each.branch for each in candidates if not each.is_request}
    for each in sorted(candidates, key=lambda each: (-each.aptness * math.sqrt(each.size), each.place)):
        if not (each.is_request and each.branch in titled):
            waiting[each.branch].append(each)
    chosen: list[_Candidate] = []
    seats: Counter[str] = Counter()
    while waiting and len(chosen) < most:
        branch = max(waiting, key=lambda name: sizes[name] * min(1, waiting[name][0].aptness) / (1 + 3 * seats[name]))
        best = waiting[branch].pop(0)
        if not waiting[branch]:
            del waiting[branch]
        if not any(other.place == best.place or _are_alike(best.title, other.title) for other in chosen):
            chosen.append(best)
            seats[branch] += 1
    return sorted(chosen, key=lambda each: (-sizes[each.branch], each.branch))


def _are_alike(title: str, other: str) -> bool:
    words = _words(title)
    others = _words(other)
    return len(words & others) > _ALIKE * len(words | others)


def _with_branches(chosen: Sequence[_Candidate]) -> list[str]:
    """The name of a branch that everything goes through says nothing."""
    lines = Counter(each.branch for each in chosen)
    topics = {branch for branch in lines if branch and lines[branch] <= _MOST_OF_A_TOPIC}
    return [f"{each.title} ({each.branch})" if each.branch in topics else each.title for each in chosen]


def _decisions(chosen: _Candidate, fields: dict[str, str]) -> list[str]:
    """Those about the thing built, and not about how to go on."""
    return [item for item in unlisted(fields.get("Decided", ""))[0] if _words(item) & _words(chosen.title)]


def _areas(fields: Sequence[dict[str, str]]) -> str:
    """The folders that most pieces of work changed."""
    folders: Counter[str] = Counter()
    for each in fields:
        paths = unlisted(each.get("Files", ""))[0]
        folders.update(list(dict.fromkeys(path.rpartition("/")[0] for path in paths if "/" in path)))
    return listed([folder for folder, _ in folders.most_common(4)], 4)
