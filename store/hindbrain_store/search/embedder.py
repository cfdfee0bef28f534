"""The local embedding model: fetching it once, and turning text into vectors. Never used in a hook."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.settings import Settings
from hindbrain_store.database.store import Progress, Store, no_progress

if TYPE_CHECKING:
    from pathlib import Path

    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]


TOKENIZER_FILE = "tokenizer.json"
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MAX_TOKENS = 256

_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
"""The thresholds of search and of the audit were chosen for these very weights."""
_PACKAGES = ("huggingface_hub", "onnxruntime", "sqlite_vec", "tokenizers")

DOWNLOAD_FAILED = "download_failed"
_RETRY_MS = 3_600_000
_ACTIVITY = "Fetching the model"


class Embedder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Several texts at once, each on a thread, go faster.
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(str(_weights(folder)), options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an exception class of its own.
            raise InvalidInputError(f"The embedding model in {folder} cannot be loaded: {error}") from error
        self._inputs = {given.name for given in self._session.get_inputs()}

    def knows(self, word: str) -> bool:
        """Whether it is a word of the model's vocabulary; a stand-in for a dictionary."""
        pieces = len(self._tokenizer.encode(word).ids) - len(self._tokenizer.encode("").ids)
        return pieces == 1 and word.isascii()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row.

        Texts go through one at a time: an int8 model scales by its whole batch, which would make a
        vector depend on its neighbours, and on one thread padding costs more than batching saves.
        """
        import numpy as np

        rows = []
        for text in texts:
            ids = np.array([self._tokenizer.encode(text[: MAX_TOKENS * 12]).ids], dtype=np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
            vector = output.mean(axis=0) if output.ndim == 2 else output
            rows.append(vector / (np.linalg.norm(vector) or 1))
        return np.array(rows, dtype=np.float32)


@lru_cache(maxsize=1)
def lacking_packages() -> list[str]:
    """They are installed only on the platforms for which all of them are built."""
    return [name for name in _PACKAGES if not find_spec(name)]


def uses_meaning(settings: Settings) -> bool:
    return settings.embeddings and not lacking_packages()


def ready_embedder(settings: Settings) -> Embedder | None:
    """The model, if embeddings are on and it is on this machine already. Uses no network."""
    folder = model_folder(settings.embedding_model) if uses_meaning(settings) else None
    return _load(folder) if folder else None


def model_folder(model: str) -> Path | None:
    """`model` is a folder, or a name in the Hugging Face cache, read directly because its client loads slowly."""
    from pathlib import Path  # Slow to load, and a search by words never gets here.

    named = Path(os.path.expanduser(model))
    if names_a_folder(model):
        return named if _is_whole(named) else None
    snapshots = Path(_hub_cache(), f"models--{model.replace('/', '--')}", "snapshots")
    return next(filter(_is_whole, sorted(snapshots.glob(_REVISIONS.get(model, "*")))), None)


def _hub_cache() -> str:
    """Where the hub's client keeps models. It is told so too, so that the two cannot disagree."""
    home = os.environ.get("HF_HOME") or os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    return os.path.expandvars(os.path.expanduser(cache))


def names_a_folder(model: str) -> bool:
    return model.startswith(("~", ".")) or os.path.isabs(model)


def _weights(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHT_FILES if (folder / name).is_file()), None)


def _is_whole(folder: Path) -> bool:
    return (folder / TOKENIZER_FILE).is_file() and _weights(folder) is not None


@lru_cache(maxsize=2)
def _load(folder: Path) -> Embedder:
    return Embedder(folder)


def release_model() -> None:
    """For a process that lives long and seldom searches. The next search loads it again."""
    if not _load.cache_info().currsize:
        return
    import ctypes

    _load.cache_clear()
    with suppress(AttributeError, OSError, TypeError):  # glibc keeps freed memory unless asked; others lack the call.
        ctypes.CDLL(None).malloc_trim(0)


class _Download:
    """What the thread that downloads tells the one that waits."""

    bytes_done = 0
    bytes_in_all = 0
    no_such_model = False


def fetch_model(store: Store, progress: Progress = no_progress, *, insist: bool = True) -> bool:
    """Whether the model is now on this machine. Unless `insist`, a failure is not tried again for an hour."""
    model = store.settings.embedding_model
    if lacking_packages():
        return False
    if model_folder(model):
        return True
    if names_a_folder(model):
        raise InvalidInputError(f"embedding_model: {model} needs {TOKENIZER_FILE} and one of {', '.join(WEIGHT_FILES)}")
    failed_at = store.property(DOWNLOAD_FAILED) or 0
    if not insist and store.now() - failed_at < _RETRY_MS:
        return False
    state = _Download()

    def download() -> None:
        # Offline, in any of the many ways that the client reports. Search goes on with words.
        with suppress(Exception):
            _download(model, state)

    # In a thread, so that progress is reported, and a time limit kept, even while the network hangs.
    worker = threading.Thread(target=download, daemon=True)
    worker.start()
    while worker.is_alive():
        progress(_ACTIVITY, state.bytes_done, state.bytes_in_all)
        worker.join(0.1)
    fetched = model_folder(model) is not None
    store.set_property(DOWNLOAD_FAILED, None if fetched else store.now())
    if state.no_such_model:
        raise InvalidInputError(f"embedding_model: {model} is not on Hugging Face with ONNX weights")
    return fetched


def _download(model: str, state: _Download) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError, RepositoryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    class Quiet(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            state.bytes_done = options.get("initial") or 0
            state.bytes_in_all = options.get("total") or 0
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            state.bytes_done += int(n or 0)

    revision = _REVISIONS.get(model)

    def fetched(name: str) -> bool:
        try:
            # Asked first, since a download tries again for half a minute before it admits to being offline.
            get_hf_file_metadata(hf_hub_url(model, name, revision=revision), token=False)
            hf_hub_download(model, name, revision=revision, cache_dir=_hub_cache(), token=False, tqdm_class=Quiet)
        except (HFValidationError, RemoteEntryNotFoundError, RepositoryNotFoundError):
            return False
        return True

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not (fetched(TOKENIZER_FILE) and any(map(fetched, WEIGHT_FILES))):
        state.no_such_model = True
