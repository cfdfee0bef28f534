"""The tools that read: search, timeline, get, recover, facts, explain and status."""

from collections.abc import Iterator

from hindbrain_hooks.mcp_server.call import Call, cut, more_from, size
from hindbrain_store.base.errors import HindbrainError, InvalidInputError
from hindbrain_store.base.text import counted, estimate_tokens
from hindbrain_store.base.times import iso, to_datetime
from hindbrain_store.context.access import events_before
from hindbrain_store.context.work import speaker_label
from hindbrain_store.doctor import capture_health
from hindbrain_store.events.items import brief_item, whole_item
from hindbrain_store.events.record import headline
from hindbrain_store.facts import conflicts
from hindbrain_store.facts.conflicts import open_conflict_ids
from hindbrain_store.facts.reading import count_facts, fact_ids, get_fact, view_ids
from hindbrain_store.insights import stats
from hindbrain_store.kinds import Kind, Outcome
from hindbrain_store.ledger.lookup import Ref
from hindbrain_store.ledger.told import quoted, wrap
from hindbrain_store.lessons.records import get_lessons, lesson_ids
from hindbrain_store.models import Event, Fact, Hit, Item
from hindbrain_store.review.proposals import pending_ids
from hindbrain_store.search import searching
from hindbrain_store.search import searching as timelines
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import parse_query
from hindbrain_store.states import Manner, Status
from hindbrain_store.summaries.reading import get_summaries

_MOST_HITS = 200
_MOST_AROUND = 100
_PREVIEW = 80


def search(call: Call, query: str, limit: int = 10) -> str:
    if not query.strip():
        raise InvalidInputError("Give some words to search for, or a filter such as since:3d")
    for example in parse_query(query, to_datetime(call.store.now())).values("like"):
        call.reach(example)
    found = searching.search(call.store, query, call.scope, limit=call.offset + max(1, min(limit, _MOST_HITS)))
    lines = [
        f"{_label(call, hit)} ~{hit.tokens}t: {quoted(_preview(hit, found.matcher))}"
        for hit in found.hits
        if call.reaches(hit.id)
    ]
    advice = "Try fewer or other words" + ("." if call.all_projects else ", or all_projects.")
    answer = call.page(lines, f"Nothing matched. {advice}", more=found.more)
    return "\n".join([answer, *(quoted(notice) for notice in found.notices if size(answer + notice) < call.room)])


def timeline(call: Call, id: str, before: int = 5, after: int = 5) -> str:
    ref = call.reach(id)
    try:
        items = timelines.timeline(call.store, ref, min(before, _MOST_AROUND), min(after, _MOST_AROUND))
    except InvalidInputError as error:
        raise InvalidInputError(f"{error}; use `get` or `explain`") from None
    # A global fact may have been said in another project.
    lines = (_brief(call, item) + " <- this one" * (item.id == ref.id) for item in items if call.reaches(item.id))
    return call.page(lines, "It was said in another project; pass all_projects.")


def get(call: Call, ids: list[str], expand: bool = False) -> str:
    """`offset` counts characters here, as one record may run over many pages."""
    text = ""
    for given in dict.fromkeys(ids):
        if size(text[call.offset :]) > call.room + 1:
            break
        text += "\n\n" * bool(text) + _whole(call, given, expand, alone=len(ids) == 1)
    rest = text[call.offset :]
    shown = cut(rest, call.room)
    if not shown:
        return "There is no more."
    # Cut at a line's end where there is one near, so that no entry is split.
    shown = shown[:end] if shown != rest and (end := shown.rfind("\n")) > len(shown) // 2 else shown
    return wrap(shown if shown == rest else f"{shown}\n{more_from(f'offset={call.offset + len(shown)}')}")


def recover(call: Call, session: str = "", before: str = "") -> str:
    only = call.reach(session, "session") if session else None
    lines: list[str] = []
    room = call.room
    oldest = None
    heading = ""
    for event in events_before(call.store, call.scope, only, call.reach(before) if before else None):
        line = _spoken(event)
        changes = oldest is None or event.session != oldest.session
        title = f"## {_brief(call, brief_item(call.store, call.reach(event.session)), 60)}" if changes else ""
        room -= size(title) * changes
        if size(line) > room and oldest:
            return wrap("\n".join([heading, *reversed(lines), more_from(f'before="{oldest.id}"')]))
        if changes:
            lines += [heading] * bool(heading)
            heading = title
        lines.append(line if size(line) <= room else f"{cut(line, max(30, room - 30))}… (`get` has the rest)")
        room = room - size(line)
        oldest = event
    return wrap("\n".join([heading, *reversed(lines)])) if lines else "No earlier work is recorded here."


