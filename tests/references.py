"""The parts of the manual that are written from the code.

python -m tests.references
"""

import dataclasses
import inspect
import re
from pathlib import Path

import click

import hindbrain_store
from hindbrain_tui.app.keys import GROUPS, shown
from hindbrain_tui.app.window import TABS
from hindbrain_tui.cli.root import hindbrain

DOCS = Path(__file__).parent.parent / "docs"
REFERENCE = DOCS / "reference"
MARK = "<!-- The rest of this page is written by `make docs`. -->\n"


def commands():
    group = click.Context(hindbrain, info_name="hindbrain")
    return {name: hindbrain.get_command(group, name) for name in hindbrain.list_commands(group)}


def command_reference():
    for name, command in commands().items():
        context = click.Context(command, info_name=f"hindbrain {name}", terminal_width=110, help_option_names=[])
        yield f"## {name}\n\n```\n{command.get_help(context)}\n```\n"


def key_row(key):
    names = " ".join(f"`{name}`" for name in shown(key))
    cell = names.replace("|", "\\|")  # A bare one ends the cell, even inside a code span.
    return f"| {cell} | {key.meaning} | `{key.name}` |"


def key_reference():
    for title, keys in (GROUPS | {f"In {tab.TITLE}": tab.KEYS for tab in TABS if tab.KEYS}).items():
        yield "\n".join([f"## {title}\n", "| Key | Does | Action |", "|---|---|---|", *map(key_row, keys), ""])


def library_reference():
    yield "## Memory\n"
    for name, method in inspect.getmembers(hindbrain_store.Memory, inspect.isroutine):
        if not name.startswith("_"):
            signature = inspect.signature(method)
            parameters = [
                each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"
            ]
            call = re.sub(r"<function \w+ at \w+>", "...", str(inspect.Signature(parameters)))
            returned = re.sub(r"\b(?:[a-z_]+\.)+", "", inspect.formatannotation(signature.return_annotation))
            yield f"`{name}{call} -> {returned}`\\\n{' '.join(inspect.getdoc(method).split())}\n"
    members = {name: getattr(hindbrain_store, name) for name in hindbrain_store.__all__}
    rows = [
        f"| `{name}` | {', '.join(field.name for field in dataclasses.fields(member))} |"
        for name, member in members.items()
        if dataclasses.is_dataclass(member)
    ]
    yield "\n".join(["## Results\n", "| Type | Fields |", "|---|---|", *rows, ""])
    errors = [f"| `{name}` | {member.__doc__} |" for name, member in members.items() if issubclass(member, Exception)]
    yield "\n".join(["## Errors\n", "| Type | When |", "|---|---|", *errors, ""])


PAGES = {"commands.md": command_reference, "keys.md": key_reference, "library.md": library_reference}


def page_as_it_should_be(name):
    written = (REFERENCE / name).read_text(encoding="utf-8").partition(MARK)[0]
    return written + MARK + "\n" + "\n".join(PAGES[name]())


if __name__ == "__main__":
    for page in PAGES:
        (REFERENCE / page).write_text(page_as_it_should_be(page), encoding="utf-8")
