"""The FTS5 index. One table holds everything, so that all scores are on one scale.

A row id says what an entry is: an archived learning is below zero, a learning is its own id,
and documents start at DOCUMENTS. So a filter is a range, and never a join that FTS5 must serve.
"""

from sqlite3 import Connection
from typing import NamedTuple

from aioson.errors import StoreError

DOCUMENTS = 1 << 40

_RANK = "bm25(search_index, 3.0, 0.7, 0.2)"
# The version of a document that this tree shows: the active file, or else the newest copy.
_SHOWN = (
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


def put(db: Connection, row: int, name: str, title: str, body: str) -> None:
    from aioson.text.terms import index_columns

    db.execute(
        "INSERT INTO search_index (rowid, title, body, forms) VALUES (?, ?, ?, ?)",
        (row, *index_columns(name, title, body)),
    )


def remove(db: Connection, row: int) -> None:
    db.execute("DELETE FROM search_index WHERE rowid = ?", (row,))


def ranked(db: Connection, match: str, scope: Scope, limit: int) -> list[tuple[int, float]]:
    """The best rows and their scores; lower is better."""
    if not match:
        return []
    first = DOCUMENTS if scope.surface == "rules" else -DOCUMENTS * scope.archived
    visible = (
        f"rowid < {DOCUMENTS}"
        if scope.surface == "learnings"
        else f"(+rowid < {DOCUMENTS} OR EXISTS (SELECT 1 {_SHOWN}"
        f" WHERE d.id = search_index.rowid - {DOCUMENTS}"
        " AND (d.type = 'rule' OR :surface = 'all')))"
    )
    return db.execute(
        f"SELECT rowid, {_RANK} AS score FROM search_index WHERE search_index MATCH :match"
        f" AND rowid > :first AND {visible} ORDER BY score, rowid LIMIT :limit",
        {**scope._asdict(), "match": match, "first": first, "limit": limit},
    ).fetchall()


def learnings_matching(db: Connection, match: str, limit: int) -> list[int]:
    """Some learnings that match and are not archived, newest first and unranked."""
    rows = db.execute(
        "SELECT rowid FROM search_index WHERE search_index MATCH ?"
        f" AND rowid > 0 AND rowid < {DOCUMENTS} ORDER BY rowid DESC LIMIT ?",
        (match, limit),
    )
    return [row for (row,) in rows]


def entry(db: Connection, row: int, scope: Scope) -> Entry:
    query = (
        "SELECT 'learning', learning_id, title, coalesce(evidence, ''), status, frequency,"
        " promoted_to FROM project_learnings WHERE id = abs(:row)"
        if row < DOCUMENTS
        else "SELECT d.type, d.slug || coalesce('/' || node, ''), title, body,"
        f" iif(f.archived, 'archived', 'active'), NULL, path {_SHOWN}"
        f" WHERE d.id = :row - {DOCUMENTS}"
    )
    found = db.execute(query, {**scope._asdict(), "row": row}).fetchone()
    if not found:
        raise StoreError(
            "store_damaged", "the search index is damaged; run `aioson events:rebuild`"
        )
    return Entry._make(found)
