"""The statements in a prompt, or in the reason for refusing a tool call."""

import re
from dataclasses import replace

from hindbrain_store.english.clauses import Clause, clauses
from hindbrain_store.english.lexicon import lexicon
from hindbrain_store.english.own_words import is_own, unpasted
from hindbrain_store.english.rules import read_repeal, read_rule, read_setting
from hindbrain_store.english.stack import Statement, about, describe, read_stack
from hindbrain_store.states import BELIEVED, UNSURE, FactKind, Stance

_MOST_IN_A_MESSAGE = 8


def read_prompt(prompt: str, *, refusing: bool = False, from_owner: bool = True) -> list[Statement]:
    """Words that may not be the owner's are at most proposed, and only if the owner would have been believed."""
    found = []
    for statement in read_message(unpasted(prompt), refusing=refusing):
        if from_owner and is_own(statement.quote, prompt):
            found.append(statement)
        elif statement.confidence >= BELIEVED:
            found.append(replace(statement, confidence=UNSURE))
    return found


def read_message(message: str, *, refusing: bool = False) -> list[Statement]:
    """Takes all of `message` as the owner's words."""
    found: list[Statement] = []
    for clause in clauses(message):
        if any(clause.text.lower() in each.text.lower() for each in found):
            continue  # The tail of a rule already read.
        corrected = _read_correction(clause) if refusing else []
        found += corrected or read_repeal(clause) or _read_clause(clause, message)
    return _join_replacements(found)[:_MOST_IN_A_MESSAGE]


def _read_clause(clause: Clause, message: str) -> list[Statement]:
    """The most specific reading that is clear, since a later value can replace that of a tool or a setting."""
    stack = list(read_stack(clause))
    rule = read_rule(clause, message)
    best = max((each.confidence for each in stack), default=0)
    if rule and re.match(r"(?i)(?:we )?(?:always|never|don'?t)", clause.text):
        best = 0
    setting = None if best >= BELIEVED else read_setting(clause)
    if setting:
        return [setting]
    if rule and rule.confidence > best:
        return [rule]
    return stack


def _read_correction(clause: Clause) -> list[Statement]:
    """A bare "use pnpm" in answer to a tool call, where a project has only one such tool."""
    named = re.fullmatch(r"(?i)use (\S+)(?: instead)?", clause.text)
    if not named:
        return []
    chosen = about(lexicon().named(named[1]), "", clause.sentence)
    return [replace(chosen, text=describe(chosen))] if chosen.single_valued else []


def _join_replacements(found: list[Statement]) -> list[Statement]:
    """ "X is gone" and "we use Y", said together, are one replacement."""
    for gone in [each for each in found if each.stance == Stance.RETRACT and each.kind == FactKind.STACK]:
        for index, new in enumerate(found):
            if new.stance != Stance.RETRACT and new.predicate == gone.predicate and new.replaces in ("", gone.value):
                found[index] = replace(new, replaces=gone.value, stance=Stance.CHANGE)
                found.remove(gone)
                break
    return found
