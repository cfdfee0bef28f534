"""The wording of the tools that read: search, timeline, get, recover, facts, explain and status."""

from hindbrain_hooks.mcp_server.call import Call, cut, fitted, more_from, size
from hindbrain_store.agent_access import Step, quoted, wrap
from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.text import counted
from hindbrain_store.base.times import iso
from hindbrain_store.kinds import Kind
from hindbrain_store.models import Evidence, Fact, Hit, Item
from hindbrain_store.states import Manner, Status

_MOST_HITS = 200
_MOST_AROUND = 100
_TITLE_CHARACTERS = 60


def search(call: Call, query: str, limit: int = 10) -> str:
    if not query.strip():
        raise InvalidInputError("Give some words to search for, or a filter such as since:3d")
    found = call.access.search(query, call.offset + max(1, min(limit, _MOST_HITS)))
    lines = [f"{_label(call, hit)} ~{hit.tokens}t: {quoted(hit.preview)}" for hit in found.hits]
    advice = "Try fewer or other words." if call.all_projects else "Try fewer or other words, or all_projects."
    answer = call.page(lines, f"Nothing matched. {advice}", more=found.more)
    notices = [quoted(notice) for notice in found.notices if size(answer + notice) < call.room]
    return "\n".join([answer, *notices])


def timeline(call: Call, id: str, before: int = 5, after: int = 5) -> str:
    centre, items = call.access.timeline(id, min(before, _MOST_AROUND), min(after, _MOST_AROUND))
    lines = []
    for item in items:
        line = f"{_label(call, item)}: {quoted(item.text)}"
        if item.id == centre:
            line += " <- this one"
        lines.append(line)
    return call.page(lines, "It was said in another project; pass all_projects.")


def get(call: Call, ids: list[str], expand: bool = False) -> str:
    """`offset` counts characters here, as one record may run over many pages."""
    text = ""
    for given in dict.fromkeys(ids):
        if size(text[call.offset :]) > call.room + 1:
            break
        if text:
            text += "\n\n"
        try:
            text += _whole(call, given, expand)
        except (InvalidInputError, NotFoundError) as error:
            if len(ids) == 1:
                raise
            text += f"## {quoted(str(error))}"
    rest = text[call.offset :]
    shown = cut(rest, call.room)
    if not shown:
        return "There is no more."
    if shown == rest:
        return wrap(shown)
    # Cut at a line's end where there is one near, so that no entry is split.
    last_break = shown.rfind("\n")
    if last_break > len(shown) // 2:
        shown = shown[:last_break]
    more = more_from(f"offset={call.offset + len(shown)}")
    return wrap(f"{shown}\n{more}")


def recover(call: Call, session: str = "", before: str = "") -> str:
    """The page is filled from its end, and then turned round."""
    backwards: list[str] = []
    room = call.room
    oldest = None
    heading = ""
    closing = []
    for step in call.access.steps_before(session, before):
        line = _step_line(step)
        new_heading = ""
        if oldest is None or step.session != oldest.session:
            item = call.access.brief(step.session)
            new_heading = f"## {_label(call, item)}: {quoted(item.text[:_TITLE_CHARACTERS])}"
            room -= size(new_heading)
        if oldest and size(line) > room:
            closing.append(more_from(f'before="{oldest.id}"'))
            break
        if new_heading:
            if heading:
                backwards.append(heading)
            heading = new_heading
        backwards.append(fitted(line, room))
        room -= size(line)
        oldest = step
    if not backwards:
        return "No earlier work is recorded here."
    return wrap("\n".join([heading, *reversed(backwards), *closing]))


def facts(call: Call, view: str = "") -> str:
    lines = (_fact_line(call, fact) for fact in call.access.facts(view, call.offset))
    return call.page(lines, "There are no such facts. `search` also covers what was only said.", skip=False)


