"""Every call goes through here, so that each is counted and none goes over the daily cap."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from hindbrain_store.json_values import mapping
from hindbrain_store.language_model.backends import BACKENDS, Request
from hindbrain_store.language_model.errors import BadReplyError, CapReachedError, ModelError, UnavailableError
from hindbrain_store.language_model.spending import is_on, spent_today
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.store import Store
from hindbrain_store.text import estimate_tokens

T = TypeVar("T")
PAUSE = "model_paused"
"""The property that holds off background calls after the model was unavailable."""


def ask(store: Store, task: str, request: Request, read: Callable[[str], T]) -> T:
    """`read` takes the filtered reply, and refuses it with a BadReplyError. Call outside any transaction."""
    settings, db = store.settings, store.db
    if not (backend := BACKENDS.get(settings.model_backend.lower())):
        raise UnavailableError(
            "model_backend should be off, claude or openai" if is_on(store) else "No model is on; set model_backend"
        )
    sent = estimate_tokens(request.instructions + request.material)
    with db.transaction():
        if spent_today(store) + sent + request.max_tokens > settings.model_daily_tokens:
            raise CapReachedError(f"That would go over today's {settings.model_daily_tokens:,} model tokens")
        # Booked beforehand, so that neither a second process nor a crash can get round the cap.
        call = db.insert("model_calls", at=store.now(), task=task, tokens=sent + request.max_tokens, problem="")
    tokens, problem = sent, ""
    try:
        reply = backend(settings, request)
        tokens = reply.tokens or sent + estimate_tokens(reply.text)
        if reply.cut_short:
            raise BadReplyError("The model's reply was too long")
        return read(PrivacyFilter(settings).text(reply.text).strip())
    except ModelError as error:
        tokens, problem = 0 if isinstance(error, UnavailableError) else tokens, str(error)
        raise
    finally:
        with db.transaction():
            db.update("model_calls", call, tokens=min(tokens, 1 << 40), problem=problem)


def check(store: Store) -> None:
    """Make one small call. If it is answered, work that was paused may go on."""
    ask(store, "check", Request("Answer with one word.", "Say OK.", 200), str)
    store.set_property(PAUSE, None)


def list_schema(name: str, fields: dict[str, Any], most: int) -> dict[str, Any]:
    item = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    items = {"type": "array", "items": item, "maxItems": most}
    return {"type": "object", "properties": {name: items}, "required": [name], "additionalProperties": False}


def listed_in(reply: str, name: str) -> list[dict[str, Any]]:
    """The objects under `name`. A server that ignores the schema may wrap the JSON in prose."""
    try:
        items = mapping(json.loads(reply[reply.find("{") : reply.rfind("}") + 1])).get(name)
    except (ValueError, RecursionError):
        items = None
    if not isinstance(items, list):
        raise BadReplyError("The model's reply was malformed")
    return [mapping(item) for item in items]
