"""`evolution_log`: one chain of rows for each target, of which only the last is open."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from aioson.events import names
from aioson.events.event import Event
from aioson.projections import features
from aioson.projections.batch import Batch

_ROW_TYPES = {
    names.ARCHIVED: "archived",
    names.RESTORED: "restored",
    names.LEARNING_ADDED: "created",
    names.LEARNING_FLAGGED: "for_review",
    names.LEARNING_PROMOTED: "promoted",
    names.LEARNING_MERGED: "merged",
    names.DISTILLED: "auto_distillation",
    names.DISTILLATION_FAILED: "distillation_failed",
}
_PAYLOAD_KEYS = (
    "path", "source", "dest", "digest", "learning", "into", "commit", "author", "account",
    "git_user", "worktree", "branch", "promoted", "for_review", "merge_candidates",
)  # fmt: skip


class Span(NamedTuple):
    type: str
    slug: str
    what: str
    start_at: str
    end_at: str | None
    reason: str | None
    actor: str


def status_after(what: str) -> str:
    return what if what in ("archived", "deleted", "merged") else "active"


def on_act(batch: Batch, event: Event) -> None:
    arrived_archived = event.data.get("status") == "archived"
    _extend(batch.db, event, "archived" if arrived_archived else _ROW_TYPES[event.type])


def on_found(batch: Batch, event: Event) -> None:
    effect = event.data.get("effect")
    if not effect:
        return
    # A merge brings to the main tree what a worktree has already put in the chain.
    last = last_row(batch.db, *event.target)
    if not last or effect == "edited" or status_after(effect) != status_after(last[1]):
        _extend(batch.db, event, effect)


def _extend(db: Connection, event: Event, what: str) -> None:
    data = event.data
    if last := last_row(db, *event.target):
        db.execute("UPDATE evolution_log SET end_at = ? WHERE id = ?", (event.time, last[0]))
    if event.target[0] == "rule":
        features.note_rule(db, event, is_active=status_after(what) == "active")
    payload = orjson.dumps({key: data[key] for key in _PAYLOAD_KEYS if key in data}).decode()
    db.execute(
        "INSERT INTO evolution_log VALUES (NULL, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?)",
        (what, *event.target, event.time, data.get("reason"), data["actor"], data.get("feature"),
         payload, event.sequence),
    )  # fmt: skip


def last_row(db: Connection, type: str, slug: str) -> tuple[int, str] | None:
    """The id and event type of the target's open row."""
    row: tuple[int, str] | None = db.execute(
        "SELECT id, event_type FROM evolution_log WHERE target_type = ? AND target_id = ?"
        " ORDER BY id DESC LIMIT 1",
        (type, slug),
    ).fetchone()
    return row


def was_archived(db: Connection, type: str, slug: str) -> bool:
    """Whether the target was last archived, even if the archived copy is gone since."""
    row = db.execute(
        "SELECT event_type FROM evolution_log WHERE target_type = ? AND target_id = ?"
        " AND event_type != 'deleted' ORDER BY id DESC LIMIT 1",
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


def spans(db: Connection) -> Iterator[Span]:
    """Each target's rows in order, one target after another."""
    rows = db.execute(
        "SELECT target_type, target_id, event_type, start_at, end_at, reason, actor"
        " FROM evolution_log WHERE target_type != 'feature' ORDER BY target_type, target_id, id"
    )
    return map(Span._make, rows)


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
        " (PARTITION BY target_type, target_id ORDER BY id) AS next FROM evolution_log)"
        " WHERE end_at IS NOT next"
    ).fetchone()[0]
    return broken
