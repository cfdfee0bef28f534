"""A proposal."""

from rich.console import Group
from rich.text import Text

from hindbrain_store.audit.proposals import get_proposal
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.store import Store
from hindbrain_tui.app.pages.fact import source_name
from hindbrain_tui.app.pages.parts import titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import diff_line
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import day, scope_name


def proposal_page(store: Store, proposal_id: str) -> Page:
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
