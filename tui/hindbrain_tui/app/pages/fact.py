"""A fact: what it says, the chain that it is a link of, and who said so."""

from rich.console import Group, RenderableType
from rich.text import Text

from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store
from hindbrain_store.facts.conflicts import explain
from hindbrain_store.ledger.journal import entries_about
from hindbrain_store.models import Conflict, Evidence, Explanation, Fact
from hindbrain_store.states import Status
from hindbrain_tui.app.pages.parts import MAX_LINKS, labelled, link, section, status_mark, status_name, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import markdown
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.fact_wording import origin_name, period, source_name
from hindbrain_tui.wording import day, moment, scope_name


def fact_page(store: Store, fact_id: str) -> Page:
    found = explain(store, fact_id)
    fact = found.fact
    links = found.chain
    heading = status_mark(fact.status) + joined(
        status_name(fact.status), "pinned" if fact.pinned else None, fact.kind, scope_name(store, fact.project)
    )
    timeline = [_chain_link(each, current=each is fact, last=each is links[-1]) for each in links]
    changes = [
        Block(
            joined(moment(entry.at), entry.actor, entry.action + " (undone)" * entry.undone), link=entry.id, gap=False
        )
        for entry in entries_about(store, fact_id)
    ]
    blocks = [
        Block(plain(fact.text, "bold")),
        *titled("In conflict with", [_rival(conflict, fact) for conflict in found.conflicts]),
        *titled(
            "Would replace", [link(store, fact.replaces)] if fact.replaces and fact.status == Status.PROPOSED else []
        ),
        *titled("Timeline", timeline if len(links) > 1 else []),
        *titled("Evidence", [_evidence(each) for each in fact.evidence[-MAX_LINKS:]]),
        Block(section("About", labelled(_particulars(found)))),
        *titled("Related", [link(store, each.id) for each in found.related]),
        *titled("Journal", changes),
    ]
    return Page(fact_id, [(heading, Text(fact_id, "muted"))], blocks, fact.text)


def _particulars(found: Explanation) -> list[tuple[str, RenderableType]]:
    fact = found.fact
    parts = [fact.subject, fact.predicate, "not " * fact.negated + fact.object]
    rows = {
        "True" if fact.status in (Status.ACTIVE, Status.SUPERSEDED) else "Said": period(fact),
        "Recorded": f"{day(fact.recorded_at)}, {origin_name(fact)}",
        "Reason": fact.reason,
        "Reads as": " › ".join(parts) if fact.predicate != fact.kind and fact.object != fact.text else "",
        "Names": ", ".join(found.entities),
        "Branch": fact.branch or "",
        "Confidence": f"{fact.confidence:.0%}" if fact.confidence < 1 else "",
    }
    return [(label, plain(value)) for label, value in rows.items() if value]


def _rival(conflict: Conflict, fact: Fact) -> Block:
    other = next(each for each in conflict.facts if each.id != fact.id)
    body = Group(plain(other.text), Text("enter compares them, s settles it", "muted"))
    return Block(Railed(body, status_mark(other.status), Text("  ")), link=conflict.id, record=conflict.id, gap=False)


def _chain_link(fact: Fact, *, current: bool, last: bool) -> Block:
    lines: list[RenderableType] = [
        joined(period(fact), status_name(fact.status), Text("this one", "primary") if current else None),
        plain(fact.text, "" if fact.valid_to is None else "muted"),
    ]
    for evidence in fact.evidence[:1]:
        quote = "" if evidence.quote.lower() == fact.text.lower() else f"“{one_line(evidence.quote, 200)}” "
        lines.append(plain(f"{quote}— {source_name(evidence)}", "muted"))
    body = Group(*lines, *([] if last else [Text()]))
    rail = Railed(body, status_mark(fact.status), Text("  " if last else "│ ", "muted"))
    return Block(rail, link=None if current else fact.id, record=fact.id, copy=fact.text, gap=False)


def _evidence(evidence: Evidence) -> Block:
    quote = markdown(evidence.quote) if evidence.file else plain(evidence.quote)
    origin = joined(
        source_name(evidence), moment(evidence.at), Text("→ go to the turn", "primary") if evidence.event_id else None
    )
    return Block(Railed(Group(quote, origin), Text("┃ ", "accent")), link=evidence.event_id, copy=evidence.quote)
