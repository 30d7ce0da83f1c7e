"""`team_loads`: what teammates' agents have loaded, and when we last told them of ours."""

from sqlite3 import Connection

from aioson.events import catalog, log
from aioson.events.catalog import Usage
from aioson.events.event import Event, person_of
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.projections.schema import mark, set_mark


@on(catalog.USED, team=True)
def on_used(batch: Batch, event: Event[Usage]) -> None:
    if not event.origin:
        set_mark(batch.db, "used", f"{event.sequence} {event.time}")
    for use in event.data["loads"] if event.origin else ():
        rows.replace(
            batch.db,
            "team_loads",
            target=use["target"],
            sequence=event.sequence,
            source=event.source,
            person=person_of(event.data),
            count=use["count"],
            last_at=use["last_at"],
        )


def last_report(db: Connection) -> tuple[int, str]:
    """The sequence and time of our last report, or else of the log's start."""
    if reported := mark(db, "used"):
        return int(reported.split()[0]), reported.split()[1]
    first = log.at(db, 1)
    return 0, first.time if first else "9999"


def last_loads(db: Connection) -> dict[str, str]:
    """When a teammate last loaded each target."""
    return dict(db.execute("SELECT target, max(last_at) FROM team_loads GROUP BY 1"))


def loads_of(db: Connection, target: str) -> list[tuple[str | None, int, str]]:
    """(person, count, last time) for each other clone. Each report is a total."""
    query = "SELECT person, max(count), last_at FROM team_loads WHERE target = ? GROUP BY source"
    return db.execute(f"{query} ORDER BY 3", (target,)).fetchall()
