"""The first hook call on a store whose projections are from an earlier release."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import AIOSON, row, run


def measure(root: Path) -> None:
    def layout() -> str:
        with closing(sqlite3.connect(root / ".aioson/runtime/events.sqlite")) as db:
            return db.execute("SELECT value FROM marks WHERE name = 'layout'").fetchone()[0]

    with closing(sqlite3.connect(root / ".aioson/runtime/events.sqlite")) as db, db:
        db.execute("UPDATE marks SET value = 'old' WHERE name = 'layout'")
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"}).encode()
    start = time.perf_counter()
    for which in ("first", "next"):
        began = time.perf_counter()
        run([AIOSON, "hook"], root, event)
        row(f"after an upgrade, the {which} hook", time.perf_counter() - began, "s", limit=2)
    while layout() == "old":
        time.sleep(0.2)
    row("the rebuild behind it", time.perf_counter() - start, "s")
