"""Sharing through PostgreSQL: a follower, many clones, rates, and a sync with nothing new."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

from aioson import Memory
from aioson.memory.team.server import sound
from aioson.text.escaping import json_bytes
from benchmarks import postgres
from benchmarks.measuring import AIOSON, Job, medians, row, run
from benchmarks.postgres import Database, Server
from benchmarks.projects import Writer

CLONES, LESSONS, ROWS, FEW, ROUNDS = 50, 20_000, 1_000_000, 1000, 21
URL = "AIOSON_TEAM_URL"

_FILL = """
INSERT INTO aioson_events (originator_id, originator_version, topic, state)
SELECT %s || '/' || n, 1, %s, convert_to(repeat('x', 200), 'UTF8') FROM generate_series(1, %s) n"""


class Team:
    """A new project in a new database, which becomes the one that clones use."""

    def __init__(self, scratch: Path, server: Server) -> None:
        self.id, self.scratch, self.database = str(uuid4()), scratch, server.database()
        os.environ[URL] = self.database.url()

    def clone(self) -> Path:
        (config := (root := self.scratch / uuid4().hex) / ".aioson/config").mkdir(parents=True)
        (config / "team.json").write_text(json.dumps({"id": self.id, "files": False}))
        return root


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _latency(team: Team, writer: Writer) -> None:
    """From the start of the sync that pushes it."""
    command, took = [AIOSON, "events:export", "--team", "--follow"], []
    with (
        Memory(team.clone()) as memory,
        subprocess.Popen(command, cwd=team.clone(), stdout=subprocess.PIPE) as follower,
    ):
        for _ in range(ROUNDS + 1):
            memory.add_learning(**writer.lesson())
            took.append(1000 * _seconds(lambda: (memory.team_sync(), follower.stdout.readline())))
        follower.terminate()
    row("to a follower, median", statistics.median(took[1:]), "ms")
    row("to a follower, slowest", max(took[1:]), "ms", limit=1000)


def _crowd(team: Team, writer: Writer, count: int) -> None:
    with ExitStack() as stack:
        clones = {
            it: stack.enter_context(Memory(it)) for it in (team.clone() for _ in range(count))
        }
        for memory in clones.values():
            memory.add_learning(**writer.lesson())
        start, failed = time.perf_counter(), 0
        for _ in range(2):  # the first to sync cannot pull what the last pushes
            command = [AIOSON, "team:sync"]
            started = [
                subprocess.Popen(command, cwd=it, stdout=subprocess.DEVNULL) for it in clones
            ]
            failed += sum(it.wait() != 0 for it in started)
        row(f"{count} clones sync at once, twice", time.perf_counter() - start, "s")
        states = {(it.team_status().digest, len(it.list_learnings())) for it in clones.values()}
    row("  syncs that failed", failed, "", limit=0.5)
    row("  different memories", len(states), "", limit=1)
    row("  lessons in each", min(lessons for _, lessons in states), "", limit=-count)


def _bare(source: Database, target: Database) -> tuple[float, float]:
    """Seconds for the recorder alone to write and to read the same rows."""
    from eventsourcing.persistence import StoredEvent
    from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore

    from aioson.server.table import PAGE

    query = "SELECT originator_id, 1, topic, state FROM aioson_events ORDER BY notification_id"
    events = [StoredEvent(*it) for it in source.sql(query)]
    access = (target.name, "127.0.0.1", target.port, postgres.OWNER, postgres.PASSWORD)
    with closing(PostgresDatastore(*access, originator_id_type="text")) as datastore:
        (recorder := PostgresApplicationRecorder(datastore)).create_table()
        starts = range(0, len(events), PAGE)
        return (
            _seconds(lambda: [recorder.insert_events(events[it : it + PAGE]) for it in starts]),
            _seconds(lambda: [recorder.select_notifications(it + 1, PAGE) for it in starts]),
        )


def _rates(team: Team, server: Server, writer: Writer, lessons: int) -> None:
    from aioson.server.table import MEMORY, connected

    run([AIOSON, "team:sync"], author := team.clone())
    given = b"\n".join(json_bytes(writer.lesson()) for _ in range(lessons))
    run([AIOSON, "learning:add", "--from=-"], author, given)
    with Memory(author) as pusher, Memory(team.clone()) as puller:
        push, pull = _seconds(pusher.team_sync), _seconds(puller.team_sync)
    with connected(team.database.url(), team.id) as table:
        rows = []
        fetch = _seconds(lambda: [rows.extend(it) for it in table.pages(0, MEMORY)])
    check = _seconds(lambda: sum(1 for _ in sound(rows, [])))
    write, read = _bare(team.database, server.database())
    row("push", len(rows) / push, "ev/s", write / push, "the bare recorder", -0.5)
    row("pull", len(rows) / pull, "ev/s", read / pull, "the bare recorder", -0.5)
    parts = {
        "fetching": fetch,
        "checking": check,
        "storing, folding, indexing": pull - fetch - check,
    }
    for what, seconds in parts.items():
        row(f"  of which {what}", 100 * seconds / pull, "%")


def _idle(scratch: Path, server: Server, writer: Writer, rows: int, stack: ExitStack) -> None:
    def filled(count: int, topic: str) -> Job:
        team = Team(scratch, server)
        memory = stack.enter_context(Memory(team.clone()))
        memory.add_learning(**writer.lesson())
        memory.team_sync()
        topic = topic.format(team.id)
        team.database.sql(_FILL, topic.partition("/")[0], topic, count)
        team.database.sql("ANALYZE")

        def sync(number: int) -> None:
            os.environ[URL] = team.database.url()
            memory.team_sync()

        return sync

    jobs = {
        "few": filled(FEW, "{}/activity"),
        "ours": filled(rows, "{}/activity"),
        "others'": filled(rows, "other/shared"),
    }
    took = medians([{name: job} for name, job in jobs.items()], ROUNDS)
    row(f"nothing new, {FEW:,} rows", few := took.pop("few"), "ms")
    for name, ms in took.items():
        row(f"nothing new, {rows:,} rows, {name}", ms, "ms", ms / few, f"{FEW:,} rows", 1.15)


def measure(scratch: Path, seed: int, shrink: int = 1) -> None:
    if reason := postgres.lacking():
        print(f"the team's server is not measured: {reason}")
        return
    writer = Writer(seed)
    with patch.dict(os.environ), postgres.running() as server, ExitStack() as stack:
        _latency(Team(scratch, server), writer)
        _crowd(Team(scratch, server), writer, max(CLONES // shrink, 2))
        _rates(Team(scratch, server), server, writer, max(LESSONS // shrink, 1))
        _idle(scratch, server, writer, max(ROWS // shrink, FEW), stack)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divide the sizes by this")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        measure(Path(folder), 1, parser.parse_args().shrink)
