"""The log as a stream: all of it, a selection, its tail, or as it grows."""

import re
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from typing import TypedDict, Unpack

from aioson.errors import BrokenChain, InvalidInput, Refused, StoreError
from aioson.events import catalog, log
from aioson.events.event import Event, Head
from aioson.events.log import Selection
from aioson.events.store import Store
from aioson.memory.core.core import Core
from aioson.text import fields, times

POLL_SECONDS = 0.05

Patterns = Iterable[str]
Runs = Generator[bytes, None, None]


class Filters(TypedDict, total=False):
    """`after` is a sequence or `SEQUENCE:HASH`; in a type or a subject, `*` stands for anything."""

    after: int | str
    types: Patterns
    subjects: Patterns
    since: str | None
    until: str | None


def selection_of(filters: Filters) -> Selection:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unknown filter {min(unknown)!r}")
    types, subjects = filters.get("types", ()), filters.get("subjects", ())
    since, until = filters.get("since"), filters.get("until")

    def each(field: str, patterns: Patterns) -> Iterator[str]:
        return (
            fields.name(field, it) for it in ([patterns] if isinstance(patterns, str) else patterns)
        )

    def subject(pattern: str) -> str:
        type, colon, slug = pattern.partition(":")
        return (type.lower().removesuffix("s") if colon else type) + colon + slug

    return Selection(
        tuple(it if "." in it else catalog.PREFIX + it.lower() for it in each("type", types)),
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


def export(core: Core, *, follow: bool = False, **filters: Unpack[Filters]) -> Runs:
    """The stream, in runs of whole lines; while following, an empty run says that it is idle.

    No lock or snapshot is held between two runs.
    """
    selection = selection_of(filters)
    _take_in(core)
    with core.explained():
        position = _start(core.stored(quietly=False), filters.get("after", 0))
        while True:
            rows, position, is_at_head = _next_page(core.stored(), position, selection)
            if rows:
                yield b"\n".join([line for _, line in rows]) + b"\n"
            if is_at_head and not follow:
                return
            if is_at_head:
                yield b""
                time.sleep(POLL_SECONDS)


def _take_in(core: Core) -> None:
    with suppress(StoreError, BrokenChain):  # an export is the way out of a damaged store
        core.refresh()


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


def events(core: Core, *, follow: bool = False, **filters: Unpack[Filters]) -> Iterator[Event]:
    """The events, in order. With `follow`, it waits for new ones and never ends."""
    runs = export(core, follow=follow, **filters)
    return (log.decode(0, line) for run in runs for line in run.split(b"\n")[:-1])


def tail(core: Core, limit: int = 20, **filters: Unpack[Filters]) -> list[Event]:
    """The last events that match, oldest first."""
    fields.limit(limit)
    selection = selection_of(filters)
    _take_in(core)
    with core.explained():
        position = _start(store := core.stored(quietly=False), filters.get("after", 0))
        return log.tail(store.db, position.sequence, selection, limit) if store else []
