"""All that a release offers to other programs, as lines of text.

Run `python -m tests.surface > tests/data/releases/VERSION.txt` on the commit that is released.
"""

import dataclasses
import inspect
import json
from importlib.metadata import distribution

import click

import hindbrain_store
from hindbrain_hooks.mcp_server.definitions import TOOLS
from hindbrain_store.base.settings import KEYS, Settings
from hindbrain_tui.app.window import KEYS as KEY_ACTIONS
from hindbrain_tui.cli.root import hindbrain


def library():
    for name in hindbrain_store.__all__:
        member = getattr(hindbrain_store, name)
        yield f"name {name}"
        if dataclasses.is_dataclass(member):
            yield from (f"field {name}.{field.name}" for field in dataclasses.fields(member))
        yield from (f"field {name}.{each}" for each, _ in inspect.getmembers(member, is_property) if each[0] != "_")
    for name, method in inspect.getmembers(hindbrain_store.Memory, inspect.isroutine):
        if not name.startswith("_"):
            yield f"method {name}"
            yield from parameters(name, method)


def is_property(member):
    return isinstance(member, property)


def parameters(name, method):
    for place, parameter in enumerate(inspect.signature(method).parameters.values()):
        if parameter.name == "self":
            continue
        yield f"argument {name}({parameter.name})"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"argument {name}({parameter.name}) at {place}"
        if parameter.default is not parameter.empty:
            yield f"argument {name}({parameter.name}) is optional"


def commands():
    context = click.Context(hindbrain)
    for name in hindbrain.list_commands(context):
        yield f"command {name}"
        for parameter in hindbrain.get_command(context, name).params:
            if isinstance(parameter, click.Option):
                yield from (f"flag {name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))


def schema_lines(path, schema):
    yield f"mcp {path}"
    if "type" in schema:
        yield f"mcp {path} is {schema['type']}"
    yield from (f"mcp {path} takes {value}" for value in schema.get("enum", []))
    if "items" in schema:
        yield from schema_lines(f"{path}[]", schema["items"])
    for name, inner in schema.get("properties", {}).items():
        yield from schema_lines(f"{path}.{name}", inner)
        if name not in schema.get("required", []):
            yield f"mcp {path}.{name} is optional"


def surface():
    lines = [*library(), *commands()]
    for name, tool in TOOLS.items():
        lines += schema_lines(name, json.loads(json.dumps(tool.schema)))
    lines += [f"setting {key} is {type(getattr(Settings, key)).__name__}" for key in KEYS]
    lines += [f"key action {name}" for name in KEY_ACTIONS]
    # Installed hooks and servers are scripts that name these functions.
    lines += [f"entry point {point.name} = {point.value}" for point in distribution("hindbrain").entry_points]
    return sorted(set(lines))


if __name__ == "__main__":
    print(*surface(), sep="\n")
