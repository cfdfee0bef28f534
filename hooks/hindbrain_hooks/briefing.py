"""What the agent is told when a session starts, on a prompt, and around a tool call."""

from __future__ import annotations

import os

from hindbrain_store.base.errors import StoreBusyError
from hindbrain_store.base.ids import EVENT
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import mapping, one_line, string
from hindbrain_store.context.entries import Entry, hooks_for, log_told, tally
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE, CODEX, GEMINI, SHELL_TOOLS, Origin, file_of
from hindbrain_store.events.spool import open_for_hook
from hindbrain_store.ledger.told import wrap
from hindbrain_store.privacy.marks import PrivateMarks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


Output = dict[str, object]


def hooks_needed(settings: Settings, project: str) -> int:
    """How many SessionStart hooks it takes to carry the project's budget."""
    return hooks_for(settings.for_project(project).context_budget_tokens)


def hooks_to_install(settings: Settings) -> int:
    """Enough for the largest budget of any project."""
    usual = hooks_for(settings.context_budget_tokens)
    return max([usual, *(hooks_needed(settings, project) for project in settings.projects)])


def at_start(store: Store, origin: Origin, source: str, transcript: str, part: int, hooks: int) -> Output | None:
    """Part `part` of the context, which `hooks` hooks deliver between them."""
    from hindbrain_store.context.building import CLEAR, COMPACT, Start, build_context, just_left

    start = Start(source, origin.session_id, folder=os.path.realpath(origin.folder))
    if source == CLEAR:
        start.left = just_left(store.home, origin.folder)
    if start.left and origin.agent == CLAUDE_CODE and not _is_private_turn(store, start.left):
        from hindbrain_store.agents.claude_plans import handed_over_plan

        start.plan = handed_over_plan(os.path.join(os.path.dirname(transcript), f"{start.left}.jsonl"), store.now())
    context = build_context(store, origin.project, start, hooks)
    told = [entry for entry in context.entries if entry.included]
    own = [entry for entry in told if entry.part == part]
    log_told(store, origin.session_id, "SessionStart", own, part=part, compacted=source == COMPACT)
    if part > len(context.parts):
        return None
    line = f"Hindbrain recalled {tally(told)}." if told else "Hindbrain noted what waits for your review."
    if hooks < hooks_needed(store.settings, origin.project):
        option = f" --agent {origin.agent}" if origin.agent in (CODEX, GEMINI) else ""
        line += f" Run `hindbrain install{option}` to use the whole of your budget."
    return _output("SessionStart", context.parts[part - 1], line if part == 1 else "")


def on_prompt(store: Store, origin: Origin, event: str, prompt: str, *, is_plan: bool) -> Output | None:
    from hindbrain_store.context.prompting import log_recall, recall_for

    if is_plan and _is_private_turn(store, origin.session_id):
        return None
    folder = os.path.realpath(origin.folder)
    recall = recall_for(store, origin.project, folder, origin.session_id, prompt, is_plan=is_plan)
    log_recall(store, origin.session_id, event, recall, is_plan=is_plan)
    if not recall.told:
        return None
    return _output(event, recall.text, f"Hindbrain recalled: {_gist(recall.told)}")


def advise(home: str, settings: Settings, origin: Origin, event: str, payload: dict[str, Any]) -> Output | None:
    """The hook's output for PreToolUse or PostToolUseFailure."""
    from functools import partial

    from hindbrain_store.lessons import recall
    from hindbrain_store.privacy.filter import PrivacyFilter

    arguments = mapping(payload.get("tool_input"))
    privacy = PrivacyFilter(settings)
    guarding = event == "PreToolUse" and settings.guard_commands and string(payload.get("tool_name")) in SHELL_TOOLS
    look_up: Callable[[Store, str, str], list[recall.Advice]]
    # Lessons were made from filtered text, so they are looked up by filtered text.
    if event == "PostToolUseFailure" and not payload.get("is_interrupt"):
        look_up = partial(recall.fixes_for, command=privacy.text(string(arguments.get("command"))))
        heading = "This error has happened before:"
        subject = privacy.tool_output(string(payload.get("error")))
    elif guarding:
        look_up = recall.warnings_for
        heading = "This command has gone wrong before:"
        subject = privacy.text(string(arguments.get("command")))
    elif event == "PreToolUse" and settings.file_notes:
        look_up = recall.notes_on
        heading = "Decisions and past errors that concern this file:"
        subject = privacy.text(file_of(arguments))
    else:
        return None
    if not subject:
        return None
    # A subagent has a context of its own, which lacks what its session was told.
    subagent = privacy.text(string(payload.get("agent_id")))
    listener = f"{origin.session_id}/{subagent}" if subagent else origin.session_id
    try:
        with open_for_hook(home, settings) as store:
            lines = recall.tell_once(store, listener, event, look_up(store, origin.project, subject))
    except StoreBusyError:
        return None
    if not lines:
        return None
    text = "\n".join([heading, *lines])
    output = {"hookEventName": event, "additionalContext": wrap(text)}
    if guarding:
        output |= {"permissionDecision": "ask", "permissionDecisionReason": f"Hindbrain: {text}"}
    return {"hookSpecificOutput": output}


def _is_private_turn(store: Store, session_id: str) -> bool:
    return PrivateMarks(store.home, session_id).open_at(store.now())


def _gist(told: list[Entry]) -> str:
    entries = [entry for entry in told if entry.id[0] != EVENT]  # Quotes go with their session.
    gist = one_line(entries[0].gist, 70)
    if len(entries) > 1:
        gist += f" (and {len(entries) - 1} more)"
    return gist


def _output(event: str, text: str, for_user: str) -> Output:
    output: Output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    if for_user:
        output["systemMessage"] = for_user
    return output
