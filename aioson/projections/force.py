"""Brings events into force and withdraws them, and folds again what they touch."""

from aioson.events import catalog
from aioson.events.catalog import Force
from aioson.events.event import Event
from aioson.projections import credit, learnings, rows, team
from aioson.projections.batch import TEAM_HANDLERS, Batch
from aioson.projections.team import AMONG, listed

# What the handlers of a teammate's events write.
_TABLES = (
    "disputes", "settlements", "reviews", "groups", "apart", "automatic_rules", "devlogs",
    "feature_closes", "redacted_lines", "team_loads", "team_moves",
)  # fmt: skip


def change(batch: Batch, event: Event[Force]) -> None:
    db, changed = batch.db, []
    withdrawn = _set(batch, "in_force", False, event.data.get("withdrawn"))
    for gone in (team.event_at(db, it) for it in withdrawn):
        changed += [gone.target[1]] * gone.subject.startswith("learning:")
        if gone.type in (catalog.ARCHIVED, catalog.RESTORED, catalog.LEARNING_PROMOTED):
            credit.take_back(db, gone.sequence)
    for table in _TABLES if withdrawn else ():
        db.execute(f"DELETE FROM {table} WHERE sequence {AMONG}", (listed(withdrawn),))
    for sequence in _set(batch, "in_force", True, event.data.get("added")):
        new = batch.received.get(sequence) or team.event_at(db, sequence)
        for handler in TEAM_HANDLERS.get(new.type, ()):
            handler(batch, new)
        if new.subject.startswith("learning:") and learnings.apply(batch, new):
            changed.append(new.target[1])
    _set(batch, "lasting", True, event.data.get("lasting"))
    batch.received.clear()
    learnings.fold_again(batch, changed, event.sequence)


def _set(batch: Batch, column: str, value: bool, sequences: list[int] | None) -> list[int]:
    """Gives those that this changed."""
    query = f"UPDATE shared_events SET {column} = ?1 WHERE {column} != ?1 AND sequence {AMONG}"
    return sorted(rows.column(batch.db, f"{query} RETURNING sequence", value, listed(sequences)))
