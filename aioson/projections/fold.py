"""Folds events into the projections. Live writes, import, rebuild and replay all come here."""

from collections.abc import Iterable, Iterator
from functools import cache
from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.event import Event, encode
from aioson.projections import executions, schema, searches, sessions  # noqa: F401  (handlers)
from aioson.projections.batch import HANDLERS, Batch

_BATCH_ROWS = 20_000


@cache
def _import_handlers() -> None:
    """Loads and searches, which are most verbs, need none of these."""
    from aioson.projections import (  # noqa: F401
        disputes,
        documents,
        evolution,
        features,
        files,
        intake,
        reviews,
        team,
        usage,
    )


def apply(batch: Batch, event: Event) -> None:
    """The event is in the log and well shaped. One of an unknown type changes nothing."""
    if event.type not in catalog.ROUTINE:
        _import_handlers()
    for handler in HANDLERS.get(event.type, ()):
        handler(batch, event)
    if event.type == catalog.TAKEN_IN:
        from aioson.projections import force

        force.change(batch, event)
    elif event.subject.startswith("learning:") and event.type != catalog.RECEIVED:
        from aioson.projections import learnings

        if learnings.apply(batch, event):
            learnings.fold_again(batch, [event.target[1]], event.sequence)
    if len(batch.executions) >= _BATCH_ROWS:
        executions.flush(batch)


def flush(batch: Batch) -> None:
    executions.flush(batch)
    if batch.learnings:
        from aioson.projections import learnings

        learnings.flush(batch)


def rebuild(
    db: Connection, events: Iterable[Event], *, searchable: bool = True, keep_caches: bool = False
) -> None:
    schema.recreate(db, keep_caches=keep_caches)
    batch = Batch(db)
    for event in events:
        apply(batch, event)
    if not searchable:
        batch.learnings.clear()
    flush(batch)


def into_scratch(db: Connection, events: Iterable[Event], *, searchable: bool = True) -> None:
    """Fold another log's events. Of that log, only what the fold reads again is copied."""
    from aioson.events.recorder import Recorder

    def copied() -> Iterator[Event]:
        for event in events:
            is_shared = event.type in catalog.SHARED or event.type == catalog.RECEIVED
            if is_shared or event.subject.startswith("learning:"):
                recorder.append([(event, encode(event))])
            yield event

    recorder = Recorder(db)
    recorder.create_table()
    rebuild(db, copied(), searchable=searchable)
