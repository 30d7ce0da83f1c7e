"""The FTS5 index. One table holds everything, so that all scores are on one scale.

A row id says what an entry is: an archived learning is below zero, a learning is its own id,
and documents start at DOCUMENTS. So a filter is a range, and never a join that FTS5 must serve.
"""

from collections.abc import Callable
from sqlite3 import Connection
from typing import NamedTuple

from aioson.errors import StoreError
from aioson.projections import learning_queries, rows

DOCUMENTS = 1 << 60

# A learning's evidence is indexed in parts, so that a sighting rewrites only the last one.
_FIRST_PART, _LATER_PART = 1 << 16, 1 << 13  # characters
_ROW_BITS = 28  # the part's number stands above these
LATER_PARTS = 1 << _ROW_BITS

_RANK = "bm25(search_index, 3.0, 0.7, 0.2)"
_ALL_SCORED_UPTO, _SCORED_OF_EACH = 5000, 500
_NEWEST = (
    "SELECT rowid FROM search_index WHERE search_index MATCH ?"
    f" AND rowid > ? AND rowid < {DOCUMENTS} ORDER BY rowid DESC"
)
# The version of a document that this tree shows: the active file, or else the newest copy.
SHOWN = (
    "FROM documents AS d JOIN files AS f ON f.rowid = (SELECT rowid FROM files"
    " WHERE type = d.type AND slug = d.slug AND tree = :tree AND archived <= :archived"
    " ORDER BY archived, since DESC, path DESC LIMIT 1) AND f.digest = d.digest"
)


class Scope(NamedTuple):
    tree: str
    surface: str
    archived: bool


class Entry(NamedTuple):
    type: str
    id: str
    title: str
    body: str
    status: str
    sessions: int | None
    path: str | None


def parts(row: int, start: int, end: int) -> list[tuple[int, int, int]]:
    """The entries that cover this span of a learning's evidence, each with its own span."""
    first, last = (max(0, 1 + (it - _FIRST_PART) // _LATER_PART) for it in (start, end))
    return [(row + (part << _ROW_BITS), *_span(part)) for part in range(first, last + 1)]


def _span(part: int) -> tuple[int, int]:
    end = _FIRST_PART + part * _LATER_PART
    return end - _LATER_PART if part else 0, end


def whole(entry: int) -> int:
    """The learning's row, or the document's entry."""
    return entry if entry >= DOCUMENTS else abs(entry) & ((1 << _ROW_BITS) - 1)


def put(db: Connection, row: int, name: str, title: str, body: str) -> None:
    from aioson.text.terms import index_columns

    db.execute(
        "INSERT INTO search_index (rowid, title, body, forms) VALUES (?, ?, ?, ?)",
        (row, *index_columns(name, title, body)),
    )


def remove(db: Connection, row: int) -> None:
    db.execute("DELETE FROM search_index WHERE rowid = ?", (row,))


def ranked(
    db: Connection, match: str, scope: Scope, limit: int, narrower: Callable[[], list[str]]
) -> list[tuple[int, float]]:
    """The best rows and their scores; lower is better.

    Of very many matches, only the documents are scored, and the newest learnings that match each
    of the `narrower` expressions.
    """
    if not match:
        return []
    first = DOCUMENTS if scope.surface == "rules" else -DOCUMENTS * scope.archived
    visible = (
        f"rowid < {DOCUMENTS}"
        if scope.surface == "learnings"
        else f"(+rowid < {DOCUMENTS} OR EXISTS (SELECT 1 {SHOWN}"
        f" WHERE d.id = search_index.rowid - {DOCUMENTS}"
        " AND (d.type = 'rule' OR :surface = 'all')))"
    )
    among = None
    if db.execute(f"{_NEWEST} LIMIT 1 OFFSET {_ALL_SCORED_UPTO}", (match, first)).fetchone():
        query, most = f"{_NEWEST} LIMIT ?", max(_SCORED_OF_EACH, limit)
        found = (rows.column(db, query, it, first, most) for it in [match, *narrower()])
        among = str([row for some in found for row in some])
        visible += (
            f" AND (+rowid >= {DOCUMENTS} OR +rowid IN (SELECT value FROM json_each(:among)))"
        )
    return db.execute(
        f"SELECT rowid, {_RANK} AS score FROM search_index WHERE search_index MATCH :match"
        f" AND rowid > :first AND {visible} ORDER BY score, rowid LIMIT :limit",
        {**scope._asdict(), "match": match, "first": first, "among": among, "limit": limit},
    ).fetchall()


def columns(db: Connection, row: int, scope: Scope) -> tuple[str, str, str] | None:
    """The terms of a row's title, body and forms, unless it is a document that is not shown."""
    found: tuple[str, str, str] | None = db.execute(
        "SELECT title, body, forms FROM search_index WHERE rowid = :row AND"
        f" (:row < {DOCUMENTS} OR EXISTS (SELECT 1 {SHOWN} WHERE d.id = :row - {DOCUMENTS}))",
        {**scope._asdict(), "row": row},
    ).fetchone()
    return found


def entry(db: Connection, row: int, scope: Scope) -> Entry:
    query = (
        "SELECT 'learning', learning_id, title, '', status, frequency, promoted_to"
        " FROM project_learnings WHERE id = :row"
        if row < DOCUMENTS
        else "SELECT d.type, d.slug || coalesce('/' || node, ''), title, body,"
        f" iif(f.archived, 'archived', 'active'), NULL, path {SHOWN}"
        f" WHERE d.id = :row - {DOCUMENTS}"
    )
    found = db.execute(query, {**scope._asdict(), "row": whole(row)}).fetchone()
    if not found:
        raise StoreError(
            "store_damaged", "the search index is damaged; run `aioson events:rebuild`"
        )
    if row >= DOCUMENTS:
        return Entry._make(found)
    body = learning_queries.evidence_of(db, whole(row), *_span(abs(row) >> _ROW_BITS))
    return Entry._make(found)._replace(body=body or "")
