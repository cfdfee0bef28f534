"""The three ways to have a model learn from history: through the back end, or by a request and an answer to it."""

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, estimate_tokens
from hindbrain_store.database.connection import maintenance_lock
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.learning.answers import ANSWER_SCHEMA, Answer, MalformedAnswerError, take_answer
from hindbrain_store.learning.asking import ask, end_pause
from hindbrain_store.learning.batches import Batch, hand_out, handed_out, last_audited, request_for, unread_batches
from hindbrain_store.learning.calls import BadReplyError, CapReachedError, ModelError, Request
from hindbrain_store.learning.spending import DAY_MS, spent_today
from hindbrain_store.models import BatchRequest, Learning, Submission

_ANSWER_TOKENS = 6_000
_USUAL_ANSWER_TOKENS = 2_000
# What is held grows with each batch, up to about a hundred statements.
_HELD_TOKENS_A_BATCH = 900
_MOST_HELD_TOKENS = 6_000
# Unattended, a few turns wait a day for company: thousands of tokens go with every request.
_WORTH_A_CALL_TOKENS = 3_000


def estimate(store: Store, project: str | None) -> Learning:
    """What `learn` would cost. Calls no model."""
    batches = list(unread_batches(store, project))
    projects_read = {batch.project for batch in batches if batch.stretches}
    batches += map(Batch, projects_read)  # Each ends with an audit.
    tokens = 0
    for number, batch in enumerate(batches):
        earlier = sum(each.project == batch.project for each in batches[:number])
        tokens += estimate_tokens("".join(request_for(store, batch))) + _USUAL_ANSWER_TOKENS
        tokens += min(earlier * _HELD_TOKENS_A_BATCH, _MOST_HELD_TOKENS)
    sessions = {session for batch in batches for session, _, _ in batch.stretches}
    return Learning(sessions=len(sessions), batches=len(batches), tokens=tokens)


def next_batch(store: Store, project: str | None) -> Batch | None:
    """The same one again, until it has been answered."""
    batch = next(unread_batches(store, project), None)
    if batch:
        hand_out(store, batch)
    return batch


def batch_in_hand(store: Store, project: str | None) -> Batch | None:
    """The one last handed out, which does not grow while it is read a page at a time."""
    return handed_out(store, project, "") or next_batch(store, project)


def next_request(store: Store, project: str | None) -> BatchRequest | None:
    batch = next_batch(store, project)
    if not batch:
        return None
    return BatchRequest(batch=batch.id, text="\n\n".join(request_for(store, batch)))


def submit(store: Store, project: str | None, text: str) -> Submission:
    """Whatever passes waits for review."""
    answer = Answer(text)
    batch = handed_out(store, project, answer.batch)
    if not batch:
        raise InvalidInputError("That answer is not for the batch that was last handed out here; ask for the next one")
    return take_answer(store, batch, answer, from_back_end=False)


def learn(store: Store, project: str | None, progress: Progress, *, unattended: bool = False) -> Learning:
    """Stops at the daily cap, and raises ModelError if a call fails. Either way, the next run goes on from there."""
    sessions: set[int] = set()
    answered: list[Submission] = []
    asked: set[str] = set()
    stopped = ""
    spent_before = spent_today(store)
    total = 1 if unattended else estimate(store, project).batches
    while True:
        progress("Learning", min(len(answered), total), total)
        # One batch at a time across processes, or `learn` and `maintain` would both pay for the same one.
        with maintenance_lock(store.home, 0 if unattended else 1, name="learn.lock") as is_our_turn:
            if not is_our_turn and unattended:
                break
            if not is_our_turn:
                continue
            batch = _next_due(store, project, asked, unattended)
            if not batch:
                break
            asked.add(batch.id)
            try:
                answered.append(_ask_about(store, batch))
            except CapReachedError as error:
                stopped = str(error)
                break
            except ModelError as error:
                if unattended or not answered:
                    raise
                kept = counted(len(answered), "batch", "batches")
                raise ModelError(f"{error}. The next run goes on after the {kept} that this one read") from None
        sessions.update(session for session, _, _ in batch.stretches)
    if answered and not unattended:
        end_pause(store)
    return Learning(
        sessions=len(sessions),
        batches=len(answered),
        tokens=max(0, spent_today(store) - spent_before),
        accepted=sum(each.accepted for each in answered),
        refused=[f"batch {number}, {why}" for number, each in enumerate(answered, 1) for why in each.refused],
        stopped=stopped,
    )


def _ask_about(store: Store, batch: Batch) -> Submission:
    instructions, material = request_for(store, batch)
    answer = ask(store, "learn", Request(instructions, material, _ANSWER_TOKENS, ANSWER_SCHEMA), _readable)
    return take_answer(store, batch.as_it_is_now(store), answer, from_back_end=True)


def _next_due(store: Store, project: str | None, asked: set[str], unattended: bool) -> Batch | None:
    for batch in unread_batches(store, project, quiet_only=unattended):
        if batch.id not in asked and (not unattended or _is_worth_a_call(store, batch)):
            return batch
    return None


def _is_worth_a_call(store: Store, batch: Batch) -> bool:
    if not batch.stretches:
        return store.now() - last_audited(store, batch.project)[1] >= DAY_MS
    oldest = batch.turns[0][0].events[0].at.timestamp() * 1000
    return batch.tokens >= _WORTH_A_CALL_TOKENS or store.now() - oldest >= DAY_MS


def _readable(reply: str) -> Answer:
    try:
        answer = Answer(reply)
    except MalformedAnswerError:
        raise BadReplyError("The model's reply was malformed") from None
    if answer.unreadable and not answer.items:
        raise BadReplyError("The model's reply was malformed")
    return answer
