"""Builds a small and a large project, times everything on them, and prints the ratios."""

import argparse
import os
import tempfile
from importlib.util import find_spec
from pathlib import Path

from benchmarks import bulk, calls, everyday, server, team, upgrade
from benchmarks.measuring import AIOSON, run
from benchmarks.projects import LARGE, SMALL, Size, build

PARTS = ("everyday", "team", "server", "upgrade", "bulk")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=15, help="runs of each everyday verb")
parser.add_argument("--shrink", type=int, default=1, help="divide the large project by this")
parser.add_argument("--only", action="append", choices=PARTS, help="repeatable")
args = parser.parse_args()
parts = args.only or PARTS

size = Size(*(max(count // args.shrink, least) for count, least in zip(LARGE, SMALL, strict=True)))
tenth = Size(*(max(count // 10, 10) for count in size))
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    scratch = Path(folder)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "no model")  # so that recall goes by words
    print(f"building projects from seed {args.seed}: small {SMALL}, large {size}", flush=True)
    small, medium, large = (
        build(scratch / f"project-{n}", it, args.seed) for n, it in enumerate((SMALL, tenth, size))
    )
    if "everyday" in parts:
        cache = scratch / "model" if find_spec("onnxruntime") else None
        for root in (small, large) if cache else ():
            run([AIOSON, "init", "--model=Xenova/all-MiniLM-L6-v2"], root, XDG_CACHE_HOME=cache)
        processes = everyday.measure(small, large, scratch, args.seed, args.rounds, cache)
        calls.measure({"small": small, "large": large}, processes, args.seed, cache)
    if "team" in parts:
        team.measure(scratch, args.seed, args.rounds, team.FILES // args.shrink)
    if "server" in parts:
        server.measure(scratch, args.seed, args.shrink)
    if "upgrade" in parts:
        upgrade.measure(large)
    if "bulk" in parts:
        bulk.rates(scratch, size.events // 2)
        bulk.scaling({tenth: medium, size: large}, scratch, args.seed)
