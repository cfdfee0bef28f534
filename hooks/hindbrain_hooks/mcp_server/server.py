"""Serving the tools over standard input and output, until the input closes."""

import asyncio
import os
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from hindbrain_hooks.mcp_server.blaming import blame
from hindbrain_hooks.mcp_server.call import Call
from hindbrain_hooks.mcp_server.definitions import INSTRUCTIONS, TOOLS, checked
from hindbrain_hooks.mcp_server.learning import digest
from hindbrain_hooks.mcp_server.reading import explain, facts, get, recover, search, status, timeline
from hindbrain_hooks.mcp_server.writing import forget, propose, remember
from hindbrain_store.agent_access import quoted, release_model
from hindbrain_store.base.errors import HindbrainError, InvalidInputError, NotFoundError
from hindbrain_store.base.paths import default_home, log_fault
from hindbrain_store.memory import open_forgiving

_HANDLERS: dict[str, Callable[..., str]] = {
    handler.__name__: handler
    for handler in (search, timeline, get, recover, facts, explain, blame, status, remember, propose, forget, digest)
}
_CALL_FIELDS = ("max_tokens", "offset")
IDLE_SECONDS = 120
"""After this long without a call, the embedding model is let go: each open session has a server of its own."""


def answer(home: str, folder: str, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """The text for the model, and whether it is an error.

    The store is opened for each call, so that an idle server holds nothing that a purge or an upgrade would wait for.
    """
    try:
        if name not in TOOLS:
            raise InvalidInputError(f"The tools are {', '.join(TOOLS)}")
        given = checked(arguments, TOOLS[name].schema, name)
        all_projects = given.pop("all_projects", False)
        shared = {field: given.pop(field) for field in _CALL_FIELDS if field in given}
        with open_forgiving(home) as memory:
            access = memory.for_agent.working_in(folder, all_projects=all_projects)
            return _HANDLERS[name](Call(access, **shared), **given), False
    except HindbrainError as error:
        advice = ". `search` and `facts` give ids." if isinstance(error, NotFoundError) else ""
        return quoted(f"{error}{advice}"), True
    except Exception as error:  # The server must outlive a fault in one call.
        log_fault(home, f"mcp {name}", error)
        return f"Hindbrain failed ({type(error).__name__}). Carry on without it, and mention `hindbrain doctor`.", True


def serve() -> None:
    try:
        asyncio.run(_serve(default_home(), os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()))
    except* BrokenPipeError:
        pass  # A short run of Codex ends without waiting for the server to start. That is no fault.


async def _serve(home: str, folder: str) -> None:
    # The SDK takes a second to import, which `answer` has no need of.
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    tools = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.schema,
            annotations=types.ToolAnnotations(read_only_hint=True) if tool.reads else None,
            _meta={"anthropic/alwaysLoad": True} if tool.always_loaded else None,
        )
        for name, tool in TOOLS.items()
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    release: asyncio.TimerHandle | None = None

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        nonlocal release
        try:
            text, failed = await asyncio.to_thread(answer, home, folder, params.name, params.arguments or {})
        finally:
            if release:
                release.cancel()
            release = asyncio.get_running_loop().call_later(IDLE_SECONDS, release_model)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server = Server(
        "hindbrain",
        version=version("hindbrain"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
