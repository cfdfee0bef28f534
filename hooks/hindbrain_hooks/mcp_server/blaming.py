"""The wording of the `blame` tool."""

from hindbrain_hooks.mcp_server.call import Call
from hindbrain_store.agent_access import quoted
from hindbrain_store.models import Blame


def blame(call: Call, target: str) -> str:
    return call.page(map(_entry, call.access.blame(target)), "No recorded session matches. Try `git log`.")


def _entry(found: Blame) -> str:
    sort = "earlier change" if found.earlier else "change"
    parts = {
        found.confidence.capitalize(): found.basis,
        "Commit": f"{found.commit[:10]} {found.subject}" if found.commit else "",
        "Asked": found.prompt,
        "Agent": found.explanation,
    }
    lines = [f"## {found.event} {found.at:%Y-%m-%d} {sort}: {quoted(found.title)}"]
    lines += [f"{label}: {quoted(text)}" for label, text in parts.items() if text]
    if found.diff:
        lines.append(f"{quoted(found.path or '')}:\n  {quoted(found.diff, keep_lines=True)}")
    return "\n".join(lines)
