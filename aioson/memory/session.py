"""One project and its store, wired together: the way in for every operation."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from sqlite3 import Connection
from typing import Self

from aioson.errors import explained
from aioson.events import log
from aioson.events.store import Store
from aioson.memory import preparation
from aioson.memory.unit import Progress, Unit, no_progress
from aioson.projections import schema
from aioson.text.fields import Notice
from aioson.waiting import WRITER_WAIT
from aioson.workspace.lock import locked
from aioson.workspace.project import Project, find_project, make_runtime_folder


def _log_notice(text: str) -> None:
    import logging

    logging.getLogger("aioson").warning(text)


class Session:
    """Holds no lock between operations. Use it from one thread at a time."""

    def __init__(
        self,
        path: "str | os.PathLike[str] | Project" = ".",
        *,
        on_notice: Notice = _log_notice,
        progress: Progress = no_progress,
    ) -> None:
        with explained("the project"):
            self.project = path if isinstance(path, Project) else find_project(os.fspath(path))
        self.notice = on_notice
        self.progress = progress
        self.is_rehearsal = False
        self._store: Store | None = None
        self._is_moving = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.project.store)

    def open(self) -> Store:
        """The store, created if need be. `git clean` or an import may have replaced it."""
        if self._store and not self.is_rehearsal and not self._store.is_current():
            self.close()
        if not self._store:
            if not os.path.exists(self.project.store):
                make_runtime_folder(self.project)
            self._store = Store(self.project.store)
        return self._store

    def existing(self) -> Store | None:
        """The store, if it holds a log."""
        if not self.is_rehearsal and not os.path.exists(self.project.store):
            return None
        return store if log.length((store := self.open()).db) else None

    def recovered(self) -> Store | None:
        """The store if it holds a log, after restoring a deleted one from the safety copy."""
        with self.explained():
            if not (store := self.existing()) and preparation.has_safety_copy(self.project):
                with self.write(prepare=False) as unit:
                    preparation.recover(unit)
                return self.existing()
            return store

    def inspected(self) -> Store | None:
        """The store for a verb that only inspects, which adopts nothing."""
        if not (store := self.recovered()) and self.project.node_database:
            self.notice("the Node tool's history is not in the log yet: run `aioson events:adopt`")
        return store

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view. With no log yet, it shows the files alone and creates nothing."""
        with self.explained():
            if (store := self.inspected()) and not schema.is_current(store.db):
                preparation.lay_out(store, self.project, self.progress)
        return self._view(store, adopt=False)

    def preview(self, *, dry_run: bool = False) -> AbstractContextManager[Connection]:
        """What a writer would find, so that it can refuse before it creates anything."""
        with self.explained():
            return self._view(self.existing() if dry_run else self.recovered(), adopt=True)

    @contextmanager
    def _view(self, store: Store | None, *, adopt: bool) -> Iterator[Connection]:
        with self.explained():
            if store and schema.is_current(store.db):
                with store.reading() as db:
                    yield db
                return
            with self.rehearsal() as scratch:
                with scratch.write(prepare=False) as unit:
                    preparation.prepare(unit, adopt=adopt, rehearsal=True)
                yield scratch.open().db

    @contextmanager
    def write(
        self, *, wait: float = WRITER_WAIT, durable: bool = True, prepare: bool = True
    ) -> Iterator[Unit]:
        """The one write path: lock, read, decide, append, fold, commit."""
        with self.explained():
            store = self.open()
            preparation.lay_out(store, self.project, self.progress, wait)
            with store.writing(wait, durable=durable):
                unit = Unit(store, self.project, self.progress)
                if prepare:
                    preparation.prepare(unit, moving=self._is_moving, rehearsal=self.is_rehearsal)
                yield unit
                unit.flush()
        for notice in dict.fromkeys(unit.notices):
            self.notice(notice)
        if self.project.safety_copy and not unit.only_routine and not self.is_rehearsal:
            from aioson.memory import safety_copy

            safety_copy.update(store, self.project, unit.head, self.notice, durable=durable)

    @contextmanager
    def moving(self) -> Iterator[None]:
        """The lock that covers an intent, its change and its outcome."""
        with self.explained():
            self.open()
            with (
                nullcontext() if self.is_rehearsal else locked(preparation.move_lock(self.project))
            ):
                self._is_moving = True
                try:
                    yield
                finally:
                    self._is_moving = False

    @contextmanager
    def rehearsal(self) -> Iterator["Session"]:
        """A session on a scratch copy of the store, which changes no file: a dry run."""
        with self.explained(), Session(self.project, on_notice=lambda text: None) as copy:
            copy.is_rehearsal, copy.progress, copy._store = True, self.progress, Store()
            if store := self.existing():
                store.db.backup(copy._store.db)
            yield copy

    def unless_dry(self, dry_run: bool) -> AbstractContextManager["Session"]:
        return self.rehearsal() if dry_run else nullcontext(self)
