"""Folds the log again."""

from contextlib import closing
from dataclasses import dataclass

from aioson.errors import StoreBusy, StoreError
from aioson.events import log
from aioson.events.copies import spooled
from aioson.events.store import Store
from aioson.memory.core.core import Core
from aioson.memory.core.unit import lay_out
from aioson.waiting import WRITER_WAIT

_TRIES = 3


@dataclass
class Rebuilt:
    events: int


def rebuild(core: Core) -> Rebuilt:
    """Drop every projection and fold the log again, in one transaction."""
    if not (store := core.stored(quietly=False)):
        return Rebuilt(0)
    try:
        with core.explained():
            lay_out(store, core.progress, WRITER_WAIT, always=True)
            return Rebuilt(log.length(store.db))
    except StoreError as error:
        if error.reason not in ("store_damaged", "store_error"):
            raise
    with core.explained():
        return _write_afresh(core, store)


def _write_afresh(core: Core, store: Store) -> Rebuilt:
    """For tables that are too damaged to be dropped: a new store takes the old one's place."""
    for _ in range(_TRIES):
        with spooled(log.events(store.db)) as fresh, closing(Store(store.path)) as watcher:
            lay_out(fresh, core.progress, WRITER_WAIT)
            if store.overwrite_with(fresh, lambda: log.head(watcher.db) == log.head(fresh.db)):
                return Rebuilt(log.length(fresh.db))
    raise StoreBusy("store_busy", f"other processes kept writing to {store.path}; try again")
