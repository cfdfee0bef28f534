"""Offering the owner's own Claude Code login as the back end, and turning it on when they agree."""

import os
import re
import shutil
import tomllib
from pathlib import Path

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import PRIVATE_FILE, AtomicFile
from hindbrain_store.base.text import counted, decode, detect_encoding
from hindbrain_store.database.store import Store
from hindbrain_store.learning.claude_command import USUAL_MODEL
from hindbrain_store.learning.spending import spent_today
from hindbrain_store.models import Learning

_SETTING = 'model_backend = "claude"'
_PRESENT_SETTING = re.compile(r"""(?m)^[ \t]*model_backend[ \t]*=[ \t]*(?:"[^"\n]*"|'[^'\n]*'|\w+)""")


def offer(store: Store, cost: Learning) -> str:
    """All that a yes agrees to. Raises InvalidInputError if the login cannot be used."""
    settings = store.settings
    if os.environ.get("HINDBRAIN_MODEL_BACKEND"):
        raise InvalidInputError("HINDBRAIN_MODEL_BACKEND keeps the model off; unset it, or set it to claude or openai")
    if not shutil.which(os.path.expanduser(settings.model_command)):
        raise InvalidInputError(
            f"No model is set, and `{settings.model_command}` was not found. Set model_command or model_backend in"
            " config.toml, or give any model the output of `hindbrain learn --next`"
        )
    cap = settings.model_daily_tokens
    price = f"That takes about {cost.tokens:,} tokens, in {counted(cost.batches, 'call')}."
    if spent_today(store) + cost.tokens > cap:
        price += " It is over the daily cap, so the rest is read on the days that follow."
    what = f"a digest of {counted(cost.sessions, 'session')}" if cost.sessions else "what memory holds"
    return (
        f"No model is set. Hindbrain can use your own Claude Code login ({settings.model_name or USUAL_MODEL})"
        f" to read {what}. {price}\n\n"
        "A yes also turns it on: from then on it reads every project's unread sessions and rewords their summaries"
        f' by itself, with at most {cap:,} tokens a day. model_backend = "off" in config.toml ends that.'
    )


def use_claude_login(store: Store) -> None:
    """Change that one setting in `config.toml`, and leave the rest of the file as it was written."""
    path = Path(store.home, "config.toml").resolve()
    data = b""
    mode = PRIVATE_FILE
    try:
        if path.exists():
            data = path.read_bytes()
            mode = path.stat().st_mode & 0o777
        codec, mark = detect_encoding(data)
        text = _with_setting(decode(data))
        with AtomicFile(str(path), mode) as file:
            file.write(mark + text.encode(codec))
    except (OSError, ValueError):
        raise InvalidInputError(f"{path} could not be changed; put {_SETTING} at its top yourself") from None
    store.settings.model_backend = "claude"


def _with_setting(text: str) -> str:
    """Raises ValueError unless the result means the same in all else."""
    before = tomllib.loads(text)
    if "model_backend" in before:
        changed = _PRESENT_SETTING.sub(_SETTING, text, count=1)
    else:
        newline = "\r\n" if "\r\n" in text else "\n"
        changed = _SETTING + newline + text  # Further down, it might fall inside a table.
    if tomllib.loads(changed) != before | {"model_backend": "claude"}:
        raise ValueError
    return changed
