"""One run of the fold, and the table of the handlers that it calls."""

from collections.abc import Callable
from sqlite3 import Connection
from typing import Any

from aioson.events.catalog import EventType
from aioson.events.event import Event, Shape


class Batch:
    """What the handlers have put off, to write it in bulk."""

    def __init__(self, db: Connection) -> None:
        self.db = db
        self.executions: list[tuple[Any, ...]] = []
        self.loads: dict[tuple[str, str, str], list[Any]] = {}
        self.learnings: dict[int, tuple[int, int]] = {}  # what to index again, by row


Handler = Callable[[Batch, Event[Shape]], None]
HANDLERS: dict[str, list[Handler[Any]]] = {}  # in the order in which they were defined


def on(*types: EventType[..., Shape]) -> "Callable[[Handler[Shape]], Handler[Shape]]":
    def register(handler: "Handler[Shape]") -> "Handler[Shape]":
        for type in types:
            HANDLERS.setdefault(type, []).append(handler)
        return handler

    return register
