"""The `digest` tool, which gives an agent the next batch to learn from and takes its answer."""

from dataclasses import replace

from hindbrain_hooks.mcp_server.call import Call
from hindbrain_store.agent_access import quoted
from hindbrain_store.base.text import counted

_PAGE_TOKENS = 10_000
"""With the instructions, still under the size at which the client swaps a result for a file's path."""
_HOW_TO_ANSWER = "Read every page of the record below, then call `digest` with that JSON as `answer`."


def digest(call: Call, answer: str | None = None) -> str:
    if answer is not None:
        return _take(call, answer)
    request = call.access.batch_to_read(goes_on=call.offset > 0)
    if not request:
        return "Nothing is unread."
    instructions, material = request
    lines = (quoted(line) for line in material.splitlines())
    page = replace(call, max_tokens=_PAGE_TOKENS).page(lines)
    if call.offset:
        return page
    return f"{instructions}\n\n{_HOW_TO_ANSWER}\n{page}"


def _take(call: Call, answer: str) -> str:
    result = call.access.submit_answer(answer)
    lines = [f"Refused {quoted(reason)}." for reason in result.refused]
    if result.refused and not result.accepted:
        lines.append("The batch is still unread. Correct the answer, and send it again.")
    else:
        taken = counted(result.accepted, "item")
        lines.append(f"Took {taken} for the user's review. `digest` without arguments gives the next batch.")
    return "\n".join(lines)
