"""The page for any id, and those of facts, lessons, conflicts, proposals and changes."""

from collections.abc import Callable
from pathlib import PurePath

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.browsing.events import Matcher
from hindbrain_store.browsing.facts import Patch, readable
from hindbrain_store.browsing.general import Ref
from hindbrain_store.kinds import EVENT_KINDS, Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import Conflict, Evidence, Explanation, Fact, JournalEntry, Proposal, Run
from hindbrain_store.states import (
    TENTATIVE,
    Action,
    Actor,
    ConflictState,
    DecisionSource,
    FactOrigin,
    LessonKind,
    RunOutcome,
    Status,
)
from hindbrain_tui.app.pages.events import draw_event
from hindbrain_tui.app.pages.exchange import exchange_blocks
from hindbrain_tui.app.pages.parts import (
    MAX_LINKS,
    kind_name,
    labelled,
    link,
    section,
    status_mark,
    status_name,
    titled,
)
from hindbrain_tui.app.pages.summary import summary_page
from hindbrain_tui.app.pages.transcript import TranscriptPage
from hindbrain_tui.app.painter import Railed, joined, plain, unmarked
from hindbrain_tui.app.rich_text import diff_line, markdown
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import (
    ACTION_NAMES,
    FINDING_NAMES,
    actor_name,
    asked_in,
    day,
    moment,
    origin_name,
    period,
    run_totals,
    scope_name,
    since_told,
    source_name,
    track_record,
)

_STALE = "▲ {} is gone from the checkout, so Hindbrain does not tell this. Edit it, or pin it to have it told."
_DIFF_LINES = 30
_EXCHANGES = 2
_HOW_TO_ACCEPT = "In Review, e words it as a rule, a accepts it into memory, and M into CLAUDE.md as well."


def page_for(memory: Memory, target: str, matcher: Matcher | None = None) -> Page:
    ref = memory.browser.find(target)
    if not ref:
        return Page(blocks=[Block(Text("This is no longer stored.", "muted"))])
    if ref.kind == Kind.SESSION:
        return TranscriptPage(memory, ref.id, matcher=matcher)
    if ref.kind in EVENT_KINDS:
        return _event_page(memory, ref, matcher)
    page = _PAGES[ref.kind](memory, ref.id)
    page.matcher = matcher
    page.title = page.title or kind_name(ref.kind).capitalize()
    return page


def _event_page(memory: Memory, ref: Ref, matcher: Matcher | None) -> Page:
    """In its transcript; or alone, if it has been taken out of it."""
    [event] = memory.browser.get_events([ref.id])
    if ref.trashed != 1:
        return TranscriptPage(memory, event.session, ref.id, matcher)
    body = Block(draw_event(event, "", unfolded=True, nested=0), copy=event.text)
    heading = joined(f"{kind_name(event.kind).capitalize()} of {moment(event.at)}")
    return Page(ref.id, [(heading, None)], [body, *titled("From", [link(memory, event.session)])], event.text)


def decision_page(memory: Memory, decision_id: str) -> Page:
    found = memory.browser.get_decisions([decision_id])
    if not found:
        return page_for(memory, decision_id)
    decision = found[0]
    heading = joined(decision.source, moment(decision.at), scope_name(memory, decision.project))
    title, _, reasons = decision.text.partition("\n")
    files = [Block(plain(file), copy=file, gap=False) for file in decision.files[:MAX_LINKS]]
    body = markdown(reasons) if decision.source == DecisionSource.PLAN else plain(reasons.strip())
    blocks = [
        Block(plain(title, "bold")),
        Block(body),
        *titled("From", [link(memory, decision.id), link(memory, decision.session)]),
        *titled("Files", files),
    ]
    return Page(decision_id, [(heading, None)], blocks, decision.text)


def fact_page(memory: Memory, fact_id: str) -> Page:
    found = memory.explain(fact_id)
    fact = found.fact
    links = found.chain
    heading = status_mark(fact.status) + joined(
        status_name(fact.status), "pinned" if fact.pinned else None, fact.kind, scope_name(memory, fact.project)
    )
    timeline = [_chain_link(each, current=each is fact, last=each is links[-1]) for each in links]
    changes = [_journal_line(entry) for entry in memory.browser.entries_about(fact_id)]
    is_habit = fact.origin == FactOrigin.REPEATED
    quotes_title = f"Asked for in {asked_in(fact)}" if is_habit else "Evidence"
    blocks = [
        Block(markdown(fact.text, "bold")),
        *([Block(Text(_HOW_TO_ACCEPT, "muted"))] if is_habit and fact.status == Status.PROPOSED else []),
        *([Block(plain(_STALE.format(fact.gone), "warning"))] if fact.gone else []),
        *titled("In conflict with", [_rival(conflict, fact) for conflict in found.conflicts]),
        *titled(
            "Would replace", [link(memory, fact.replaces)] if fact.replaces and fact.status == Status.PROPOSED else []
        ),
        *titled("Timeline", timeline if len(links) > 1 else []),
        *titled(quotes_title, [_evidence(each) for each in fact.evidence[-MAX_LINKS:]]),
        *titled("Exchange", exchange_blocks(memory, fact) if fact.status == Status.PROPOSED else []),
        Block(section("About", labelled(_particulars(found)))),
        *titled("Related", [link(memory, each.id) for each in found.related]),
        *titled("Changes", changes),
    ]
    return Page(fact_id, [(heading, None)], blocks, fact.text)


