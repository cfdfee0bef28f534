"""Every call goes through here, so that each is counted and none goes over the daily cap."""

import re
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import Word, counted, estimate_tokens, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import headline
from hindbrain_store.kinds import Kind, Note, Outcome, Speaker
from hindbrain_store.learning.calls import (
    BadReplyError,
    CapReachedError,
    ModelError,
    Reply,
    Request,
    RetryLaterError,
    UnansweredError,
    UnavailableError,
)
from hindbrain_store.learning.spending import is_on, spent_today
from hindbrain_store.lessons.signatures import error_line
from hindbrain_store.models import Event
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.summaries.commands import COMMIT_LINE

T = TypeVar("T")
_THINKING_TOKENS = 8_000
_SHORT_WAIT_SECONDS = 20
_MOST_WAITS = 2

_SPEAKERS: dict[str, str] = {Note.ANSWER: "User", Note.REFUSAL: "User", Note.PLAN: "Plan", Note.RECAP: "Recap"}
_NAMES = re.compile(
    r"`([^`\n]+)`"
    r"|([\w~.@-]*(?:/[\w.@-]+){2,}|(?<![\w.])[~.]*/[\w.@-]+|[\w/.@-]*\w\w\.[A-Za-z]\w*"  # Paths, files and hosts.
    r"|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|#\d+|\bv?\d+(?:\.\d+){2,}"  # Hashes, numbers of issues, versions.
    r"|\b\w+_\w+\b|\b[A-Za-z][a-z]+[A-Z]\w*"  # Identifiers.
    r"|(?<=[a-z,] )[A-Z][A-Za-z]{2,})",  # A capital in mid-sentence.
    re.ASCII,
)


class Memo(Word):
    """A number that is kept about the back end, until one of its settings changes: that is probably the cure."""

    PAUSED_UNTIL = "model_paused"
    """After a failure, background calls wait until then."""
    FAILED_RUNS = "model_failed_runs"
    RETRY_AT = "model_retry_at"
    """The server asked for no calls until then."""
    THINKING_TOKENS = "model_thinking"
    """Added to each allowance, once the model has been seen to think."""


def read_memo(store: Store, memo: Memo) -> int:
    setup, _, value = str(store.property(memo)).partition(" ")
    if setup != _setup(store.settings):
        return 0
    return int(value)


def write_memo(store: Store, memo: Memo, value: int) -> None:
    if value != read_memo(store, memo):
        store.set_property(memo, f"{_setup(store.settings)} {value}")


def _setup(settings: Settings) -> str:
    return str(fingerprint(settings.model_backend, settings.model_url, settings.model_name, settings.model_command))


def ask(store: Store, task: str, request: Request, read: Callable[[str], T]) -> T:
    """`read` takes the filtered reply, and refuses it with a BadReplyError. Call outside any transaction."""
    thinking = read_memo(store, Memo.THINKING_TOKENS)
    call, reply = _patient_call(store, task, request._replace(max_tokens=request.max_tokens + thinking))
    if reply.cut_short and reply.thought and not thinking:
        write_memo(store, Memo.THINKING_TOKENS, _THINKING_TOKENS)
        return ask(store, task, request, read)
    try:
        if reply.cut_short and reply.thought:
            raise UnansweredError(
                f"The model thought for {thinking:,} tokens and did not finish; turn its thinking down"
            )
        if reply.cut_short:
            raise BadReplyError("The model's reply was too long")
        return read(PrivacyFilter(store.settings).text(reply.text).strip())
    except ModelError as error:
        with store.db.transaction():
            store.db.update("model_calls", call, problem=str(error))
        raise


def _patient_call(store: Store, task: str, request: Request) -> tuple[int, Reply]:
    """A short wait that the server asks for is waited out. During a long one, no call is made."""
    waits = 0
    while store.now() >= read_memo(store, Memo.RETRY_AT):
        try:
            return _booked_call(store, task, request)
        except RetryLaterError as error:
            if error.seconds > _SHORT_WAIT_SECONDS:
                write_memo(store, Memo.RETRY_AT, store.now() + error.seconds * 1000)
            elif waits < _MOST_WAITS:
                waits += 1
                time.sleep(error.seconds)
            else:
                raise
    seconds = (read_memo(store, Memo.RETRY_AT) - store.now()) // 1000 + 1
    wait = counted(max(1, round(seconds / 60)), "minute")
    raise RetryLaterError(f"The model is rate limited or busy, and asks for a wait of {wait}", seconds)


def _booked_call(store: Store, task: str, request: Request) -> tuple[int, Reply]:
    """The call's row, and its reply."""
    backend = _backend(store)
    db = store.db
    cap = store.settings.model_daily_tokens
    most = request.tokens + request.max_tokens
    with db.transaction():
        if spent_today(store) + most > cap:
            raise CapReachedError(f"That would go over today's {cap:,} model tokens")
        # Booked beforehand, so that neither a second process nor a crash can get round the cap.
        call = db.insert("model_calls", at=store.now(), task=task, tokens=most, problem="")
    try:
        reply = backend(store.settings, request)
    except ModelError as error:
        with db.transaction():
            db.update("model_calls", call, tokens=error.tokens, problem=str(error))
        raise
    written = request.max_tokens if reply.cut_short else estimate_tokens(reply.text)
    with db.transaction():
        db.update("model_calls", call, tokens=reply.tokens or request.tokens + written)
    return call, reply


def _backend(store: Store) -> Callable[[Settings, Request], Reply]:
    """Loaded only now, since most commands that import this module call no model."""
    from hindbrain_store.learning.claude_command import ask_claude
    from hindbrain_store.learning.endpoint import ask_endpoint

    if not is_on(store):
        raise UnavailableError("No model is on; run `hindbrain learn`, or set model_backend")
    backend = {"claude": ask_claude, "openai": ask_endpoint}.get(store.settings.model_backend.lower())
    if not backend:
        raise UnavailableError("model_backend should be off, claude or openai")
    return backend


def check(store: Store) -> None:
    """Make one small call. If it is answered, work that was paused may go on."""
    ask(store, "check", Request("Answer with one word.", "Say OK.", 200), str)
    end_pause(store)


def end_pause(store: Store) -> None:
    write_memo(store, Memo.PAUSED_UNTIL, 0)
    write_memo(store, Memo.FAILED_RUNS, 0)


def invented(answer: str, material: str) -> list[str]:
    """The names, paths and hashes in `answer` that `material` lacks."""
    known = " ".join(material.casefold().split())
    names = (
        " ".join((quoted or bare).rstrip(".").split()).removesuffix("()") for quoted, bare in _NAMES.findall(answer)
    )
    return [name for name in names if not _is_known(name, known)]


def _is_known(name: str, known: str) -> bool:
    singular = re.sub(r"(?<=[A-Z]{2})s$", "", name)  # As in "PRs".
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(singular.casefold())}", known))


def as_material(events: Sequence[Event], characters: int) -> str:
    """The conversation, with a line for each call. Of tool output it has only errors and commits."""
    lines = list(filter(None, map(_line, events)))
    for width in (3000, 1000, 400, 200):
        text = "\n".join(one_line(line, width) for line in lines)
        if len(text) <= characters:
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
