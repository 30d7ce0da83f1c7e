"""Reading, editing and merging learnings."""

from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Connection

from aioson.errors import Refused
from aioson.events import names
from aioson.events.event import Data, without_nulls
from aioson.memory import actors, finding, lessons, snapshots
from aioson.memory.near_duplicates import contradict
from aioson.memory.session import Session
from aioson.projections import learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.workspace.targets import Target

_PAGE = 500
_PIECE = fields.MAX_BYTES["evidence"] // 4  # characters that fit the limit in any script


@dataclass(frozen=True, slots=True)
class Learning:
    id: str
    type: str
    kind: str | None
    title: str
    evidence: str | None
    status: str
    sessions: int
    feature: str | None
    promoted_to: str | None
    created_at: str
    updated_at: str


@dataclass(frozen=True)
class Sighting:
    session: str
    agent: str | None
    feature: str | None
    source: str | None
    time: str


@dataclass(frozen=True)
class LearningDetail(Learning):
    seen: list[Sighting]
    aliases: list[str]


def _public(row: LearningRow) -> Learning:
    return Learning(*row[1:12])


def _detail(db: Connection, id: str) -> LearningDetail:
    row = finding.learning(db, id)
    seen = [Sighting(*values) for values in learning_queries.sessions(db, row.row)]
    return LearningDetail(*row[1:12], seen, learning_queries.aliases(db, row.row))


def _filtered(
    db: Connection, status: str | None, type: str | None, feature: str | None
) -> Iterator[LearningRow]:
    status = status and fields.choice("status", status, lessons.STATUSES)
    type = type and fields.choice("type", type, lessons.TYPES)
    return learning_queries.filtered(db, status, type, fields.feature(feature))


def list_learnings(
    session: Session,
    *,
    status: str | None = None,
    type: str | None = None,
    feature: str | None = None,
) -> list[Learning]:
    """The learnings, oldest first."""
    with session.read() as db:
        return list(map(_public, _filtered(db, status, type, feature)))


def export_learnings(
    session: Session,
    *,
    status: str | None = None,
    type: str | None = None,
    feature: str | None = None,
) -> Iterator[Data]:
    """The learnings as the objects that `add_learnings` reads, sessions included."""
    with session.read() as db:
        ids = [row.id for row in _filtered(db, status, type, feature)]
    for start in range(0, len(ids), _PAGE):  # no transaction is open while the caller works
        with session.preview() as db:
            rows = filter(
                None, (learning_queries.by_id(db, id) for id in ids[start : start + _PAGE])
            )
            page = [_line(db, row) for row in rows]
        yield from page


def _line(db: Connection, row: LearningRow) -> Data:
    keys = ("id", "title", "type", "kind", "status", "feature", "promoted_to")
    line = {key: getattr(row, key) for key in keys}
    line |= {"titles": snapshots.former_titles(db, row), "evidence": _pieces(row.evidence)}
    return without_nulls(line | {"sessions": snapshots.sessions_of(db, row)})


def _pieces(evidence: str | None) -> str | list[str] | None:
    limit = fields.MAX_BYTES["evidence"]
    if not evidence or len(evidence.encode()) <= limit:
        return evidence
    return [
        paragraph[start : start + step]
        for paragraph in evidence.split("\n\n")
        for step in [limit if len(paragraph.encode()) <= limit else _PIECE]
        for start in range(0, len(paragraph), step)
    ]


def show_learning(session: Session, id: str) -> LearningDetail:
    """One learning with its evidence, its sessions and where each came from."""
    with session.read() as db:
        return _detail(db, id)


def edit_learning(
    session: Session,
    id: str,
    *,
    title: str | None = None,
    evidence: str | None = None,
    type: str | None = None,
    reason: str | None = None,
) -> LearningDetail:
    """Replace a learning's title, evidence or type. People only."""
    actors.require_human("learning:edit")
    if evidence is not None:
        evidence = lessons.checked_evidence(evidence, session.notice) or ""
    edit = without_nulls({
        "title": None if title is None else lessons.checked_title(title, session.notice),
        "evidence": evidence,
        "type": None if type is None else fields.choice("type", type, lessons.TYPES),
    })  # fmt: skip
    if not edit:
        raise fields.invalid("nothing to change: give a title, evidence or a type")
    act = _act(session, reason, id)
    with session.write() as unit:
        row = finding.learning(unit.db, id)
        if edit := {
            key: value for key, value in edit.items() if value != (getattr(row, key) or "")
        }:
            unit.append(names.LEARNING_EDITED, Target("learning", row.id), edit | act)
            unit.flush()
        if edit and row.promoted_to:
            unit.notices.append(f"its rule, {row.promoted_to}, is unchanged; edit that file too")
        return _detail(unit.db, row.id)


def merge_learnings(
    session: Session, id: str, into: str, *, reason: str | None = None
) -> LearningDetail:
    """Unite two learnings under the id `into`; the other id keeps resolving. People only."""
    actors.require_human("learning:merge")
    act = _act(session, reason, id, into)
    with session.moving(), session.write() as unit:
        old, kept = finding.learning(unit.db, id), finding.learning(unit.db, into)
        if old.id == kept.id:
            if fields.slug(id) == fields.slug(into):
                raise Refused("same_learning", f"cannot merge learning:{old.id} into itself")
            return _detail(unit.db, kept.id)
        for row in (old, kept):
            if row.status == "archived":
                raise Refused(
                    "learning_archived", f"learning:{row.id} is archived; restore it first"
                )
        if is_opposite := contradict(old.title, kept.title):
            rule = f", but {old.promoted_to} still states the first" if old.promoted_to else ""
            unit.notices.append(
                f"{old.title!r} and {kept.title!r} seem opposed; the second stays{rule}"
            )
        unit.append(names.LEARNING_MERGED, Target("learning", old.id), {"into": kept.id, **act})
        if old.promoted_to and not kept.promoted_to and not is_opposite:  # one rule is enough
            unit.append(
                names.LEARNING_PROMOTED,
                Target("learning", kept.id),
                {"dest": old.promoted_to, **act},
            )
        unit.flush()
        return _detail(unit.db, kept.id)


def _act(session: Session, reason: str | None, *ids: str) -> Data:
    """Who acts and why. An unknown id is refused here, before a store is created."""
    why = fields.optional_text("reason", reason, session.notice)
    with session.preview() as db:
        for id in ids:
            finding.learning(db, id)
    return {"reason": why, **actors.acting(session.project)}
