"""The SQLite file that holds the log and its projections: opening it, and its transactions."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakSet

from aioson.errors import StoreBusy, StoreError, damaged, sqlite_code
from aioson.waiting import WRITER_WAIT, execute_when_free, stop_if_cancelled

FORMAT = 1

_PAGES_IN_A_STEP = 8  # fewer than any store has, so that the first step commits nothing
_CANNOT_SHARE = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
)


_OPEN: "WeakSet[Store]" = WeakSet()
_INHERITED: "list[Store]" = []  # never used and never closed


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < (3, 35):
        raise StoreError(
            "sqlite_too_old",
            f"aioson needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}",
        )


def note_fork() -> None:
    """In a child, SQLite believes in locks that only the parent holds, so writes would be lost."""
    _INHERITED.extend(_OPEN)


def _connect(name: str, *, uri: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(
        name, uri=uri, timeout=WRITER_WAIT, isolation_level=None, check_same_thread=False
    )


class Store:
    """With no path, a scratch store in a temporary file that SQLite deletes itself."""

    def __init__(self, path: str = "") -> None:
        self.path = path
        self._refuse_if_inherited()
        _OPEN.add(self)
        self._write_error: sqlite3.Error | None = None
        self._is_durable: bool | None = None  # as of the last write
        self.db = _connect(path)
        try:
            self._open()
        except BaseException:
            self.close()
            raise
        self._identity = self._identify()

    def _refuse_if_inherited(self) -> None:
        if self.path and any(it.path == self.path for it in _INHERITED):
            raise StoreError(
                "store_inherited",
                f"this process was forked while a call was using {self.path}, so it cannot use "
                "that store safely; fork between calls, or start it with `spawn`",
            )

    def _open(self) -> None:
        try:
            self._check_format()
        except sqlite3.Error as error:
            wal = self.path + "-wal"
            if sqlite_code(error) not in _CANNOT_SHARE or (
                os.path.exists(wal) and os.path.getsize(wal)
            ):
                raise
            # Readers of a WAL database write a side file, which a read-only or full disk refuses.
            from pathlib import Path

            self.db.close()
            self.db = _connect(Path(self.path).as_uri() + "?immutable=1", uri=True)
            self._write_error = error
            self._check_format()
        for pragma in ("cache_size=-16000", "journal_size_limit=8000000"):
            self.db.execute(f"PRAGMA {pragma}")

    def _check_format(self) -> None:
        version, tables, logs = self.db.execute(
            "SELECT (SELECT user_version FROM pragma_user_version), count(*),"
            " total(name = 'stored_events') FROM sqlite_master"
        ).fetchone()
        if version > FORMAT:
            raise StoreError(
                "store_too_new",
                f"{self.path} has format {version}, from a newer aioson; this version reads "
                f"format {FORMAT}. Upgrade aioson.",
            )
        if tables and not logs:
            raise damaged(self.path, "it is a database with no log in it")

    def _identify(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.path)
        except OSError:
            return None
        return status.st_dev, status.st_ino

    def is_current(self) -> bool:
        """Whether this connection still sees what is written at the path."""
        self._refuse_if_inherited()
        return self._write_error is None and self._identify() == self._identity

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which blocks no writer."""
        self.db.execute("BEGIN")
        try:
            yield self.db
        finally:
            self.db.rollback()

    @contextmanager
    def writing(self, wait: float = WRITER_WAIT, *, durable: bool = True) -> Iterator[None]:
        if self._write_error:
            raise self._write_error
        if self._is_durable is None and self.path:
            execute_when_free(self.db, "PRAGMA journal_mode=WAL", wait)
        if self._is_durable != durable:
            self.db.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            self.db.execute(f"PRAGMA fullfsync={durable:d}")  # macOS flushes the drive only then
            self._is_durable = durable
        execute_when_free(self.db, "BEGIN IMMEDIATE", wait)
        try:
            yield
            stop_if_cancelled()
            self.db.commit()
        finally:
            self.db.rollback()

    def overwrite_with(self, other: "Store", is_still_right: Callable[[], bool]) -> bool:
        """Take every page from `other`, in one transaction that reads none of ours.

        `is_still_right` is asked once the write lock is held; if it says no, nothing changes.
        """
        is_asked = False

        def after_step(status: int, remaining: int, total: int) -> None:
            nonlocal is_asked
            if status == sqlite3.SQLITE_BUSY or not (is_asked or is_still_right()):
                raise InterruptedError
            is_asked = True

        try:
            other.db.backup(self.db, pages=_PAGES_IN_A_STEP, progress=after_step)
        except InterruptedError:
            return False
        return True

    def vacuum(self) -> None:
        """Write the file afresh from the rows that can be reached."""
        execute_when_free(self.db, "VACUUM", WRITER_WAIT)

    def scrub(self) -> None:
        """Leave nothing that was deleted in free pages or in the WAL."""
        self.vacuum()
        if self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StoreBusy(
                "store_busy",
                f"a reader kept {self.path}-wal from being emptied; run the redaction again",
            )

    def close(self) -> None:
        if self not in _INHERITED:
            self.db.close()
        _OPEN.discard(self)
