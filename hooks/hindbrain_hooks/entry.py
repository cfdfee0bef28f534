"""`hindbrain-hook`: reads one payload, and exits 0 whatever happens.

Options: `--agent NAME`, `--home FOLDER` for the store, and `--part 2/3` among several SessionStart hooks.
"""

import gc
import os
import sys

MAX_PAYLOAD_BYTES = 64 * 1024 * 1024


def main() -> None:
    gc.disable()  # The process is over before its garbage could matter.
    try:
        _run()
    except BaseException as error:  # Any other exit status, or a traceback, would disturb the session.
        _log(error)
    finally:
        os._exit(0)  # Everything is written and closed; tearing the interpreter down would only add delay.


def _run() -> None:
    options = dict(zip(sys.argv[1::2], sys.argv[2::2], strict=False))
    if options.get("--home"):  # First, so that a fault is logged there too.
        os.environ["HINDBRAIN_HOME"] = options["--home"]

    import json

    from hindbrain_hooks.handling import PART_VARIABLE, handle
    from hindbrain_store.base.errors import InvalidInputError
    from hindbrain_store.base.paths import default_home
    from hindbrain_store.base.text import decode

    if sys.stdin.isatty():
        print("hindbrain-hook reads a hook's JSON on standard input. Run `hindbrain install`.", file=sys.stderr)
        return
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise InvalidInputError(f"The payload is over {MAX_PAYLOAD_BYTES >> 20} MB")
    try:
        payload = json.loads(decode(data), strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InvalidInputError("The payload is not a JSON object")
    if "--part" in options:
        os.environ[PART_VARIABLE] = options["--part"]
    output = handle(default_home(), payload, options.get("--agent", ""))
    if output:
        sys.stdout.write(json.dumps(output))
        sys.stdout.flush()


def _log(error: BaseException) -> None:
    from hindbrain_store.base.paths import default_home, log_fault

    log_fault(default_home(), "hook", error)
