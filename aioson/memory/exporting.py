"""The log as a stream: all of it, a selection, its tail, or as it grows."""

import re
import time
from collections.abc import Iterable, Iterator

from aioson.errors import InvalidInput, Refused
from aioson.events import log, names
from aioson.events.event import Event, Head
from aioson.events.log import Selection
from aioson.events.store import Store
from aioson.memory.session import Session
from aioson.text import fields, times

POLL_SECONDS = 0.05
MAX_TAIL = 1000

Patterns = Iterable[str]


def _selection(
    types: Patterns, subjects: Patterns, since: str | None, until: str | None
) -> Selection:
    def each(field: str, patterns: Patterns) -> Iterator[str]:
        return (
            fields.name(field, it) for it in ([patterns] if isinstance(patterns, str) else patterns)
        )

    def subject(pattern: str) -> str:
        kind, colon, slug = pattern.partition(":")
        return (kind.lower().removesuffix("s") if colon else kind) + colon + slug

    return Selection(
        tuple(it if "." in it else names.PREFIX + it.lower() for it in each("type", types)),
        tuple(map(subject, each("subject", subjects))),
        times.parse(since) if since else None,
        times.parse(until, end_of_day=True) if until else None,
    )


def _start(store: Store | None, after: int | str) -> Head:
    typed = re.fullmatch(r"0*([0-9]{1,18})(?::([0-9a-f]{64}))?", str(after).strip().lower())
    if not typed:
        raise InvalidInput("invalid_position", f"{after!r} is not SEQUENCE or SEQUENCE:HASH")
    sequence, length = int(typed[1]), log.length(store.db) if store else 0
    if sequence > length:
        raise Refused(
            "position_beyond_head",
            f"sequence {sequence} is beyond the head, {length}: this is another log, or it was cut",
        )
    event = log.at(store.db, sequence) if store else None
    if typed[2] and (not event or event.hash != typed[2]):
        raise Refused(
            "position_mismatch",
            f"the hash at sequence {sequence} differs: this is another log, or it was rewritten",
        )
    return event.head if event else Head()


def export(
    session: Session,
    *,
    after: int | str = 0,
    types: Patterns = (),
    subjects: Patterns = (),
    since: str | None = None,
    until: str | None = None,
    follow: bool = False,
) -> Iterator[bytes]:
    """The stream, in runs of whole lines; while following, an empty run says that it is idle.

    No lock or snapshot is held between two runs.
    """
    selection = _selection(types, subjects, since, until)
    with session.explained():
        position = _start(session.inspected(), after)
        while True:
            rows, position, is_at_head = _next_page(session.existing(), position, selection)
            if rows:
                yield b"\n".join([line for _, line in rows]) + b"\n"
            if is_at_head and not follow:
                return
            if is_at_head:
                yield b""
                time.sleep(POLL_SECONDS)


def _next_page(
    store: Store | None, position: Head, selection: Selection
) -> tuple[list[tuple[int, bytes]], Head, bool]:
    if not store and not position.sequence:
        return [], position, True
    if store:
        with store.reading() as db:
            if log.holds(db, position):
                if (length := log.length(db)) == position.sequence:
                    return [], position, True
                rows, end = log.page(db, position.sequence, length, selection)
                last = log.at(db, end)
                return rows, last.head if last else Head(sequence=end), end == length
    raise Refused(
        "store_replaced",
        f"the store was {'replaced' if store else 'removed'} after sequence {position.sequence} "
        "was read; resume with --after=SEQUENCE:HASH, or start again from the beginning",
    )


def events(
    session: Session,
    *,
    after: int | str = 0,
    types: Patterns = (),
    subjects: Patterns = (),
    since: str | None = None,
    until: str | None = None,
    follow: bool = False,
) -> Iterator[Event]:
    """The events, in order. With `follow`, it waits for new ones and never ends."""
    runs = export(
        session,
        after=after,
        types=types,
        subjects=subjects,
        since=since,
        until=until,
        follow=follow,
    )
    return (log.decode(0, line) for run in runs for line in run.split(b"\n")[:-1])


def tail(
    session: Session,
    limit: int = 20,
    *,
    after: int | str = 0,
    types: Patterns = (),
    subjects: Patterns = (),
    since: str | None = None,
    until: str | None = None,
) -> list[Event]:
    """The last events that match, oldest first."""
    if not 1 <= limit <= MAX_TAIL:
        raise InvalidInput("invalid_limit", f"the limit must be from 1 to {MAX_TAIL}, not {limit}")
    selection = _selection(types, subjects, since, until)
    with session.explained():
        position = _start(store := session.inspected(), after)
        return log.tail(store.db, position.sequence, selection, limit) if store else []
