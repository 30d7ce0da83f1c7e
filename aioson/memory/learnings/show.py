"""Lists, shows and exports learnings."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection

from aioson.events.event import Data, without_nulls
from aioson.memory.core.core import Core
from aioson.memory.files import lookup
from aioson.projections import disputes, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import evidence, fields
from aioson.text.vocabulary import LEARNING_TYPES, STATUSES

_PAGE = 500
_PIECE = fields.MAX_BYTES["evidence"] // 4  # characters that fit the limit in any script


@dataclass(slots=True)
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


@dataclass
class Sighting:
    session: str
    agent: str | None
    feature: str | None
    source: str | None
    time: str
    person: str | None
    wording: str | None


@dataclass
class Objection:
    reason: str
    actor: str
    person: str | None
    time: str
    replacement: str | None


@dataclass
class LearningDetail(Learning):
    seen: list[Sighting]
    disputes: list[Objection]
    aliases: list[str]
    files: list[str]


_SHARED_FIELDS = Learning.__dataclass_fields__.keys() & LearningRow._fields


def _public(db: Connection, row: LearningRow) -> Data:
    known = {name: getattr(row, name) for name in _SHARED_FIELDS}
    return known | {"evidence": learning_queries.evidence_of(db, row.row)}


def detail(db: Connection, id: str) -> LearningDetail:
    row = lookup.learning(db, id)
    return LearningDetail(
        **_public(db, row),
        seen=sightings(db, row.row),
        disputes=objections(db, disputes.of_learning(db, row.row)),
        aliases=learning_queries.aliases(db, row.row),
        files=learning_queries.anchors(db, row.row),
    )


def sightings(db: Connection, row: int, limit: int = -1) -> list[Sighting]:
    return [Sighting(*it[:-1]) for it in learning_queries.sessions(db, row, limit)]


def objections(db: Connection, found: list[disputes.Objection]) -> list[Objection]:
    replacements = (learning_queries.by_founder(db, it.replacement or "") for it in found)
    return [
        Objection(it.reason, it.actor, it.person, it.time, new.id if new else None)
        for it, new in zip(found, replacements, strict=True)
    ]


def _filtered(
    db: Connection, status: str | None, type: str | None, feature: str | None
) -> Iterator[LearningRow]:
    status = status and fields.choice("status", status, STATUSES)
    type = type and fields.choice("type", type, LEARNING_TYPES)
    return learning_queries.filtered(db, status, type, fields.feature(feature))


def list_learnings(
    core: Core,
    *,
    status: str | None = None,
    type: str | None = None,
    feature: str | None = None,
    limit: int | None = None,
) -> list[Learning]:
    """The learnings, oldest first."""
    if limit is not None:
        fields.limit(limit)
    with core.read() as db:
        found = islice(_filtered(db, status, type, feature), limit)
        return [Learning(**_public(db, row)) for row in found]


def export_learnings(
    core: Core,
    *,
    status: str | None = None,
    type: str | None = None,
    feature: str | None = None,
) -> Iterator[Data]:
    """The learnings as the objects that `add_learnings` reads, sessions included."""
    with core.read() as db:
        ids = [row.id for row in _filtered(db, status, type, feature)]
    for start in range(0, len(ids), _PAGE):  # no transaction is open while the caller works
        with core.read(as_writer=True) as db:
            rows = filter(
                None, (learning_queries.by_id(db, id) for id in ids[start : start + _PAGE])
            )
            page = [_line(db, row) for row in rows]
        yield from page


def _line(db: Connection, row: LearningRow) -> Data:
    line = learning_queries.portable(db, row)
    return dict(without_nulls(line | {"evidence": _pieces(line["evidence"])}))


def _pieces(text: str | None) -> str | list[str] | None:
    limit = fields.MAX_BYTES["evidence"]
    if not text or len(text.encode()) <= limit:
        return text
    return [
        paragraph[start : start + step]
        for paragraph in evidence.paragraphs(text)
        for step in [limit if len(paragraph.encode()) <= limit else _PIECE]
        for start in range(0, len(paragraph), step)
    ]


def show_learning(core: Core, id: str) -> LearningDetail:
    """One learning with its evidence, its sessions and where each came from."""
    with core.read() as db:
        return detail(db, id)
