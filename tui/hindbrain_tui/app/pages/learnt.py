"""The page of a learnt batch: every statement in full, grouped by kind, to be skimmed in one go."""

from collections.abc import Container, Sequence
from itertools import groupby

from rich.console import Group
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.models import Fact
from hindbrain_store.states import Quoted
from hindbrain_tui.app.pages.parts import titled
from hindbrain_tui.app.painter import Railed, joined, plain, unmarked
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.workspace import Workspace

_ALWAYS_THE_OWNERS = ("rule", "habit")


def learnt_page(workspace: Workspace, ids: Sequence[str], left_out: Container[str]) -> Page:
    by_id = {fact.id: fact for fact in workspace.browser.get_facts(ids)}
    facts = [by_id[fact_id] for fact_id in ids if fact_id in by_id]
    blocks = []
    for kind, group in groupby(facts, lambda fact: fact.kind):
        statements = [_statement(workspace, fact, is_ticked=fact.id not in left_out) for fact in group]
        blocks += titled(counted(len(statements), kind), statements)
    ticked = sum(fact.id not in left_out for fact in facts)
    heading = joined(f"{ticked} of {len(facts)} ticked")
    return Page(heading=[(heading, None)], blocks=blocks, copy="\n".join(fact.text for fact in facts))


def _statement(workspace: Workspace, fact: Fact, *, is_ticked: bool) -> Block:
    line = plain(unmarked(fact.text), "" if is_ticked else "muted")
    notes = []
    if fact.kind not in _ALWAYS_THE_OWNERS and any(evidence.speaker == Quoted.USER for evidence in fact.evidence):
        notes.append("from your words")
    if workspace.all_projects:
        notes.append(workspace.where(fact.project) or "")
    if notes:
        line.append_text(plain(f"  ({', '.join(notes)})", "muted"))
    lines = [line]
    replaced = workspace.browser.find(fact.replaces or "")
    if replaced and not replaced.trashed:
        lines.append(plain(f"In place of: {workspace.browser.brief_text(replaced)}", "warning"))
    box = Text("[✓] ", "success") if is_ticked else Text("[ ] ", "muted")
    body = Railed(Group(*lines), Text.assemble(box), Text("    "))
    return Block(body, link=fact.id, record=fact.id, copy=fact.text, gap=False)
