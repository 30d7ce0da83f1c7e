"""The layout of every projection. Change anything that is folded, and LAYOUT must go up."""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

LAYOUT = 1
SEARCH_INDEX = "search_index"
_SHADOWS = [f"{SEARCH_INDEX}_{name}" for name in ("data", "idx", "content", "docsize", "config")]


class Table(NamedTuple):
    key: str
    columns: str  # `name:int` is an integer; the others are text
    indexes: tuple[str, ...] = ()


TABLES = {
    "execution_events": Table("id", "id:int event_type agent_name message payload_json created_at"),
    "evolution_log": Table(
        "id",
        "id:int event_type target_type target_id start_at end_at reason actor feature_slug"
        " payload_json sequence:int",
        ("target_type target_id",),
    ),
    "project_learnings": Table(
        "id",
        "id:int learning_id type kind title evidence status frequency:int feature_slug promoted_to"
        " created_at updated_at status_before adopted:int changed:int",
        ("learning_id", "status frequency", "changed"),
    ),
    "learning_sessions": Table(
        "learning session", "learning:int session agent feature source time sequence:int"
    ),
    "learning_evidence": Table(
        "learning checksum sequence place",
        "learning:int checksum:int sequence:int place:int text current:int",
    ),
    "learning_titles": Table("title_key learning", "title_key learning:int", ("learning",)),
    "learning_aliases": Table("alias", "alias learning:int"),
    "loads": Table(
        "type slug agent digest",
        "type slug agent digest count:int first_at last_at last_sequence:int last_feature",
    ),
    "missed_searches": Table(
        "query_key surface", "query_key surface query misses:int", ("misses",)
    ),
    "files": Table(
        "tree path",
        "tree path type slug digest archived:int since:int",
        ("type slug tree",),
    ),
    "archive_copies": Table("path", "path slug sequence:int index_json"),
    "trees": Table("tree", "tree scanned_at"),
    "intents": Table("sequence", "sequence:int tree"),
    "rule_titles": Table("title_key slug digest", "title_key slug digest"),
    "documents": Table("id", "id:int type slug digest node title body", ("type slug digest",)),
    "devlogs": Table("path digest", "path digest"),
    "feature_closes": Table("sequence", "sequence:int feature verdict due:int time"),
    "rule_ages": Table("slug", "slug since:int gone:int"),
    "marks": Table("name", "name value"),
}
_COUNT_TABLES = f"SELECT count(*) FROM sqlite_master WHERE name IN {(*TABLES, SEARCH_INDEX)!r}"


def is_current(db: sqlite3.Connection) -> bool:
    (present,) = db.execute(_COUNT_TABLES).fetchone()
    return present == len(TABLES) + 1 and mark(db, "layout") == str(LAYOUT)


def mark(db: sqlite3.Connection, name: str) -> str | None:
    row = db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_mark(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO marks VALUES (?, ?)", (name, str(value)))


def recreate(db: sqlite3.Connection) -> None:
    """Replace every projection with an empty one, inside the caller's transaction."""
    from sqlite_utils import Database

    _drop_search_index(db)
    database = Database(db, execute_plugins=False, recursive_triggers=False)
    for name, layout in TABLES.items():
        columns: dict[str, Any] = {
            column.removesuffix(":int"): int if column.endswith(":int") else str
            for column in layout.columns.split()
        }
        table = database.table(name)
        table.drop(ignore=True)
        key = layout.key.split()
        table.create(columns, pk=key[0] if len(key) == 1 else tuple(key))
        for index in layout.indexes:
            table.create_index(index.split())
    # Not `enable_fts`: it commits, and ties the index to the raw text of one table.
    database.execute(
        f"CREATE VIRTUAL TABLE {SEARCH_INDEX}"
        " USING fts5(title, body, forms, tokenize = \"ascii tokenchars '+#_'\")"
    )
    set_mark(db, "layout", LAYOUT)


def _drop_search_index(db: sqlite3.Connection) -> None:
    try:
        db.execute(f"DROP TABLE IF EXISTS {SEARCH_INDEX}")
    except sqlite3.DatabaseError:
        if not db.in_transaction:
            raise
        forget(db, [SEARCH_INDEX])  # FTS5 must open an index to drop it
    for shadow in _SHADOWS:
        db.execute(f"DROP TABLE IF EXISTS {shadow}")


def forget(
    db: sqlite3.Connection, tables: Iterable[str] = (*TABLES, SEARCH_INDEX, *_SHADOWS)
) -> None:
    """Drop tables that are too damaged for DROP. Only a VACUUM gets their pages back."""
    (version,) = db.execute("PRAGMA schema_version").fetchone()
    db.execute("PRAGMA writable_schema=ON")
    db.executemany("DELETE FROM sqlite_master WHERE tbl_name = ?", [(name,) for name in tables])
    db.execute(f"PRAGMA schema_version={version + 1}")  # tells other connections
    db.execute("PRAGMA writable_schema=RESET")
