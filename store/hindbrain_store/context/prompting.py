"""What a prompt brings: the facts that bear on it and, if it sets a task, a brief. Most prompts bring nothing."""

import json
from contextlib import suppress

from hindbrain_store.base.errors import StoreError
from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.base.projects import branch_in
from hindbrain_store.context.entries import FACTS, NO_ROOM, RELATED, Entry, note_entries
from hindbrain_store.context.prompt_facts import bearing_on
from hindbrain_store.context.tasks import FEWEST_STEMS, changes_subject, telling_stems
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.told import already_told, wrap
from hindbrain_store.privacy.spans import remove_spans, withholds_turn

MOST_CHARACTERS = 2000
_FACTS_BESIDE_A_BRIEF = 1000
_HEADINGS = {FACTS: "These may bear on the prompt:", RELATED: "Earlier work that may bear on it, the latest first:"}
_ROOM = MOST_CHARACTERS - len(wrap("\n".join(_HEADINGS.values()))) - 1
_TALK_ROWS = 12
_TALK = f"""SELECT kind, substr(text, 1, 2000) FROM records INDEXED BY records_in_turn CROSS JOIN texts ON record = key
    WHERE session = (SELECT key FROM sessions WHERE id = ?) AND thread = '' AND kind IN ('prompt', 'reply')
    ORDER BY position DESC LIMIT {_TALK_ROWS}"""
_LOG = """INSERT INTO recalls (session_id, at, event, prompt, no_brief, near_misses) VALUES (?, ?, ?, ?, ?, ?)"""
_LATEST_PROMPT = """SELECT id FROM records INDEXED BY records_in_turn
    WHERE session = (SELECT key FROM sessions WHERE id = ?) AND thread = '' AND kind IN ('prompt', 'reply')
    ORDER BY position DESC LIMIT 1"""

PRIVATE = "The prompt is private."
CHORE = "The prompt names no subject."
FOLLOW_UP = "The prompt goes on with the task in hand."


class Recall:
    """`entries` are those to tell, in order, and the near misses. `no_brief` says why no earlier work was sought."""

    def __init__(self, entries: list[Entry], no_brief: str = "") -> None:
        self.entries = entries
        self.no_brief = no_brief
        self.told = [entry for entry in entries if entry.included]
        self.missed = [entry for entry in entries if not entry.included]

    @property
    def text(self) -> str:
        lines = []
        for section, heading in _HEADINGS.items():
            texts = [entry.text for entry in self.told if entry.section == section]
            if texts:
                lines += [heading, *texts]
        return wrap("\n".join(lines)) if lines else ""


def recall_for(
    store: Store, project: str, folder: str, session_id: str, prompt: str, *, is_plan: bool = False
) -> Recall:
    """A hook calls this once it has stored the prompt. Without a `session_id`, it is the first of a new session."""
    if withholds_turn(prompt):
        return Recall([], PRIVATE)
    prompt = remove_spans(prompt, typed=True)
    stems = telling_stems(prompt)
    if not stems:
        return Recall([], CHORE)
    facts = [] if is_plan else bearing_on(store, project, folder, session_id, prompt)
    if len(stems) < FEWEST_STEMS or not (is_plan or _sets_task(store, session_id, stems)):
        _admit(facts, _ROOM)
        return Recall(facts, CHORE if len(stems) < FEWEST_STEMS else FOLLOW_UP)

    from hindbrain_store.context.brief import Briefer  # A follow-up need not pay for loading it.

    room = _ROOM - _admit(facts, _FACTS_BESIDE_A_BRIEF)
    briefer = Briefer(store, project, folder, already_told(store, session_id))
    return Recall(facts + briefer.entries(prompt, room, branch=branch_in(folder), session_id=session_id))


def log_recall(store: Store, session_id: str, event: str, recall: Recall, *, is_plan: bool) -> None:
    """A store that cannot be written loses the log, and the session still gets its text."""
    if recall.no_brief == PRIVATE:
        return
    misses = json.dumps([(entry.id, entry.refusal, entry.why) for entry in recall.missed])
    with suppress(StoreError), store.db.transaction():
        at = note_entries(store, session_id, event, recall.told)
        prompt = None if is_plan else store.db.value(_LATEST_PROMPT, make_id(SESSION, session_id))
        store.db.run(_LOG, session_id, at, event, prompt or "", recall.no_brief, misses)


def _sets_task(store: Store, session_id: str, stems: list[str]) -> bool:
    """Whether it is the session's first real prompt, or a clear change of subject."""
    talk = store.db.rows(_TALK, make_id(SESSION, session_id))
    if talk and talk[0][0] == Kind.PROMPT:
        del talk[0]  # The prompt itself.
    if changes_subject(stems, " ".join(text for _, text in talk).lower()):
        return True
    is_young = len(talk) < _TALK_ROWS - 1
    return is_young and all(len(telling_stems(text)) < FEWEST_STEMS for kind, text in talk if kind == Kind.PROMPT)


def _admit(entries: list[Entry], room: int) -> int:
    """Returns the characters used."""
    used = 0
    for entry in entries:
        if entry.included and used + len(entry.text) >= room:
            entry.refusal = NO_ROOM
        elif entry.included:
            used += len(entry.text) + 1
    return used
