"""The one road for any model's answer: reading it, checking each item, and keeping those that pass for review."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.ids import FACT, make_id
from hindbrain_store.base.text import mapping, one_line, string
from hindbrain_store.base.times import to_millis
from hindbrain_store.database.store import Store
from hindbrain_store.english.clauses import content_words
from hindbrain_store.english.own_words import is_own, unpasted
from hindbrain_store.english.words import uncoloured
from hindbrain_store.facts.statements import add_fact, close_fact
from hindbrain_store.kinds import Kind, Speaker
from hindbrain_store.learning.asking import invented
from hindbrain_store.learning.batches import MOST_LEARNT, Batch, Held, held_in, mark_read, request_for
from hindbrain_store.learning.digest import ID_LENGTH, Line
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.models import Submission
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.review.proposals import propose
from hindbrain_store.states import FILE_ORIGINS, Action, Actor, FactOrigin, Finding, Manner, Quoted, Status

LEARNT_KINDS = ("rule", "habit", "decision", "gotcha", "procedure")
MAX_ANSWER_CHARACTERS = 200_000

Item = dict[str, Any]

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_FIELDS = {
    "kind": {"enum": [*LEARNT_KINDS, "retire", "merge"]},
    **dict.fromkeys(("text", "line", "quote", "finding", "kept", "reason"), _TEXT),
    **dict.fromkeys(("replaces", "facts"), _TEXTS),
    "worth": {"type": "integer"},
    "reversal": {"type": "boolean"},
}
_ITEMS = {"type": "array", "items": {"type": "object", "properties": _FIELDS, "required": ["kind"]}}
ANSWER_SCHEMA = {"type": "object", "properties": {"batch": _TEXT, "items": _ITEMS}, "required": ["items"]}

_NEED_THE_OWNER = ("rule", "habit")
_RETIRING = (Finding.SUPERSEDED, Finding.REDUNDANT, Finding.LOW_VALUE)
_MOST_ITEMS = 60
_MOST_CHARACTERS = 300
_FEWEST_QUOTED_WORDS = 3
_LINES_AROUND = 4
_LEAST_SHARED = 0.25
_USUAL_WORTH = 3
_LEAST_WORTH_FIRST = """SELECT key FROM facts CROSS JOIN records ON key = record WHERE project = ?
    AND origin = 'distilled' AND status = 'proposed' AND NOT trashed ORDER BY confidence, at LIMIT 1"""


class MalformedAnswerError(InvalidInputError):
    """No part of the answer could be read, so its batch is still unread."""


class Answer:
    """A model's text, as items. One that is not whole JSON is read a line at a time."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_ANSWER_CHARACTERS:
            raise MalformedAnswerError(f"An answer can have at most {MAX_ANSWER_CHARACTERS:,} characters")
        named = re.search(r'"batch"\s*:\s*"(\w{1,40})"', text)
        self.batch = named[1] if named else ""
        self.items: list[tuple[str, object]] = []
        """Each with its place in the answer."""
        self.unreadable: list[str] = []
        whole = _whole_list(text)
        if whole is None:
            self._read_lines(text)
        else:
            self.items = [(f"item {number}", item) for number, item in enumerate(whole, 1)]

    def _read_lines(self, text: str) -> None:
        for number, line in enumerate(text.splitlines(), 1):
            if '"kind"' not in line:
                continue
            try:
                self.items.append((f"line {number}", json.loads(line.strip().rstrip(","))))
            except (ValueError, RecursionError):
                self.unreadable.append(f"line {number}: it is not a JSON object")
        if not (self.items or self.unreadable):
            raise MalformedAnswerError('The answer is not JSON of the form {"items": [...]}')


def _whole_list(text: str) -> list[object] | None:
    """Models wrap their JSON in fences and prose."""
    for opening, closing in ("{}", "[]"):
        with suppress(ValueError, RecursionError):
            value = json.loads(text[text.find(opening) : text.rfind(closing) + 1])
            if mapping(value).get("kind"):
                return [value]
            items = value.get("items") if isinstance(value, dict) else value
            is_whole = opening == "{" or "{" not in text.partition("[")[0]
            if isinstance(items, list) and is_whole:
                return items
    return None


def take_answer(store: Store, batch: Batch, answer: Answer, *, from_back_end: bool) -> Submission:
    """The batch counts as read unless all of the answer was refused and trying again could save some history."""
    accepted = 0
    refused = list(answer.unreadable)
    with changing(store, Actor.SYSTEM if from_back_end else Actor.AGENT, "learn") as change:
        taker = _Taker(change, batch, believing=from_back_end and store.settings.believe_learnt)
        for place, item in answer.items[:_MOST_ITEMS]:
            try:
                with change.attempt():
                    taker.take(item)
                accepted += 1
            except (InvalidInputError, NotFoundError) as error:
                refused.append(f"{place}: {error}")
        refused += [f"{place}: an answer can have {_MOST_ITEMS} items" for place, _ in answer.items[_MOST_ITEMS:]]
        can_try_again = bool(batch.stretches) and not from_back_end
        if accepted or not refused or (answer.items and not can_try_again):
            mark_read(store, batch)
    return Submission(accepted=accepted, refused=refused)


