"""What is left on the agent's own list of things to do."""

import re
from collections.abc import Sequence

from hindbrain_store.base.text import mappings, string
from hindbrain_store.kinds import Outcome
from hindbrain_store.summaries.steps import TODO_TOOLS, Step
from hindbrain_store.summaries.titles import tidy

_CLOSED = ("completed", "deleted", "cancelled")
_TASK_NUMBER = re.compile(r"#(\d+)")


def open_todos(steps: Sequence[Step]) -> list[str]:
    """Clients either write the whole list each time, or number its items and update one at a time."""
    still_open: dict[str, str] = {}
    created = 0
    for step in steps:
        if step.form not in TODO_TOOLS or step.in_subagent or step.outcome != Outcome.OK:
            continue
        if step.form == "TodoWrite":
            todos = [todo for todo in mappings(step.input.get("todos")) if todo.get("status") not in _CLOSED]
            still_open = {f"listed {place}": string(todo.get("content")) for place, todo in enumerate(todos)}
        elif step.form == "TaskCreate":
            created += 1
            number = _TASK_NUMBER.search(step.text)
            still_open[number[1] if number else str(created)] = string(step.input.get("subject"))
        elif step.input.get("status") in _CLOSED:
            still_open.pop(str(step.input.get("taskId")), None)
    return [tidy(todo) for todo in still_open.values() if todo]
