"""What two short statements have to do with each other, judged by their words."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz.distance import LCSseq

from hindbrain_store.english.words import STOP_WORDS, stem, words_in

_NEGATIONS = frozenset("no not never without nor dont doesnt isnt arent cannot cant wont avoid".split())
# With one of these, word order or the word itself changes what is claimed.
_CONTRASTS = frozenset("before after over instead rather than only except unless".split())
_FILLER = STOP_WORDS | _NEGATIONS | frozenset("always must user users use uses used using all every each".split())
_ENVIRONMENTS = {
    **{name: name for name in "production staging ci debug release linux macos windows ios android sandbox".split()},
    "prod": "production",
    "dev": "development",
    "development": "development",
    "local": "local",
    "locally": "local",
}
_CHANGE = re.compile(
    r"(?i)\b(?:no longer|any ?more|now|replac(?:ed|es)|switched|mov(?:ed|ing) (?:from|to|off|away)|migrated|"
    r"went back|back to|reverted|we left|bumped|upgraded|downgraded|raised|lowered|increased|reduced|extended|"
    r"shortened|changed (?:from|to)|renamed|dropped|removed|retired|uninstalled|stopped|used to|superseded|"
    r"deprecated|abandoned|gave up|previously|formerly|was moved|has moved)\b"
)
_DROPPED = re.compile(
    r"(?i)\b(?:no longer \w+(?: on| with)?|replac(?:ed|es)|instead of|"
    r"(?:switched|moved|migrated)(?: \w+){0,3}? (?:from|off)|"
    r"left|dropped|removed|retired|stopped \w+|abandoned) (?:the )?([\w.+-]+)|([\w.+-]+) (?:was|is|has been) "
    r"(?:replaced|removed|dropped|retired|uninstalled|no longer|gone)"
)
# A statement that gives a thing its one value: what comes before one of these, and then the value.
_ASSIGNS = re.compile(r"(?i)\b(?:is|are|uses?|runs?|lives?|go(?:es)?|expires?|listens?|defaults|lasts?|owns?)\b|[=:]")
_CLAUSE_END = re.compile(r"(?i)[,;:(]\s|\. | [-–—] | (?:or|and|because|since) ")
_PASSING = re.compile(
    r"(?i)\b(?:today|tonight|yesterday|tomorrow|this (?:morning|afternoon|evening|session)|right now|at the moment|"
    r"just now|a moment ago|after lunch|back in \d+|pid \d+|(?:restarted|failed|crashed|happened|timed out) once|"
    r"(?:is|are) (?:currently|still) \w+ing|on the (?:second|third|last|latest) (?:try|run|attempt)|(?:a|the) typos?)\b"
    r"|^(?:let me|let's see|i'll|i will|i am going to|waiting (?:for|on)(?!.* (?:is|are|takes) )"
    r"|currently \w+ing|just \w+ed|"
    r"(?:the )?user (?:said|says) (?:thanks|thank you|hello|hi|ok)|thanks|ok(?:ay)?[,.!]|"
    r"(?:re-?)?ran |opened |looked at |restarted )"
    r"|^(?:all )?(?:\d+ )?tests (?:passed|are passing|are green)\b|\b(?:last|"
    r"latest) (?:run|build) (?:took|passed|failed)"
)
_LASTING = re.compile(
    r"(?i)\b(?:always|never|must|should|every|whenever|because|unless|if|when|from now on|prefers?)\b"
)


@dataclass(frozen=True)
class Wording:
    text: str
    tokens: tuple[str, ...]
    words: tuple[str, ...]
    """The roots of the words that carry meaning, in order."""
    roots: frozenset[str]
    numbers: frozenset[str]
    paths: frozenset[str]
    environments: frozenset[str]
    negated: bool
    tells_of_change: bool


def wording_of(text: str) -> Wording:
    plain = re.sub(r"['’]s\b|['’]", "", text)
    tokens = words_in(plain)
    words = tuple(stem(token) for token in tokens if token in _CONTRASTS or token not in _FILLER)
    return Wording(
        text=text,
        tokens=tuple(map(stem, tokens)),
        words=words,
        roots=frozenset(words),
        numbers=frozenset(re.findall(r"\w*\d[\w.]*\w|\w*\d|\w[+#]+", plain.lower())),
        paths=frozenset(word.strip("`*.,;:()") for word in text.split() if "/" in word),
        environments=frozenset(_ENVIRONMENTS[token] for token in tokens if token in _ENVIRONMENTS),
        negated=not _NEGATIONS.isdisjoint(tokens),
        tells_of_change=bool(_CHANGE.search(text)),
    )


def is_passing(text: str) -> bool:
    """True of a moment only: a status, a step taken, small talk."""
    return len(text) < 120 and bool(_PASSING.search(text)) and not _LASTING.search(text)


def says_all_of(fuller: Wording, other: Wording) -> bool:
    if not (
        len(other.roots) >= max(2, 0.3 * len(fuller.roots)) and other.roots <= fuller.roots and _agree(fuller, other)
    ):
        return False
    contrasting = fuller.roots & set(map(stem, _CONTRASTS))
    if stem("only") in contrasting - other.roots:
        return False
    if fuller.tokens != other.tokens and sorted(fuller.tokens) == sorted(other.tokens):
        return False  # The same words with their parts swapped.
    # "Never force push to main" forbids less than "Never force push".
    if other.negated and not wording_of(_CLAUSE_END.split(fuller.text)[0]).roots <= other.roots:
        return False
    order_matters = other.negated or contrasting or {"from", "to"} <= set(other.tokens)
    may_move = 0 if order_matters else 1
    return bool(LCSseq.similarity(other.words, fuller.words) >= len(other.roots) - may_move)


def may_paraphrase(fuller: Wording, other: Wording) -> bool:
    """Nothing in the words forbids it; whether they mean the same is for their vectors to say."""
    shared = len(fuller.roots & other.roots)
    if shared < max(2, len(other.roots) / 2) or not _agree(fuller, other) or look_alike(fuller, other):
        return False
    # With all its words in the other, only their order kept it from being covered, and vectors hardly see order.
    return not other.roots <= fuller.roots


def announces_end_of(newer: Wording, older: Wording) -> bool:
    """The newer one tells of a change, and it is a change to what the older one says."""
    if not newer.tells_of_change or (
        newer.environments and older.environments and not newer.environments & older.environments
    ):
        return False
    shared = newer.roots & older.roots
    dropped = {stem(word) for match in _DROPPED.finditer(newer.text) for word in words_in(match[1] or match[2])}
    if dropped & shared and len(shared) >= min(2, len(older.roots)):
        return True
    subject = set(_subject(older))
    about_the_same = subject <= newer.roots if subject else len(shared) >= max(2, len(older.roots) / 2)
    return (
        about_the_same and len(shared) >= 0.3 * len(older.roots) and not older.roots <= newer.roots - _negation(newer)
    )


def gives_another_value(newer: Wording, older: Wording) -> bool:
    """The same sentence up to its verb, and then one short difference."""
    subject = _subject(older)
    if not subject or subject != _subject(newer) or newer.negated != older.negated:
        return False
    changes = _changes(older, newer)
    if len(changes) != 1 or newer.environments != older.environments:
        return False
    operation, old_start, old_end, new_start, new_end = changes[0]
    is_number = any(char.isdigit() for token in older.tokens[old_start:old_end] for char in token)
    # "Exported as PDF" and "exported as CSV" can both hold; "handled by" names the one that does it.
    if not is_number and re.search(r"(?i)\b(?:is|are) \w+(?:ed|en) (?!by )", older.text):
        return False
    # "indexed by title" and "stored in S3" are two things about one subject, not two values.
    kept_verb = old_end - old_start <= 2 and new_end - new_start <= 2
    return (
        operation == "replace"
        and kept_verb
        and (old_end == len(older.tokens) or (is_number and old_end >= len(older.tokens) - 2))
    )


def complement(first: Wording, second: Wording) -> bool:
    """Different things said of one subject, which one sentence could hold."""
    if any(re.match(r"\W*[\w.-]+/", each.text) for each in (first, second)):
        return False  # Two paths in one folder are two subjects.
    subject = set(first.words[:2])
    other = set(second.words[:2])
    same_subject = len(subject) == 2 and subject <= second.roots and other <= first.roots
    alike = first.negated == second.negated and first.environments == second.environments
    changed = first.tells_of_change or second.tells_of_change
    return (
        same_subject
        and alike
        and not (changed or look_alike(first, second) or first.roots <= second.roots or second.roots <= first.roots)
    )


def look_alike(first: Wording, second: Wording) -> bool:
    """One sentence with other words in its slots: two facts, however near their vectors."""
    changes = _changes(first, second)
    swapped = [change for change in changes if change[0] == "replace"]
    same = len(first.tokens) - sum(old_end - old_start for _, old_start, old_end, _, _ in changes)
    distinct = first.roots - second.roots and second.roots - first.roots
    return bool(swapped and distinct and same >= 0.55 * max(len(first.tokens), len(second.tokens)))


def _agree(fuller: Wording, other: Wording) -> bool:
    same = (fuller.negated, fuller.environments, fuller.numbers) == (other.negated, other.environments, other.numbers)
    return same and other.paths <= fuller.paths and fuller.tells_of_change <= other.tells_of_change


def _negation(wording: Wording) -> frozenset[str]:
    """All its words if it denies them, since repeating a statement in order to deny it is no agreement."""
    return wording.roots if wording.negated or _DROPPED.search(wording.text) else frozenset()


def _subject(wording: Wording) -> tuple[str, ...]:
    verb = _ASSIGNS.search(wording.text)
    return wording_of(wording.text[: verb.start()]).words if verb else ()


def _changes(old: Wording, new: Wording) -> list[tuple[str, int, int, int, int]]:
    return [change for change in SequenceMatcher(None, old.tokens, new.tokens).get_opcodes() if change[0] != "equal"]
