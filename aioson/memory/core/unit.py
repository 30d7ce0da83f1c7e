"""The unit of work: inside one write transaction, append events and fold them."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from aioson.events import catalog, log
from aioson.events.catalog import Actor, EventType, Keys, Place, Stamp
from aioson.events.event import PROJECT, Data, Event, Head, Shape, encode, next_event, without_nulls
from aioson.events.shapes import flaw
from aioson.events.store import Store
from aioson.projections import fold, schema
from aioson.projections.batch import Batch
from aioson.text import times
from aioson.text.fields import MAX_LINE_BYTES, invalid
from aioson.text.targets import File, Target
from aioson.text.vocabulary import notification_line
from aioson.workspace.project import Project

# Wraps long work to show how far it is: (items, what is being done, how many if known) -> items.
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

AUTO: Actor = {"actor": "auto"}


class Wiring(NamedTuple):
    """Work that the rooms above do for those below. `memory.wiring` fills it in."""

    prepare: Callable[["Unit", bool], None]  # before a write; the flag allows an adoption
    take_in_snapshot: Callable[["Unit", File, str], None]  # a learning's file, and its new text
    take_in: Callable[[Any, float, bool], None]  # the team's news: a core, the wait, thoroughly
    publish: Callable[[Any, float], None]  # after a write: a core and the wait


class Unit:
    def __init__(self, store: Store, project: Project, progress: Progress, wiring: Wiring) -> None:
        from aioson.events.recorder import Recorder  # a third of start-up, which readers skip

        self.store, self.db = store, store.db
        self.project = project
        self.progress = progress
        self.wiring = wiring
        self.recorder = Recorder(self.db)
        self.batch = Batch(self.db)
        self.head: Head = log.head(self.db)
        self.start = self.head.sequence  # what follows is this unit's own work
        self.place: Place = {"worktree": project.tree or None, "branch": project.branch}
        self.notices: list[str] = []  # for the user, once the transaction has committed
        self.unsettled: set[Target] = set()  # another process is moving these right now
        self.has_news = False  # for the safety copy
        self.adopted_at: str | None = None  # while adopting: when the event really happened
        self.is_dry = self.is_moving = False

    def append(
        self, type: EventType[Keys, Shape], subject: object, /, *_: Keys.args, **data: Keys.kwargs
    ) -> Event[Shape]:
        stored = without_nulls(data)
        if self.adopted_at:
            stored |= without_nulls({"adopted": True, "worktree": self.place["worktree"]})
        if type not in catalog.ROUTINE:
            stored |= self._stamp(type, str(subject), stored)
        elif type in catalog.ACTIVITY and not self.adopted_at and self.is_shared:
            stored["shared"] = True
        if problem := flaw(type, str(subject), stored):
            raise invalid(f"{type} cannot be recorded: {problem}")
        time = self.adopted_at or times.now()
        try:
            event = next_event(self.head, str(type), str(subject), time, stored)
            line = encode(event)
        except (TypeError, UnicodeError) as error:
            raise invalid(f"{type} cannot be recorded: {error}") from None
        if len(line) > MAX_LINE_BYTES:
            raise invalid(f"{type} cannot be recorded: the limit on an event is 32 MB")
        self.keep([(event, line)])
        return event

    def _stamp(self, type: str, subject: str, data: Data) -> Stamp:
        stamp, is_shareable = Stamp(), catalog.is_shareable(type, data)
        if subject.startswith("learning:") and (is_shareable or "effect" in data):
            from aioson.projections import learning_queries

            stamp = learning_queries.stamp(
                self.db, type, subject.partition(":")[2], data.get("into")
            )
        if is_shareable and not self.adopted_at and self.is_shared:
            stamp["shared"] = True
        return stamp

    @cached_property
    def is_shared(self) -> bool:
        return self.project.is_shared

    def keep(self, events: Iterable[tuple[Event, bytes]]) -> None:
        """Append checked events that already have their place in the chain, each with its line."""
        from aioson.events.recorder import in_runs

        for run in in_runs(events):
            self.recorder.append(run)
            for event, _ in run:
                fold.apply(self.batch, event)
            if run:
                self.head, self.has_news = run[-1][0].head, True

    def notify(self, level: str, topic: str, message: str, agent: str) -> None:
        self.append(
            catalog.NOTIFIED, PROJECT, level=level, topic=topic, message=message, agent=agent
        )
        self.notices.append(notification_line(level, topic, message))

    def flush(self) -> None:
        fold.flush(self.batch)

    def cancel(self) -> None:
        """Forget all that this unit has done."""
        self.db.rollback()
        self.batch, self.notices, self.has_news = Batch(self.db), [], False

    def rebuild(self, *, keep_caches: bool = False) -> None:
        self.batch = Batch(self.db)
        fold_again(
            self.store, self.progress, keep_caches=keep_caches and schema.is_current(self.db)
        )


def fold_again(store: Store, progress: Progress, *, keep_caches: bool = False) -> None:
    events = progress(log.events(store.db), "rebuilding", log.length(store.db))
    fold.rebuild(store.db, events, keep_caches=keep_caches)


def lay_out(store: Store, progress: Progress, wait: float, *, always: bool = False) -> None:
    """Create the log and its guards, and fold it again if the projections are stale or gone."""
    if not always and schema.is_current(store.db):
        return
    import sqlite_utils  # noqa: F401  (slow, so before the lock)

    from aioson.events.recorder import Recorder

    with store.writing(wait):
        if always or not schema.is_current(store.db):
            Recorder(store.db).create_table()
            fold_again(store, progress)
