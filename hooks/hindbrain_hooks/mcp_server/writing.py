"""The wording of the tools that write: remember, propose and forget."""

from collections.abc import Sequence
from typing import Any

from hindbrain_hooks.mcp_server.call import Call
from hindbrain_hooks.mcp_server.definitions import LESSON_KINDS
from hindbrain_store.agent_access import quoted, wrap
from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.text import counted
from hindbrain_store.states import LessonKind, Status

_WAITS = "waits for the user's review"


def remember(call: Call, items: list[dict[str, Any]]) -> str:
    """One bad item does not cost the others."""
    call.access.require_recording()  # Said once, and not for each item.
    lines = []
    failures = 0
    for number, item in enumerate(items, 1):
        try:
            outcome = _remember_lesson(call, item) if _is_lesson(item) else _remember_fact(call, item)
        except (InvalidInputError, NotFoundError) as error:
            outcome = f"Not recorded: {quoted(str(error))}."
            failures += 1
        lines.append(f"{number}. {outcome}")
    if failures == len(items):
        raise InvalidInputError(" ".join(lines))
    return "\n".join(lines)


def propose(
    call: Call, action: str, finding: str, targets: list[str], reason: str, kept: str = "", text: str = ""
) -> str:
    proposal = call.access.propose(action, finding, targets, reason, kept, text)
    return f"{proposal.id} {_WAITS}. Nothing changes until they approve it."


def forget(call: Call, ids: Sequence[str] = (), text: str = "", confirm: str = "") -> str:
    if bool(ids) == bool(text):
        raise InvalidInputError("Give either ids or text")
    removal = call.access.forget(ids, text, confirm)
    if not removal.count:
        return "No record here contains that text. `search` finds other wordings."
    if removal.proposal:
        return f"Nothing has moved: the user pinned or published some of this. {removal.proposal} {_WAITS}."
    if removal.moved is not None:
        return f"Moved {counted(removal.moved, 'record')} to the trash. The user can restore or erase them there."
    lines = [f"{item.id} {item.kind}: {quoted(item.text)}" for item in removal.preview]
    unlisted = removal.count - len(removal.preview)
    if unlisted:
        lines.append(f"…and {unlisted:,} more.")
    step = "ask the user to trash" if removal.protected else "trash"
    advice = f'To {step} {counted(removal.count, "record")}, call again with confirm="{removal.code}" added.'
    preview = wrap("\n".join(lines))
    answer = f"{preview}\nNothing has moved. {advice}"
    return f"That code is not for these records.\n{answer}" if confirm else answer


def _is_lesson(item: dict[str, Any]) -> bool:
    if "kind" in item:
        return item["kind"] in LESSON_KINDS
    return bool(item.get("error"))


def _remember_lesson(call: Call, item: dict[str, Any]) -> str:
    if "replaces" in item:
        raise InvalidInputError("A lesson replaces nothing; leave out `replaces`")
    call.access.source_of(item.get("quote", ""), item.get("event", ""))
    lesson = call.access.claim_lesson(
        item["text"],
        kind=item.get("kind", LessonKind.SOLUTION),
        error=item.get("error", ""),
        is_global=item.get("global", False),
    )
    if lesson.status == Status.PROPOSED:
        return f"{lesson.id} {_WAITS}."
    return f"{lesson.id} is known already."


def _remember_fact(call: Call, item: dict[str, Any]) -> str:
    fact = call.access.claim_fact(
        item["text"],
        kind=item.get("kind", ""),
        quote=item.get("quote", ""),
        event=item.get("event", ""),
        replaces=item.get("replaces", ""),
        is_global=item.get("global", False),
    )
    if fact.status == Status.PROPOSED:
        return f"{fact.id} {_WAITS}."
    if fact.status == Status.ACTIVE:
        return f"{fact.id} is active already."
    return f"{fact.id} is {fact.status}; `explain` says why."