def _preview(hit: Hit, matcher: Matcher) -> str:
    """Shorter than a person's, but for a fact, whose preview is often the whole answer."""
    if hit.kind != Kind.TOOL:
        return hit.preview if hit.kind == "fact" else matcher.excerpt(hit.preview, _PREVIEW)
    lead, arrow, match = hit.preview.partition(" → ")
    return lead + arrow + matcher.excerpt(match, _PREVIEW // 2)


def _spoken(event: Event) -> str:
    if event.kind == Kind.TOOL:
        outcome = f" ({event.outcome})" if event.outcome not in ("", Outcome.OK) else ""
        return f"{event.id} Tool: {quoted(headline(event.form, event.input))}{outcome}"
    speaker = speaker_label(event.kind, event.speaker)
    if event.kind == Kind.PROMPT:
        speaker += f", {event.at:%m-%d %H:%M} UTC"
    return f"{event.id} {speaker}: {quoted(event.text, keep_lines=True)}"


def _whole(call: Call, given: str, expand: bool, *, alone: bool) -> str:
    try:
        ref = call.reach(given)
    except HindbrainError as error:
        if alone:
            raise
        return f"## {quoted(str(error))}"
    if ref.kind == "fact":
        return f"## {fact_line(call, get_fact(call.store, ref.id))}"
    item = whole_item(call.store, ref)
    return "\n".join(
        [
            f"## {_label(call, item)}",
            f"  {quoted(item.text, keep_lines=True)}",
            *(_sources(call, ref) if expand else ()),
        ]
    )


def _sources(call: Call, ref: Ref) -> Iterator[str]:
    if ref.kind == "summary":
        sources = get_summaries(call.store, [ref.id])[0].sources
    else:
        sources = get_lessons(call.store, [ref.id])[0].sources if ref.kind == "lesson" else []
    yield from ["Sources:"] * bool(sources)
    for source in filter(call.reaches, sources):
        tokens = estimate_tokens(whole_item(call.store, found := call.reach(source)).text)
        yield _brief(call, brief_item(call.store, found), tokens=tokens)


def _label(call: Call, record: Hit | Item) -> str:
    """A lesson that nobody has approved must not pass for one that was."""
    waits = record.kind == "lesson" and get_lessons(call.store, [record.id])[0].status != Status.ACTIVE
    return call.label(record.id, record.at, record.project, record.kind, "[proposed]" * waits)


def _brief(call: Call, item: Item, width: int | None = None, tokens: int = 0) -> str:
    return f"{_label(call, item)}{f' ~{tokens}t' * bool(tokens)}: {quoted(item.text[:width])}"


def facts(call: Call, view: str = "") -> str:
    ids = view_ids(call.store, call.scope, view) if view else fact_ids(call.store, call.scope)
    lines = (fact_line(call, get_fact(call.store, each)) for each in ids[call.offset :])
    return call.page(lines, "There are no such facts. `search` also covers what was only said.", skip=False)


def explain(call: Call, id: str) -> str:
    found = conflicts.explain(call.store, call.reach(id, "fact").id)

    def listed(title: str, others: list[Fact]) -> Iterator[str]:
        shown = [fact for fact in others if fact.id != found.fact.id and call.reaches(fact.id)]
        yield from [f"## {title}"] * bool(shown)
        yield from (fact_line(call, fact) for fact in shown)

    lines = [fact_line(call, found.fact), f"Origin: {found.fact.origin}; confidence {found.fact.confidence:.1f}."]
    lines += [f"Reason: {quoted(found.fact.reason)}"] * bool(found.fact.reason)
    lines += ["## Quotes"] * bool(found.fact.evidence)
    for each in found.fact.evidence:
        source = each.event_id or (each.file and f"{each.file}:{each.line or 1}")
        about = filter(
            None, (f"{each.at:%Y-%m-%d}", each.speaker, each.manner * (each.manner != Manner.STATED), source)
        )
        lines.append(quoted(f"{' '.join(about)}: “{each.quote}”"))
    lines += listed("Its chain, oldest first", found.chain)
    for conflict in found.conflicts:
        lines += listed(f"Open conflict: {conflict.reason}", conflict.facts)
    return call.page([*lines, *listed("Related", found.related)])


def status(call: Call) -> str:
    store = call.store
    scope = call.scope
    stored = stats(store, scope)
    capture = capture_health(store)
    counts = {"session": stored.sessions, "prompt": stored.prompts, "tool call": stored.tool_calls}
    counts |= {"active fact": stored.facts, "lesson": len(lesson_ids(store, scope, Status.ACTIVE))}
    waiting = {"proposed fact": count_facts(store, scope, Status.PROPOSED), "proposal": len(pending_ids(store, scope))}
    waiting |= {
        "lesson": len(lesson_ids(store, scope, Status.PROPOSED)),
        "conflict": len(open_conflict_ids(store, scope)),
    }
    last = f"last at {iso(capture.last_capture)}" if capture.last_capture else "no hook has run yet"
    trouble = capture.failing or capture.spooled or not capture.last_capture
    return call.page(
        [
            f"Scope: {quoted(scope or 'all projects')}",
            f"Stored: {', '.join(counted(count, noun) for noun, count in counts.items())}.",
            f"Waiting for the user: {', '.join(counted(count, noun) for noun, count in waiting.items())}.",
            f"Capture: {last}." + " Ask the user to run `hindbrain doctor`." * bool(trouble),
        ]
    )


def fact_line(call: Call, fact: Fact) -> str:
    ended = f" on {fact.valid_to:%Y-%m-%d}" if fact.valid_to else ""
    marks = quoted(fact.kind), "pinned" * fact.pinned, f"[{fact.status}{ended}]" * (fact.status != Status.ACTIVE)
    return f"{call.label(fact.id, fact.valid_from, fact.project, *marks)}: {quoted(fact.text)}"
