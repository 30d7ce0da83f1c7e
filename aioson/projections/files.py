"""What was last seen on the disk of each tree, and the changes intended there.

A tree is the main checkout, named by the empty string, or a linked git worktree.
"""

from sqlite3 import Connection

import orjson

from aioson.events import names
from aioson.events.event import Data, Event
from aioson.projections import documents
from aioson.projections.batch import Batch

MAIN = ""

Row = tuple[str, str, str, str | None]  # path, type, slug, digest


def _tree(event: Event) -> str:
    return str(event.data.get("worktree", MAIN))


def _put(db: Connection, event: Event, path: str, digest: str | None) -> None:
    db.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " slug = excluded.slug, digest = excluded.digest",
        (_tree(event), path, *event.target, digest, "/_archived/" in path, event.sequence),
    )


def _remove(db: Connection, event: Event, path: str) -> None:
    db.execute("DELETE FROM files WHERE tree = ? AND path = ?", (_tree(event), path))


def on_version(batch: Batch, event: Event) -> None:
    _put(batch.db, event, event.data["path"], event.data.get("digest"))
    documents.add(batch.db, event)
    documents.prune(batch.db, *event.target)


def on_move(batch: Batch, event: Event) -> None:
    data = event.data
    dest = data["path"] if event.type == names.FILE_MOVED else data.get("dest")
    source = data.get("source", "")
    if moved := recorded_at(batch.db, _tree(event), source):
        _remove(batch.db, event, source)
        if dest:
            _put(batch.db, event, dest, moved[1])
    if event.type == names.FILE_MOVED and "/_archived/" in data["path"]:  # a folder was renamed
        batch.db.execute(
            "INSERT OR IGNORE INTO archive_copies"
            " SELECT ?, slug, sequence, index_json FROM archive_copies WHERE path = ?",
            (dest, source),
        )
    if dest and event.type == names.ARCHIVED:
        index = orjson.dumps(data.get("index"), option=orjson.OPT_SORT_KEYS).decode()
        batch.db.execute(
            "REPLACE INTO archive_copies VALUES (?, ?, ?, ?)",
            (dest, event.target[1], event.sequence, index),
        )


def on_removed(batch: Batch, event: Event) -> None:
    _remove(batch.db, event, event.data["path"])
    documents.prune(batch.db, *event.target)


def on_intended(batch: Batch, event: Event) -> None:
    batch.db.execute("INSERT INTO intents VALUES (?, ?)", (event.sequence, _tree(event)))


def on_settled(batch: Batch, event: Event) -> None:
    batch.db.execute("DELETE FROM intents WHERE sequence = ?", (event.data.get("intent"),))


def on_scanned(batch: Batch, event: Event) -> None:
    batch.db.execute("REPLACE INTO trees VALUES (?, ?)", (_tree(event), event.time))


def on_joined(batch: Batch, event: Event) -> None:
    batch.db.execute(
        "INSERT OR IGNORE INTO files SELECT ?, path, type, slug, digest, archived, since"
        " FROM files WHERE tree = ?",
        (_tree(event), event.data["basis"]),
    )


def on_tree_removed(batch: Batch, event: Event) -> None:
    db, tree = batch.db, (_tree(event),)
    targets = db.execute("SELECT DISTINCT type, slug FROM files WHERE tree = ?", tree).fetchall()
    for table in ("files", "trees", "intents"):
        db.execute(f"DELETE FROM {table} WHERE tree = ?", tree)
    for target in targets:
        documents.prune(db, *target)


def recorded(db: Connection, tree: str, type: str, slug: str | None = None) -> list[Row]:
    query = "SELECT path, type, slug, digest FROM files WHERE +tree = ? AND type = ?"
    if slug is None:
        return db.execute(query, (tree, type)).fetchall()
    return db.execute(f"{query} AND slug = ?", (tree, type, slug)).fetchall()


def recorded_at(db: Connection, tree: str, path: str) -> tuple[str, str | None] | None:
    """The slug and digest at this path."""
    row: tuple[str, str | None] | None = db.execute(
        "SELECT slug, digest FROM files WHERE tree = ? AND path = ?", (tree, path)
    ).fetchone()
    return row


def logged_copy(db: Connection, path: str) -> tuple[str, int, Data | None] | None:
    """The slug, sequence and brain index entries of the archive that wrote this path."""
    row = db.execute(
        "SELECT slug, sequence, index_json FROM archive_copies WHERE path = ?", (path,)
    ).fetchone()
    return (row[0], row[1], orjson.loads(row[2])) if row else None


def scans(db: Connection) -> dict[str, str]:
    """When each tree was last fully scanned; the main one comes first."""
    return dict(db.execute("SELECT tree, scanned_at FROM trees ORDER BY tree"))


def open_intents(db: Connection, tree: str) -> list[int]:
    rows = db.execute("SELECT sequence FROM intents WHERE tree = ? ORDER BY sequence", (tree,))
    return [sequence for (sequence,) in rows]
