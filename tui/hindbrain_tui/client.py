"""Handing the terminal over to an agent's client."""

import os
import shutil
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from hindbrain_store.base.errors import NotFoundError

if TYPE_CHECKING:
    from hindbrain_store.browsing.sessions import Launch

STILL_OPEN = "Another client seems to have it open, and the two would write to one transcript. A fork would not."


def located(launch: "Launch") -> "Launch":
    """With its program's whole path, found before the folder changes."""
    name, *rest = launch.arguments
    program = shutil.which(name)
    if not program:
        raise NotFoundError(f"`{name}` is not on the PATH")
    return replace(launch, arguments=[os.path.abspath(program), *rest])


def become(launch: "Launch") -> NoReturn:
    """Replace this process with a `located` client. Close the store first."""
    sys.stdout.flush()
    os.chdir(launch.folder)
    os.environ["PWD"] = launch.folder
    if sys.platform == "win32":  # There `exec` returns to the shell at once, and the two would share the keyboard.
        import subprocess

        sys.exit(subprocess.call(launch.arguments))
    os.execv(launch.arguments[0], launch.arguments)
