"""What the agent is told when a session starts, and on a prompt."""

from __future__ import annotations

import os

from hindbrain_store.capture.record import Origin
from hindbrain_store.context.delivery import log_told, tally
from hindbrain_store.context.entries import Entry, hooks_for
from hindbrain_store.injection import wrap
from hindbrain_store.store import Store
from hindbrain_store.text import one_line

Output = dict[str, object]


def at_start(store: Store, origin: Origin, source: str, part: int, hooks: int) -> Output | None:
    """Part `part` of the context, which `hooks` hooks deliver between them."""
    from hindbrain_store.context.building import CLEAR, COMPACT, Start, build_context

    start = Start(source, origin.session_id, folder=os.path.realpath(origin.folder))
    if source == CLEAR:
        from hindbrain_store.context.handoff import just_left

        start.left = just_left(store.home, origin.folder)
    context = build_context(store, origin.project, start, hooks)
    told = [entry for entry in context.entries if entry.included]
    own = [entry for entry in told if entry.part == part]
    log_told(store, origin.session_id, "SessionStart", own, part=part, compacted=source == COMPACT)
    if part > len(context.parts):
        return None
    line = f"Hindbrain recalled {tally(told)}." if told else "Hindbrain noted what waits for your review."
    if hooks < hooks_for(store.settings.for_project(origin.project).context_budget_tokens):
        line += " Run `hindbrain install` to use the whole of your budget."
    return _output("SessionStart", context.parts[part - 1], line if part == 1 else "")


def on_prompt(store: Store, origin: Origin, prompt: str) -> Output | None:
    from hindbrain_store.context.prompting import bearing_on

    if not (entries := bearing_on(store, origin.project, os.path.realpath(origin.folder), origin.session_id, prompt)):
        return None
    log_told(store, origin.session_id, "UserPromptSubmit", entries)
    text = wrap("\n".join(["These may bear on the prompt:", *(entry.text for entry in entries)]))
    return _output("UserPromptSubmit", text, f"Hindbrain recalled: {_gist(entries)}")


def _gist(entries: list[Entry]) -> str:
    first = one_line(entries[0].gist, 70)
    return first + (f" (and {len(entries) - 1} more)" if len(entries) > 1 else "")


def _output(event: str, text: str, for_user: str) -> Output:
    output: Output = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    return output | {"systemMessage": for_user} if for_user else output
