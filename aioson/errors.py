"""Every failure that a caller can meet: a stable `reason`, and a message for people."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager


class AiosonError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        self.reason = reason
        # A message may quote an argument that was not valid UTF-8.
        self.message = message.encode(errors="backslashreplace").decode()
        super().__init__(reason, self.message)

    def __str__(self) -> str:
        return self.message


class InvalidInput(AiosonError):
    """An argument or a file cannot be used as it is."""


class NotFound(AiosonError):
    """The path, target or learning does not exist."""


class Refused(AiosonError):
    """The request is well formed, but would lose or contradict something."""


class HumanOnly(Refused):
    """An agent asked for something that only a person may do."""


class OutOfTime(AiosonError):
    """Work that has a time limit reached it."""


class FileError(AiosonError):
    """The operating system refused a read or a write."""


class StoreError(AiosonError):
    """The store cannot be read or written."""


class StoreBusy(StoreError):
    """Another process held the lock for the whole wait."""


class StoreReadOnly(StoreError):
    """The store can be read, but not written."""


class ServerError(AiosonError):
    """The team's PostgreSQL server cannot be used."""


class BrokenChain(AiosonError):
    """The events stop being a valid log at `sequence`."""

    def __init__(self, sequence: int, problem: str) -> None:
        super().__init__("broken_chain", f"sequence {sequence}: {problem}")
        self.sequence = sequence


def sqlite_code(error: sqlite3.Error) -> int:
    """The primary result code, without its extended part."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def damaged(store: str, cause: object) -> StoreError:
    return StoreError(
        "store_damaged",
        f"{store} is damaged ({cause}) and was left as it is. `aioson events:verify` says more; "
        "`aioson events:import --replace --from=FILE` restores an export or the safety copy.",
    )


@contextmanager
def explained(store: str, if_read_only: str = "check their permissions") -> Iterator[None]:
    """Turn the errors of SQLite and of the operating system into ours."""
    try:
        yield
    except sqlite3.Error as error:
        raise _store_error(store, error, if_read_only) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        path = error.filename2 or error.filename
        cause = error.strerror or str(error)
        if error.errno in (errno.EROFS, errno.EACCES) and store.startswith(str(path)):
            cause += f": the store's folder is read-only; {if_read_only}"
        raise FileError("file_error", f"{path}: {cause}" if path else cause) from error


@contextmanager
def unless_unwritable() -> Iterator[list[AiosonError]]:
    """For a write that a read can do without. The list gets the failure, if there is one."""
    failures: list[AiosonError] = []
    try:
        yield failures
    except (StoreBusy, StoreReadOnly, FileError) as error:
        failures.append(error)
    except StoreError as error:
        if error.reason not in ("disk_full", "store_io_error"):
            raise
        failures.append(error)


def _store_error(store: str, error: sqlite3.Error, if_read_only: str) -> StoreError:
    match sqlite_code(error):
        case sqlite3.SQLITE_BUSY:
            return StoreBusy("store_busy", f"another process is still writing to {store}")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return StoreReadOnly(
                "store_read_only",
                f"cannot write {store} ({error}): it or its folder is read-only; {if_read_only}",
            )
        case sqlite3.SQLITE_FULL:
            return StoreError("disk_full", f"cannot write {store}: the disk is full")
        case sqlite3.SQLITE_IOERR:
            return StoreError(
                "store_io_error", f"cannot use {store} ({error}): is the disk full or failing?"
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return damaged(store, error)
    return StoreError("store_error", f"{store}: {error}. `aioson events:verify` says more.")
