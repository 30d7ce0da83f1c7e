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
        self.received: dict[int, Event] = {}  # until they are taken in, by sequence


Handler = Callable[[Batch, Event[Shape]], None]
HANDLERS: dict[str, list[Handler[Any]]] = {}  # in the order in which they were defined
TEAM_HANDLERS: dict[str, list[Handler[Any]]] = {}


def on(
    *types: EventType[..., Shape], team: bool = False
) -> "Callable[[Handler[Shape]], Handler[Shape]]":
    """With `team`, a teammate's events count too. Their rows must then have `sequence`."""

    def register(handler: "Handler[Shape]") -> "Handler[Shape]":
        for type in types:
            HANDLERS.setdefault(type, []).append(handler)
            if team:
                TEAM_HANDLERS.setdefault(type, []).append(handler)
        return handler

    return register
