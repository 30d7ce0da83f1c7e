"""`feature_closes`, and how far distillation has kept up with them."""

from sqlite3 import Connection

from aioson.events.event import Event
from aioson.projections.batch import Batch
from aioson.projections.schema import mark, set_mark


def on_closed(batch: Batch, event: Event) -> None:
    data = event.data
    batch.db.execute(
        "INSERT INTO feature_closes VALUES (?, ?, ?, ?, ?)",
        (event.sequence, event.target[1], data["verdict"], "skipped" not in data, event.time),
    )


def on_distilled(batch: Batch, event: Event) -> None:
    set_mark(batch.db, "distilled", event.sequence)
    if not event.data.get("adopted"):
        set_mark(batch.db, "compared", event.sequence)


def compared_upto(db: Connection) -> int:
    """The sequence up to which learnings have been checked for near-duplicates."""
    return int(mark(db, "compared") or 0)


def completed(db: Connection) -> list[tuple[str, int, str]]:
    """Each feature that passed, with the sequence and time of its last close, oldest first."""
    return db.execute(
        "SELECT feature, max(sequence), time FROM feature_closes WHERE verdict = 'PASS'"
        " GROUP BY feature ORDER BY 2"
    ).fetchall()


def closed(db: Connection) -> set[tuple[str, str]]:
    """Every (feature, verdict) so far."""
    return set(db.execute("SELECT feature, verdict FROM feature_closes"))


def distillations_due(db: Connection) -> tuple[int, list[str]]:
    """How many closes were to be distilled, and those that no distillation has followed."""
    (due,) = db.execute("SELECT count(*) FROM feature_closes WHERE due").fetchone()
    waiting = db.execute(
        "SELECT DISTINCT feature FROM feature_closes WHERE due AND sequence > ?",
        (int(mark(db, "distilled") or 0),),
    )
    return due, [feature for (feature,) in waiting]
