"""Calls into a process that is already running: the MCP server, and the Python API."""

import asyncio
import os
import statistics
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from aioson import Memory
from benchmarks.measuring import AIOSON, Job, medians, row
from benchmarks.projects import RARE, Writer

ROUNDS = 100
_PEERS = {"recall": "mulch search", "search, question": "mulch search", "add": "mulch record"}


async def _through_mcp(root: Path, seed: int, cache: Path | None) -> dict[str, float]:
    writer = Writer(("mcp", seed))
    samples: dict[str, list[float]] = {}
    env = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
    server = StdioServerParameters(command=AIOSON, args=["mcp", str(root)], env=env)
    async with Client(server) as client:
        for _ in range(ROUNDS):
            for name, tool, arguments in (
                ("recall", "memory_recall", {"task": writer.question(), "fresh": True}),
                ("search, rare word", "memory_search", {"query": RARE}),
                ("search, question", "memory_search", {"query": writer.question()}),
                ("load", "context_load", {"target": "rule:rule-1"}),
                ("add", "learning_add", writer.lesson()),
                ("history", "memory_history", {"id": "rule:rule-3"}),
            ):
                start = time.perf_counter()
                result = await client.call_tool(tool, arguments)
                samples.setdefault(name, []).append(1000 * (time.perf_counter() - start))
                if result.is_error:
                    raise RuntimeError(result.content)
    return {name: statistics.median(times) for name, times in samples.items()}


def _through_python(root: Path, seed: int) -> dict[str, float]:
    writer = Writer(("python", seed))
    with Memory(root) as memory:
        jobs: dict[str, Job] = {
            "recall": lambda n: memory.recall(task=writer.question()),
            "search, rare word": lambda n: memory.search(RARE),
            "search, question": lambda n: memory.search(writer.question()),
            "load": lambda n: memory.load("rule:rule-1", "dev"),
            "add": lambda n: memory.add_learning(writer.words(6, 12), agent="dev"),
            "history": lambda n: memory.history("rule:rule-3"),
        }
        return medians([jobs], ROUNDS)


def measure(
    projects: dict[str, Path], processes: dict[str, float], seed: int, cache: Path | None
) -> None:
    """With the model in `cache`, recall through MCP goes by meaning too."""
    for size, root in projects.items():
        through = {
            "MCP": asyncio.run(_through_mcp(root, seed, cache)),
            "API": _through_python(root, seed),
        }
        for interface, took in through.items():
            for name, milliseconds in took.items():
                peer = processes.get(_PEERS.get(name, "")) if size == "small" else None
                ratio = peer / milliseconds if peer else None
                label = f"{interface} {name}, {size}"
                row(label, milliseconds, "ms", ratio, "as fast as mulch", -10 * bool(peer))
