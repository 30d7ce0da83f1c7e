"""Which sessions there were, and what one was given, loaded, searched for and added."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import IO

from aioson.errors import NotFound
from aioson.events import catalog, log
from aioson.events.event import Event
from aioson.events.store import Store
from aioson.memory.core.core import Core
from aioson.projections import fold, sessions
from aioson.text import fields


@dataclass
class Session:
    session: str
    agent: str | None
    first_at: str
    last_at: str
    deliveries: int
    loads: int
    searches: int
    lessons: int
    instructions: int


@dataclass
class Sessions:
    sessions: list[Session]
    total: int


@dataclass
class Step:
    sequence: int
    time: str
    what: str  # delivered, loaded, searched, added or instructions
    agent: str | None = None
    subagent: str | None = None
    trigger: str | None = None
    items: list[str] = field(default_factory=list)  # targets, or the path of instructions
    text: str | None = None  # exactly what was delivered, the query, or the lesson
    digest: str | None = None


@dataclass
class SessionHistory:
    session: str
    entries: list[Step]


def list_sessions(core: Core, limit: int = 50, *, export: IO[bytes] | None = None) -> Sessions:
    """The sessions that were active last, newest first."""
    fields.limit(limit)
    with _opened(core, export) as (db, _):
        return latest(db, limit)


def latest(db: Connection, limit: int) -> Sessions:
    return Sessions([Session(*row) for row in sessions.latest(db, limit)], sessions.count(db))


def session_history(
    core: Core, session_id: str, *, export: IO[bytes] | None = None
) -> SessionHistory:
    """What one session was given, loaded, searched for and added, in order."""
    session = fields.name("session", session_id)
    with _opened(core, export) as (db, whole):
        return told_from(session, events_of(db, whole, session))


def events_of(db: Connection, whole: Connection, session: str) -> Iterator[Event]:
    return filter(None, (log.at(whole, it) for it in sessions.sequences(db, session)))


def told_from(session: str, events: Iterable[Event]) -> SessionHistory:
    if not (entries := list(map(step, events))):
        raise NotFound(
            "session_not_found", f"no session is named {session!r}; `context:history` lists them"
        )
    return SessionHistory(session, entries)


@contextmanager
def _opened(core: Core, export: IO[bytes] | None) -> Iterator[tuple[Connection, Connection]]:
    """The tables, and the log that they were folded from."""
    if not export:
        with core.read() as db:
            yield db, db
        return
    from aioson.memory.log.import_events import spooled_export

    with core.explained(), spooled_export(export, core.progress) as whole, closing(Store()) as then:
        with then.writing():
            fold.into_scratch(then.db, log.events(whole.db), searchable=False)
        yield then.db, whole.db


def step(event: Event) -> Step:
    data = event.fields
    made = Step(event.sequence, event.time, "added", data.get("agent"), data.get("subagent"))
    made.items, made.digest = [event.subject], data.get("digest")
    if catalog.DELIVERED.matches(event):
        made.what, made.trigger, made.text = "delivered", event.data["trigger"], event.data["text"]
        made.items = [f"{it['type']}:{it['id']}" for it in event.data["items"]]
    elif catalog.SEARCHED.matches(event):
        made.what, made.text, made.items = (
            "searched",
            event.data["query"],
            event.data.get("found", []),
        )
    elif catalog.INSTRUCTIONS_READ.matches(event):
        made.what, made.items = "instructions", [event.data["path"]]
    elif event.type in catalog.LOADED.values():
        made.what = "loaded"
    else:
        made.agent = next((it.get("agent") for it in data.get("sessions", [])), None)
        made.text = "\n\n".join(filter(None, (data.get("title"), data.get("evidence")))) or None
    return made
