"""The events that say what a piece of work came to, without the reading and searching between them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from hindbrain_store.base.text import string
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.events.record import EDIT_TOOLS, PLAN_TOOL
from hindbrain_store.kinds import Kind, Note, Outcome

BASH = "Bash"
TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_NOTES = (Note.ANSWER, Note.INTERRUPT, Note.LINK, Note.PLAN, Note.RECAP)
_FORMS = as_list([*_NOTES, *sorted(EDIT_TOOLS), BASH, PLAN_TOOL, *TODO_TOOLS])
_EDITS = as_list(sorted(EDIT_TOOLS))
# A test run says how it went at its end, and anything else at its beginning.
_STEPS = """SELECT r.key, r.id, kind, form, speaker, thread != '', outcome, at, ifnull(branch, ''),
    iif(kind = 'tool' AND length(text) > 3000, substr(text, 1, 1500) || char(10) || substr(text, -1500),
        substr(text, 1, 6000)),
    iif(form IN (SELECT value FROM json_each(?3)),
        json_object('file_path', ifnull(input ->> 'file_path', input ->> 'notebook_path')), input)
    FROM records r CROSS JOIN texts ON record = r.key WHERE session = ?1 AND trashed = 0 AND NOT rewound
    AND ((kind IN ('prompt', 'reply') AND thread = '')
        OR (kind IN ('tool', 'note') AND form IN (SELECT value FROM json_each(?2))))
    ORDER BY position, r.key"""


class Step(NamedTuple):
    key: int
    id: str
    kind: str
    form: str
    speaker: str
    in_subagent: bool
    outcome: str
    at: int
    branch: str
    text: str
    """Cut short, if it is long."""
    input: dict[str, Any]
    """Of an edit, only its `file_path`."""

    @property
    def command(self) -> str:
        return string(self.input.get("command")) if self.form == BASH else ""

    @property
    def is_request(self) -> bool:
        return self.kind == Kind.PROMPT or (self.form == Note.PLAN and not self.in_subagent)

    @property
    def is_edit(self) -> bool:
        return self.form in EDIT_TOOLS and self.outcome == Outcome.OK


def steps_of(store: Store, session: int) -> list[Step]:
    rows = store.db.rows(_STEPS, session, _FORMS, _EDITS)
    return [Step._make([*row[:-1], json.loads(row[-1] or "{}")]) for row in rows]


def among(steps: Sequence[Step], ids: Sequence[str]) -> list[Step]:
    wanted = set(ids)
    return [step for step in steps if step.id in wanted]
