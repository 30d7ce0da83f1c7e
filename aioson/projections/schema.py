"""The layout of every projection. Change anything that is folded, and LAYOUT must go up."""

import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from aioson.projections import rows

LAYOUT = 3
SEARCH_INDEX = "search_index"


class Table(NamedTuple):
    columns: dict[str, Any]
    key: tuple[str, ...]
    indexes: Sequence[tuple[str, ...]] = ()


TABLES = {
    "execution_events": Table(
        {"id": int, "event_type": str, "agent_name": str, "message": str, "payload_json": str,
         "created_at": str},
        key=("id",),
    ),
    "evolution_log": Table(
        {"id": int, "event_type": str, "target_type": str, "target_id": str, "start_at": str,
         "end_at": str, "reason": str, "actor": str, "feature_slug": str, "payload_json": str,
         "sequence": int, "event": str, "place": int},
        key=("id",),
        indexes=[("target_type", "target_id", "place")],
    ),
    "project_learnings": Table(
        {"id": int, "learning_id": str, "type": str, "kind": str, "title": str, "evidence": str,
         "status": str, "frequency": int, "feature_slug": str, "promoted_to": str,
         "created_at": str, "updated_at": str, "status_before": str, "adopted": int,
         "changed": int, "clock": int, "evidence_size": int, "founder": str, "flag": str,
         "provisional": int},
        key=("id",),
        indexes=[("learning_id",), ("status", "frequency", "updated_at"),
                 ("status", "updated_at"), ("changed",), ("promoted_to",)],
    ),
    "learning_sessions": Table(
        {"learning": int, "session": str, "agent": str, "feature": str, "source": str,
         "time": str, "sequence": int, "voice": str, "person": str, "wording": str},
        key=("learning", "session"),
    ),
    "learning_founders": Table(
        {"founder": str, "learning": int},
        key=("founder",),
        indexes=[("learning",)],
    ),
    "disputes": Table(
        {"sequence": int, "id": str, "target": str, "reason": str, "actor": str, "person": str,
         "session": str, "time": str, "replacement": str},
        key=("sequence",),
        indexes=[("target",)],
    ),
    "settlements": Table({"dispute": str, "sequence": int}, key=("dispute", "sequence")),
    "reviews": Table(
        {"target": str, "sequence": int, "time": str, "sessions": int},
        key=("target", "sequence"),
    ),
    "groups": Table(
        {"sequence": int, "id": str, "time": str, "founders": str},
        key=("sequence",),
        indexes=[("time", "id")],
    ),
    "apart": Table({"founder": str, "sequence": int}, key=("founder", "sequence")),
    "automatic_rules": Table({"sequence": int, "slug": str, "time": str}, key=("sequence",)),
    "learning_evidence": Table(
        {"learning": int, "checksum": int, "sequence": int, "place": int, "text": str,
         "start": int},
        key=("learning", "checksum", "sequence", "place"),
        indexes=[("learning", "start")],
    ),
    "learning_titles": Table(
        {"title_key": str, "learning": int},
        key=("title_key", "learning"),
        indexes=[("learning",)],
    ),
    "learning_aliases": Table(
        {"alias": str, "learning": int},
        key=("alias",),
        indexes=[("learning",)],
    ),
    "loads": Table(
        {"type": str, "slug": str, "agent": str, "digest": str, "count": int, "first_at": str,
         "last_at": str, "last_sequence": int, "last_feature": str},
        key=("type", "slug", "agent", "digest"),
    ),
    "missed_searches": Table(
        {"query_key": str, "surface": str, "query": str, "misses": int},
        key=("query_key", "surface"),
        indexes=[("misses",)],
    ),
    "files": Table(
        {"tree": str, "path": str, "type": str, "slug": str, "digest": str, "archived": int,
         "since": int},
        key=("tree", "path"),
        indexes=[("type", "slug", "tree")],
    ),
    "archive_copies": Table(
        {"path": str, "tree": str, "slug": str, "sequence": int, "index_json": str},
        key=("path", "tree"),
    ),
    "trees": Table(
        {"tree": str, "scanned_at": str, "born": str},
        key=("tree",),
    ),
    "intents": Table(
        {"sequence": int, "tree": str},
        key=("sequence",),
    ),
    "rule_titles": Table(
        {"title_key": str, "slug": str, "digest": str},
        key=("title_key", "slug", "digest"),
    ),
    "documents": Table(
        {"id": int, "type": str, "slug": str, "digest": str, "node": str, "title": str,
         "body": str},
        key=("id",),
        indexes=[("type", "slug", "digest")],
    ),
    "learning_anchors": Table(
        {"path": str, "learning": int, "is_known": int},
        key=("path", "learning"),
        indexes=[("learning",)],
    ),
    "routes": Table(
        {"document": int, "slug": str, "digest": str, "always": int, "priority": int,
         "agents": str, "excluded": str, "summary": str},
        key=("document",),
        indexes=[("slug",)],
    ),
    "route_globs": Table({"document": int, "glob": str, "loose": str}, key=("document", "glob")),
    "route_phrases": Table(
        {"document": int, "phrase": str, "first": str},
        key=("document", "phrase"),
        indexes=[("first",)],
    ),
    "sessions": Table(
        {"session": str, "agent": str, "first_at": str, "last_at": str, "sequence": int,
         "deliveries": int, "loads": int, "searches": int, "lessons": int, "instructions": int},
        key=("session",),
        indexes=[("sequence",)],
    ),
    "session_events": Table({"session": str, "sequence": int}, key=("session", "sequence")),
    "told": Table(
        {"session": str, "subagent": str, "target": str, "listed": int, "version": str},
        key=("session", "subagent", "target", "listed"),
    ),
    "devlogs": Table(
        {"path": str, "digest": str, "sequence": int},
        key=("path", "digest", "sequence"),
    ),
    "feature_closes": Table(
        {"sequence": int, "feature": str, "verdict": str, "due": int, "time": str},
        key=("sequence",),
    ),
    "rule_ages": Table(
        {"slug": str, "since": int, "since_at": str, "gone": int},
        key=("slug",),
    ),
    "marks": Table(
        {"name": str, "value": str},
        key=("name",),
    ),
    "learning_links": Table(
        {"link": str, "id": str},
        key=("link", "id"),
        indexes=[("id",)],
    ),
    "shared_events": Table(
        {"sequence": int, "id": str, "hash": str, "digest": str, "spans": int, "redacted_here": int,
         "ours": int, "in_force": int, "lasting": int, "agreed": int, "due": int, "type": str,
         "source": str, "person": str, "time": str, "reverted": int},
        key=("sequence",),
        indexes=[("id",), ("due",), ("spans",)],
    ),
    "redacted_lines": Table(
        {"id": str, "digest": str, "sequence": int}, key=("id", "digest", "sequence")
    ),
    "team_loads": Table(
        {"target": str, "sequence": int, "source": str, "person": str, "count": int,
         "last_at": str},
        key=("target", "sequence"),
    ),
    "team_moves": Table(
        {"target": str, "sequence": int, "id": str, "what": str, "dest": str, "time": str,
         "act_json": str},
        key=("target", "sequence"),
    ),
}  # fmt: skip
# What was last seen of the disk. It is not in the log, and is read again when it is lost.
CACHES = {
    "glances": Table({"tree": str, "stamp": str}, key=("tree",)),
    "team_folders": Table({"path": str, "stamp": int}, key=("path",)),
    "team_files": Table(
        {"folder": str, "name": str, "digest": str, "problem": str, "stamp": int},
        key=("folder", "name"),
        indexes=[("name",), ("digest",), ("problem",)],
    ),
    "team_lines": Table(
        {"file": str, "id": str, "hash": str, "digest": str},
        key=("file", "id", "hash", "digest"),
        indexes=[("id",)],
    ),
}  # fmt: skip
_COUNT_TABLES = (
    f"SELECT count(*) FROM sqlite_master WHERE name IN {(*TABLES, *CACHES, SEARCH_INDEX)!r}"
)


