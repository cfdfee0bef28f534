"""What two short statements have to do with each other, judged by their words."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from rapidfuzz.distance import LCSseq

from hindbrain_store.english.lexicon import Technology, lexicon
from hindbrain_store.english.words import STOP_WORDS, stem, words_in

Synonymy = Callable[[str, str], bool]
"""Whether two words mean much the same."""

_NEGATIONS = frozenset("no not never without nor dont doesnt isnt arent cannot cant wont avoid".split())
# With one of these, word order or the word itself changes what is claimed.
_CONTRASTS = frozenset("before after over instead rather than only except unless".split())
_FILLER = STOP_WORDS | _NEGATIONS | frozenset("always must user users use uses used using all every each".split())
# They carry a statement, and say nothing of what it is about.
_LIGHT = frozenset(
    map(
        stem,
        "go goes run come get live keep kept make made done handle manage define power set call need want like prefer "
        "follow allow permit fine through via now new longer anymore again currently everything anything".split(),
    )
)
_ENVIRONMENTS = {
    **{name: name for name in "production staging ci debug release linux macos windows ios android sandbox".split()},
    "prod": "production",
    "dev": "development",
    "development": "development",
    "local": "local",
    "locally": "local",
}
_ENDED = (
    r"gone|ended|lapsed|expired|dropped|removed|deleted|retired|uninstalled|abandoned|deprecated|decommissioned|"
    r"discontinued|cancell?ed|lifted|replaced|superseded|(?:shut|switched|turned|phased|ripped) (?:down|off|out)"
)
_CHANGED = (
    r"switched|swapped|changed|moved|migrated|ported|relocated|converted|rewritten|rewrote|renamed|reverted|"
    r"(?:up|down)graded|bumped|raised|lowered|increased|decreased|reduced|cut|extended|shortened|tightened|relaxed|"
    r"(?:taken|took) over|(?:passed|handed|transferred)(?: over)? to|(?:went|gone|back) (?:back )?to"
)
# "Are deleted after a week" is a rule, not news.
_CHANGE = re.compile(
    rf"(?i)(?<!\bis )(?<!\bare )(?<!\bbe )(?<!-)\b(?:{_ENDED}|{_CHANGED})\b|\b(?:is|are) (?:gone|deprecated|retired)\b"
    r"|\b(?:no longer|any ?(?:more|longer)|now|these days|from here on|going forward|as of|used to|previously|formerly|"
    r"replaces|in place of|we left|quit|stopped|gave up)\b"
)
_FORMER = re.compile(
    r"(?i)(?:\b(?:no (?:longer \w+|more|new)|instead of|rather than|in place of|replaces|(?:left|quit|stopped \w+ing)"
    rf"|(?:{_CHANGED}|migration)(?: \S+){{0,4}}? (?:from|off))|, not"
    r"|(?:^|[;,] |\bwe )(?:replaced|swapped|dropped|removed|retired|abandoned))"
    r"(?: on| with| out)? (?:the )?([\w.+-]+)"
)
_ENDING = re.compile(rf"(?i)\b(?:was|were|been|has|have) (?:{_ENDED}|too)\b|\b(?:{_ENDED})$|\b(?:is|are) no longer$")
_AFTER_A_VERB = r" (?:on|in|at|to|with|from|after|every|the|an?) "
# What comes before one of these is the subject.
_VERB = re.compile(
    r"(?i)(?<=\S )(?:is|are|was|were|has|have|do(?:es)?(?:n't)?|can(?:not|'t)?|must|should|may|will|uses?|needs?|"
    rf"go(?:es)?|comes?|takes?|gets?|lives?|lasts?|owns?|run|expire|start|[a-z]+(?:s|ed)(?={_AFTER_A_VERB}))\b"
    r"|[=:](?= )"
)
_CLAUSE_END = re.compile(r"(?i)[,;:]\s| \(|\. | [-–—] | (?:or|and|because|since|so) ")
_NAME = re.compile(r"(?<=\s)[A-Z]\w*|\b\w+[A-Z_]\w*|`[^`]+`")
_CODE = re.compile(r"`[^`]+`")
_LABEL = re.compile(r"\W*?(?:`[^`]+`|[\w.-]+/\S*)")
_QUALIFIER = re.compile(r"(?i)\b(?:for|in|on|during|when) (?:the |an? )?(\w+)")

_MOMENT = re.compile(
    r"(?i)\b(?:(?:today|tonight|yesterday|tomorrow)(?!['’]s)|this (?:morning|afternoon|evening|session|time|run)|"
    r"right now|at the moment|just now|(?:moment|minute|hour)s? ago|(?:is|are) (?:currently|still) \w+ing)\b"
)
_NARRATION = re.compile(r"(?i)(?:let me|i'll|i will|i am going to|(?:currently|still) \w+ing|just \w+ed|waiting)\b")
_PAST = r"(?:\w{2,}[^\We]ed|ran|got|took|went|came|saw|said|sent|found|had|did|didn't|was|were|froze|broke|left|made)"
_EVENT = re.compile(
    rf"(?i)^(?:\S+ ){{0,3}}{_PAST}\b|^(?:\w+ing|will|need to|about to|todo|next)\b|\b(?:is|are) (?:being \w+|\w+ing)\b"
    r"|\b(?:looks?|seems?)\b"
)
_STATE = re.compile(
    rf"(?i)\b(?:(?:is|are) (?!\w+ing\b)|(?:has|have|uses?|needs|goes|can|may) )|^the .* [a-z]{{3,}}s{_AFTER_A_VERB}"
)
_LASTING = re.compile(
    r"(?i)\b(?:always|never|must|should|every|whenever|because|so|unless|until|if|when|only|from now on|prefers?|"
    r"chose|decided|agreed|adopted|rejected|caused)\b"
)
_MOMENT_CHARACTERS = 120


@dataclass(frozen=True)
class Wording:
    text: str
    tokens: tuple[str, ...]
    words: tuple[str, ...]
    """The roots of the words that carry meaning, in order."""
    roots: frozenset[str]
    spellings: dict[str, str]
    """A word for each root."""
    numbers: frozenset[str]
    paths: frozenset[str]
    environments: frozenset[str]
    negated: bool
    tells_of_change: bool

    @cached_property
    def clauses(self) -> list["Wording"]:
        parts = _CLAUSE_END.split(self.text)
        return [wording_of(part) for part in parts] if len(parts) > 1 else [self]

    @cached_property
    def subject(self) -> tuple[str, ...]:
        verb = _VERB.search(self.text)
        return wording_of(self.text[: verb.start()]).words if verb else ()

    @cached_property
    def code(self) -> frozenset[str]:
        return frozenset(_CODE.findall(self.text))

    @cached_property
    def technologies(self) -> frozenset[Technology]:
        mentions = lexicon().mentions(self.text)
        return frozenset(each.technology for each in mentions if _is_meant(each.technology, self.text[each.start]))

    @cached_property
    def names(self) -> frozenset[str]:
        """The roots of proper names and of code."""
        written = " ".join([*_NAME.findall(self.text), *(each.name for each in self.technologies)])
        return self.roots & set(map(stem, words_in(written)))

    @cached_property
    def former(self) -> frozenset[str]:
        """The roots of what it says has been given up."""
        given_up = _FORMER.findall(self.text)
        for clause in _CLAUSE_END.split(self.text):
            ending = _ENDING.search(clause)
            if ending:
                given_up.append(clause[: ending.start()])
        return wording_of(" ".join(given_up)).roots


def _is_meant(technology: Technology, initial: str) -> bool:
    return not technology.ambiguous or initial.isupper()


def wording_of(text: str) -> Wording:
    plain = re.sub(r"['’]s\b|['’]", "", text)
    tokens = words_in(plain)
    meaningful = [token for token in tokens if token in _CONTRASTS or token not in _FILLER]
    words = tuple(map(stem, meaningful))
    return Wording(
        text=text,
        tokens=tuple(map(stem, tokens)),
        words=words,
        roots=frozenset(words),
        spellings=dict(zip(words, meaningful, strict=True)),
        numbers=frozenset(re.findall(r"\w*\d[\w.]*\w|\w*\d|\w[+#]+", plain.lower())),
        paths=frozenset(word.strip("`*.,;:()") for word in text.split() if "/" in word),
        environments=frozenset(_ENVIRONMENTS[token] for token in tokens if token in _ENVIRONMENTS),
        negated=not _NEGATIONS.isdisjoint(tokens),
        tells_of_change=bool(_CHANGE.search(text)),
    )


def may_be_passing(text: str) -> bool:
    """Short, and neither a rule, a reason nor a decision."""
    return len(text) < _MOMENT_CHARACTERS and not _LASTING.search(text)


def names_a_moment(text: str) -> bool:
    return bool(_MOMENT.search(text) or (_NARRATION.match(text) and not tells_of_a_state(text)))


def tells_of_an_event(text: str) -> bool:
    """Something happened, is happening or is about to."""
    return bool(_EVENT.search(text)) and not tells_of_a_state(text)


def tells_of_a_state(text: str) -> bool:
    return bool(_STATE.search(text))


def unsaid(roots: Iterable[str], source: Wording, other: Wording, synonymy: Synonymy) -> set[str]:
    """Those of the `roots` of `source` for which `other` has no word. A name or a number has no synonym."""
    spare = other.roots - source.roots - other.names
    missing = set()
    for root in set(roots) - other.roots - _LIGHT:
        is_exact = root in source.names or not root.isalpha() or source.spellings[root] in _ENVIRONMENTS
        if is_exact or not any(_are_akin(source.spellings[root], other.spellings[each], synonymy) for each in spare):
            missing.add(root)
    return missing


def _are_akin(first: str, second: str, synonymy: Synonymy) -> bool:
    return first[:5] == second[:5] or synonymy(first, second)


def label_two_things(first: Wording, second: Wording) -> bool:
    """Each opens with a path or with code, as the items of a reference list do, and not with the same."""
    one = _LABEL.match(first.text)
    other = _LABEL.match(second.text)
    return bool(one and other and one[0] != other[0])


def says_all_of(fuller: Wording, other: Wording) -> bool:
    if not (
        len(other.roots) >= max(2, 0.3 * len(fuller.roots)) and other.roots <= fuller.roots and _agree(fuller, other)
    ):
        return False
    contrasting = fuller.roots & set(map(stem, _CONTRASTS))
    if narrows(fuller, other):
        return False
    if fuller.tokens != other.tokens and sorted(fuller.tokens) == sorted(other.tokens):
        return False  # The same words with their parts swapped.
    order_matters = other.negated or contrasting or {"from", "to"} <= set(other.tokens)
    may_move = 0 if order_matters else 1
    return bool(LCSseq.similarity(other.words, fuller.words) >= len(other.roots) - may_move)


def may_paraphrase(fuller: Wording, other: Wording) -> bool:
    """Nothing in the words forbids it; whether they mean the same is for their vectors to say."""
    if not _agree(fuller, other) or look_alike(fuller, other) or not other.names <= fuller.roots:
        return False
    if label_two_things(fuller, other) or not other.code <= fuller.code or narrows(fuller, other):
        return False
    # With the same words, or a word such as "before", order is what counts, and vectors hardly see order.
    order_counts = len(fuller.roots) <= len(other.roots) + 1 or not _CONTRASTS.isdisjoint(other.spellings.values())
    return not (other.roots <= fuller.roots and order_counts)


def narrows(fuller: Wording, other: Wording) -> bool:
    """As "Never force push to main" does "Never force push", which forbids more."""
    clause = _clause_with(fuller, other)
    return stem("only") in clause.roots - other.roots or (other.negated and other.roots < clause.roots)


def complement(first: Wording, second: Wording, *, together: bool) -> bool:
    """Different things said of one subject, which one sentence could hold. `together`: within days of each other."""
    if _LABEL.match(first.text) or _LABEL.match(second.text):
        return False  # Two paths in one folder are two subjects.
    # Weeks apart, two numbers or two names may be an old value and a new one.
    if not together and (
        (first.numbers and second.numbers) or (first.names - second.names and second.names - first.names)
    ):
        return False
    subject = set(first.words[:2])
    other = set(second.words[:2])
    same_subject = len(subject) == 2 and subject <= second.roots and other <= first.roots
    if together and first.subject and first.subject == second.subject:
        same_subject = True
    alike = first.negated == second.negated and first.environments == second.environments
    changed = first.tells_of_change or second.tells_of_change
    return (
        same_subject
        and alike
        and not (changed or look_alike(first, second) or first.roots <= second.roots or second.roots <= first.roots)
    )


def look_alike(first: Wording, second: Wording) -> bool:
    """One sentence with other words in its slots: two facts, however near their vectors."""
    changes = _differences(first, second)
    swapped = [change for change in changes if change[0] == "replace"]
    same = len(first.tokens) - sum(old_end - old_start for _, old_start, old_end, _, _ in changes)
    distinct = first.roots - second.roots and second.roots - first.roots
    return bool(swapped and distinct and same >= 0.55 * max(len(first.tokens), len(second.tokens)))


def cases(wording: Wording) -> set[str]:
    """The roots that say where or for what it holds."""
    return set(wording_of(" ".join(_QUALIFIER.findall(wording.text))).roots)


def denies(wording: Wording, other: Wording) -> bool:
    """Whether it says no in the clause that has most to do with `other`."""
    return _clause_with(wording, other).negated


def _clause_with(wording: Wording, other: Wording) -> Wording:
    return max(wording.clauses, key=lambda clause: len(clause.roots & other.roots))


def _agree(fuller: Wording, other: Wording) -> bool:
    clause = _clause_with(fuller, other)
    if clause.negated != denies(other, fuller) or (other.negated and not fuller.negated):
        return False
    if fuller.environments != other.environments or not other.numbers <= fuller.numbers:
        return False
    return other.paths <= fuller.paths and fuller.tells_of_change <= other.tells_of_change


def _differences(old: Wording, new: Wording) -> list[tuple[str, int, int, int, int]]:
    return [change for change in SequenceMatcher(None, old.tokens, new.tokens).get_opcodes() if change[0] != "equal"]
