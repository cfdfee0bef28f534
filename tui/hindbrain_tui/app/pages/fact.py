"""A fact: what it says, the chain that it is a link of, and who said so."""

from pathlib import PurePath

from rich.console import Group, RenderableType
from rich.text import Text

from hindbrain_store.facts.models import Evidence, Fact
from hindbrain_store.facts.reading import chain
from hindbrain_store.journal import entries_about
from hindbrain_store.store import Store
from hindbrain_store.text import one_line
from hindbrain_tui.app.pages.parts import section, status_mark, status_name, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import markdown
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import day, moment, scope_name


def fact_page(store: Store, fact_id: str) -> Page:
    links = chain(store, fact_id)
    fact = next(each for each in links if each.id == fact_id)
    heading = status_mark(fact.status) + joined(status_name(fact.status), fact.kind, scope_name(fact.project))
    timeline = [_chain_link(each, current=each is fact, last=each is links[-1]) for each in links]
    changes = [
        Block(
            joined(moment(entry.at), entry.actor, entry.action + " (undone)" * entry.undone), link=entry.id, gap=False
        )
        for entry in entries_about(store, fact_id)
    ]
    blocks = [
        Block(plain(fact.text, "bold")),
        *(titled("Timeline", timeline) if len(links) > 1 else [Block(section("True", plain(_period(fact))))]),
        *titled("Evidence", [_evidence(each) for each in fact.evidence]),
        *titled("Journal", changes),
    ]
    return Page(fact_id, [(heading, Text(fact_id, "muted"))], blocks, fact.text)


def source_name(evidence: Evidence) -> str:
    if evidence.file:
        return "/".join(PurePath(evidence.file).parts[-2:]) + (f":{evidence.line}" if (evidence.line or 0) > 1 else "")
    return "said in a session" if evidence.event_id else "remembered by you"


def _period(fact: Fact) -> str:
    return f"{day(fact.valid_from)} – {day(fact.valid_to)}" if fact.valid_to else f"since {day(fact.valid_from)}"


def _chain_link(fact: Fact, *, current: bool, last: bool) -> Block:
    lines: list[RenderableType] = [
        joined(_period(fact), status_name(fact.status), Text("this one", "primary") if current else None),
        plain(fact.text, "" if fact.valid_to is None else "muted"),
    ]
    for evidence in fact.evidence[:1]:
        quote = "" if evidence.quote == fact.text else f"“{one_line(evidence.quote, 200)}” "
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
