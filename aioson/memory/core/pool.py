"""Lends each call a core of its own, so that threads take turns as processes do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from weakref import WeakSet

from aioson.events.store import note_fork
from aioson.memory.core.core import Core

_POOLS: "WeakSet[Pool]" = WeakSet()
_lending = RLock()


class Pool:
    def __init__(self, first: Core) -> None:
        self._first = first
        self._idle = [first]
        with _lending:
            _POOLS.add(self)

    @contextmanager
    def lent(self) -> Iterator[Core]:
        with _lending:
            core = self._idle.pop() if self._idle else self._first.at(self._first.project)
        core.is_fresh = False
        try:
            yield core
        finally:
            with _lending:
                self._idle.append(core)

    def close(self) -> None:
        """A core opens its store again when it is next used."""
        with _lending:
            for core in self._idle:
                core.close()

    __del__ = close


def _before_fork() -> None:
    _lending.acquire()
    for pool in list(_POOLS):
        pool.close()


def _in_child() -> None:
    global _lending
    _lending = RLock()
    note_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=lambda: _lending.release(), after_in_child=_in_child
    )
