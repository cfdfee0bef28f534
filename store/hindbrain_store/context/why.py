"""For the owner: what a prompt would bring, what past prompts nearly did, and where the budget goes."""

import json
from dataclasses import dataclass
from datetime import datetime

from hindbrain_store.agents.claude_records import read_user_text
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.text import estimate_tokens, storable
from hindbrain_store.base.times import to_datetime
from hindbrain_store.context.building import build_context
from hindbrain_store.context.entries import DISPUTED, EXCLUDED, FACTS, PROPOSED, Context
from hindbrain_store.context.past import as_it_is_now, client_id_of, is_excluded_from_context
from hindbrain_store.context.prompting import Recall, recall_for
from hindbrain_store.context.remedies import Remedy, remedy_for
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Kind, Note

_FRAME = "Wrapper and notes"
_AT_START = " A session that had it at its start is not told it again."
_CHANGED = "That has changed since."
_STATUS = """SELECT ifnull(f.status, l.status) FROM records r
    LEFT JOIN facts f ON f.record = r.key LEFT JOIN lessons l ON l.record = r.key WHERE id = ?"""


@dataclass(frozen=True, kw_only=True)
class NearMiss:
    id: str
    text: str
    """A line of the record as it is now."""
    refusal: str
    why: str
    remedy: Remedy


@dataclass(frozen=True, kw_only=True)
class PastPrompt:
    """What it was told is in the `Told` of the same time."""

    id: str
    """Empty for a plan."""
    text: str
    at: datetime
    event: str
    no_brief: str
    near_misses: list[NearMiss]


def try_prompt(store: Store, project: str, prompt: str) -> Recall:
    """As the first prompt of a new session. Nothing is stored or logged."""
    settings = store.settings.for_project(project)
    if settings.context_mode == "off":
        return Recall([], '`context_mode` is "off" in config.toml.')
    if not settings.recall_on_prompt:
        return Recall([], "`recall_on_prompt` is false in config.toml.")
    if is_excluded(settings.exclude_projects, project):
        return Recall([], "The project is in `exclude_projects` in config.toml.")
    record = read_user_text(storable(prompt), {})
    if not record or not (record.kind == Kind.PROMPT or record.form == Note.PLAN):
        return Recall([], "The prompt is empty, or is one of the client's own messages.")
    recall = recall_for(store, project, project, "", record.text, is_plan=record.form == Note.PLAN)
    at_start = {entry.id for entry in build_context(store, project).entries if entry.included}
    for entry in recall.told:
        if entry.id in at_start and entry.section == FACTS:
            entry.why += _AT_START
    return recall


def past_prompts(store: Store, session: str) -> list[PastPrompt]:
    """In order. A prompt that has been forgotten is left out, since its near misses would hint at what it said."""
    rows = store.db.rows(
        "SELECT prompt, at, event, no_brief, near_misses FROM recalls WHERE session_id = ? ORDER BY rowid",
        client_id_of(store, session),
    )
    prompts = []
    for prompt, at, event, no_brief, logged in rows:
        text, since = as_it_is_now(store, prompt) if prompt else ("An accepted plan", "")
        if not since:
            misses = list(filter(None, (_near_miss(store, *each) for each in json.loads(logged))))
            when = to_datetime(at)
            prompts.append(
                PastPrompt(id=prompt, text=text, at=when, event=event, no_brief=no_brief, near_misses=misses)
            )
    return prompts


def _near_miss(store: Store, record_id: str, refusal: str, why: str) -> NearMiss | None:
    text, _ = as_it_is_now(store, record_id)
    if not text:
        return None
    remedy = remedy_for(record_id, refusal)
    if _has_changed(store, record_id, refusal, remedy):
        remedy = Remedy(remedy.label, _CHANGED)
    return NearMiss(id=record_id, text=text, refusal=refusal, why=why, remedy=remedy)


def _has_changed(store: Store, record_id: str, refusal: str, remedy: Remedy) -> bool:
    """If so, the remedy's key would now do nothing, or the opposite."""
    if refusal == EXCLUDED:
        return not is_excluded_from_context(store, record_id)
    if refusal in (PROPOSED, DISPUTED):
        return bool(store.db.value(_STATUS, record_id) != remedy.label)
    if remedy.action != "pin_entry":
        return False
    sql = "SELECT pinned OR status != 'active' FROM records CROSS JOIN facts ON record = key WHERE id = ?"
    return bool(store.db.value(sql, record_id))


def tokens_by_section(message: Context | Recall) -> dict[str, int]:
    """They add up to the whole message."""
    tokens: dict[str, int] = {}
    for entry in message.entries:
        if entry.included:
            tokens[entry.section] = tokens.get(entry.section, 0) + entry.tokens
    if message.text:
        tokens[_FRAME] = max(0, estimate_tokens(message.text) - sum(tokens.values()))
    return tokens
