"""Folds events into the projections. Live writes, import, rebuild and replay all come here."""

from collections.abc import Callable, Iterable
from sqlite3 import Connection

from aioson.errors import BrokenChain
from aioson.events import names
from aioson.events.event import Event
from aioson.projections import evolution, executions, features, files, learnings, progress, schema
from aioson.projections.batch import Batch

_BATCH_ROWS = 20_000

_HANDLERS: dict[str, tuple[Callable[[Batch, Event], None], ...]] = {
    names.RULE_LOADED: (executions.on_loaded,),
    names.BRAIN_LOADED: (executions.on_loaded,),
    names.NOTIFIED: (executions.on_notified,),
    names.SEARCHED: (progress.on_searched,),
    names.CHANGE_INTENDED: (files.on_intended,),
    names.CHANGE_ABANDONED: (files.on_settled,),
    names.ARCHIVED: (files.on_settled, files.on_move, learnings.on_move, evolution.on_act),
    names.RESTORED: (files.on_settled, files.on_move, learnings.on_move, evolution.on_act),
    names.FILE_ADDED: (files.on_version, learnings.on_move, evolution.on_found),
    names.FILE_EDITED: (files.on_version, evolution.on_found),
    names.FILE_PRESUMED: (files.on_version, evolution.on_found),
    names.FILE_MOVED: (files.on_move, learnings.on_move, evolution.on_found),
    names.FILE_REMOVED: (files.on_removed, evolution.on_found),
    names.TREE_SCANNED: (files.on_scanned,),
    names.TREE_JOINED: (files.on_joined,),
    names.TREE_REMOVED: (files.on_tree_removed,),
    names.STATUS_REVERTED: (evolution.on_found,),
    names.LEARNING_ADDED: (learnings.on_added, evolution.on_act),
    names.LEARNING_SEEN: (learnings.on_seen,),
    names.LEARNING_EDITED: (learnings.on_edited,),
    names.LEARNING_FLAGGED: (learnings.on_flagged, evolution.on_act),
    names.LEARNING_PROMOTED: (files.on_settled, learnings.on_promoted, evolution.on_act),
    names.LEARNING_MERGED: (learnings.on_merged, evolution.on_act),
    names.DEVLOG_PROCESSED: (progress.on_devlog,),
    names.FEATURE_CLOSED: (features.on_closed,),
    names.DISTILLED: (features.on_distilled, evolution.on_act),
    names.DISTILLATION_FAILED: (evolution.on_act,),
    names.HISTORY_ADOPTED: (progress.on_adopted,),
}


def apply(batch: Batch, event: Event) -> None:
    """An event of a type that we do not know changes nothing."""
    try:
        for handler in _HANDLERS.get(event.type, ()):
            handler(batch, event)
    except (KeyError, TypeError, AttributeError) as error:
        raise BrokenChain(
            event.sequence, f"the event's data has the wrong shape ({error})"
        ) from error
    if len(batch.executions) >= _BATCH_ROWS:
        executions.flush(batch)


def flush(batch: Batch) -> None:
    executions.flush(batch)
    learnings.flush(batch)


def rebuild(db: Connection, events: Iterable[Event], *, searchable: bool = True) -> None:
    schema.recreate(db)
    batch = Batch(db)
    for event in events:
        apply(batch, event)
    if not searchable:
        batch.learnings.clear()
    flush(batch)
