"""A proposal: why, what it would change, and on what evidence."""

from pathlib import PurePath

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.ledger.drafts import Patch
from hindbrain_store.memory_files.markdown import readable
from hindbrain_store.models import Fact, Proposal, Run
from hindbrain_store.review.decisions import file_changes
from hindbrain_store.review.proposals import get_proposal, is_still_pending
from hindbrain_store.states import Action, Actor, RunOutcome
from hindbrain_tui.app.pages.parts import link, section, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import diff_line
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.fact_wording import source_name
from hindbrain_tui.wording import day, run_totals, scope_name

_DIFF_LINES = 30


def proposal_page(store: Store, proposal_id: str) -> Page:
    proposal = get_proposal(store, proposal_id)
    by = None if proposal.actor == Actor.SYSTEM else f"by {proposal.actor}"
    heading = joined(
        Text(proposal.action, "warning.bold"), proposal.finding.lower(), by, scope_name(store, proposal.project)
    )
    blocks = [Block(plain(proposal.reason))]
    if proposal.action == Action.ADD:
        blocks += titled("From", [link(store, target) for target in proposal.targets])
    elif proposal.action != Action.CLUSTER:
        blocks += titled("Retire", [_fact(fact, "-") for fact in get_facts(store, proposal.targets)])
        blocks += titled("Keep", [_fact(fact, " ") for fact in get_facts(store, [proposal.kept or ""])])
    if proposal.action == Action.MERGE:
        blocks.append(Block(section("In their place", diff_line("+", plain(proposal.text))), copy=proposal.text))
    return Page(proposal_id, [(heading, Text(proposal_id, "muted"))], blocks + _files(store, proposal), proposal.reason)


def run_report(run: Run) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    for row in run.rows:
        marks: dict[str, Text] = {
            RunOutcome.DONE: Text("✓ done", "success"),
            RunOutcome.REFUSED: Text("✗ refused", "error"),
        }
        mark = marks.get(row.outcome, Text(row.outcome))
        table.add_row(
            mark,
            Text(row.action, "muted"),
            plain(row.detail if row.outcome == RunOutcome.REFUSED else one_line(row.detail, 46)),
        )
    return Group(
        Text(run_totals(run), "bold"), *([Text(f"▲ {run.warning}", "warning")] if run.warning else []), Text(), table
    )


def _fact(fact: Fact, sign: str) -> Block:
    quotes = [
        joined(None if each.quote in fact.text else f"“{one_line(each.quote, 160)}”", source_name(each), day(each.at))
        for each in fact.evidence[:3]
    ]
    body = Group(diff_line(sign, plain(fact.text)), Railed(Group(*quotes), Text("  ")))
    return Block(body, link=fact.id, record=fact.id, copy=fact.text)


def _files(store: Store, proposal: Proposal) -> list[Block]:
    try:
        return list(map(_patch, file_changes(store, proposal))) if is_still_pending(store, proposal.id) else []
    except HindbrainError as error:
        return [Block(plain(f"▲ This would be refused: {error}", "warning"))]


def _patch(patch: Patch) -> Block:
    changed = [
        (sign, line) for _, old, new in patch["edits"] for sign, lines in (("-", old), ("+", new)) for line in lines
    ]
    shown = [diff_line(sign, plain(readable(line).rstrip())) for sign, line in changed[:_DIFF_LINES]]
    more = [Text(f"… and {len(changed) - _DIFF_LINES} more lines", "muted")] if changed[_DIFF_LINES:] else []
    fate = "new file" if patch["before"] is None else "goes to the trash" if patch["after"] is None else None
    return Block(Group(joined("/".join(PurePath(patch["file"]).parts[-2:]), fate), *shown, *more))
