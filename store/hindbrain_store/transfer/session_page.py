"""A session as one HTML page. It has no script and fetches nothing, and stored text is never read as HTML."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt

from hindbrain_store.base.text import counted, one_line, printable
from hindbrain_store.events.diffs import GAP, Diff, diffs_of, shown_path
from hindbrain_store.events.items import call_as_text, speaker_name
from hindbrain_store.events.landmarks import Entry, Mark, plan_of, turns_of
from hindbrain_store.events.record import file_of, subject_of
from hindbrain_store.kinds import Kind, Outcome, Speaker
from hindbrain_store.models import Event, Session

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LONG_PROMPT = 2_000
_DEEPEST_INDENT = 3
_LINE_CLASSES = {"+": "added", "-": "removed"}
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["entity", "image", "link", "autolink", "reference"])
)
_STYLE = """
:root { color-scheme: light dark; --muted: #777; --tint: #8881; --rule: #8884; --accent: #2a8fbd }
body { font: 15px/1.55 system-ui, sans-serif; margin: 0; display: flex; align-items: flex-start }
nav { flex: 0 0 21rem; position: sticky; top: 0; max-height: 100vh; overflow: auto; font-size: 13px }
nav li { margin: .5rem 1rem .5rem 0 }
nav a { color: inherit; text-decoration: none }
nav small { display: block }
main { flex: 1; min-width: 0; max-width: 56rem; padding: 0 1.5rem 4rem; overflow-wrap: anywhere }
h1, h2, h3 { font-size: 1.05em }
header h1 { font-size: 1.5em; margin-bottom: 0 }
small, summary, dt, .aside { color: var(--muted) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1rem }
dd { margin: 0; grid-column: 2 }
pre, code { font: 13px/1.45 ui-monospace, monospace; tab-size: 4 }
pre { background: var(--tint); padding: .5rem .75rem; margin: .3rem 0; white-space: pre-wrap }
pre span { display: block }
summary { cursor: pointer; font-size: 13px }
table { border-collapse: collapse }
td, th { border: 1px solid var(--rule); padding: .2rem .6rem }
.said { border-left: 3px solid var(--accent); background: var(--tint); padding: .5rem 1rem; margin: 2rem 0 1rem }
.text { white-space: pre-wrap }
.plan { border: 1px solid var(--rule); padding: .5rem 1rem; margin: 1rem 0 }
.added { background: #2ea04333 }
.removed { background: #f8514933 }
.failed > summary { color: #d1453b }
.rewound { opacity: .6 }
.depth1 { margin-left: 1.5rem }
.depth2 { margin-left: 3rem }
.depth3 { margin-left: 4.5rem }
@media (max-width: 60rem), print { body { display: block } nav { position: static; max-height: none } }
"""


def session_as_html(
    session: Session, card: dict[str, list[str]], entries: Sequence[Entry], events: Sequence[Event]
) -> Iterator[str]:
    """`entries` is the whole session, from which the outline takes its marks; `events` is what to show of it."""
    about = [session.project, session.branch, f"{session.started_at:%Y-%m-%d %H:%M} UTC"]
    yield '<!doctype html>\n<html>\n<meta charset="utf-8">\n'
    yield f'<meta name="session" content="{_text(session.session_id)}">\n'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
    yield '<meta name="viewport" content="width=device-width">\n'
    yield f"<title>{_text(session.title)}</title>\n<style>{_STYLE}</style>\n<body>\n<nav><ol>\n"
    turns = turns_of(entries)
    yield from (_outline_item(event, turns[event.id]) for event in events if event.id in turns)
    yield f"</ol></nav>\n<main>\n<header><h1>{_text(session.title)}</h1>"
    yield f"<small>{_text(' · '.join(part for part in about if part))}</small>\n<dl>"
    for label, items in card.items():
        yield f"<dt>{_text(label)}</dt>" + "".join(f"<dd>{_text(item)}</dd>" for item in items)
    yield "</dl></header>\n"
    depths = {entry.id: min(entry.depth, _DEEPEST_INDENT) for entry in entries}
    for event in events:
        classes = f"depth{depths[event.id]} rewound" if event.rewound else f"depth{depths[event.id]}"
        yield f'<div id="{_text(event.id)}" class="{classes}">{_event(event, session)}</div>\n'
    yield "</main>\n</body>\n</html>\n"


def _text(text: str) -> str:
    return html.escape(printable(text))


def _outline_item(event: Event, marks: Counter[Mark]) -> str:
    happened = ", ".join(counted(marks[mark], mark) for mark in Mark if marks[mark])
    words = one_line(event.text.lstrip("# "), 90)
    return f'<li><a href="#{_text(event.id)}">{_text(words)}</a><small>{happened}</small></li>\n'


def _event(event: Event, session: Session) -> str:
    plan = plan_of(event)
    if plan:
        label = "Plan, not accepted here" if event.outcome == Outcome.REFUSED else "Plan"
        return _fold(label, _MARKDOWN.render(printable(plan)), "plan", is_open=True)
    if event.kind == Kind.TOOL:
        return _call(event, session)
    if event.kind == Kind.REPLY:
        return str(_MARKDOWN.render(printable(event.text)))
    words = f'<div class="text">{_text(event.text)}</div>'
    if event.speaker not in (Speaker.OWNER, Speaker.SCRIPT):
        return _fold(f"{event.form.replace('-', ' ').capitalize()}: {one_line(event.text, 100)}", words, "aside")
    if len(event.text) > _LONG_PROMPT:
        words = _fold(one_line(event.text, 300), words, "long")
    sender = f"{speaker_name(event)}, rewound" if event.rewound else speaker_name(event)
    return f'<div class="said"><b>{sender}</b> <small>{event.at:%Y-%m-%d %H:%M} UTC</small>{words}</div>'


def _call(call: Event, session: Session) -> str:
    diffs = diffs_of(call, session)
    path = file_of(call.input)
    subject = ", ".join(diff.path for diff in diffs) or (shown_path(path, session) if path else subject_of(call.input))
    label = f"{call.form} {one_line(subject, 110)}"
    if call.outcome != Outcome.OK:
        label += f" ({call.outcome or 'no result'})"
    body = "".join(map(_diff, diffs))
    if not diffs:
        body = f"<pre>{_text(call_as_text(call.form, call.input, call.text))}</pre>"
    elif call.outcome != Outcome.OK:
        body += f"<pre>{_text(call.text)}</pre>"
    css_class = "failed" if call.outcome == Outcome.FAILED else "call"
    return _fold(label, body, css_class, is_open=bool(diffs) and call.outcome == Outcome.OK)


def _diff(diff: Diff) -> str:
    lines = (
        f'<span class="{_LINE_CLASSES.get(line[0], "same")}">{"⋮" if line == GAP else _text(line)}</span>'
        for line in diff.lines
    )
    return f"<pre>{''.join(lines)}</pre>"


def _fold(label: str, body: str, css_class: str, *, is_open: bool = False) -> str:
    return f'<details class="{css_class}"{" open" if is_open else ""}><summary>{_text(label)}</summary>{body}</details>'
