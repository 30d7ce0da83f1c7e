"""What a person has been asked and has answered: groups, automatic rules, and reviews."""

from collections.abc import Iterator
from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.catalog import Dispute, Group, Move, Promotion, Review
from aioson.events.event import Event
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.text.targets import target_at


@on(catalog.GROUPED, team=True)
def on_grouped(batch: Batch, event: Event[Group]) -> None:
    founders = " ".join(it["founder"] for it in event.data["members"])
    rows.insert(
        batch.db, "groups", sequence=event.sequence, id=event.id, time=event.time, founders=founders
    )


@on(catalog.TOLD_APART, team=True)
def on_told_apart(batch: Batch, event: Event[Group]) -> None:
    for member in event.data["members"]:
        rows.insert_new(batch.db, "apart", founder=member["founder"], sequence=event.sequence)


@on(catalog.DISPUTED, team=True)
def on_replaced(batch: Batch, event: Event[Dispute]) -> None:
    """A correction looks like a twin, and is none."""
    if (new := event.data.get("replacement")) and (old := event.fields.get("founder")):
        for founder in (old, new["founder"]):
            rows.insert_new(batch.db, "apart", founder=founder, sequence=event.sequence)


@on(catalog.REVIEWED, team=True)
def on_reviewed(batch: Batch, event: Event[Review]) -> None:
    _note(batch.db, event, event.fields.get("founder") or event.subject, event.data.get("sessions"))


@on(catalog.RESTORED, team=True)
def on_restored(batch: Batch, event: Event[Move]) -> None:
    if event.target[0] == "rule":
        _note(batch.db, event, event.subject, None)


def _note(db: Connection, event: Event, target: str, sessions: int | None) -> None:
    row = {"sequence": event.sequence, "time": event.time, "sessions": sessions}
    rows.insert(db, "reviews", target=target, **row)


@on(catalog.LEARNING_PROMOTED, team=True)
def on_promoted(batch: Batch, event: Event[Promotion]) -> None:
    rule = target_at(event.data["dest"])
    if rule and event.data["actor"] == "auto" and "intent" in event.data:
        rows.insert(
            batch.db, "automatic_rules", sequence=event.sequence, slug=rule.slug, time=event.time
        )


def groups(db: Connection) -> Iterator[list[str]]:
    """The founders of each group that was ever recorded, newest first."""
    found = db.execute("SELECT founders FROM groups ORDER BY time DESC, id DESC")
    return (founders.split() for (founders,) in found)


def partings(db: Connection, row: int) -> set[int]:
    """Two learnings that have one of these in common were told apart."""
    query = "SELECT sequence FROM learning_founders JOIN apart USING (founder) WHERE learning = ?"
    return set(rows.column(db, query, row))


def kept_as_note_upto(db: Connection, row: int) -> int:
    """How many sessions the learning had when a person last chose to make no rule of it."""
    query = "SELECT max(sessions) FROM learning_founders JOIN reviews ON target = founder"
    return rows.column(db, f"{query} WHERE learning = ?", row)[0] or 0


def unseen_rules(db: Connection) -> list[str]:
    """Those that a close wrote and no person has answered for, newest first."""
    return rows.column(
        db,
        "SELECT slug FROM automatic_rules WHERE NOT EXISTS (SELECT 1 FROM reviews"
        " WHERE target = 'rule:' || slug) GROUP BY 1 ORDER BY max(time) DESC, 1",
    )


def answers_for(db: Connection, target: str) -> list[tuple[int, str]]:
    """The sequence and time of each."""
    return db.execute("SELECT sequence, time FROM reviews WHERE target = ?", (target,)).fetchall()