def _particulars(found: Explanation) -> list[tuple[str, RenderableType]]:
    fact = found.fact
    rows = {
        "True" if fact.status in (Status.ACTIVE, Status.SUPERSEDED) else "Said": period(fact),
        "Recorded": f"{day(fact.recorded_at)}, {origin_name(fact)}",
        "Reason": fact.reason,
        "Names": ", ".join(found.entities),
        "Branch": fact.branch or "",
        "Confidence": f"{fact.confidence:.0%}" if fact.confidence < 1 and fact.origin != FactOrigin.REPEATED else "",
        "Id": fact.id,
    }
    return [(label, plain(value)) for label, value in rows.items() if value]


def _journal_line(entry: JournalEntry) -> Block:
    action = f"{entry.action} (undone)" if entry.undone else entry.action
    return Block(joined(moment(entry.at), f"{action} by {actor_name(entry.actor)}"), link=entry.id, gap=False)


def _rival(conflict: Conflict, fact: Fact) -> Block:
    other = next(each for each in conflict.facts if each.id != fact.id)
    body = Group(plain(unmarked(other.text)), Text("enter compares them, s settles it", "muted"))
    return Block(Railed(body, status_mark(other.status), Text("  ")), link=conflict.id, record=conflict.id, gap=False)


def _chain_link(fact: Fact, *, current: bool, last: bool) -> Block:
    lines: list[RenderableType] = [
        joined(period(fact), status_name(fact.status), Text("this one", "primary") if current else None),
        plain(unmarked(fact.text), "" if fact.valid_to is None else "muted"),
    ]
    for evidence in fact.evidence[:1]:
        quote = "" if evidence.quote.lower() in fact.text.lower() else f"“{one_line(unmarked(evidence.quote), 200)}” "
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


def lesson_page(memory: Memory, lesson_id: str) -> Page:
    [lesson] = memory.browser.get_lessons([lesson_id])
    recorder = "an agent" if lesson.origin == "agent" else "you"
    fields = {
        "Command": plain(lesson.command),
        "Error": plain(lesson.error, "error"),
        "Fix": plain("\n".join(lesson.steps), "success"),
        "Instead of": plain("\n".join(lesson.alternatives)),
        "Outcome": plain(lesson.outcome),
        "Files": plain("\n".join(lesson.files)),
        "Tools": plain(", ".join(lesson.tools)),
        "Seen": plain(track_record(lesson)),
        "Effect": plain(since_told(lesson), "warning" if lesson.failed_again else "success"),
        "Given": plain("only when this failure comes again" if lesson.status == TENTATIVE else ""),
        "From": plain("" if lesson.kind == LessonKind.FIX else f"recorded by {recorder}"),
    }
    rows: list[tuple[str, RenderableType]] = [(label, value) for label, value in fields.items() if value]
    statement = lesson.statement or ("" if lesson.error else lesson.text)
    blocks = [Block(plain(statement, "bold"))] if statement else []
    blocks.append(Block(labelled(rows), copy=lesson.text))
    if lesson.status == Status.PROPOSED:
        blocks.append(Block(Text("No agent is told this until you approve it.", "warning")))
    heading = joined(
        plain(lesson.kind.capitalize(), "bold"),
        status_name(lesson.status),
        scope_name(memory, lesson.project),
        day(lesson.at),
    )
    sources = titled("The failure and what followed", [link(memory, source) for source in lesson.sources])
    return Page(lesson_id, [(heading, None)], [*blocks, *sources], lesson.text)


def conflict_page(memory: Memory, conflict_id: str) -> Page:
    [conflict] = memory.browser.get_conflicts([conflict_id])
    sides = Table.grid(padding=(0, 2), expand=True)
    for _ in conflict.facts:
        sides.add_column(ratio=1, overflow="fold")
    sides.add_row(*map(_side, ("Earlier", "Later"), conflict.facts))
    heading = joined(Text("▲ conflict", "warning"), conflict.state, scope_name(memory, conflict.project))
    ways = (
        [Block(Text("Press s to keep one, keep both or write a third.", "muted"))]
        if conflict.state == ConflictState.OPEN
        else []
    )
    blocks = [
        Block(plain(conflict.reason)),
        Block(sides),
        *ways,
        *titled("The earlier exchange", exchange_blocks(memory, conflict.facts[0])),
        *titled("The later exchange", exchange_blocks(memory, conflict.facts[-1])),
        *titled("Facts", [link(memory, fact.id) for fact in conflict.facts]),
    ]
    copy = "\n".join(fact.text for fact in conflict.facts)
    return Page(conflict_id, [(heading, None)], blocks, copy)


