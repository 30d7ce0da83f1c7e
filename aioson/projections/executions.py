"""`execution_events`, with a row for each load and notification, and `loads`, their totals."""

from collections import Counter
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from aioson.events import catalog
from aioson.events.catalog import Load, Notification
from aioson.events.event import Event
from aioson.projections.batch import Batch, on
from aioson.projections.rows import insertion

_COLUMNS = ("id", "event_type", "agent_name", "message", "payload_json", "created_at")
_LOAD_COLUMNS = (
    "type", "slug", "agent", "digest", "count", "first_at", "last_at", "last_sequence",
    "last_feature",
)  # fmt: skip


class LoadTotal(NamedTuple):
    times: int
    last_sequence: int
    last_at: str


def load_payload(slug: str, data: Load) -> bytes:
    payload = {"target_slug": slug, "target_path": data["path"], "agent": data["agent"]}
    if feature := data.get("feature"):
        payload["feature_slug"] = feature
    if session := data.get("session"):
        payload["session"] = session
    return orjson.dumps(payload)


@on(catalog.RULE_LOADED, catalog.BRAIN_LOADED)
def on_loaded(batch: Batch, event: Event[Load]) -> None:
    _, sequence, _, type, subject, time, data, *_ = event
    name, slug, agent = type[len(catalog.PREFIX) :], subject.partition(":")[2], data["agent"]
    payload = load_payload(slug, data).decode()
    batch.executions.append((sequence, name, agent, f"{name}:{slug}", payload, time))
    key = (subject, agent, data.get("digest") or "")
    if total := batch.loads.get(key):
        total[0] += 1
        total[2] = event
    else:
        batch.loads[key] = [1, time, event]


@on(catalog.NOTIFIED)
def on_notified(batch: Batch, event: Event[Notification]) -> None:
    data = event.data
    payload = orjson.dumps({"topic": data["topic"], "level": data["level"]}).decode()
    name = f"notify_{data['level']}"
    batch.executions.append(
        (event.sequence, name, data.get("agent"), data["message"], payload, event.time)
    )


def flush(batch: Batch) -> None:
    batch.db.executemany(insertion("execution_events", _COLUMNS), batch.executions)
    batch.db.executemany(
        f"{insertion('loads', _LOAD_COLUMNS)} ON CONFLICT DO UPDATE SET"
        " count = count + excluded.count, last_at = excluded.last_at,"
        " last_sequence = excluded.last_sequence, last_feature = excluded.last_feature",
        [
            (*last.target, agent, digest, count, first_at, last.time, last.sequence,
             last.data.get("feature"))
            for (_, agent, digest), (count, first_at, last) in batch.loads.items()
        ],
    )  # fmt: skip
    batch.executions.clear()
    batch.loads.clear()


def loads_of(db: Connection, type: str, slug: str) -> list[tuple[str, str, int, str, str]]:
    """(agent, digest, count, first time, last time) for each agent and version."""
    return db.execute(
        "SELECT agent, digest, count, first_at, last_at FROM loads WHERE type = ? AND slug = ?"
        " ORDER BY last_sequence",
        (type, slug),
    ).fetchall()


def totals(db: Connection) -> dict[tuple[str, str], LoadTotal]:
    rows = db.execute(
        "SELECT type, slug, sum(count), max(last_sequence), last_at FROM loads GROUP BY type, slug"
    )
    return {row[:2]: LoadTotal._make(row[2:]) for row in rows}


def loaded_since(db: Connection, sequence: int) -> list[tuple[str, int, str]]:
    """(target, count in all, last time) of what was loaded after this event."""
    return db.execute(
        "SELECT type || ':' || slug, sum(count), max(last_at) FROM loads GROUP BY type, slug"
        " HAVING max(last_sequence) > ?",
        (sequence,),
    ).fetchall()


def rules_last_loaded_for(db: Connection, features: list[str]) -> set[str]:
    rows = db.execute(
        "SELECT slug FROM loads WHERE type = 'rule'"
        " AND last_feature IN (SELECT value FROM json_each(?))",
        (orjson.dumps(features).decode(),),
    )
    return {slug for (slug,) in rows}


def loads_by_feature(db: Connection) -> Counter[tuple[str, str | None]]:
    """How many rows each (`rule_loaded:slug`, feature) has. GROUP BY would sort them all."""
    return Counter(
        db.execute(
            "SELECT message, json_extract(payload_json, '$.feature_slug') FROM execution_events"
            " WHERE event_type IN ('rule_loaded', 'brain_loaded')"
        )
    )
