"""Objections to a learning or a rule, and which of them a person has settled."""

from sqlite3 import Connection
from typing import NamedTuple

from aioson.events import catalog
from aioson.events.catalog import Dispute, Review
from aioson.events.event import Event, person_of
from aioson.projections import learning_queries, rows
from aioson.projections.batch import Batch, on
from aioson.text.targets import Target, target_at


class Objection(NamedTuple):
    id: str
    reason: str
    actor: str
    person: str | None
    session: str | None
    time: str
    replacement: str | None  # a founder


_OPEN = "NOT EXISTS (SELECT 1 FROM settlements WHERE dispute = d.id)"
_SELECT = f"SELECT {', '.join(f'd.{it}' for it in Objection._fields)} FROM disputes AS d"
# One that was merged with its replacement is no longer wrong.
_OF_LEARNINGS = (
    f"{_SELECT} JOIN learning_founders AS own ON own.founder = target WHERE {_OPEN} AND learning"
    " IS NOT (SELECT learning FROM learning_founders WHERE founder = replacement) AND learning"
)


@on(catalog.DISPUTED, team=True)
def on_disputed(batch: Batch, event: Event[Dispute]) -> None:
    replacement = event.data.get("replacement")
    rows.insert(
        batch.db,
        "disputes",
        sequence=event.sequence,
        id=event.id,
        target=event.fields.get("founder") or event.subject,
        reason=event.data.get("reason") or "",
        actor=event.data["actor"],
        person=person_of(event.data),
        session=event.data.get("session"),
        time=event.time,
        replacement=replacement and replacement["founder"],
    )


@on(catalog.REVIEWED, team=True)
def on_reviewed(batch: Batch, event: Event[Review]) -> None:
    for id in event.data.get("disputes") or ():
        rows.insert_new(batch.db, "settlements", dispute=id, sequence=event.sequence)


def of_learning(db: Connection, row: int) -> list[Objection]:
    """Those that are open, oldest first."""
    found = db.execute(f"{_OF_LEARNINGS} = ? ORDER BY d.time, d.id", (row,))
    return list(map(Objection._make, found))


def of_rule(db: Connection, slug: str) -> list[Objection]:
    """Those against the rule, and against the learnings that became it."""
    rule = Target("rule", slug)
    found = db.execute(
        f"{_SELECT} WHERE target = ? AND {_OPEN} UNION {_OF_LEARNINGS} IN"
        " (SELECT id FROM project_learnings WHERE promoted_to = ?) ORDER BY 6, 1",
        (str(rule), rule.path),
    )
    return list(map(Objection._make, found))


def of_target(db: Connection, target: Target) -> list[Objection]:
    """A promoted learning shares those of its rule."""
    if target.type == "rule":
        return of_rule(db, target.slug)
    if target.type != "learning" or not (learning := learning_queries.by_id(db, target.slug)):
        return []
    rule = target_at(learning.promoted_to or "")
    return of_rule(db, rule.slug) if rule else of_learning(db, learning.row)


def targets(db: Connection) -> list[str]:
    """The subject of each disputed rule and the founder of each learning, most disputed first."""
    query = f"SELECT target FROM disputes AS d WHERE {_OPEN} GROUP BY 1"
    return rows.column(db, f"{query} ORDER BY count(*) DESC, min(time), 1")