def _side(title: str, fact: Fact) -> Group:
    quotes = [
        Railed(Group(plain(one_line(each.quote, 240)), plain(source_name(each), "muted")), Text("┃ ", "accent"))
        for each in fact.evidence[-1:]
    ]
    told = joined(day(fact.valid_from), fact.branch, counted(len(fact.evidence), "quote"))
    return section(title, plain(unmarked(fact.text), "bold"), told, Text(), *quotes)


def proposal_page(memory: Memory, proposal_id: str) -> Page:
    proposal = memory.browser.get_proposal(proposal_id)
    by = None if proposal.actor == Actor.SYSTEM else f"proposed by {actor_name(proposal.actor)}"
    heading = joined(
        Text(ACTION_NAMES[proposal.action], "warning.bold"),
        FINDING_NAMES[proposal.finding],
        by,
        scope_name(memory, proposal.project),
    )
    blocks = [Block(plain(unmarked(proposal.reason)))]
    if proposal.action in (Action.ADD, Action.EDIT):
        blocks += titled("From", [link(memory, target) for target in proposal.targets])
    elif proposal.action != Action.CLUSTER:
        blocks += titled("Remove", [_fact_in_diff(fact, "-") for fact in memory.browser.get_facts(proposal.targets)])
        blocks += titled("Keep", [_fact_in_diff(fact, " ") for fact in memory.browser.get_facts([proposal.kept or ""])])
    if proposal.action == Action.MERGE:
        blocks.append(Block(section("In their place", diff_line("+", plain(proposal.text))), copy=proposal.text))
    blocks += _file_blocks(memory, proposal)
    for fact in memory.browser.get_facts([proposal.kept or "", *proposal.targets[:_EXCHANGES]]):
        blocks += titled(f"Where “{one_line(unmarked(fact.text), 30)}” was said", exchange_blocks(memory, fact))
    return Page(proposal_id, [(heading, None)], blocks, proposal.reason)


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
            Text(ACTION_NAMES.get(row.action, row.action.capitalize()), "muted"),
            plain(row.detail if row.outcome == RunOutcome.REFUSED else one_line(row.detail, 46)),
        )
    return Group(
        Text(run_totals(run), "bold"), *([Text(f"▲ {run.warning}", "warning")] if run.warning else []), Text(), table
    )


def _fact_in_diff(fact: Fact, sign: str) -> Block:
    quotes = [
        joined(
            None if each.quote in fact.text else f"“{one_line(unmarked(each.quote), 160)}”",
            source_name(each),
            day(each.at),
        )
        for each in fact.evidence[:3]
    ]
    body = Group(diff_line(sign, plain(unmarked(fact.text))), Railed(Group(*quotes), Text("  ")))
    return Block(body, link=fact.id, record=fact.id, copy=fact.text)


def _file_blocks(memory: Memory, proposal: Proposal) -> list[Block]:
    try:
        return [_patch(patch) for patch in memory.browser.file_changes(proposal)]
    except HindbrainError as error:
        return [Block(plain(f"▲ This would be refused: {error}", "warning"))]


def _patch(patch: Patch) -> Block:
    changed = [
        (sign, line) for _, old, new in patch["edits"] for sign, lines in (("-", old), ("+", new)) for line in lines
    ]
    shown = [diff_line(sign, plain(readable(line).rstrip())) for sign, line in changed[:_DIFF_LINES]]
    more = [Text(f"… and {len(changed) - _DIFF_LINES} more lines", "muted")] if changed[_DIFF_LINES:] else []
    fate = None
    if patch["before"] is None:
        fate = "new file"
    elif patch["after"] is None:
        fate = "goes to the trash"
    return Block(Group(joined("/".join(PurePath(patch["file"]).parts[-2:]), fate), *shown, *more))


def journal_page(memory: Memory, entry_id: str) -> Page:
    entry = memory.browser.get_entry(entry_id)
    heading = joined(
        plain(entry.action.capitalize(), "bold"),
        f"by {actor_name(entry.actor)}",
        moment(entry.at),
        "undone" if entry.undone else None,
    )
    targets = [link(memory, target) for target in entry.targets[:MAX_LINKS] if target != entry_id]
    blocks = [
        *([Block(plain(entry.reason))] if entry.reason else []),
        *map(_patch, memory.browser.patches_of(entry_id)),
        *titled(counted(len(entry.targets), "item"), targets),
    ]
    return Page(entry_id, [(heading, None)], blocks, entry_id)


_PAGES: dict[str, Callable[[Memory, str], Page]] = {
    Kind.FACT: fact_page,
    Kind.LESSON: lesson_page,
    Kind.SUMMARY: summary_page,
    Kind.CONFLICT: conflict_page,
    Kind.PROPOSAL: proposal_page,
    Kind.JOURNAL: journal_page,
}
