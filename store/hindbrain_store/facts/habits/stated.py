"""Whether a habit is written down already, or has been put to the owner in other words."""

import re

from hindbrain_store.database.store import Store
from hindbrain_store.facts.habits.asking import marks_of, stems_of
from hindbrain_store.facts.habits.grouping import Group
from hindbrain_store.facts.habits.keeping import UNTOUCHED
from hindbrain_store.search.embedder import ready_embedder
from hindbrain_store.states import FactKind, FactOrigin

_SHARE_OF_CORE = 0.66
_SHARE_OF_SENTENCE = 0.2
_SAME_MEANING = 0.65
_MOST_EMBEDDED = 4
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_OCCASION = re.compile(r"(?i)\W*(?:when|if|for|\w+ing)\b[^,:]*[,:]")
_DENIAL = re.compile(r"(?i)\b(?:never|not|no|avoid|stop|\w+n['’]t|dont)\b")
# Instruction files are facts too, a line to each.
_SETTLED = f"""SELECT text FROM facts f CROSS JOIN records ON key = f.record CROSS JOIN texts t ON t.record = key
    WHERE (project = ? OR project IS NULL) AND ((status IN ('active', 'disputed') AND NOT trashed)
    OR (form = '{FactKind.HABIT}' AND NOT (origin = '{FactOrigin.REPEATED}' AND {UNTOUCHED})))"""


class Stated:
    """The sentences of a project's beliefs, and of the habits that were decided or that a model has proposed."""

    def __init__(self, store: Store, project: int) -> None:
        self._store = store
        texts = store.db.column(_SETTLED, project)
        self._sentences = {sentence: stems_of(sentence) for text in texts for sentence in _SENTENCE_END.split(text)}

    def covers(self, group: Group) -> bool:
        related = [sentence for sentence in self._sentences if self._is_related(sentence, group)]
        if any(self._has_its_words(sentence, group) for sentence in related):
            return True
        if not related or group.centre is None:
            return False
        embedder = ready_embedder(self._store.settings)
        if not embedder:
            return False
        related.sort(key=lambda sentence: -self._share_of_sentence(sentence, group))
        likeness = embedder.embed(related[:_MOST_EMBEDDED]) @ group.centre
        return bool(likeness.max() >= _SAME_MEANING)

    def _is_related(self, sentence: str, group: Group) -> bool:
        """A line that forbids what is asked for, or wants it only on some narrow occasion, does not state it."""
        if marks_of(group.core).isdisjoint(self._sentences[sentence]):
            return False
        occasion = _OCCASION.match(sentence)
        if occasion and len(marks_of(stems_of(occasion[0])) - group.core) > 1:
            return False
        opening = re.split(r"[,:(]", sentence)[0]
        return bool(_DENIAL.search(sentence if group.forbids else opening)) == group.forbids

    def _has_its_words(self, sentence: str, group: Group) -> bool:
        shared = group.core & self._sentences[sentence]
        has_enough = len(shared) >= max(2, _SHARE_OF_CORE * len(group.core))
        return has_enough and self._share_of_sentence(sentence, group) >= _SHARE_OF_SENTENCE

    def _share_of_sentence(self, sentence: str, group: Group) -> float:
        stems = self._sentences[sentence]
        return len(group.core & stems) / len(stems)