class _Taker:
    """Its refusals never repeat the answer's words, since they may be logged."""

    def __init__(self, change: Change, batch: Batch, *, believing: bool) -> None:
        self._change = change
        self._store = change.store
        self._project = batch.project
        self._believing = believing
        self._privacy = PrivacyFilter(self._store.settings)
        self._lines = [line for _, lines in batch.sections() for line in lines]
        self._request = "\n".join(request_for(self._store, batch))

    def take(self, given: object) -> None:
        item = mapping(given)
        kind = string(item.get("kind")).strip().lower()
        if kind in LEARNT_KINDS:
            self._learn(kind, item)
        elif kind == "retire":
            self._retire(item)
        elif kind == "merge":
            self._merge(item)
        else:
            raise InvalidInputError(f"its kind is none of {', '.join(LEARNT_KINDS)}, retire and merge")

    def _learn(self, kind: str, item: Item) -> None:
        text = self._sentence(item)
        line, quote = self._cited(item, text)
        event = line.event
        is_owners = event.speaker == Speaker.OWNER and _find_quote(quote, unpasted(event.text)) is not None
        if kind in _NEED_THE_OWNER and not is_owners:
            raise InvalidInputError(f"a {kind} needs a quote of the owner's own words")
        replaced = [old for old in self._named(item.get("replaces")) if old.origin not in FILE_ORIGINS]
        fact = self._add(kind, text, item.get("worth"), to_millis(event.at))
        self._store.db.insert(
            "evidence",
            fact=fact.key,
            at=to_millis(event.at),
            quote=quote,
            event_id=event.id,
            speaker=Quoted.USER if is_owners else Quoted.ASSISTANT,
            manner=Manner.INFERRED,
        )
        for old in replaced:
            self._replace(old, fact, to_millis(event.at), is_reversal=item.get("reversal") is True)
        self._keep_to_the_limit(fact)
        is_typed = is_owners and event.kind == Kind.PROMPT and is_own(quote, event.text)
        if self._believing and is_typed and all(old.is_waiting for old in replaced):
            self._change.set("facts", fact.key, status=Status.ACTIVE)

    def _sentence(self, item: Item) -> str:
        given = " ".join(uncoloured(string(item.get("text"))).split())
        if not given.isprintable():
            raise InvalidInputError("its text has control characters")
        text = " ".join(self._privacy.text(given).split())
        if not text or len(text) > _MOST_CHARACTERS:
            raise InvalidInputError(f"its text is missing, or has over {_MOST_CHARACTERS} characters")
        if invented(text, self._request):
            raise InvalidInputError("its text has a name, path or hash that is not in the batch")
        return text

    def _cited(self, item: Item, text: str) -> tuple[Line, str]:
        """The line, and the quote as its event has it."""
        wanted = string(item.get("line"))[:ID_LENGTH]
        places = [place for place, line in enumerate(self._lines) if line.id == wanted]
        if not places:
            raise InvalidInputError("it cites no line of the batch")
        line = self._lines[places[0]]
        # Of a tool call, only what the digest took from it can be quoted, and never its output.
        source = line.text if line.event.kind == Kind.TOOL else line.event.text
        quote = _find_quote(string(item.get("quote")), source)
        if not quote:
            raise InvalidInputError("its quote is not in the line that it cites")
        around = self._lines[max(0, places[0] - _LINES_AROUND) : places[0] + _LINES_AROUND + 1]
        context = [each.text for each in around] + [old.text for old in self._named(item.get("replaces"))]
        words = set(content_words(text))
        if len(words.intersection(content_words(" ".join(context)))) < _LEAST_SHARED * len(words):
            raise InvalidInputError("its text has little to do with the lines around its quote")
        return line, quote

    def _add(self, kind: str, text: str, worth: object, at: int) -> Ref:
        path = self._store.db.value("SELECT path FROM projects WHERE key = ?", self._project)
        fact_id = make_id(FACT, "claim", path, text.casefold().rstrip("."), None)
        if find(self._store, fact_id) or is_purged(self._store, fact_id):
            raise InvalidInputError("it is held already, or was turned down or forgotten")
        worth = worth if isinstance(worth, int) and 1 <= worth <= 5 else _USUAL_WORTH
        return add_fact(
            self._change,
            fact_id,
            text,
            self._project,
            kind=kind,
            origin=FactOrigin.DISTILLED,
            at=at,
            status=Status.PROPOSED,
            confidence=worth / 10,
        )

    def _replace(self, old: Held, new: Ref, at: int, *, is_reversal: bool) -> None:
        """What a person has accepted stays until they accept its successor."""
        db = self._store.db
        ref = look_up(self._store, old.id)
        if not old.is_waiting:
            db.update("facts", new.key, replaces=old.id)
            return
        inherited = db.value("SELECT replaces FROM facts WHERE record = ?", ref.key)
        db.run("UPDATE facts SET replaces = ifnull(replaces, ?) WHERE record = ?", inherited, new.key)
        if is_reversal:
            close_fact(self._change, ref, at, successor=new.id)
        else:
            self._absorb(ref, new)

    def _absorb(self, old: Ref, new: Ref) -> None:
        """A suggestion that nobody has accepted leaves its quotes, and its place in a chain, to its better wording."""
        db = self._store.db
        db.run("UPDATE evidence SET fact = ? WHERE fact = ?", new.key, old.key)
        db.run("UPDATE facts SET superseded_by = ? WHERE superseded_by = ?", new.id, old.id)
        db.run("DELETE FROM records WHERE key = ?", old.key)

    def _keep_to_the_limit(self, new: Ref) -> None:
        held = held_in(self._store, self._project)
        if sum(each.origin == FactOrigin.DISTILLED and each.status != Status.REJECTED for each in held) <= MOST_LEARNT:
            return
        least = self._store.db.value(_LEAST_WORTH_FIRST, self._project)
        if least == new.key:
            raise InvalidInputError(f"the project holds {MOST_LEARNT} that are worth more; replace one of them")
        self._store.db.run("DELETE FROM records WHERE key = ?", least)

    def _retire(self, item: Item) -> None:
        finding = string(item.get("finding")).upper().replace("_", "-")
        targets = self._named(item.get("facts"))
        kept = next(iter(self._named(item.get("kept"))), None)
        if finding not in _RETIRING or not targets or kept in targets or (finding == Finding.REDUNDANT and not kept):
            raise InvalidInputError(
                f"it needs `facts`, a finding of {', '.join(_RETIRING)}, and for REDUNDANT another as `kept`"
            )
        for target in targets:
            if target.is_waiting:
                self._withdraw(target, kept, finding)
            elif finding == Finding.REDUNDANT and kept and kept.is_waiting:
                raise InvalidInputError("what would stand in for it has not been accepted yet")
            else:
                stand_in = kept.id if kept and not kept.is_waiting else None
                reason = self._reason(item, [target, *filter(None, [kept])])
                propose(self._store, Action.REMOVE, finding, [target.id], reason, kept=stand_in)

    def _withdraw(self, suggestion: Held, kept: Held | None, finding: str) -> None:
        ref = look_up(self._store, suggestion.id)
        if kept and finding == Finding.SUPERSEDED:
            at = self._store.db.value("SELECT at FROM records WHERE id = ?", kept.id)
            close_fact(self._change, ref, at, successor=kept.id)
        elif kept and kept.is_waiting:
            self._absorb(ref, look_up(self._store, kept.id))
        else:
            self._store.db.run("DELETE FROM records WHERE key = ?", ref.key)

    def _merge(self, item: Item) -> None:
        parts = self._named(item.get("facts"))
        text = self._sentence(item)
        if len(parts) < 2 or len({part.is_waiting for part in parts}) > 1:
            raise InvalidInputError("a merge needs two or more `facts`, all accepted or all waiting")
        if not parts[0].is_waiting:
            ids = [part.id for part in parts]
            propose(self._store, Action.MERGE, Finding.MERGE, ids, self._reason(item, parts), text=text)
            return
        refs = [look_up(self._store, part.id) for part in parts]
        details = "SELECT confidence, at FROM facts JOIN records ON key = record WHERE key = ?"
        confidences, times = zip(*(self._store.db.rows(details, ref.key)[0] for ref in refs), strict=True)
        merged = self._add(parts[0].kind, text, round(max(confidences) * 10), max(times))
        for part in parts:
            self._replace(part, merged, max(times), is_reversal=False)

    def _reason(self, item: Item, facts: Sequence[Held]) -> str:
        """A reason may name only its own facts, so that it goes when they are forgotten."""
        reason = one_line(string(item.get("reason")), _MOST_CHARACTERS)
        if not reason or invented(reason, " ".join(f"{fact.day} {fact.text}" for fact in facts)):
            return "The language model suggests it."
        return f"The language model says: {reason}"

    def _named(self, given: object) -> list[Held]:
        """The held statements that a short id, or a list of them, names."""
        names = given if isinstance(given, list) else [given]
        held = {
            each.id[:ID_LENGTH]: each for each in held_in(self._store, self._project) if each.status != Status.REJECTED
        }
        wanted = dict.fromkeys(string(name)[:ID_LENGTH] for name in names if name)
        if not wanted.keys() <= held.keys():
            raise InvalidInputError("it names a statement that is not held")
        return [held[name] for name in wanted]


def _find_quote(quote: str, source: str) -> str | None:
    """The words as `source` has them, whatever was done to the spaces and signs between them."""
    words = re.findall(r"\w+", quote[:2000])
    if not words or len(words) < min(_FEWEST_QUOTED_WORDS, len(re.findall(r"\w+", source[:200]))):
        return None
    found = re.search(r"\b" + r"\W+".join(map(re.escape, words)) + r"\b", source, re.IGNORECASE)
    return " ".join(found[0].split()) if found else None
