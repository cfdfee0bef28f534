"""Sessions and tool calls as text."""

import json
import re
from collections.abc import Mapping

from hindbrain_store.capture.record import NOTE, OK, PROMPT, TOOL
from hindbrain_store.models import Event, Session
from hindbrain_store.sessions.outline import outline
from hindbrain_store.sessions.reading import get_events
from hindbrain_store.store import Store
from hindbrain_store.times import iso


def call_as_text(tool: str, arguments: Mapping[str, object], output: str) -> str:
    fields = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    ]
    return "\n".join([tool, *fields, "", output]).rstrip()


def session_as_markdown(store: Store, session: Session) -> str:
    events = get_events(store, [entry.id for entry in outline(store, session.id)])
    facts = " · ".join(filter(None, (session.project, session.branch, iso(session.started_at), session.session_id)))
    return "\n\n".join([f"# {session.title}", facts, *map(_event_as_markdown, events)]) + "\n"


def _event_as_markdown(event: Event) -> str:
    speaker = {PROMPT: "You", TOOL: "Tool call", NOTE: event.form.replace("-", " ").capitalize()}.get(
        event.kind, "Agent"
    )
    marks = filter(None, (event.subagent and "subagent", "" if event.outcome == OK else event.outcome, event.id))
    body = call_as_text(event.form, event.input, event.text) if event.kind == TOOL else event.text
    # A fence longer than any in the text, so that stored text cannot pass for the document's own structure.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", body))])
    return f"## {speaker} ({', '.join(marks)})\n\n{fence}\n{body}\n{fence}"
