"""The verbs that go through a whole log: their rates, their memory, and how they scale."""

import shutil
import subprocess
import time
from pathlib import Path

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from aioson import Memory
from benchmarks.measuring import AIOSON, Cost, cost, row
from benchmarks.projects import RARE, Size, build_node_project

_BOUNDED = ("events:export", "events:import", "events:verify", "events:rebuild", "events:replay")
_RULES = [f"rule-{number}" for number in range(100)]


class Rule(Aggregate):
    def __init__(self) -> None:
        self.loads = 0

    @event("Loaded")
    def load(self, path: str, agent: str, feature: str) -> None:
        self.loads += 1


def _stock_rate(path: Path, loads: int) -> float:
    app = Application(
        env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)}
    )
    ids = []
    for slug in _RULES:
        rule = Rule()
        for _ in range(loads // len(_RULES)):
            rule.load(f".aioson/rules/{slug}.md", "dev", "checkout")
        app.save(rule)
        ids.append(rule.id)
    start = time.perf_counter()
    replayed = sum(app.repository.get(id).loads for id in ids)
    return replayed / (time.perf_counter() - start)


def rates(scratch: Path, loads: int) -> None:
    """On the same load events. Ours are whole processes; the stock replay has no start-up."""
    (root := scratch / "loads").mkdir()
    with Memory(root) as memory:
        for _ in range(loads // len(_RULES)):
            memory.load("rule", "dev", batch=_RULES, feature="checkout")
    stock = _stock_rate(scratch / "stock.sqlite", loads)
    row("stock eventsourcing replay", stock / 1000, "k/s")
    for verb, least in (("events:rebuild", 2), ("events:export", 5)):
        rate = loads / cost([AIOSON, verb], root).seconds
        row(verb, rate / 1000, "k/s", rate / stock, "stock replay", -least)


def _costs(root: Path, size: Size, scratch: Path, seed: int) -> dict[str, Cost]:
    (scratch / "empty").mkdir(parents=True)
    with open(export := scratch / "export.jsonl", "wb") as file:
        subprocess.run([AIOSON, "events:export"], cwd=root, stdout=file, check=True)
    node = build_node_project(scratch / "node", size, seed)
    commands = {
        "events:export": [],
        "events:import": [scratch / "empty", f"--from={export}"],
        "events:verify": [],
        "events:rebuild": [],
        "events:replay": ["--as-of=today", f"--into={scratch / 'then'}"],
        "events:adopt": [node],
        "report": [f"--out={scratch / 'report.html'}"],
        "learning:distill": ["--dry-run"],
    }
    costs = {verb: cost([AIOSON, verb, *rest], root) for verb, rest in commands.items()}
    redact = f'echo {RARE} | "$0" events:redact --reason=bench'  # last: it changes the project
    costs["events:redact"] = cost(["sh", "-c", redact, AIOSON], root)
    shutil.rmtree(scratch)
    return costs


def scaling(projects: dict[Size, Path], scratch: Path, seed: int) -> None:
    """The second project is ten times the first."""
    tenth, whole = (_costs(root, size, scratch / "bulk", seed) for size, root in projects.items())
    for verb, (seconds, _) in whole.items():
        row(
            f"{verb}, large",
            seconds,
            "s",
            seconds / tenth[verb].seconds,
            "a tenth of the input",
            13,
        )
    for verb, (_, megabytes) in whole.items():
        row(f"{verb}, large, peak memory", megabytes, "MB", limit=150 * (verb in _BOUNDED))
