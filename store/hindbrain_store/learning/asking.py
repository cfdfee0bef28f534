"""Every call goes through here, so that each is counted and none goes over the daily cap."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from hindbrain_store.base.text import estimate_tokens, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import headline
from hindbrain_store.kinds import Kind, Note, Outcome, Speaker
from hindbrain_store.learning.backends import (
    BACKENDS,
    BadReplyError,
    CapReachedError,
    ModelError,
    Request,
    UnavailableError,
)
from hindbrain_store.learning.spending import is_on, spent_today
from hindbrain_store.lessons.signatures import error_line
from hindbrain_store.models import Event
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.summaries.extract import COMMIT_LINE

T = TypeVar("T")
PAUSE = "model_paused"
"""The property that holds off background calls after the model was unavailable."""

_SPEAKERS: dict[str, str] = {Note.ANSWER: "User", Note.REFUSAL: "User", Note.PLAN: "Plan", Note.RECAP: "Recap"}
_NAMES = re.compile(
    r"`([^`\n]+)`"
    r"|([\w~.@-]*(?:/[\w.@-]+){2,}|(?<![\w.])[~.]*/[\w.@-]+|[\w/.@-]*\w\w\.[A-Za-z]\w*"  # Paths, files and hosts.
    r"|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|#\d+|\bv?\d+(?:\.\d+){2,}"  # Hashes, numbers of issues, versions.
    r"|\b\w+_\w+\b|\b[A-Za-z][a-z]+[A-Z]\w*"  # Identifiers.
    r"|(?<=[a-z,] )[A-Z][A-Za-z]{2,})",  # A capital in mid-sentence.
    re.ASCII,
)


def ask(store: Store, task: str, request: Request, read: Callable[[str], T]) -> T:
    """`read` takes the filtered reply, and refuses it with a BadReplyError. Call outside any transaction."""
    settings = store.settings
    db = store.db
    backend = BACKENDS.get(settings.model_backend.lower())
    if not backend:
        raise UnavailableError(
            "model_backend should be off, claude or openai" if is_on(store) else "No model is on; set model_backend"
        )
    sent = estimate_tokens(request.instructions + request.material)
    with db.transaction():
        if spent_today(store) + sent + request.max_tokens > settings.model_daily_tokens:
            raise CapReachedError(f"That would go over today's {settings.model_daily_tokens:,} model tokens")
        # Booked beforehand, so that neither a second process nor a crash can get round the cap.
        call = db.insert("model_calls", at=store.now(), task=task, tokens=sent + request.max_tokens, problem="")
    tokens = sent
    problem = ""
    try:
        reply = backend(settings, request)
        tokens = reply.tokens or sent + estimate_tokens(reply.text)
        if reply.cut_short:
            raise BadReplyError("The model's reply was too long")
        return read(PrivacyFilter(settings).text(reply.text).strip())
    except ModelError as error:
        tokens = 0 if isinstance(error, UnavailableError) else tokens
        problem = str(error)
        raise
    finally:
        with db.transaction():
            db.update("model_calls", call, tokens=min(tokens, 1 << 40), problem=problem)


def check(store: Store) -> None:
    """Make one small call. If it is answered, work that was paused may go on."""
    ask(store, "check", Request("Answer with one word.", "Say OK.", 200), str)
    store.set_property(PAUSE, None)


def invented(answer: str, material: str) -> list[str]:
    """The names, paths and hashes in `answer` that `material` lacks."""
    known = " ".join(material.casefold().split())
    names = (
        " ".join((quoted or bare).rstrip(".").split()).removesuffix("()") for quoted, bare in _NAMES.findall(answer)
    )
    return [name for name in names if not re.search(rf"(?<![a-z0-9]){re.escape(name.casefold())}", known)]


def as_material(events: Sequence[Event], characters: int) -> str:
    """The conversation, with a line for each call. Of tool output it has only errors and commits."""
    lines = [line for event in events if (line := _line(event))]
    for width in (3000, 1000, 400, 200):
        if len(text := "\n".join(one_line(line, width) for line in lines)) <= characters:
            return text
    head = text[: characters // 2].rpartition("\n")[0]
    tail = text[-characters // 2 :].partition("\n")[2]
    return f"{head}\n[…]\n{tail}"


def _line(event: Event) -> str:
    if event.rewound:
        return ""
    if event.kind == Kind.TOOL:
        commits = "".join(f" → commit {sha} {subject}" for sha, subject in COMMIT_LINE.findall(event.text)[:3])
        ending = f" → failed: {error_line(event.text)}" if event.outcome == Outcome.FAILED else commits
        return f"Call: {headline(event.form, event.input, 160)}{ending}"
    speaker: dict[str, str | None] = {
        Kind.PROMPT: "User",
        Kind.REPLY: "Subagent" if event.subagent else "Agent",
        Kind.NOTE: _SPEAKERS.get(event.form),
    }
    label = speaker[event.kind]
    if label == "User" and event.speaker != Speaker.OWNER:
        label = "Script" if event.speaker == Speaker.SCRIPT else "Unknown speaker"
    return f"{label}: {event.text}" if label else ""
