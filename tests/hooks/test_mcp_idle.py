"""An idle server gives back the memory of the embedding model."""

import asyncio
import os
import sys
import time

import psutil

from tests.support import SHOP, assistant, user

SERVE = "from hindbrain_hooks.mcp_server import server; server.IDLE_SECONDS = 2; server.serve()"


def test_the_model_goes_when_idle_and_comes_back_for_the_next_search(client, memory, embeddings):
    from mcp import ClientSession, StdioServerParameters, stdio_client

    client.transcript(user("the basket sum is wrong") + assistant("Mended."))
    memory.import_paths()
    memory.maintain()
    server = StdioServerParameters(
        command=sys.executable, args=["-c", SERVE], env={**os.environ, "CLAUDE_PROJECT_DIR": SHOP}
    )

    async def talk():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            [process] = [each for each in psutil.Process().children() if SERVE in each.cmdline()]
            first = await session.call_tool("search", {"query": "incorrect cart total"})
            loaded = process.memory_info().rss
            deadline = time.monotonic() + 30
            while process.memory_info().rss > loaded - 20_000_000:
                assert time.monotonic() < deadline
                await asyncio.sleep(0.1)
            return first, await session.call_tool("search", {"query": "incorrect cart total"})

    assert all("basket" in result.content[0].text for result in asyncio.run(talk()))
