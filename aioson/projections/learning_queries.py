"""Reads of `project_learnings` and the tables beside it."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple
from zlib import crc32

from aioson.events import catalog
from aioson.events.catalog import Ref, Sighting, Stamp
from aioson.events.event import Data, without_nulls
from aioson.projections import rows
from aioson.text import evidence, fields


class LearningRow(NamedTuple):
    row: int
    id: str
    type: str
    kind: str | None
    title: str
    status: str
    sessions: int
    feature: str | None
    promoted_to: str | None
    created_at: str
    updated_at: str
    status_before: str
    adopted: bool
    clock: int
    changed: int
    evidence_size: int
    founder: str
    flag: str | None
    provisional: bool

    @property
    def ref(self) -> Ref:
        return {"id": self.id, "founder": self.founder}


class SessionRow(NamedTuple):
    session: str
    agent: str | None
    feature: str | None
    source: str | None
    time: str
    person: str | None
    wording: str | None
    voice: str


_UNRULED = ("active", "for_review")
_RENAMED = {"row": "id", "id": "learning_id", "sessions": "frequency", "feature": "feature_slug"}
_COLUMNS = ", ".join(_RENAMED.get(field, field) for field in LearningRow._fields)


def _select(db: Connection, clause: str, *values: object) -> Iterator[LearningRow]:
    query = f"SELECT {_COLUMNS} FROM project_learnings {clause}"
    return map(LearningRow._make, db.execute(query, values))


def by_id(db: Connection, learning_id: str) -> LearningRow | None:
    """The id of a learning that was merged names the one that it was merged into."""
    alias = "SELECT learning FROM learning_aliases WHERE alias = ?"
    clause = f"WHERE learning_id = ? OR id = ({alias})"
    return next(_select(db, clause, learning_id, learning_id), None)


def by_title(db: Connection, title_key: str, *, archived: bool = False) -> LearningRow | None:
    """The oldest learning with this title; one that is archived only if asked for, or alone."""
    clause = (
        "WHERE id IN (SELECT learning FROM learning_titles WHERE title_key = ?)"
        " ORDER BY (status = 'archived') != ?, id LIMIT 1"
    )
    return next(_select(db, clause, title_key, archived), None)


def by_row(db: Connection, row: int) -> LearningRow | None:
    return next(_select(db, "WHERE id = ?", row), None)


def by_founder(db: Connection, founder: str) -> LearningRow | None:
    clause = "WHERE id = (SELECT learning FROM learning_founders WHERE founder = ?)"
    return next(_select(db, clause, founder), None)


def stamp(db: Connection, type: str, id: str, into: str | None) -> Stamp:
    """What puts a new event after all that this clone has seen of the learnings that it names."""
    own, other = by_id(db, id), by_id(db, into) if into else None
    if not own:
        return {"clock": 1} if type == catalog.LEARNING_ADDED else {}
    made: Stamp = {"clock": min(max(own.clock, other.clock if other else 0) + 1, catalog.MAX_CLOCK)}
    if own.id == id or type in (catalog.LEARNING_ADDED, catalog.LEARNING_SEEN):
        made["founder"] = own.founder
    if other:
        made["into_founder"] = other.founder
    return made


def waiting(db: Connection) -> Iterator[LearningRow]:
    """The best-confirmed first."""
    return _select(db, "WHERE status = 'for_review' ORDER BY frequency DESC, updated_at DESC")


def by_rule(db: Connection, path: str) -> LearningRow | None:
    return next(
        _select(db, "WHERE +status = 'promoted' AND promoted_to = ? ORDER BY id", path), None
    )


def ids_around(db: Connection, id: str) -> list[str]:
    """The neighbours of a mistyped id in the alphabet: in a small memory, all ids."""
    query = (
        "SELECT learning_id FROM project_learnings WHERE learning_id {} ? ORDER BY 1 {} LIMIT 500"
    )
    return rows.column(db, query.format("<", "DESC"), id) + rows.column(
        db, query.format(">", ""), id
    )


def filtered(
    db: Connection, status: str | None = None, type: str | None = None, feature: str | None = None
) -> Iterator[LearningRow]:
    conditions = {
        "status = ?": status,
        "type = ?": type,
        "? IN (SELECT feature_slug UNION SELECT feature FROM learning_sessions"
        " WHERE learning = project_learnings.id)": feature,
    }
    given = {condition: value for condition, value in conditions.items() if value}
    return _select(db, f"WHERE {' AND '.join(given) or 1} ORDER BY id", *given.values())


def at_threshold(db: Connection, sessions: int) -> list[str]:
    """The ids of learnings with this many sessions that a close must weigh, oldest first."""
    found = db.execute(
        f"SELECT id, learning_id FROM project_learnings WHERE status IN {_UNRULED!r}"
        " AND frequency >= ? AND (status = 'active' OR provisional)",
        (sessions,),
    )
    return [id for _, id in sorted(found)]


def changed_since(db: Connection, after: int, limit: int) -> list[int]:
    """The rows of learnings that are not archived, most recently changed first."""
    query = "SELECT id FROM project_learnings WHERE changed > ? AND +status != 'archived'"
    return rows.column(db, f"{query} ORDER BY changed DESC LIMIT ?", after, limit)


def promotions(db: Connection) -> list[tuple[str, str | None, int]]:
    """(id, rule path, sequence of the promotion) of each promoted learning."""
    return db.execute(
        "SELECT learning_id, promoted_to, coalesce((SELECT max(sequence) FROM evolution_log"
        " WHERE target_type = 'learning' AND target_id = learning_id"
        " AND event_type IN ('promoted', 'created')), 0)"
        " FROM project_learnings WHERE status = 'promoted'"
    ).fetchall()


def sessions(db: Connection, row: int, limit: int = -1) -> list[SessionRow]:
    """In the order in which they came."""
    query = f"SELECT {', '.join(SessionRow._fields)} FROM learning_sessions WHERE learning = ?"
    found = db.execute(f"{query} ORDER BY time, session LIMIT ?", (row, limit))
    return list(map(SessionRow._make, found))


def count_distinct(db: Connection, column: str, learnings: list[int], enough: int) -> int:
    """How many sessions or voices these learnings have between them, up to `enough`."""
    query = (
        f"SELECT count(*) FROM (SELECT DISTINCT {column} FROM learning_sessions"
        " WHERE learning IN (SELECT value FROM json_each(?)) LIMIT ?)"
    )
    return int(rows.column(db, query, str(learnings), enough)[0])


def has_session(db: Connection, row: int, session: str) -> tuple[str | None] | None:
    """The feature of that session, if the learning has it."""
    query = "SELECT feature FROM learning_sessions WHERE learning = ? AND session = ?"
    found: tuple[str | None] | None = db.execute(query, (row, session)).fetchone()
    return found


def titled_with(db: Connection, part: str, source: str) -> list[LearningRow]:
    """Learnings from this source whose title holds `part`."""
    clause = (
        "WHERE id IN (SELECT learning FROM learning_sessions WHERE source = ?) AND instr(title, ?)"
    )
    return list(_select(db, clause, source, part))


def has_paragraph(db: Connection, row: int, text: str) -> bool:
    """Whether the learning has ever had this paragraph of evidence."""
    query = "SELECT 1 FROM learning_evidence WHERE learning = ? AND checksum = ? AND text = ?"
    return bool(db.execute(query, (row, crc32(text.encode()), text)).fetchone())


def evidence_of(db: Connection, row: int, start: int = 0, end: int = 1 << 62) -> str | None:
    """All of it, or the paragraphs that begin in this span of characters."""
    query = "SELECT text FROM learning_evidence WHERE learning = ? AND start >= ? AND start < ?"
    return evidence.joined(rows.column(db, f"{query} ORDER BY start", row, start, end))


def anchors(db: Connection, row: int) -> list[str]:
    """The files that were given for the learning, or that its text named and that were there."""
    query = "SELECT path FROM learning_anchors WHERE learning = ? AND is_known ORDER BY 1"
    return rows.column(db, query, row)


def known_anchors(db: Connection) -> list[tuple[str, str]]:
    """(path, id) for each learning that is not archived."""
    return db.execute(
        "SELECT path, learning_id FROM learning_anchors CROSS JOIN project_learnings"
        " ON id = learning WHERE is_known AND status != 'archived' ORDER BY path, id"
    ).fetchall()


def leading(db: Connection, order: str, limit: int) -> list[LearningRow]:
    """Of each status that has no rule, the first by `frequency` or by `updated_at`."""
    by = "frequency DESC, updated_at DESC" if order == "frequency" else "updated_at DESC"
    clause = f"WHERE status = ? ORDER BY {by} LIMIT ?"
    return [row for status in _UNRULED for row in _select(db, clause, status, limit)]


def count_unruled(db: Connection) -> int:
    """By subtraction, since SQLite counts a whole table without reading its rows."""
    every = "SELECT count(*) FROM project_learnings"
    query = f"SELECT ({every}) - ({every} WHERE status IN ('promoted', 'archived'))"
    return int(rows.column(db, query)[0])


def aliases(db: Connection, row: int) -> list[str]:
    return rows.column(db, "SELECT alias FROM learning_aliases WHERE learning = ? ORDER BY 1", row)


def portable(db: Connection, learning: LearningRow) -> Data:
    """All that another project needs to know of a learning, by the keys of `learning:add`."""
    from aioson.text.titles import title_key

    query = "SELECT title_key FROM learning_titles WHERE learning = ? AND title_key NOT IN ('', ?)"
    former = rows.column(db, f"{query} ORDER BY 1", learning.row, title_key(learning.title))
    seen = [
        Sighting(
            session=it.session,
            agent=it.agent,
            feature=it.feature,
            source=it.source,
            voice=it.voice if it.voice != it.session else None,
        )
        for it in sessions(db, learning.row)
    ]
    keys = ("id", "title", "type", "kind", "status", "feature", "promoted_to")
    return {key: getattr(learning, key) for key in keys} | {
        "titles": [key[: fields.MAX_CHARACTERS["title"]] for key in former] or None,
        "evidence": evidence_of(db, learning.row),
        "files": anchors(db, learning.row) or None,
        "sessions": without_nulls(seen),
    }


def has_title(db: Connection, row: int, title_key: str) -> bool:
    query = "SELECT 1 FROM learning_titles WHERE title_key = ? AND learning = ?"
    return bool(db.execute(query, (title_key, row)).fetchone())


def statuses(db: Connection, status: str | None) -> Iterator[tuple[str, str]]:
    """(id, status) of every learning, or of those with this status, by id."""
    where, values = ("WHERE status = ?", (status,)) if status else ("", ())
    return db.execute(
        f"SELECT learning_id, status FROM project_learnings {where} ORDER BY 1", values
    )
