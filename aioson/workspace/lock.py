"""A lock that works on every platform and dies with its process: an empty SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from aioson.errors import FileError, sqlite_code
from aioson.waiting import WRITER_WAIT, execute_when_free


@contextmanager
def locked(path: str, wait: float = WRITER_WAIT) -> Iterator[None]:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        try:
            execute_when_free(db, "PRAGMA journal_mode=OFF", wait)  # leaves no file after a kill
            execute_when_free(db, "BEGIN EXCLUSIVE", wait)
        except sqlite3.DatabaseError as error:
            if sqlite_code(error) != sqlite3.SQLITE_NOTADB:
                raise
            raise FileError("lock_damaged", f"{path} should be an empty file; delete it") from None
        yield
