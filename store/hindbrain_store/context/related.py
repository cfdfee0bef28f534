"""Which earlier stretches of work bear on a prompt, by its words, the files that it names, the branch and the time."""

from __future__ import annotations

import json
import math

from hindbrain_store.context.tasks import file_term, named_files, telling_stems, word_term
from hindbrain_store.database.store import Store

WEIGHTS = {
    "base": -3.7,
    "words": 1.02,
    "lead": 0.22,
    "named files": 1.5,
    "files named": 2.35,
    "branch": 1.23,
    "hours": 1.28,
    "days": -0.76,
    "names": 1.85,
    "size": -1.47,
    "share of edits": 0.87,
}
"""Of a logistic model of whether the same files will be edited. `tests.benchmarks.brief_fitting` fits them."""

_TRUNKS = ("main", "master", "trunk", "develop", "HEAD")
_MOST_STEMS = 60
_MOST_HOLDERS = 400
"""A term in more stretches than this singles none out, and would only cost time."""
_FEW = 3
_FAR_MORE = 2
_SAME_SUBJECT = 0.18
_UNSEEN = 10
_POOL = 15
_LATEST = 10
_HOUR = 3_600_000
_HOLDERS = f"""SELECT value, (SELECT count(*) FROM (
    SELECT 1 FROM stretch_terms WHERE project = ?1 AND term = value LIMIT {_MOST_HOLDERS + 1})) FROM json_each(?2)"""
_SCORES = """WITH asked AS MATERIALIZED (SELECT value ->> 0 AS term, value ->> 1 AS rarity FROM json_each(?2))
    SELECT stretch, total(rarity * weight) / 100, count(*) FROM asked CROSS JOIN stretch_terms USING (term)
    WHERE project = ?1 GROUP BY stretch ORDER BY 2 DESC LIMIT 200"""
_STRETCHES = """SELECT w.key, s.key, s.id, ended_at, (SELECT branch FROM records WHERE id = last_event), share_of_edits,
    quotes, edits FROM json_each(?) wanted CROSS JOIN stretches w ON w.key = wanted.value
    CROSS JOIN sessions s ON s.key = w.session WHERE s.project = ? AND NOT s.trashed AND NOT automated
    AND s.session_id != ?"""


class Stretch:
    """A row of `stretches`, with how it compares with a prompt."""

    def __init__(self, row: tuple[int, int, str, int, str | None, float, str, str]) -> None:
        self.key, self.session_key, self.session, self.at, self.branch, self.share_of_edits, quotes, edits = row
        self.quotes: list[tuple[str, int, int]] = json.loads(quotes)
        self.edits: list[tuple[str, int, int, list[int]]] = json.loads(edits)
        self.features: dict[str, float] = {}
        self.shared_words = 0
        self.stands_out = False
        self.follows: Stretch | None = None
        """The stretch of which it is a later version."""

    @property
    def likelihood(self) -> float:
        return 1 / (1 + math.exp(-sum(WEIGHTS[name] * value for name, value in self.features.items())))


class _Match:
    """Each stretch's BM25 score for some terms, as a share of the most that one could get."""

    def __init__(self, store: Store, project: int, terms: list[int], *, known_only: bool = False) -> None:
        self.shares: dict[int, float] = {}
        self.counts: dict[int, int] = {}
        holders = holders_of(store, project, terms)
        total = count_stretches(store, project)
        rarities = {term: rarity(count, total) for term, count in holders.items() if count <= _MOST_HOLDERS}
        self.rarities = rarities
        known = [[term, value] for term, value in rarities.items() if holders[term]]
        if not known:
            return
        most = sum(value for _, value in known) if known_only else sum(rarities.values())
        for key, score, count in store.db.rows(_SCORES, project, json.dumps(known)):
            self.shares[key] = score / most
            self.counts[key] = count

    def stands_out(self, key: int) -> bool:
        """Whether it has far more than all but a few others have."""
        usual = list(self.shares.values())[_FEW : _FEW + 1]
        return self.shares.get(key, 0) >= _FAR_MORE * sum(usual)


def holders_of(store: Store, project: int, terms: list[int]) -> dict[int, int]:
    return dict(store.db.rows(_HOLDERS, project, json.dumps(terms))) if terms else {}


def count_stretches(store: Store, project: int) -> int:
    return int(store.db.value("SELECT count(*) FROM stretches WHERE project = ?", project))


def rarity(holders: int, total: int) -> float:
    """BM25's, as if there were a few more stretches: a young project's words are not common for being in all of its."""
    return math.log(1 + (total + _UNSEEN - holders + 0.5) / (holders + 0.5))


def later_version(store: Store, project: int, earlier: Stretch, ranked: list[Stretch]) -> Stretch | None:
    """The latest of `ranked` that went back to the same subject, perhaps in words that the prompt does not have."""
    later = [each for each in ranked if each.at > earlier.at and each.features["words"]]
    if not later:
        return None
    terms = store.db.column(
        "SELECT term FROM stretch_terms WHERE stretch = ? AND weight < 100 ORDER BY weight DESC LIMIT ?",
        earlier.key,
        _MOST_STEMS,
    )
    match = _Match(store, project, terms)
    alike = [each for each in later if match.shares.get(each.key, 0) >= _SAME_SUBJECT and match.stands_out(each.key)]
    return max(alike, key=lambda each: each.at, default=None)


def _name_match(stretch: Stretch, rarities: dict[int, float]) -> float:
    """How well the prompt's words spell out the names of its files: the mean of the best two, from 0 to 1."""
    matches = []
    for *_, name in stretch.edits:
        found = [rarities[term] for term in name if term in rarities]
        if found:
            matches.append(min(1, sum(found) / 3) * len(found) / len(name))
    return sum(sorted(matches)[-2:]) / 2


def rank(store: Store, project: int, prompt: str, *, branch: str, session_id: str) -> list[Stretch]:
    """The stretches that are worth weighing, likeliest first. Those of the session that asks are left out."""
    words = _Match(store, project, [word_term(stem) for stem in telling_stems(prompt)[:_MOST_STEMS]])
    files = _Match(store, project, [file_term(name) for name in named_files(prompt)], known_only=True)
    latest = store.db.column(
        "SELECT key FROM stretches WHERE project = ? ORDER BY ended_at DESC LIMIT ?", project, _LATEST
    )
    pool = dict.fromkeys([*list(words.shares)[:_POOL], *list(files.shares)[:_POOL], *latest])
    stretches = [Stretch(row) for row in store.db.rows(_STRETCHES, json.dumps(list(pool)), project, session_id)]
    best_words = max((words.shares.get(each.key, 0) for each in stretches), default=0)
    for each in stretches:
        share = words.shares.get(each.key, 0)
        hours = max(0, store.now() - each.at) / _HOUR
        each.shared_words = words.counts.get(each.key, 0)
        each.stands_out = words.stands_out(each.key)
        each.features = {
            "base": 1,
            "words": share,
            "lead": share / best_words if share else 0,
            "named files": files.shares.get(each.key, 0),
            "files named": min(1, files.counts.get(each.key, 0) / max(len(each.edits), 1)),
            "branch": 1 if branch and branch == each.branch and branch not in _TRUNKS else 0,
            "hours": 1 / (1 + hours / 3),
            "days": 1 / (1 + hours / 168),
            "names": _name_match(each, words.rarities),
            "size": math.log(1 + len(each.edits)) / 3,
            "share of edits": each.share_of_edits,
        }
    return sorted(stretches, key=lambda each: -each.likelihood)
