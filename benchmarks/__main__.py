"""Builds a small and a large project, times everything on them, and prints the ratios."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import bulk, calls, everyday, server, team
from benchmarks.projects import LARGE, SMALL, Size, build

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--rounds", type=int, default=15, help="runs of each everyday verb")
parser.add_argument("--shrink", type=int, default=1, help="divide the large project by this")
args = parser.parse_args()

size = Size(*(max(count // args.shrink, least) for count, least in zip(LARGE, SMALL, strict=True)))
tenth = Size(*(max(count // 10, 10) for count in size))
with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    print(f"building projects from seed {args.seed}: small {SMALL}, large {size}", flush=True)
    small, medium, large = (
        build(scratch / f"project-{n}", it, args.seed) for n, it in enumerate((SMALL, tenth, size))
    )
    processes = everyday.measure(small, large, scratch, args.seed, args.rounds)
    calls.measure({"small": small, "large": large}, processes, args.seed)
    team.measure(scratch, args.seed, args.rounds, team.FILES // args.shrink)
    server.measure(scratch, args.seed, args.shrink)
    bulk.rates(scratch, size.events // 2)
    bulk.scaling({tenth: medium, size: large}, scratch, args.seed)
