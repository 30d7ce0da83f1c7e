"""Calls into a process that is already running: the MCP server, and the Python API."""

import asyncio
import statistics
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from aioson import Memory
from benchmarks.measuring import AIOSON, Job, medians, row
from benchmarks.projects import RARE, Writer

ROUNDS = 100


async def _through_mcp(root: Path, seed: int) -> dict[str, float]:
    writer = Writer(("mcp", seed))
    samples: dict[str, list[float]] = {}
    async with Client(StdioServerParameters(command=AIOSON, args=["mcp", str(root)])) as client:
        for _ in range(ROUNDS):
            for name, tool, arguments in (
                ("memory:search, rare word", "memory_search", {"query": RARE}),
                ("memory:search, question", "memory_search", {"query": writer.question()}),
                ("context:load", "context_load", {"target": "rule:rule-1"}),
                ("learning:add", "learning_add", writer.lesson()),
                ("memory:history", "memory_history", {"id": "rule:rule-3"}),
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
            "memory:search, rare word": lambda n: memory.search(RARE),
            "memory:search, question": lambda n: memory.search(writer.question()),
            "context:load": lambda n: memory.load("rule:rule-1", "dev"),
            "learning:add": lambda n: memory.add_learning(writer.words(6, 12), agent="dev"),
            "memory:history": lambda n: memory.history("rule:rule-3"),
        }
        return medians([jobs], ROUNDS)


def measure(projects: dict[str, Path], processes: dict[str, float], seed: int) -> None:
    for size, root in projects.items():
        through = {"MCP": asyncio.run(_through_mcp(root, seed)), "API": _through_python(root, seed)}
        for interface, took in through.items():
            for name, milliseconds in took.items():
                has_target = interface == "MCP" and size == "small" and "search" in name
                ratio = processes[f"{size} {name}"] / milliseconds
                row(
                    f"{interface} {name}, {size}",
                    milliseconds,
                    "ms",
                    ratio,
                    "as fast as a process",
                    -25 * has_target,
                )