def explain(call: Call, id: str) -> str:
    found = call.access.explain(id)
    fact = found.fact
    lines = [_fact_line(call, fact), f"Origin: {fact.origin}; confidence {fact.confidence:.1f}."]
    if fact.reason:
        lines.append(f"Reason: {quoted(fact.reason)}")
    if fact.evidence:
        lines += ["## Quotes", *map(_quote_line, fact.evidence)]
    lines += _fact_section(call, "Its chain, oldest first", found.chain)
    for conflict in found.conflicts:
        lines += _fact_section(call, f"Open conflict: {conflict.reason}", conflict.facts)
    lines += _fact_section(call, "Related", found.related)
    return call.page(lines)


def status(call: Call) -> str:
    overview = call.access.overview()
    stored = [
        counted(overview.stored.sessions, "session"),
        counted(overview.stored.prompts, "prompt"),
        counted(overview.stored.tool_calls, "tool call"),
        counted(overview.stored.facts, "active fact"),
        counted(overview.lessons, "lesson"),
    ]
    capture = f"last at {iso(overview.last_capture)}." if overview.last_capture else "no hook has run yet."
    if overview.needs_doctor:
        capture += " Ask the user to run `hindbrain doctor`."
    waiting = f"{counted(overview.conflicts, 'open conflict')} and {counted(overview.reviews, 'review')}"
    return call.page(
        [
            f"Scope: {quoted(call.access.scope or 'all projects')}",
            f"Stored: {', '.join(stored)}.",
            f"Waiting for the user: {waiting}.",
            f"Capture: {capture}",
        ]
    )


def _label(call: Call, record: Hit | Item) -> str:
    marks = [record.kind]
    if call.access.is_unapproved_lesson(record):  # It must not pass for one that was approved.
        marks.append("[proposed]")
    return call.label(record.id, record.at, record.project, marks)


def _whole(call: Call, given: str, expand: bool) -> str:
    record = call.access.get(given)
    if isinstance(record, Fact):
        return f"## {_fact_line(call, record)}"
    lines = [f"## {_label(call, record)}", f"  {quoted(record.text, keep_lines=True)}"]
    sources = call.access.sources(record.id) if expand else []
    if sources:
        lines.append("Sources:")
    for source, tokens in sources:
        cost = f" ~{tokens}t" if tokens else ""
        lines.append(f"{_label(call, source)}{cost}: {quoted(source.text)}")
    return "\n".join(lines)


def _step_line(step: Step) -> str:
    speaker = step.speaker
    if step.kind == Kind.PROMPT:
        speaker += f", {step.at:%m-%d %H:%M} UTC"
    return f"{step.id} {speaker}: {quoted(step.text, keep_lines=step.kind != Kind.TOOL)}"


def _fact_section(call: Call, title: str, listed: list[Fact]) -> list[str]:
    if not listed:
        return []
    return [f"## {title}", *(_fact_line(call, fact) for fact in listed)]


def _fact_line(call: Call, fact: Fact) -> str:
    marks = [quoted(fact.kind)]
    if fact.pinned:
        marks.append("pinned")
    if fact.gone:
        marks.append(f"[stale: {quoted(fact.gone)} is gone from the checkout]")
    if fact.status != Status.ACTIVE:
        ended = f" on {fact.valid_to:%Y-%m-%d}" if fact.valid_to else ""
        marks.append(f"[{fact.status}{ended}]")
    return f"{call.label(fact.id, fact.valid_from, fact.project, marks)}: {quoted(fact.text)}"


def _quote_line(evidence: Evidence) -> str:
    about = [f"{evidence.at:%Y-%m-%d}"]
    if evidence.speaker:
        about.append(evidence.speaker)
    if evidence.manner != Manner.STATED:
        about.append(evidence.manner)
    if evidence.event_id:
        about.append(evidence.event_id)
    elif evidence.file:
        about.append(f"{evidence.file}:{evidence.line or 1}")
    if evidence.commit:
        about.append(f"(commit {evidence.commit})")
    return quoted(f"{' '.join(about)}: “{evidence.quote}”")
