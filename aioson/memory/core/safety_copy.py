"""The export that is kept under `.git`, where `git clean` does not reach."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from sqlite3 import Connection
from typing import IO

from aioson.errors import AiosonError, BrokenChain, Refused, StoreError, explained
from aioson.events import catalog, log
from aioson.events.event import Head, encode
from aioson.events.store import Store
from aioson.memory.core.unit import Unit
from aioson.text.escaping import shell_word
from aioson.text.fields import Notice
from aioson.workspace import changes
from aioson.workspace.lock import locked
from aioson.workspace.project import Project

_BLOCK = 1 << 16


def _locked(path: str) -> AbstractContextManager[None]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return locked(path.removesuffix(".jsonl") + ".copy-lock")


def _line_start(file: IO[bytes], end: int) -> int:
    while end:
        start = file.seek(max(0, end - _BLOCK))
        if (found := file.read(end - start).rfind(b"\n")) >= 0:
            return start + found + 1
        end = start
    return 0


def _end_of(path: str) -> tuple[Head, int]:
    """The last whole line's event and where that line ends. A kill may leave half a line."""
    if not os.path.exists(path):
        return Head(), 0
    with open(path, "rb") as file:
        end = _line_start(file, file.seek(0, os.SEEK_END))
        if not end:
            return Head(), 0
        start = file.seek(_line_start(file, end - 1))
        try:
            return log.decode(0, file.read(end - start)).head, end
        except BrokenChain:
            raise Refused(
                "copy_damaged", f"{path} does not end in an event; move it away"
            ) from None


def position(db: Connection, path: str) -> tuple[Head, int]:
    """Where the copy ends, if that is somewhere in this log."""
    head, end = _end_of(path)
    if not log.holds(db, head):
        raise Refused(
            "copy_diverged",
            f"{path} holds events that this log does not, so it is left alone. To go back to it, "
            f"run `aioson events:import --replace --from={shell_word(path)}`; to keep this log, "
            "move that file away",
        )
    return head, end


def as_stream(db: Connection, after: int = 0, upto: int = log.LAST) -> Iterator[bytes]:
    return (line + b"\n" for _, line in log.lines(db, after, upto))


def compare(db: Connection, path: str, head: Head) -> None:
    """Raises unless each line of the copy is the store's."""
    with open(path, "rb") as file:
        for sequence, line in log.lines(db, 0, head.sequence):
            if file.readline(len(line) + 1) != line + b"\n":
                raise Refused(
                    "copy_damaged", f"{path} differs from the log at line {sequence}; move it away"
                )


def update(store: Store, project: Project, upto: Head, notice: Notice, *, durable: bool) -> None:
    """Never fails the verb: doctor reports a copy that has fallen behind."""
    path, db = project.safety_copy or "", store.db
    try:
        with explained(path), _locked(path):
            if not durable:  # after a power cut, the copy must not be ahead of the store
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")
            head, end = position(db, path)
            if not end or log.count(db, head.sequence, catalog.REDACTED):
                changes.write(path, as_stream(db), replace=True)
                return
            with open(path, "r+b") as file:
                file.truncate(file.seek(end))
                file.writelines(as_stream(db, head.sequence, upto.sequence))
                file.flush()
                os.fsync(file.fileno())
    except AiosonError as error:
        notice(f"the safety copy was not updated: {error}")


def restore(unit: Unit) -> None:
    from aioson.events.chain import read_export

    if unit.head.sequence:  # another process was quicker
        return
    path = unit.project.safety_copy or ""
    try:
        with open(path, "rb") as file:
            events = unit.progress(read_export(file, skip_torn_end=True), "restoring", None)
            unit.keep((event, encode(event)) for event in events)
    except BrokenChain as error:
        raise StoreError(
            "copy_damaged",
            f"the store is gone, and its safety copy {path} is damaged at {error}. Cut that file "
            "before that line, or move it away to start afresh.",
        ) from None
    unit.flush()
    unit.start = unit.head.sequence
    if unit.head.sequence:
        unit.notices.append(
            f"the store was gone; restored {unit.head.sequence} events from the safety copy {path}"
            " (it lacks any loads and searches since the last other write)"
        )


def set_aside_unless_part_of(db: Connection, project: Project, stamp: str) -> str | None:
    """Make way for a log that a person has put in place of the one that the copy holds."""
    if not (path := project.safety_copy) or not os.path.isfile(path):
        return None
    with _locked(path):
        try:
            position(db, path)
        except Refused:
            changes.move(path, aside := f"{path.removesuffix('.jsonl')}.replaced-{stamp}.jsonl")
            return aside
        os.unlink(path)  # the log holds all of it, and its middle is unchecked
    return None
