"""Each session's events, and what its context holds by now."""

from sqlite3 import Connection
from typing import Any

from aioson.events import catalog
from aioson.events.catalog import Delivery, Instructions, Load, Search, Sighted
from aioson.events.event import Event
from aioson.projections import rows
from aioson.projections.batch import Batch, on

COUNTS = ("deliveries", "loads", "searches", "lessons", "instructions")


def _note(db: Connection, event: Event, session: str | None, agent: str | None, count: str) -> None:
    if session and rows.insert_new(db, "session_events", session=session, sequence=event.sequence):
        columns = ("session", "agent", "first_at", "last_at", "sequence", count)
        db.execute(
            f"{rows.insertion('sessions', columns)} ON CONFLICT DO UPDATE SET"
            f" {count} = coalesce({count}, 0) + 1, agent = coalesce(agent, excluded.agent),"
            " last_at = excluded.last_at, sequence = excluded.sequence",
            (session, agent, event.time, event.time, event.sequence, 1),
        )


@on(catalog.RULE_LOADED, catalog.BRAIN_LOADED)
def on_loaded(batch: Batch, event: Event[Load]) -> None:
    data = event.data
    if (session := data.get("session")) and "delivery" not in data:
        _note(batch.db, event, session, data["agent"], "loads")
        _tell(batch.db, session, data.get("subagent"), event.subject, False, data.get("digest"))


@on(catalog.DELIVERED)
def on_delivered(batch: Batch, event: Event[Delivery]) -> None:
    db, subagent = batch.db, event.data.get("subagent")
    if not (session := event.data.get("session")):
        return
    _note(db, event, session, event.data.get("agent"), "deliveries")
    if event.data.get("fresh"):
        db.execute("DELETE FROM told WHERE session = ? AND subagent = ?", (session, subagent or ""))
    for item in event.data["items"]:
        target = f"{item['type']}:{item['id']}"
        _tell(db, session, subagent, target, bool(item.get("listed")), item["version"])
    _tell(db, session, subagent, event.data["trigger"], False, "")


@on(catalog.SEARCHED)
def on_searched(batch: Batch, event: Event[Search]) -> None:
    _note(batch.db, event, event.data.get("session"), None, "searches")


@on(catalog.INSTRUCTIONS_READ)
def on_instructions(batch: Batch, event: Event[Instructions]) -> None:
    _note(batch.db, event, event.data.get("session"), event.data.get("agent"), "instructions")


@on(catalog.LEARNING_ADDED, catalog.LEARNING_SEEN)
def on_seen(batch: Batch, event: Event[Sighted]) -> None:
    for seen in event.data["sessions"] if "adopted" not in event.data else ():
        _note(batch.db, event, seen["session"], seen.get("agent"), "lessons")


def _tell(
    db: Connection,
    session: str,
    subagent: str | None,
    target: str,
    listed: bool,
    version: str | None,
) -> None:
    context = {"session": session, "subagent": subagent or ""}
    rows.replace(db, "told", **context, target=target, listed=listed, version=version)


def told(db: Connection, session: str, subagent: str | None) -> set[tuple[str, bool, str]]:
    """(target, whether it was only listed, version). Each trigger that has fired is a target."""
    query = "SELECT target, listed, version FROM told WHERE session = ? AND subagent = ?"
    return set(db.execute(query, (session, subagent or "")))


def latest(db: Connection, limit: int) -> list[tuple[Any, ...]]:
    """(session, agent, first time, last time, each of COUNTS), newest first."""
    counts = ", ".join(f"coalesce({it}, 0)" for it in COUNTS)
    query = f"SELECT session, agent, first_at, last_at, {counts} FROM sessions"
    return db.execute(f"{query} ORDER BY sequence DESC LIMIT ?", (limit,)).fetchall()


def count(db: Connection) -> int:
    return int(rows.column(db, "SELECT count(*) FROM sessions")[0])


def sequences(db: Connection, session: str) -> list[int]:
    return rows.column(
        db, "SELECT sequence FROM session_events WHERE session = ? ORDER BY 1", session
    )
