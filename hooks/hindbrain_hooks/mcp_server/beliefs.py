"""The tools that say what is believed: facts, explain and status."""

from collections.abc import Iterator

from hindbrain_hooks.mcp_server.call import Call
from hindbrain_store.audit.proposals import pending_ids
from hindbrain_store.facts import explaining
from hindbrain_store.facts.conflicts import open_conflict_ids
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.reading import count_facts, fact_ids, get_fact
from hindbrain_store.facts.selection import view_ids
from hindbrain_store.health import health
from hindbrain_store.injection import quoted
from hindbrain_store.lessons.reading import lesson_ids
from hindbrain_store.sessions.reading import stats
from hindbrain_store.states import Manner, Status
from hindbrain_store.text import counted
from hindbrain_store.times import iso


def facts(call: Call, view: str = "") -> str:
    ids = view_ids(call.store, call.scope, view) if view else fact_ids(call.store, call.scope)
    lines = (fact_line(call, get_fact(call.store, each)) for each in ids[call.offset :])
    return call.page(lines, "There are no such facts. `search` also covers what was only said.", skip=False)


def explain(call: Call, id: str) -> str:
    found = explaining.explain(call.store, call.reach(id, "fact").id)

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
    store, scope = call.store, call.scope
    stored, capture = stats(store, scope), health(store)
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
