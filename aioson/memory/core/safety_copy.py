"""The export that is kept under `.git`, where `git clean` does not reach."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice
from sqlite3 import Connection
from typing import IO

from aioson.errors import AiosonError, BrokenChain, Refused, StoreError, explained
from aioson.events import catalog, log
from aioson.events.event import Event, Head, encode
from aioson.memory.core.unit import Unit
from aioson.text.escaping import shell_word
from aioson.waiting import WRITER_WAIT
from aioson.workspace import changes
from aioson.workspace.lock import locked
from aioson.workspace.project import Project

_BLOCK = 1 << 16


def _locked(path: str, wait: float = WRITER_WAIT) -> AbstractContextManager[None]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return locked(path.removesuffix(".jsonl") + ".copy-lock", wait)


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


def last_event(project: Project) -> Head:
    """Where the copy ends; at the start if there is none to read."""
    with suppress(OSError, Refused):
        return _end_of(project.safety_copy or "")[0]
    return Head()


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


def update(unit: Unit, wait: float, *, durable: bool) -> AiosonError | None:
    """After a commit. It never fails the verb: doctor reports a copy that has fallen behind."""
    project, db = unit.project, unit.db
    path = project.safety_copy or ""
    try:
        with explained(path), _locked(path, wait):
            head, end = position(db, path)
            mode = project.store_mode
            if not end or log.count(db, head.sequence, catalog.REDACTED):
                changes.write(path, as_stream(db), replace=True, mode=mode)
            else:
                changes.restrict(path, mode)
                changes.append_at(path, end, as_stream(db, head.sequence), sync=durable)
            if project.checkout and project.root != project.checkout.top and (durable or not end):
                from aioson.workspace import moves

                moves.note_home(project.checkout, project.root)
    except AiosonError as error:
        return error
    return None


def restore(unit: Unit) -> None:
    """Take the events that follow the log's last: `git clean` or a power cut took them."""
    path, before = unit.project.safety_copy or "", unit.head
    if before.sequence and last_event(unit.project).sequence <= before.sequence:
        return
    from aioson.events.chain import read_export

    try:
        with open(path, "rb") as file:
            events = iter(unit.progress(read_export(file, skip_torn_end=True), "restoring", None))
            if before.sequence and not _is_continued(path, events, before):
                return
            unit.keep((event, encode(event)) for event in events)
    except BrokenChain as error:
        raise StoreError(
            "copy_damaged",
            f"the store lacks events, and its safety copy {path} is damaged at {error}. Cut that "
            "file before that line, or move it away.",
        ) from None
    unit.flush()
    unit.start = unit.head.sequence
    if count := unit.head.sequence - before.sequence:
        state = "had lost its end" if before.sequence else "was gone"
        unit.notices.append(
            f"the store {state}; restored {count} events from the safety copy {path}"
        )


def _is_continued(path: str, events: Iterator[Event], head: Head) -> bool:
    """Whether the copy goes on from this head. If so, `events` now stands there."""
    with open(path, "rb") as file:  # a look at one line spares a diverged copy the whole check
        if head.hash.encode() not in next(islice(file, head.sequence - 1, None), b""):
            return False
    return next(islice(events, head.sequence - 1, None)).hash == head.hash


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
