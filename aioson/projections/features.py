"""`feature_closes`, how far distillation has kept up with them, and which rules saw them."""

from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.catalog import Close, Counts
from aioson.events.event import Event
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.projections.schema import mark, set_mark


@on(catalog.FEATURE_CLOSED, team=True)
def on_closed(batch: Batch, event: Event[Close]) -> None:
    rows.insert(
        batch.db,
        "feature_closes",
        sequence=event.sequence,
        feature=event.target[1],
        verdict=event.data["verdict"],
        due="skipped" not in event.data and not event.origin,
        time=event.time,
    )


@on(catalog.DISTILLED)
def on_distilled(batch: Batch, event: Event[Counts]) -> None:
    set_mark(batch.db, "distilled", event.sequence)
    if "adopted" not in event.data:
        set_mark(batch.db, "compared", event.sequence)


def note_rule(db: Connection, event: Event, *, is_active: bool) -> None:
    """A rule that a checkout took away and brought back between two closes keeps its age."""
    is_new = ":restored OR EXISTS (SELECT 1 FROM feature_closes WHERE sequence > gone)"
    db.execute(
        "INSERT INTO rule_ages (slug, since, since_at, gone)"
        " VALUES (:slug, :now, :time, iif(:active, NULL, :now)) ON CONFLICT DO UPDATE"
        " SET gone = iif(:active, NULL, coalesce(gone, :now)),"
        f" since = iif({is_new}, :now, since), since_at = iif({is_new}, :time, since_at)",
        {
            "slug": event.target[1],
            "now": event.sequence,
            "time": event.fields.get("committed") or event.time,
            "active": is_active,
            "restored": event.type == catalog.RESTORED,
        },
    )


def rule_ages(db: Connection) -> list[tuple[str, int, str]]:
    """Each active rule, with the sequence and the time since which it has been so."""
    query = "SELECT slug, since, since_at FROM rule_ages WHERE gone IS NULL ORDER BY slug"
    return db.execute(query).fetchall()


def has_teammates(db: Connection) -> bool:
    query = "SELECT 1 FROM feature_closes CROSS JOIN shared_events USING (sequence) WHERE NOT ours"
    return bool(db.execute(query).fetchone())


def last_own_pass(db: Connection) -> int:
    query = "SELECT max(sequence) FROM feature_closes CROSS JOIN shared_events USING (sequence)"
    return rows.column(db, f"{query} WHERE ours AND verdict = 'PASS'")[0] or 0


def last_verdicts(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT feature, verdict FROM feature_closes ORDER BY time"))


def compared_upto(db: Connection) -> int:
    """The sequence up to which learnings have been checked for near-duplicates."""
    return int(mark(db, "compared") or 0)


def completed(db: Connection) -> list[tuple[str, int, str]]:
    """Each feature that passed, with the sequence and time of its last close, oldest first."""
    return db.execute(
        "SELECT feature, max(sequence), max(time) FROM feature_closes WHERE verdict = 'PASS'"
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
