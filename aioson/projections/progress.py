"""Small tables that say how far something got: devlogs, adoption, searches that found nothing."""

from sqlite3 import Connection

import orjson

from aioson.events.event import Data, Event
from aioson.projections.batch import Batch
from aioson.projections.schema import mark, set_mark


def on_devlog(batch: Batch, event: Event) -> None:
    batch.db.execute(
        "INSERT OR IGNORE INTO devlogs VALUES (?, ?)", (event.data["path"], event.data["digest"])
    )


def on_adopted(batch: Batch, event: Event) -> None:
    set_mark(batch.db, "adopted", orjson.dumps(event.data, option=orjson.OPT_SORT_KEYS).decode())


def on_searched(batch: Batch, event: Event) -> None:
    data = event.data
    key = (" ".join(data["query"].casefold().split()), data["surface"])
    if data["results"] or data["closest"]:
        batch.db.execute("DELETE FROM missed_searches WHERE query_key = ? AND surface = ?", key)
    else:
        batch.db.execute(
            "INSERT INTO missed_searches VALUES (?, ?, ?, 1)"
            " ON CONFLICT DO UPDATE SET misses = misses + 1",
            (*key, data["query"]),
        )


def devlogs(db: Connection) -> set[tuple[str, str]]:
    """Every (path, digest) that was processed."""
    return set(db.execute("SELECT path, digest FROM devlogs"))


def adopted(db: Connection) -> Data:
    """How far the Node tool's database had got at the last adoption; empty before the first."""
    return dict(orjson.loads(mark(db, "adopted") or "{}"))


def missed_searches(db: Connection, at_least: int, limit: int) -> list[tuple[str, str, int]]:
    """(query, surface, misses), most often missed first."""
    return db.execute(
        "SELECT query, surface, misses FROM missed_searches WHERE misses >= ?"
        " ORDER BY misses DESC LIMIT ?",
        (at_least, limit),
    ).fetchall()
