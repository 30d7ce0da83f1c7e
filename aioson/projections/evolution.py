"""`evolution_log`: one chain of rows for each target, of which only the last is open."""

from collections.abc import Iterator
from sqlite3 import Connection

import orjson

from aioson.events import catalog
from aioson.events.catalog import Act, Effect
from aioson.events.event import Event
from aioson.projections import credit, features, rows
from aioson.projections.batch import Batch, on
from aioson.projections.schema import set_mark

_ROW_TYPES: dict[str, str] = {
    catalog.ARCHIVED: "archived",
    catalog.RESTORED: "restored",
    catalog.DISTILLED: "auto_distillation",
    catalog.DISTILLATION_FAILED: "distillation_failed",
}
_PAYLOAD_KEYS = (
    "path", "source", "dest", "digest", "learning", "into", "commit", "author", "account",
    "git_user", "worktree", "branch", "promoted", "for_review", "merge_candidates",
)  # fmt: skip


def status_after(what: str) -> str:
    return what if what in ("archived", "deleted", "merged") else "active"


@on(catalog.ARCHIVED, catalog.RESTORED, catalog.DISTILLED, catalog.DISTILLATION_FAILED)
def on_act(batch: Batch, event: Event[Act]) -> None:
    _extend(batch.db, event, _ROW_TYPES[event.type])


@on(
    catalog.FILE_ADDED,
    catalog.FILE_EDITED,
    catalog.FILE_PRESUMED,
    catalog.FILE_MOVED,
    catalog.FILE_REMOVED,
    catalog.STATUS_REVERTED,
)
def on_found(batch: Batch, event: Event[Effect]) -> None:
    if not (effect := event.data.get("effect")):
        return
    # A merge brings to the main tree what a worktree has already put in the chain.
    last = last_row(batch.db, *event.target)
    if not last or effect == "edited" or status_after(effect) != status_after(last[1]):
        _extend(batch.db, event, effect)


def _extend(db: Connection, event: Event[Act], what: str) -> None:
    type, slug = event.target
    if type == "learning":  # its chain is a function of its family's events
        return
    if last := last_row(db, type, slug):
        db.execute("UPDATE evolution_log SET end_at = ? WHERE id = ?", (event.time, last[0]))
    if type == "rule":
        features.note_rule(db, event, is_active=status_after(what) == "active")
    _insert(db, row := _next_id(db), row, slug, what, event, None)
    credit.give(db, event.subject)


def set_chains(
    db: Connection, ids: list[str], steps: list[tuple[str, str, Event]], in_force: set[str]
) -> None:
    """Replace the chains of these learnings. A row keeps its id, and no id is used twice."""
    own = "FROM evolution_log WHERE target_type = 'learning' AND target_id = ?"
    old = [row for id in ids for row in db.execute(f"SELECT event, event_type, id {own}", (id,))]
    kept, next_id = {(event, what): row for event, what, row in old}, _next_id(db)
    db.executemany(f"DELETE {own}", [(id,) for id in ids if old])
    found = [kept.pop((event.id, what), None) for _, what, event in steps]
    # Where an earlier event now takes the same step, the row passes to it.
    spare = {what: row for (event, what), row in kept.items() if event in in_force}
    ends: dict[str, str] = {}
    closed = []
    for id, what, event in reversed(steps):
        closed.append((id, what, event, ends.get(id)))
        ends[id] = event.time
    if kept:
        set_mark(db, "last_row", next_id - 1)
    for place, (row, step) in enumerate(zip(found, reversed(closed), strict=True)):
        if not (row := row or spare.pop(step[1], None)):
            row, next_id = next_id, next_id + 1
        _insert(db, row, place, *step)


def _next_id(db: Connection) -> int:
    query = (
        "SELECT max(id), (SELECT 0 + value FROM marks WHERE name = 'last_row') FROM evolution_log"
    )
    return int(max(it or 0 for it in db.execute(query).fetchone())) + 1


def _insert(
    db: Connection, row: int, place: int, slug: str, what: str, event: Event[Act], end: str | None
) -> None:
    payload = {key: event.fields[key] for key in _PAYLOAD_KEYS if key in event.data}
    rows.insert(
        db,
        "evolution_log",
        id=row,
        event_type=what,
        target_type=event.target[0],
        target_id=slug,
        start_at=event.time,
        end_at=end,
        reason=event.data.get("reason"),
        actor=event.data["actor"],
        feature_slug=event.data.get("feature"),
        payload_json=orjson.dumps(payload).decode(),
        sequence=event.sequence,
        event=event.id,
        place=place,
    )


def last_row(db: Connection, type: str, slug: str) -> tuple[int, str] | None:
    """The id and event type of the target's open row."""
    row: tuple[int, str] | None = db.execute(
        "SELECT id, event_type FROM evolution_log WHERE target_type = ? AND target_id = ?"
        " ORDER BY place DESC LIMIT 1",
        (type, slug),
    ).fetchone()
    return row


def was_archived(db: Connection, type: str, slug: str) -> bool:
    """Whether the target was last archived, even if the archived copy is gone since."""
    row = db.execute(
        "SELECT event_type FROM evolution_log WHERE target_type = ? AND target_id = ?"
        " AND event_type != 'deleted' ORDER BY place DESC LIMIT 1",
        (type, slug),
    ).fetchone()
    return bool(row and row[0] == "archived")


def last_changed_in(db: Connection, tree: str) -> list[tuple[str, str, str]]:
    """(type, slug, event type) of the rules and brains whose open row comes from a worktree."""
    return db.execute(
        "SELECT target_type, target_id, event_type FROM evolution_log"
        " WHERE target_type IN ('rule', 'brain') AND end_at IS NULL"
        " AND json_extract(payload_json, '$.worktree') = ? ORDER BY id",
        (tree,),
    ).fetchall()


def spans(db: Connection) -> Iterator[tuple[str, str, str, str, str | None, str | None, str]]:
    """(type, slug, event type, start, end, reason, actor): one target's rows after another's."""
    return db.execute(
        "SELECT target_type, target_id, event_type, start_at, end_at, reason, actor"
        " FROM evolution_log WHERE target_type != 'feature' ORDER BY target_type, target_id, place"
    )


def target_counts(db: Connection) -> dict[str, int]:
    return dict(
        db.execute(
            "SELECT target_type, count(DISTINCT target_id) FROM evolution_log"
            " WHERE target_type != 'feature' GROUP BY 1"
        )
    )


def first_broken_row(db: Connection) -> int | None:
    """The first row whose `end_at` is not the `start_at` of its target's next row."""
    broken: int | None = db.execute(
        "SELECT min(id) FROM (SELECT id, end_at, lead(start_at) OVER"
        " (PARTITION BY target_type, target_id ORDER BY place) AS next FROM evolution_log)"
        " WHERE end_at IS NOT next"
    ).fetchone()[0]
    return broken
