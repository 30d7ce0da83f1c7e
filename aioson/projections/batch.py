"""What the projections have put off until the end of a transaction, to write it in bulk."""

from collections.abc import Callable
from sqlite3 import Connection
from typing import Any

from aioson.events.event import Event


class Batch:
    def __init__(self, db: Connection) -> None:
        self.db = db
        self.executions: list[tuple[Any, ...]] = []
        self.loads: dict[tuple[str, str, str], list[Any]] = {}
        self.learnings: set[int] = set()  # those whose text or visibility changed


Handlers = tuple[Callable[[Batch, Event], None], ...]
