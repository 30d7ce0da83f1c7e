"""The unit of work: inside one write transaction, append events and fold them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from aioson.events import log, names
from aioson.events.event import PROJECT, Data, Event, Head, encode, next_event, without_nulls
from aioson.events.store import Store
from aioson.projections import fold
from aioson.projections.batch import Batch
from aioson.text import times
from aioson.workspace.project import Project
from aioson.workspace.targets import Target

Item = TypeVar("Item")
# Wraps long work to show how far it is: (items, what is being done, how many if known) -> items.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

SIGNS = {"info": "ℹ", "warn": "⚠", "block": "⛔"}
AUTO: Data = {"actor": "auto"}


def no_progress(items: Iterable[Item], label: str, total: int | None) -> Iterable[Item]:
    return items


def notification_line(level: str, topic: str, message: str) -> str:
    return f"{SIGNS[level]} [{topic}] {message}"


class Unit:
    def __init__(self, store: Store, project: Project, progress: Progress = no_progress) -> None:
        from aioson.events.recorder import Recorder  # a third of start-up, which readers skip

        self.db = store.db
        self.project = project
        self.progress = progress
        self.recorder = Recorder(self.db)
        self.batch = Batch(self.db)
        self.head: Head = log.head(self.db)
        self.start = self.head.sequence  # what follows is this unit's own work
        self.place = project.place()
        self.notices: list[str] = []  # for the user, once the transaction has committed
        self.unsettled: set[Target] = set()  # another process is moving these right now
        self.only_routine = True

    def append(self, type: str, subject: object, data: Data, time: str | None = None) -> Event:
        event = next_event(self.head, type, str(subject), time or times.now(), without_nulls(data))
        self.keep([(event, encode(event))])
        return event

    def keep(self, events: Iterable[tuple[Event, bytes]]) -> None:
        """Append events that already have their place in the chain, each with its line."""

        def folded() -> Iterator[tuple[Event, bytes]]:
            event = None
            for event, line in events:
                yield event, line
                fold.apply(self.batch, event)
                self.only_routine = self.only_routine and event.type in names.ROUTINE
            self.head = event.head if event else self.head

        self.recorder.append(folded())

    def notify(self, level: str, topic: str, message: str, agent: str) -> None:
        data = {"level": level, "topic": topic, "message": message, "agent": agent}
        self.append(names.NOTIFIED, PROJECT, data)
        self.notices.append(notification_line(level, topic, message))

    def flush(self) -> None:
        fold.flush(self.batch)

    def rebuild(self) -> None:
        self.batch = Batch(self.db)
        fold.rebuild(self.db, self.progress(log.events(self.db), "rebuilding", self.head.sequence))
