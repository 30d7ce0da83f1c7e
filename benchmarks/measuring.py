"""Times whole processes and calls, interleaved, so that noise falls on all alike."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

AIOSON = str(Path(sys.executable).with_name("aioson"))
FLOOR = [sys.executable, "-c", "import argparse, sqlite3, orjson, eventsourcing.sqlite"]

Job = Callable[[int], object]  # called with the number of the round

# A child's peak memory starts at its parent's, so a small parent has to start it.
_PEAK = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: Sequence[object], cwd: Path, stdin: bytes = b"", **env: object) -> bytes:
    more = {name: str(value) for name, value in env.items()}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, input=stdin, capture_output=True, env=os.environ | more
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr.decode()}")
    return done.stdout


def cost(command: Sequence[object], cwd: Path) -> Cost:
    output = subprocess.check_output([sys.executable, "-c", _PEAK, *map(str, command)], cwd=cwd)
    seconds, peak = output.split()
    return Cost(float(seconds), int(peak) / (1 << (20 if sys.platform == "darwin" else 10)))


def medians(groups: list[dict[str, Job]], rounds: int) -> dict[str, float]:
    """Milliseconds for each job. Groups are shuffled, and the jobs of one keep their order."""
    samples: dict[str, list[float]] = {name: [] for group in groups for name in group}
    for number in range(rounds + 1):
        for group in random.Random(number).sample(groups, len(groups)):
            for name, job in group.items():
                start = time.perf_counter()
                job(number)
                samples[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def row(
    what: str, value: float, unit: str, ratio: float | None = None, of: str = "", limit: float = 0
) -> None:
    """A negative limit is a least value."""
    verdict = ""
    if limit:
        judged = value if ratio is None else ratio
        is_met = judged <= limit if limit > 0 else judged >= -limit
        bound = "at most" if limit > 0 else "at least"
        verdict = f"{bound} {abs(limit):g}: {'met' if is_met else 'MISSED'}"
    against = "" if ratio is None else f"{ratio:6.2f} × {of}"
    print(f"{what:<44}{value:>10,.1f} {unit:<5}{against:<36}{verdict}".rstrip(), flush=True)
