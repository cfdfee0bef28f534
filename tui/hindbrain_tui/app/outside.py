"""Lending the terminal to the person's editor or pager."""

import os
import shlex
from contextlib import nullcontext
from pathlib import Path
from shutil import which
from subprocess import call
from tempfile import TemporaryDirectory
from typing import Any

from textual.app import App

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import Word, printable


class Program(Word):
    EDITOR = "editor"
    PAGER = "pager"


_VARIABLES = {Program.EDITOR: ("VISUAL", "EDITOR"), Program.PAGER: ("PAGER",)}
_USUAL = {Program.EDITOR: ("nano", "vi", "notepad"), Program.PAGER: ("less", "more")}
_TAKE_A_LINE = frozenset({"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "hx", "kak"})


def open_text(app: App[Any], program: Program, text: str, suffix: str) -> str:
    """Returns the text as it was left. The file is in a private folder, and is gone afterwards."""
    with TemporaryDirectory(prefix="hindbrain-") as folder:
        path = Path(folder, f"hindbrain{suffix}")
        path.write_text(printable(text).rstrip("\n") + "\n", encoding="utf-8")
        _run(app, [*_command(program), str(path)])
        return path.read_text(encoding="utf-8", errors="replace").rstrip("\n") if path.exists() else text


def open_file(app: App[Any], path: str, line: int | None) -> None:
    if not os.path.isfile(path):
        raise InvalidInputError(f"There is no file {path}.")
    command = _command(Program.EDITOR)
    if line and os.path.basename(command[0]) in _TAKE_A_LINE:
        command.append(f"+{line}")
    _run(app, [*command, os.path.abspath(path)])


def _command(program: Program) -> list[str]:
    variables = _VARIABLES[program]
    chosen = [os.environ[name] for name in variables if os.environ.get(name, "").strip()]
    for candidate in chosen[:1] or _USUAL[program]:
        try:
            words = shlex.split(candidate, posix=os.name != "nt")
        except ValueError:
            continue
        if found := which(words[0]):
            return [found, *words[1:]]
    raise InvalidInputError(f"Set ${variables[-1]} to a program that is installed.")


def _run(app: App[Any], command: list[str]) -> None:
    name = os.path.basename(command[0])
    problem = ""
    with nullcontext() if app.is_headless else app.suspend():
        try:  # An exception would leave the app suspended.
            if status := call(command):
                problem = f"{name} ended with status {status}."
        except OSError as error:
            problem = f"{name} could not be started: {error.strerror}."
        except KeyboardInterrupt:
            problem = f"{name} was interrupted."
    if problem:
        raise InvalidInputError(problem)
