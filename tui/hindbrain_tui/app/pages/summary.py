"""A summary."""

from hindbrain_store.capture.record import PROMPT
from hindbrain_store.sessions.reading import get_events, get_session
from hindbrain_store.store import Store
from hindbrain_store.summaries.reading import get_summaries
from hindbrain_store.text import counted
from hindbrain_tui.app.pages.parts import MAX_LINKS, labelled, link, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import compact, moment


def summary_page(store: Store, summary_id: str) -> Page:
    [summary] = get_summaries(store, [summary_id])
    title = get_session(store, summary.session).title if summary.session else "Summary"
    saving = f"{compact(summary.source_tokens)} → {compact(summary.tokens)} tokens"
    parts = [line.partition(": ") for line in summary.text.splitlines()]
    prompts = [event.id for event in get_events(store, summary.sources) if event.kind == PROMPT][:MAX_LINKS]
    sources = [link(store, target) for target in (summary.session, *prompts) if target]
    heading = [
        (plain(title, "bold"), None),
        (joined(moment(summary.at), counted(len(summary.sources), "event"), saving), None),
    ]
    body = Block(labelled([(label, plain(text)) for label, _, text in parts]))
    return Page(summary_id, heading, [body, *titled("Sources", sources)], summary.text)