def is_current(db: sqlite3.Connection) -> bool:
    (present,) = db.execute(_COUNT_TABLES).fetchone()
    return present == len(TABLES) + len(CACHES) + 1 and mark(db, "layout") == str(LAYOUT)


def mark(db: sqlite3.Connection, name: str) -> str | None:
    row = db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_mark(db: sqlite3.Connection, name: str, value: object) -> None:
    rows.replace(db, "marks", name=name, value=str(value))


def recreate(db: sqlite3.Connection, *, keep_caches: bool = False) -> None:
    """Replace every projection with an empty one, inside the caller's transaction."""
    from sqlite_utils import Database

    database = Database(db, execute_plugins=False, recursive_triggers=False)
    database.table(SEARCH_INDEX).drop(ignore=True)
    for name, (columns, key, indexes) in (TABLES | CACHES).items():
        table = database.table(name)
        if name in CACHES and keep_caches:
            continue
        table.drop(ignore=True)
        table.create(columns, pk=key[0] if len(key) == 1 else key)
        for index in indexes:
            table.create_index(index)
    # Not `enable_fts`: it commits, and ties the index to the raw text of one table.
    database.execute(
        f"CREATE VIRTUAL TABLE {SEARCH_INDEX}"
        " USING fts5(title, body, forms, tokenize = \"ascii tokenchars '+#_'\")"
    )
    set_mark(db, "layout", LAYOUT)
