"""`missed_searches`: the queries that found nothing the last time, and how often in a row."""

from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.catalog import Search
from aioson.events.event import Event
from aioson.projections.batch import Batch, on


@on(catalog.SEARCHED)
def on_searched(batch: Batch, event: Event[Search]) -> None:
    data = event.data
    key = (" ".join(data["query"].casefold().split()), data["surface"])
    if data["results"] or data["closest"]:
        batch.db.execute("DELETE FROM missed_searches WHERE query_key = ? AND surface = ?", key)
    else:
        batch.db.execute(
            "INSERT INTO missed_searches (query_key, surface, query, misses) VALUES (?, ?, ?, 1)"
            " ON CONFLICT DO UPDATE SET misses = misses + 1",
            (*key, data["query"]),
        )


def missed(db: Connection, at_least: int, limit: int) -> list[tuple[str, str, int]]:
    """(query, surface, misses), most often missed first."""
    return db.execute(
        "SELECT query, surface, misses FROM missed_searches WHERE misses >= ?"
        " ORDER BY misses DESC LIMIT ?",
        (at_least, limit),
    ).fetchall()
