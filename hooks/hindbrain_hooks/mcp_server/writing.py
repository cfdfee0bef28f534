"""The tools that write: remember, propose and forget. None approves, erases, or reaches another project."""

from collections.abc import Sequence
from typing import Any

from hindbrain_hooks.mcp_server.call import Call
from hindbrain_hooks.mcp_server.definitions import LESSON_KINDS
from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import counted
from hindbrain_store.events.items import brief_item
from hindbrain_store.facts.writing import claim
from hindbrain_store.forgetting import trash
from hindbrain_store.forgetting.trash import forgettable, protected_facts, request_removal, selected
from hindbrain_store.ledger.told import quoted, wrap
from hindbrain_store.lessons.records import record_lesson
from hindbrain_store.privacy.marks import private_turn_under_way
from hindbrain_store.review import proposals
from hindbrain_store.states import Actor, FactOrigin, Status

_PREVIEWED = 20
_WAITS = "waits for the user's review"


def remember(call: Call, items: list[dict[str, Any]]) -> str:
    """One bad item does not cost the others."""
    if is_excluded(call.store.settings.exclude_projects, call.project):
        raise InvalidInputError("The user has excluded this project from memory, so nothing is recorded here")
    _refuse_in_private_turn(call)
    lines = []
    failures = 0
    for number, item in enumerate(items, 1):
        try:
            lines.append(f"{number}. {_remember(call, item)}")
        except (InvalidInputError, NotFoundError) as error:
            lines.append(f"{number}. Not recorded: {quoted(str(error))}.")
            failures += 1
    if failures == len(items):
        raise InvalidInputError(" ".join(lines))
    return "\n".join(lines)


def propose(
    call: Call, action: str, finding: str, targets: list[str], reason: str, kept: str = "", text: str = ""
) -> str:
    _refuse_in_private_turn(call)
    ids = [call.reach(given).id for given in targets]
    kept = kept and call.reach(kept).id
    filed = proposals.propose(call.store, action, finding, ids, reason, kept=kept or None, text=text, actor=Actor.AGENT)
    return f"{filed.id} {_WAITS}. Nothing changes until they approve it."


def forget(call: Call, ids: Sequence[str] = (), text: str = "", confirm: str = "") -> str:
    """The code is a hash of what was previewed, so nothing else can be trashed with it."""
    if bool(ids) == bool(text):
        raise InvalidInputError("Give either ids or text")
    store = call.store
    refs = selected(store, call.project, text) if text else forgettable(store, [call.reach(each).id for each in ids])
    refs = [ref for ref in refs if call.reaches(ref.id)]
    if not refs:
        return "No record here contains that text. `search` finds other wordings."
    code = f"{fingerprint(*sorted(ref.id for ref in refs)):015x}"[-8:]
    protected = protected_facts(store, refs)
    if confirm == code and protected:
        proposal_id = request_removal(store, refs, protected, call.project)
        return f"Nothing has moved: the user pinned or published some of this. {proposal_id} {_WAITS}."
    if confirm == code:
        moved = trash.forget(store, refs, Actor.AGENT)
        return f"Moved {counted(len(moved), 'record')} to the trash. The user can restore or erase them there."
    lines = [f"{ref.id} {ref.kind}: {quoted(brief_item(store, ref).text)}" for ref in refs[:_PREVIEWED]]
    lines += [f"…and {len(refs) - _PREVIEWED:,} more."] * (len(refs) > _PREVIEWED)
    step = "ask the user to trash" if protected else "trash"
    return "\n".join(
        [
            *["That code is not for these records."] * bool(confirm),
            wrap("\n".join(lines)),
            f'Nothing has moved. To {step} {counted(len(refs), "record")}, call again with confirm="{code}" added.',
        ]
    )


def _refuse_in_private_turn(call: Call) -> None:
    if private_turn_under_way(call.store, call.project):
        raise InvalidInputError("The user has made a turn in this project private, so nothing is recorded now")


def _remember(call: Call, item: dict[str, Any]) -> str:
    project = None if item.get("global") else call.project
    kind = item.get("kind", "")
    if kind in LESSON_KINDS or (item.get("error") and not kind):
        if "replaces" in item:
            raise InvalidInputError("A lesson replaces nothing; leave out `replaces`")
        kind = kind or LESSON_KINDS[0]
        error = item.get("error", "")
        lesson = record_lesson(call.store, item["text"], project, kind=kind, actor=Actor.AGENT, error=error)
        return f"{lesson.id} {_WAITS if lesson.status == Status.PROPOSED else 'is known already'}."
    replaces = call.reach(item["replaces"], "fact").id if item.get("replaces") else None
    fact = claim(
        call.store,
        item["text"],
        project,
        actor=Actor.AGENT,
        origin=FactOrigin.AGENT,
        kind=kind,
        quote=item.get("quote", ""),
        replaces=replaces,
    )
    if fact.status != Status.PROPOSED:
        return f"{fact.id} is {fact.status}" + (
            " already." if fact.status == Status.ACTIVE else "; `explain` says why."
        )
    return f"{fact.id} {_WAITS}."
