"""Folds events into the projections. Live writes, import, rebuild and replay all come here."""

from collections.abc import Iterable
from sqlite3 import Connection

from aioson.errors import BrokenChain
from aioson.events import names
from aioson.events.event import Event
from aioson.projections import executions, progress, schema
from aioson.projections.batch import Batch, Handlers

_BATCH_ROWS = 20_000

_ROUTINE: dict[str, Handlers] = {
    names.RULE_LOADED: (executions.on_loaded,),
    names.BRAIN_LOADED: (executions.on_loaded,),
    names.SEARCHED: (progress.on_searched,),
}


def _handlers_of(type: str) -> Handlers:
    from aioson.projections.handlers import HANDLERS  # which a load or a search need not import

    return HANDLERS.get(type, ())


def apply(batch: Batch, event: Event) -> None:
    """An event of a type that we do not know changes nothing."""
    try:
        for handler in _ROUTINE.get(event.type) or _handlers_of(event.type):
            handler(batch, event)
    except (KeyError, TypeError, AttributeError) as error:
        raise BrokenChain(
            event.sequence, f"the event's data has the wrong shape ({error})"
        ) from error
    if len(batch.executions) >= _BATCH_ROWS:
        executions.flush(batch)


def flush(batch: Batch) -> None:
    executions.flush(batch)
    if batch.learnings:
        from aioson.projections import learnings

        learnings.flush(batch)


def rebuild(db: Connection, events: Iterable[Event], *, searchable: bool = True) -> None:
    schema.recreate(db)
    batch = Batch(db)
    for event in events:
        apply(batch, event)
    if not searchable:
        batch.learnings.clear()
    flush(batch)
