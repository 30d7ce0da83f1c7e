"""Sharing through git: a fresh clone, a pull, and the everyday verbs when nothing is new."""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

from aioson import Memory
from aioson.events import catalog
from aioson.events.event import Data, Head, as_cloud_event, next_event
from aioson.text import times
from aioson.text.escaping import json_bytes
from aioson.text.titles import default_id
from benchmarks.measuring import AIOSON, FLOOR, Job, cost, medians, row, run
from benchmarks.projects import Writer

PEOPLE, FILES, PULL = 50, 20_000, 100


def team_lines(seed: object) -> Iterator[Data]:
    """Endless. Three in five found a learning, and the others see an earlier one again."""
    writer, heads, known = Writer(seed), [Head()] * PEOPLE, []
    while True:
        person, lesson = writer.random.randrange(PEOPLE), writer.lesson()
        data: Data = {
            **lesson,
            "actor": "agent:dev",
            "git_user": f"P{person} <p{person}@example.com>",
            "type": "process",
            "sessions": [{"session": str(uuid4()), "agent": "dev"}],
            "shared": True,
            "clock": 1,
        }
        type = catalog.LEARNING_ADDED
        if known and writer.random.random() < 0.4:
            type, seen = catalog.LEARNING_SEEN, writer.random.choice(known)
            seen["clock"] += 1
            data |= seen
        subject = f"learning:{default_id(data['title'])}"
        event = next_event(heads[person], str(type), subject, times.now(), data)
        if type == catalog.LEARNING_ADDED:
            known.append({"title": data["title"], "founder": event.id, "clock": 1})
        yield as_cloud_event(event) | {"data": data, "prevhash": heads[person].hash}
        heads[person] = event.head


def _pull(root: Path, lines: Iterator[Data], files: int) -> None:
    for _, line in zip(range(files), lines, strict=False):
        unique = uuid4().hex
        (folder := root / f".aioson/team/2027/{unique[:2]}").mkdir(parents=True, exist_ok=True)
        (folder / f"{time.time_ns()}-{unique}.jsonl").write_bytes(json_bytes(line) + b"\n")


def measure(scratch: Path, seed: int, rounds: int, files: int = FILES) -> None:
    shared, alone, lines = scratch / "team", scratch / "alone", team_lines(seed)
    for root in (shared, alone):
        subprocess.run(["git", "init", "-q", str(root)], check=True)
    (shared / ".aioson/config").mkdir(parents=True)
    (shared / ".aioson/config/team.json").write_text(json.dumps({"id": str(uuid4())}))
    _pull(shared, lines, files)
    shutil.copytree(shared, hooked := scratch / "hooked")
    seconds = cost([AIOSON, "memory:search", "object"], shared).seconds
    row("a fresh clone takes in", files / seconds, "ev/s", limit=-4000)
    with Memory(shared) as source:
        run([AIOSON, "learning:add", "--from=-"], alone, _jsonl(source.export_learnings()))

    def verbs(root: Path) -> list[dict[str, Job]]:
        def add(number: int) -> None:
            title, evidence = Writer((seed, number)).lesson().values()
            run([AIOSON, "learning:add", f"--title={title}", f"--evidence={evidence}"], root)

        search: Job = lambda n: run([AIOSON, "memory:search", Writer(n).question()], root)  # noqa: E731
        return [{f"{root.name} search": search}, {f"{root.name} add": add}]

    floor: dict[str, Job] = {"floor": lambda n: run(FLOOR, alone)}
    took = medians([floor, *verbs(shared), *verbs(alone)], rounds)
    for verb in ("search", "add"):
        ours = took[f"team {verb}"]
        row(f"{verb}, nothing new", ours, "ms", ours / took[f"alone {verb}"], "sharing off", 1.15)
    pulling = {"pull": lambda n: _pull(shared, lines, PULL), **verbs(shared)[0]}
    added = medians([pulling], rounds)["team search"] - took["team search"]
    row(f"a pull of {PULL} files adds", added, "ms", added / took["floor"], "the floor", 1)
    start, event = time.perf_counter(), {"hook_event_name": "SessionStart", "session_id": "s"}
    reply = run([AIOSON, "hook"], hooked, json.dumps(event).encode())
    is_briefed = b"learning:" in reply
    row(
        f"a fresh clone's first hook, briefed: {is_briefed}",
        time.perf_counter() - start,
        "s",
        limit=2,
    )
    run([AIOSON, "team:status"], hooked)  # so that no process outlives the folder


def _jsonl(rows: Iterator[Data]) -> bytes:
    return b"\n".join(map(json_bytes, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=FILES)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        measure(Path(folder), 1, 15, parser.parse_args().files)
