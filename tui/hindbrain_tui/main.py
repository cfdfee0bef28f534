"""`hindbrain`. Opening the app loads no command-line code, and commands load no Textual."""

import gc
import os
import sys

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.paths import default_home
from hindbrain_store.base.text import printable


def main() -> None:
    os.environ.setdefault("TEXTUAL_FPS", "120")  # A key waits for the next frame; no frames are made while idle.
    gc.set_threshold(20_000)  # Starting makes many objects and no garbage.
    try:
        if sys.argv[1:] or "_HINDBRAIN_COMPLETE" in os.environ:
            from hindbrain_tui.cli.root import run

            run()
        else:
            from hindbrain_tui.launch import open_app

            open_app()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(0)  # The reader, `head` perhaps, has had enough.
    except (HindbrainError, OSError) as error:
        sys.exit(f"hindbrain: {' '.join(printable(str(error)).split())}")
    except Exception as error:
        from hindbrain_store.base.paths import log_fault

        if os.environ.get("HINDBRAIN_DEBUG"):
            raise
        log_fault(default_home(), "command", error)
        sys.exit(f"hindbrain: unexpected {type(error).__name__}; set HINDBRAIN_DEBUG=1 to see where")
