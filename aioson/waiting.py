"""Waiting for a lock that SQLite holds for another process."""

import sqlite3
import time
from collections.abc import Callable
from contextvars import ContextVar

from aioson.errors import AiosonError, sqlite_code

WRITER_WAIT = 60.0
SEARCH_WAIT = 0.25

# Set by a server, for a call whose client may give up.
is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


def stop_if_cancelled() -> None:
    if is_cancelled.get()():
        raise AiosonError("cancelled", "the call was cancelled")


def execute_when_free(db: sqlite3.Connection, statement: str, wait: float) -> None:
    """SQLite's own wait ignores Ctrl-C, starves the longest waiter, and skips the WAL switch."""
    deadline = time.monotonic() + wait
    db.execute(f"PRAGMA busy_timeout={min(wait, 0.025) * 1000:.0f}")
    try:
        while True:
            try:
                db.execute(statement)
                return
            except sqlite3.OperationalError as error:
                if sqlite_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                    raise
                stop_if_cancelled()
                time.sleep(0.002)
    finally:
        db.execute(f"PRAGMA busy_timeout={WRITER_WAIT * 1000:.0f}")
