"""The smallest change that rids an instruction of one thing that is no longer true."""

import re
from pathlib import Path

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.drafts import Drafts
from hindbrain_store.memory_files.edits import FileEditor
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.states import Action, FactOrigin

_ONE_POINT = 240
"""In characters. A longer line says more than one name can outdate."""
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_CODE = re.compile(r"`[^`]+`")
_SECOND_SENTENCE = re.compile(r"[.!?] +[A-Z`]")


def is_instruction(fact: Fact, project: str | None) -> bool:
    """A file above the project, or imported from elsewhere, serves other projects too."""
    if fact.origin != FactOrigin.INSTRUCTION_FILE or fact.pinned or not (project and fact.evidence):
        return False
    return Path(fact.evidence[0].file or "").is_relative_to(project)


def says_one_thing(text: str) -> bool:
    """One short sentence, with no list nested in it."""
    return len(text) <= _ONE_POINT and not _SECOND_SENTENCE.search(text) and text.count(" - ") < 2


def correction(store: Store, fact: Fact, name: str, reason: str, finding: str, new_name: str = "") -> Proposal | None:
    """Puts `new_name` for `name`, or else takes out what is about it. None if that would take something true too."""
    try:
        lines = FileEditor(store, Drafts(), trial=True).lines_of(fact.id)
    except (InvalidInputError, OutOfDateError):
        return None
    mention = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.IGNORECASE)
    corrected = _renamed(lines, mention, new_name) if new_name else _without(lines, mention)
    if corrected == lines:
        return None
    return Proposal(
        action=Action.EDIT if corrected else Action.REMOVE,
        finding=finding,
        targets=[fact.id],
        reason=reason,
        text="\n".join(corrected),
        file=fact.evidence[0].file if corrected else None,
        project=fact.project,
    )


def _renamed(lines: list[str], mention: re.Pattern[str], new_name: str) -> list[str]:
    return [mention.sub(lambda _: new_name, line) for line in lines]


def _without(lines: list[str], mention: re.Pattern[str]) -> list[str]:
    if any("```" in line for line in lines):
        return lines
    items: list[list[str]] = []
    for line in lines:
        if not items or _BULLET.match(line):
            items.append([])
        items[-1].append(line)
    kept = []
    for item, following in zip(items, [*items[1:], [""]], strict=True):
        text = "\n".join(item)
        shorter = _without_list_member(text, mention)
        has_children = _indent(following[0]) > _indent(item[0])
        if shorter != text or has_children or not _is_about(text, mention):
            kept += shorter.split("\n")
    return kept


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _without_list_member(text: str, mention: re.Pattern[str]) -> str:
    """From "`a`, `b`, `c`"."""
    for code in filter(mention.search, _CODE.findall(text)):
        for member, rest in ((f"{code}, `", "`"), (f"`, {code}", "`")):
            text = text.replace(member, rest)
    return text


def _is_about(text: str, mention: re.Pattern[str]) -> bool:
    """It opens with the name, or is one sentence that names nothing else first."""
    found = mention.search(text)
    if not found or len(text) > _ONE_POINT:
        return False
    before = text[: found.start()]
    opens_with_it = not re.search(r"[^\W\d]", before)
    return opens_with_it or not (_CODE.search(before) or _SECOND_SENTENCE.search(_BULLET.sub("", text, count=1)))
