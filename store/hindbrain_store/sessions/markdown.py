"""Sessions and tool calls as text."""

import json
import re
from collections.abc import Mapping

from hindbrain_store.capture.record import Outcome, Speaker
from hindbrain_store.kinds import Kind
from hindbrain_store.models import Event, Session
from hindbrain_store.sessions.outline import outline
from hindbrain_store.sessions.reading import get_events
from hindbrain_store.store import Store
from hindbrain_store.text import printable
from hindbrain_store.times import iso

_SPEAKERS: dict[str, str] = {
    Speaker.OWNER: "You",
    Speaker.AGENT: "Agent",
    Speaker.OTHER_AGENT: "Another agent",
    Speaker.SCRIPT: "Script",
    Speaker.CLIENT: "Client",
    Speaker.TOOL: "Tool",
}
# Only where Markdown would act on them, so that snake_case, issue #12 and C:\Users stay as they are.
_MARKUP = re.compile(r"[`*~$\[\]{]|\\(?![A-Za-z0-9])|(?<![^\W_])_|_(?![^\W_])|#(?!\w)|^[>+-]|(?<=\d)[.)](?= )")


def call_as_text(tool: str, arguments: Mapping[str, object], output: str) -> str:
    fields = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    ]
    return "\n".join([tool, *fields, "", output]).rstrip()


def session_as_markdown(store: Store, session: Session) -> str:
    """Stored text stays text: it is escaped in a heading and fenced elsewhere, and has no terminal escapes."""
    events = get_events(store, [entry.id for entry in outline(store, session.id)])
    about = [session.project, session.branch, iso(session.started_at), session.session_id]
    if session.automated:
        about.append("automated")
    blocks = [f"# {_inline(session.title)}", " · ".join(_inline(part) for part in about if part)]
    return "\n\n".join([*blocks, *map(_event_as_markdown, events)]) + "\n"


def _event_as_markdown(event: Event) -> str:
    marks = []
    if event.kind == Kind.NOTE:
        marks.append(event.form.replace("-", " "))
    if event.subagent:
        marks.append("subagent")
    if event.rewound:
        marks.append("rewound")
    if event.outcome and event.outcome != Outcome.OK:
        marks.append(event.outcome)
    marks.append(event.id)
    if event.kind == Kind.TOOL:
        label = "Tool call"
        body = call_as_text(event.form, event.input, event.text)
    else:
        label = _SPEAKERS.get(event.speaker, "Unknown speaker")
        body = event.text
    return f"## {label} ({_inline(', '.join(marks))})\n\n{_fenced(body)}"


def _inline(text: str) -> str:
    """One line that renders as it was written."""
    line = " ".join(printable(text).split())
    line = _MARKUP.sub(r"\\\g<0>", line)
    return re.sub(r"&(?=\\?#|\w+;)", "&amp;", line).replace("<", "&lt;")


def _fenced(text: str) -> str:
    """The fence is longer than any in the text, once the escapes that could hide one are gone."""
    text = printable(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}\n{text}\n{fence}"
