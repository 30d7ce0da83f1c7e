"""Reads the log. Plain SQL, so that a verb that only reads need not import the recorder."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from aioson.errors import BrokenChain
from aioson.events import catalog
from aioson.events.event import Event, Head, from_cloud_event
from aioson.events.shapes import mismatch

# What the index by subject holds. Stores of format 1 have it in these very words.
NOT_ROUTINE = f"topic NOT IN {(catalog.RULE_LOADED, catalog.BRAIN_LOADED, catalog.SEARCHED)!r}"
LAST = 2**63 - 1

_SELECT = "SELECT rowid, coalesce(CAST(state AS BLOB), X'') FROM stored_events"
TIME = "json_extract(CAST(state AS TEXT), '$.time')"
_PAGE_BYTES = 1 << 20
_PAGE_SPAN = 50_000


class Selection(NamedTuple):
    """Types and subjects are patterns in which `*` stands for anything."""

    types: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None

    def where(self) -> tuple[str, list[str]]:
        clauses, values = ["1"], list[str]()
        for column, patterns in (("topic", self.types), ("originator_id", self.subjects)):
            if patterns:
                clauses.append("(" + " OR ".join([f"{column} GLOB ?"] * len(patterns)) + ")")
                values += map(_glob, patterns)
        for comparison, time in ((">=", self.since), ("<=", self.until)):
            if time:
                clauses.append(f"{TIME} {comparison} ?")
                values.append(time)
        return " AND ".join(clauses), values

    def takes(self, type: str, subject: str, time: str) -> bool:
        """The same choice, for an event that is in no SQLite table."""
        from fnmatch import fnmatchcase

        return (self.since or time) <= time <= (self.until or time) and all(
            not patterns or any(fnmatchcase(value, _glob(it)) for it in patterns)
            for value, patterns in ((type, self.types), (subject, self.subjects))
        )


def _glob(pattern: str) -> str:
    return pattern.replace("[", "[[]").replace("?", "[?]")


EVERYTHING = Selection()


def decode(sequence: int, line: bytes) -> Event:
    try:
        return from_cloud_event(orjson.loads(line))
    except (ValueError, KeyError, TypeError) as error:
        raise BrokenChain(sequence, f"the stored event is damaged ({error})") from None


def length(db: Connection) -> int:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'stored_events'").fetchone():
        return 0
    return int(db.execute("SELECT max(rowid) FROM stored_events").fetchone()[0] or 0)


def at(db: Connection, sequence: int) -> Event | None:
    row = db.execute(f"{_SELECT} WHERE rowid = ?", (sequence,)).fetchone()
    return decode(*row) if row else None


def head(db: Connection) -> Head:
    row = db.execute(f"{_SELECT} ORDER BY rowid DESC LIMIT 1").fetchone()
    return decode(*row).head if row else Head()


def holds(db: Connection, other: Head) -> bool:
    """Whether the log that ends at `other` is this log, or a beginning of it."""
    return not other.sequence or bool(
        (event := at(db, other.sequence)) and event.hash == other.hash
    )


def page(
    db: Connection, after: int, upto: int, selection: Selection = EVERYTHING
) -> tuple[list[tuple[int, bytes]], int]:
    """A bounded run of (sequence, line), and the sequence up to which it looked."""
    where, values = selection.where()
    end = min(upto, after + _PAGE_SPAN)
    cursor = db.execute(
        f"{_SELECT} WHERE rowid > ? AND rowid <= ? AND {where} ORDER BY rowid",
        (after, end, *values),
    )
    rows, size = [], 0
    for row in cursor:
        rows.append(row)
        size += len(row[1])
        if size > _PAGE_BYTES:
            cursor.close()
            end = row[0]
            break
    if len(rows) != end - after:
        _refuse_gap(db, after, end)
    return rows, end


def _refuse_gap(db: Connection, after: int, end: int) -> None:
    span = "FROM stored_events WHERE rowid > ? AND rowid <= ?"
    if db.execute(f"SELECT count(*) {span}", (after, end)).fetchone()[0] != end - after:
        present = {sequence for (sequence,) in db.execute(f"SELECT rowid {span}", (after, end))}
        gap = next(it for it in range(after + 1, end + 1) if it not in present)
        raise BrokenChain(gap, "the event is missing from the store")


def lines(db: Connection, after: int = 0, upto: int = LAST) -> Iterator[tuple[int, bytes]]:
    """No statement stays open between pages, so the caller may write as it reads."""
    upto = min(upto, length(db))
    while after < upto:
        rows, after = page(db, after, upto)
        yield from rows


def well_shaped(event: Event) -> Event:
    """For events that were stored earlier and are about to be folded."""
    if problem := mismatch(event.type, event.data):
        raise BrokenChain(event.sequence, problem)
    return event


def events(db: Connection, after: int = 0, upto: int = LAST) -> Iterator[Event]:
    return (well_shaped(decode(sequence, line)) for sequence, line in lines(db, after, upto))


def tail(db: Connection, after: int, selection: Selection, limit: int) -> list[Event]:
    where, values = selection.where()
    rows = db.execute(
        f"{_SELECT} WHERE rowid > ? AND {where} ORDER BY rowid DESC LIMIT ?",
        (after, *values, limit),
    )
    return [decode(*row) for row in rows][::-1]


def about(db: Connection, *subjects: str, upto: int = LAST, where: str = "1") -> list[Event]:
    """Everything that happened to the subjects, loads aside."""
    query = f"{_SELECT} WHERE originator_id = ? AND {NOT_ROUTINE} AND +rowid <= ? AND {where}"
    rows = (row for subject in subjects for row in db.execute(query, (subject, upto)))
    return [well_shaped(decode(*row)) for row in sorted(rows)]


def count(db: Connection, after: int, *types: str) -> int:
    """How many events of these types follow a position."""
    marks = ", ".join("?" * len(types))
    query = f"SELECT count(*) FROM stored_events WHERE rowid > ? AND topic IN ({marks})"
    return int(db.execute(query, (after, *types)).fetchone()[0])
