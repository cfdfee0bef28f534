"""What the model has cost."""

from hindbrain_store.database.store import Store
from hindbrain_store.models import ModelUse

DAY_MS = 86_400_000


def is_on(store: Store) -> bool:
    return store.settings.model_backend.lower() not in ("off", "")


def spent_today(store: Store) -> int:
    return int(store.db.value("SELECT total(tokens) FROM model_calls WHERE at >= ?", store.now() // DAY_MS * DAY_MS))


def model_use(store: Store) -> ModelUse:
    calls, tokens = store.db.rows("SELECT count(*), total(tokens) FROM model_calls")[0]
    return ModelUse(
        backend=store.settings.model_backend,
        tokens_today=spent_today(store),
        daily_cap=store.settings.model_daily_tokens,
        tokens=int(tokens),
        calls=calls,
        problems=store.db.column(
            "SELECT problem || iif(count(*) > 1, ' (' || count(*) || ' times)', '') FROM model_calls"
            " WHERE at > ? AND problem != '' GROUP BY problem ORDER BY max(key) DESC LIMIT 5",
            store.now() - DAY_MS,
        ),
    )
