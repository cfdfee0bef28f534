"""The one download that Hindbrain makes by default: the embedding model."""

import logging
import os
import threading
from typing import Any

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.search.embedder import TOKENIZER_FILE, WEIGHT_FILES, model_folder, names_a_folder
from hindbrain_store.store import Progress, Store, no_progress

DOWNLOAD_FAILED = "download_failed"
_RETRY_MS = 3_600_000
_ACTIVITY = "Fetching the model"


class _NoSuchModelError(Exception):
    pass


def fetch_model(store: Store, progress: Progress = no_progress, *, insist: bool = True) -> bool:
    """Whether the model is now on this machine. Unless `insist`, a failure is not tried again for an hour."""
    model = store.settings.embedding_model
    if model_folder(model):
        return True
    if names_a_folder(model):
        raise InvalidInputError(f"embedding_model: {model} needs {TOKENIZER_FILE} and one of {', '.join(WEIGHT_FILES)}")
    if not insist and store.now() - (store.property(DOWNLOAD_FAILED) or 0) < _RETRY_MS:
        return False
    position, missing = [0, 0], []

    def download() -> None:
        try:
            _download(model, position)
        except _NoSuchModelError:
            missing.append(model)
        except Exception:  # Offline, in any of the many ways that the client reports. Search goes on with words.
            pass

    # In a thread, so that progress is reported, and a time limit kept, even while the network hangs.
    worker = threading.Thread(target=download, daemon=True)
    worker.start()
    while worker.is_alive():
        progress(_ACTIVITY, *position)
        worker.join(0.1)
    fetched = model_folder(model) is not None
    store.set_property(DOWNLOAD_FAILED, None if fetched else store.now())
    if missing:
        raise InvalidInputError(f"embedding_model: {model} is not on Hugging Face with ONNX weights")
    return fetched


def _download(model: str, position: list[int]) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError, RepositoryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    class Quiet(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            position[:] = options.get("initial") or 0, options.get("total") or 0
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            position[0] += int(n or 0)

    def fetched(name: str) -> bool:
        try:
            hf_hub_download(model, name, token=False, tqdm_class=Quiet)
        except (HFValidationError, RemoteEntryNotFoundError, RepositoryNotFoundError):
            return False
        return True

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not (fetched(TOKENIZER_FILE) and any(map(fetched, WEIGHT_FILES))):
        raise _NoSuchModelError
