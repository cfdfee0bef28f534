"""The page for any id, and the short pages that need no file of their own."""

from rich.console import Group
from rich.text import Text

from hindbrain_store.audit.proposals import get_proposal
from hindbrain_store.capture.record import PROMPT
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.journal import get_entry
from hindbrain_store.lookup import Ref, find
from hindbrain_store.search.matching import Matcher
from hindbrain_store.sessions.reading import get_events, get_session
from hindbrain_store.store import Store
from hindbrain_store.summaries.reading import get_summaries
from hindbrain_store.text import counted
from hindbrain_tui.app.pages.events import draw_event
from hindbrain_tui.app.pages.fact import fact_page, source_name
from hindbrain_tui.app.pages.parts import kind_name, labelled, link, titled
from hindbrain_tui.app.pages.transcript import TranscriptPage
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import diff_line
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import compact, day, moment, scope_name

_MAX_LINKS = 200


def page_for(store: Store, target: str, matcher: Matcher | None = None) -> Page:
    if not (ref := find(store, target)):
        return Page(blocks=[Block(Text("This is no longer stored.", "muted"))])
    if ref.kind == "session":
        return TranscriptPage(store, ref.id, matcher=matcher)
    if builder := {"fact": fact_page, "summary": _summary, "proposal": _proposal, "journal": _change}.get(ref.kind):
        page = builder(store, ref.id)
        page.matcher = matcher
        return page
    return _event(store, ref, matcher)


def _event(store: Store, ref: Ref, matcher: Matcher | None) -> Page:
    """In its transcript; or alone, if it has been taken out of it."""
    [event] = get_events(store, [ref.id])
    if ref.trashed != 1:
        return TranscriptPage(store, event.session, ref.id, matcher)
    body = Block(draw_event(event, "", unfolded=True, nested=0), copy=event.text)
    heading = joined(kind_name(event.kind), moment(event.at))
    return Page(
        ref.id, [(heading, Text(ref.id, "muted"))], [body, *titled("From", [link(store, event.session)])], event.text
    )


def _summary(store: Store, summary_id: str) -> Page:
    [summary] = get_summaries(store, [summary_id])
    title = get_session(store, summary.session).title if summary.session else "Summary"
    saving = f"{compact(summary.source_tokens)} → {compact(summary.tokens)} tokens"
    parts = [line.partition(": ") for line in summary.text.splitlines()]
    prompts = [event.id for event in get_events(store, summary.sources) if event.kind == PROMPT][:_MAX_LINKS]
    sources = [link(store, target) for target in (summary.session, *prompts) if target]
    heading = [
        (plain(title, "bold"), None),
        (joined(moment(summary.at), counted(len(summary.sources), "event"), saving), None),
    ]
    body = Block(labelled([(label, plain(text)) for label, _, text in parts]))
    return Page(summary_id, heading, [body, *titled("Sources", sources)], summary.text)


def _proposal(store: Store, proposal_id: str) -> Page:
    proposal = get_proposal(store, proposal_id)

    def facts(ids: list[str], sign: str) -> list[Block]:
        return [
            Block(
                Group(
                    diff_line(sign, plain(fact.text)),
                    Railed(joined(day(fact.valid_from), *map(source_name, fact.evidence[:1])), Text("  ")),
                ),
                link=fact.id,
                copy=fact.text,
            )
            for fact in get_facts(store, ids)
        ]

    heading = joined(Text(proposal.action, "warning.bold"), proposal.finding.lower(), scope_name(proposal.project))
    blocks = [
        Block(plain(proposal.reason)),
        *titled("Retire", facts(proposal.targets, "-")),
        *titled("Keep", facts([proposal.kept] if proposal.kept else [], " ")),
    ]
    return Page(proposal_id, [(heading, Text(proposal_id, "muted"))], blocks, proposal.reason)


def _change(store: Store, entry_id: str) -> Page:
    entry = get_entry(store, entry_id)
    heading = joined(
        plain(entry.action.capitalize(), "bold"), f"by {entry.actor}", moment(entry.at), "undone" * entry.undone
    )
    targets = [link(store, target) for target in entry.targets[:_MAX_LINKS]]
    blocks = [
        *([Block(plain(entry.reason))] if entry.reason else []),
        *titled(counted(len(entry.targets), "item"), targets),
    ]
    return Page(entry_id, [(heading, Text(entry_id, "muted"))], blocks, entry_id)
