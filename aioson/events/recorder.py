"""Writes the log, through eventsourcing's recorder, inside the caller's transaction."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteDatastore

from aioson.events.event import Event, encode
from aioson.events.log import NOT_ROUTINE
from aioson.events.store import FORMAT

_RUN_BYTES = 1 << 18
_GUARDS = {
    "update": "UPDATE ON stored_events",
    "delete": "DELETE ON stored_events",
    # INSERT OR REPLACE deletes a row without firing the trigger above.
    "replace": "INSERT ON stored_events WHEN NEW.rowid <= (SELECT max(rowid) FROM stored_events)",
}


class _JoinedDatastore(SQLiteDatastore):
    """The stock datastore begins deferred transactions, which fail when writers race."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.originator_id_type = "text"

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[SQLiteCursor]:
        yield SQLiteCursor(self._db.cursor())

    def close(self) -> None:
        """The connection belongs to the store."""


class Recorder(SQLiteApplicationRecorder):
    """A row is (subject, sequence, type, the event's line in the stream)."""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(_JoinedDatastore(db))
        self._db = db
        self.insert_events_statement = "INSERT INTO stored_events VALUES (?2, ?1, ?2, ?3, ?4)"

    def construct_create_table_statements(self) -> list[str]:
        return [
            # Named, so that `.dump` and VACUUM cannot renumber it.
            "CREATE TABLE IF NOT EXISTS stored_events (rowid INTEGER PRIMARY KEY,"
            " originator_id TEXT, originator_version INTEGER, topic TEXT, state BLOB)",
            "CREATE INDEX IF NOT EXISTS stored_events_by_subject"
            f" ON stored_events (originator_id) WHERE {NOT_ROUTINE}",
            *(
                f"CREATE TRIGGER IF NOT EXISTS stored_events_no_{name} BEFORE {when}"
                " BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
                for name, when in _GUARDS.items()
            ),
            f"PRAGMA user_version={FORMAT}",
        ]

    def append(self, events: Iterable[tuple[Event, bytes]]) -> None:
        """Each event comes with its line."""
        self.insert_events(
            [StoredEvent(it.subject, it.sequence, it.type, line) for it, line in events]
        )

    def redact(self, events: Iterable[Event]) -> None:
        """The one change that is ever made to stored events."""
        self._db.execute("DROP TRIGGER IF EXISTS stored_events_no_update")
        for event in events:
            self._db.execute(
                "UPDATE stored_events SET state = ? WHERE rowid = ?",
                (encode(event), event.sequence),
            )
        self.create_table()

    def start_over(self) -> None:
        self._db.execute("DROP TABLE stored_events")
        self.create_table()


def in_runs(events: Iterable[tuple[Event, bytes]]) -> Iterator[list[tuple[Event, bytes]]]:
    """A long stream, in pieces that are small enough to hold."""
    run, size = [], 0
    for event, line in events:
        run.append((event, line))
        if (size := size + len(line)) > _RUN_BYTES:
            yield run
            run, size = [], 0
    yield run
