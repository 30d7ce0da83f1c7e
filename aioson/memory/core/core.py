"""The open project: the way in for every operation.

    with core.read() as db: ...            # one consistent view
    with core.write() as unit: ...         # lock, decide, `unit.append(...)`, commit
    with core.moving(): ...                # around an intent, its file change and its outcome
    with core.dry_run(wanted) as core: ... # all of the above on a copy, changing no file

`core.stored()` gives the store itself to the verbs that go through the whole log.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from math import inf
from sqlite3 import Connection

from aioson.errors import explained, unless_unwritable
from aioson.events import log
from aioson.events.store import Store
from aioson.memory.core import safety_copy
from aioson.memory.core.unit import Progress, Unit, Wiring, lay_out
from aioson.projections import schema
from aioson.text.fields import Notice
from aioson.waiting import WRITER_WAIT
from aioson.workspace.project import Project, make_runtime_folder


class Core:
    """Holds no lock between operations. Use it from one thread at a time."""

    def __init__(
        self, project: Project, wiring: Wiring, notice: Notice, progress: Progress
    ) -> None:
        self.project = project
        self.notice = notice
        self.progress = progress
        self.is_dry = False
        self.is_fresh = False  # this operation has taken in what a pull brought
        self.deadline = inf  # for that, by `time.monotonic`
        self.is_behind = False  # the deadline left some of it
        self.is_publishing = False
        self._wiring = wiring
        self._store: Store | None = None
        self._copy: Store | None = None  # of a dry run, made by its first write
        self._is_moving = False

    def close(self) -> None:
        for store in filter(None, (self._store, self._copy)):
            store.close()
        self._store = self._copy = None

    def at(self, project: Project) -> "Core":
        return Core(project, self._wiring, self.notice, self.progress)

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.project.store, self.project.if_read_only)

    def refresh(self, wait: float = WRITER_WAIT, *, thorough: bool = False) -> None:
        """Take in the team's news, once in an operation. A read can go on without."""
        if thorough or not self.is_fresh:
            self.is_fresh = True
            with unless_unwritable(), self.explained():
                self._wiring.take_in(self, wait, thorough)

    @contextmanager
    def read(self, *, as_writer: bool = False, wait: float = WRITER_WAIT) -> Iterator[Connection]:
        """With no log it creates nothing, and shows the files, or all that a writer would find."""
        self.refresh(wait)
        with self.explained():
            store = None
            with unless_unwritable(), self.explained():
                if (store := self.stored(quietly=as_writer)) and not self.is_dry:
                    lay_out(store, self.progress, wait)
            if store and schema.is_current(store.db):
                with store.reading() as db:
                    yield db
                return
            with self.dry_run() as dry:
                dry.is_fresh = self.is_dry
                dry.refresh()
                with dry.write(prepare=False) as unit:
                    self._wiring.prepare(unit, as_writer)
                    unit.flush()
                    yield unit.db

    @contextmanager
    def write(
        self,
        *,
        wait: float = WRITER_WAIT,
        durable: bool = True,
        prepare: bool = True,
        reads: bool = True,
    ) -> Iterator[Unit]:
        """The one write path. An exception, or `unit.cancel()`, leaves the log as it was.

        A write that `reads` nothing of the memory need not take in the team's news first.
        """
        if prepare and reads:
            self.refresh(wait)
        with self.explained():
            store = self._writable()
            lay_out(store, self.progress, wait)
            with store.writing(wait, durable=durable):
                unit = self.unit(store)
                if prepare:
                    self._wiring.prepare(unit, True)
                yield unit
                unit.flush()
        for notice in dict.fromkeys(unit.notices):
            self.notice(notice)
        if unit.is_shared and not self.is_dry:
            self._wiring.publish(self, wait)
        if self.project.safety_copy and unit.has_news and not self.is_dry:
            failure = safety_copy.update(unit, wait, durable=durable)
            if failure and durable:
                self.notice(f"the safety copy was not updated: {failure}")

    @contextmanager
    def moving(self) -> Iterator[None]:
        """The lock that covers a file change. `files.intents` has the steps to take under it."""
        from aioson.workspace.lock import locked

        with self.explained():
            self._writable()
            with nullcontext() if self.is_dry else locked(self.project.move_lock):
                self._is_moving = True
                try:
                    yield
                finally:
                    self._is_moving = False

    def dry_run(self, wanted: bool = True) -> AbstractContextManager["Core"]:
        if not wanted:
            return nullcontext(self)
        dry = self.at(self.project)
        dry.is_dry, dry.notice = True, lambda text: None
        return closing(dry)

    def stored(self, *, quietly: bool = True) -> Store | None:
        """The store if it holds a log, after restoring a deleted one from the safety copy."""
        with self.explained():
            if not (store := self._existing()) and self.project.has_safety_copy:
                with self.write(prepare=False) as unit:
                    safety_copy.restore(unit)
                store = self._existing()
        if not store and not quietly and self.project.node_database:
            self.notice("the Node tool's history is not in the log yet: run `aioson events:adopt`")
        return store

    def is_outdated(self, events: int) -> bool:
        """Whether the projections must be folded again, from more events than this."""
        with self.explained():
            store = self._existing()
            return bool(store and not schema.is_current(store.db) and log.length(store.db) > events)

    def unit(self, store: Store) -> Unit:
        unit = Unit(store, self.project, self.progress, self._wiring)
        unit.is_dry, unit.is_moving = self.is_dry, self._is_moving
        return unit

    def _existing(self) -> Store | None:
        self.project.require_root()
        store = self._copy or (self._open() if os.path.exists(self.project.store) else None)
        return store if store and log.length(store.db) else None

    def _open(self) -> Store:
        if self._store and not self._store.is_current():  # `git clean` may have taken it
            self.close()
        if not self._store:
            if not os.path.exists(self.project.store):
                is_new = not self.project.exists
                make_runtime_folder(self.project)
                if is_new:
                    self.notice(f"started a project in {self.project.root}")
            self._store = Store(self.project.store)
        return self._store

    def _writable(self) -> Store:
        self.project.require_root()
        if not self.is_dry:
            return self._open()
        if not self._copy:
            store, self._copy = self._existing(), Store()
            if store:
                store.db.backup(self._copy.db)
        return self._copy
