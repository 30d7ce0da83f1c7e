"""Copies of a log: one made from checked events, and the place where two logs part."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from sqlite3 import Connection

from aioson.events import log
from aioson.events.event import Event
from aioson.events.recorder import Recorder
from aioson.events.store import Store


@contextmanager
def spooled(events: Iterable[Event]) -> Iterator[Store]:
    """A scratch store with these events and no projections."""
    with closing(Store()) as store:
        with store.writing():
            recorder = Recorder(store.db)
            recorder.create_table()
            for event in events:
                recorder.append(event)
        yield store


def first_difference(one: Connection, other: Connection) -> int | None:
    """None if one log is a beginning of the other. Each hash covers all before it."""

    def differs(sequence: int) -> bool:
        event = log.at(other, sequence)
        return not event or not log.holds(one, event.head)

    shared = range(1, min(log.length(one), log.length(other)) + 1)
    place = bisect_left(shared, True, key=differs)
    return shared[place] if place < len(shared) else None
