"""Copies of a log: one made from checked events, and the place where two logs part."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from sqlite3 import Connection

from aioson.errors import BrokenChain
from aioson.events import log
from aioson.events.event import Event, encode
from aioson.events.recorder import Recorder, in_runs
from aioson.events.store import Store


@contextmanager
def spooled(events: Iterable[Event]) -> Iterator[Store]:
    """A scratch store with these events and no projections."""
    with closing(Store()) as store:
        with store.writing():
            recorder = Recorder(store.db)
            recorder.create_table()
            for run in in_runs((event, encode(event)) for event in events):
                recorder.append(run)
        yield store


def first_difference(stored: Connection, checked: Connection) -> int | None:
    """None if one log is a beginning of the other, whatever either has redacted."""
    try:
        for (sequence, line), (_, right) in zip(
            log.lines(stored), log.lines(checked), strict=False
        ):
            if line != right:
                one, other = log.decode(sequence, line), log.decode(sequence, right)
                is_redaction = one.hash == other.hash and (one.datahash or other.datahash)
                if one != other and not is_redaction:
                    return sequence
    except BrokenChain as error:
        return error.sequence
    return None
