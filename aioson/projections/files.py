"""What was last seen on the disk of each tree, and the changes intended there.

A tree is the main checkout, named by the empty string, or a linked git worktree.
"""

from collections.abc import Mapping
from sqlite3 import Connection

import orjson

from aioson.events import catalog
from aioson.events.catalog import (
    Found,
    FoundMoved,
    Intent,
    Join,
    Move,
    Place,
    Scan,
    Version,
    Worktree,
)
from aioson.events.event import Event
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.text.index_entries import IndexEntries
from aioson.text.targets import File, is_archived

MAIN = ""


def _tree(event: Event[Place]) -> str:
    return event.data.get("worktree") or MAIN


def _forget_glance(db: Connection, event: Event[Place]) -> None:
    """An import changes the record and not the disk."""
    db.execute("DELETE FROM glances WHERE tree = ?", (_tree(event),))


def _put(db: Connection, event: Event[Place], path: str, digest: str | None) -> None:
    _forget_glance(db, event)
    columns = ("tree", "path", "type", "slug", "digest", "archived", "since")
    db.execute(
        f"{rows.insertion('files', columns)} ON CONFLICT DO UPDATE"
        " SET slug = excluded.slug, digest = excluded.digest",
        (_tree(event), path, *event.target, digest, is_archived(path), event.sequence),
    )


def _remove(db: Connection, event: Event[Place], path: str) -> None:
    _forget_glance(db, event)
    db.execute("DELETE FROM files WHERE tree = ? AND path = ?", (_tree(event), path))


def _move(db: Connection, event: Event[Place], source: str, dest: str | None) -> None:
    if moved := recorded_at(db, _tree(event), source):
        _remove(db, event, source)
        if dest:
            _put(db, event, dest, moved[1])


@on(catalog.FILE_ADDED, catalog.FILE_EDITED)
def on_version(batch: Batch, event: Event[Version]) -> None:
    _put(batch.db, event, event.data["path"], event.data["digest"])


@on(catalog.FILE_PRESUMED)
def on_presumed(batch: Batch, event: Event[Found]) -> None:
    _put(batch.db, event, event.data["path"], None)


@on(catalog.ARCHIVED, catalog.RESTORED)
def on_moved(batch: Batch, event: Event[Move]) -> None:
    _move(batch.db, event, event.data.get("source") or "", event.data.get("dest"))


@on(catalog.ARCHIVED)
def on_archived(batch: Batch, event: Event[Move]) -> None:
    if dest := event.data.get("dest"):
        rows.replace(
            batch.db,
            "archive_copies",
            path=dest,
            tree=_tree(event),
            slug=event.target[1],
            sequence=event.sequence,
            index_json=orjson.dumps(event.data.get("index"), option=orjson.OPT_SORT_KEYS).decode(),
        )


@on(catalog.FILE_MOVED)
def on_found_moved(batch: Batch, event: Event[FoundMoved]) -> None:
    source, dest = event.data["source"], event.data["path"]
    _move(batch.db, event, source, dest)
    if is_archived(dest):  # a folder was renamed
        batch.db.execute(
            "INSERT OR IGNORE INTO archive_copies (path, tree, slug, sequence, index_json)"
            " SELECT ?, tree, slug, sequence, index_json FROM archive_copies WHERE path = ?",
            (dest, source),
        )


@on(catalog.FILE_REMOVED)
def on_removed(batch: Batch, event: Event[Found]) -> None:
    _remove(batch.db, event, event.data["path"])


@on(catalog.CHANGE_INTENDED)
def on_intended(batch: Batch, event: Event[Intent]) -> None:
    rows.insert(batch.db, "intents", sequence=event.sequence, tree=_tree(event))


@on(
    catalog.CHANGE_ABANDONED,
    catalog.ARCHIVED,
    catalog.RESTORED,
    catalog.LEARNING_PROMOTED,
    catalog.FEATURE_CLOSED,
)
def on_settled(batch: Batch, event: Event[Mapping[str, object]]) -> None:
    batch.db.execute("DELETE FROM intents WHERE sequence = ?", (event.data.get("intent"),))


@on(catalog.TREE_SCANNED)
def on_scanned(batch: Batch, event: Event[Scan]) -> None:
    rows.replace(
        batch.db, "trees", tree=_tree(event), scanned_at=event.time, born=event.data.get("born")
    )


@on(catalog.TREE_JOINED)
def on_joined(batch: Batch, event: Event[Join]) -> None:
    batch.db.execute(
        "INSERT OR IGNORE INTO files (tree, path, type, slug, digest, archived, since)"
        " SELECT ?, path, type, slug, digest, archived, since FROM files WHERE tree = ?",
        (_tree(event), event.data["basis"]),
    )


@on(catalog.TREE_REMOVED)
def on_tree_removed(batch: Batch, event: Event[Worktree]) -> None:
    db, tree = batch.db, (event.data["worktree"],)
    for table in ("files", "trees", "intents", "glances"):
        db.execute(f"DELETE FROM {table} WHERE tree = ?", tree)


def recorded(db: Connection, tree: str, type: str, slug: str | None = None) -> list[File]:
    query = "SELECT path, type, slug, digest FROM files WHERE +tree = ? AND type = ?"
    if slug is None:
        return list(map(File._make, db.execute(query, (tree, type))))
    return list(map(File._make, db.execute(f"{query} AND slug = ?", (tree, type, slug))))


def slugs(db: Connection, tree: str, type: str) -> list[str]:
    return rows.column(db, "SELECT slug FROM files WHERE +tree = ? AND type = ?", tree, type)


def recorded_at(db: Connection, tree: str, path: str) -> tuple[str, str | None] | None:
    """The slug and digest at this path."""
    row: tuple[str, str | None] | None = db.execute(
        "SELECT slug, digest FROM files WHERE tree = ? AND path = ?", (tree, path)
    ).fetchone()
    return row


def logged_copy(
    db: Connection, tree: str, path: str
) -> tuple[str, int, IndexEntries | None] | None:
    """The slug, sequence and brain index entries of the archive that wrote this path.

    Two trees can each write it, and a merge brings a copy that another tree wrote.
    """
    row = db.execute(
        "SELECT slug, sequence, index_json FROM archive_copies WHERE path = ?"
        " ORDER BY tree != ?, sequence DESC",
        (path, tree),
    ).fetchone()
    return (row[0], row[1], orjson.loads(row[2])) if row else None


def scans(db: Connection) -> dict[str, str]:
    """When each tree was last fully scanned; the main one comes first."""
    return dict(db.execute("SELECT tree, scanned_at FROM trees ORDER BY tree"))


def knows(db: Connection, tree: str, born: str | None) -> bool:
    """Whether this very tree was scanned, and not an earlier one of its name."""
    query = "SELECT 1 FROM trees WHERE tree = ? AND coalesce(born, ?) IS ?"
    return bool(db.execute(query, (tree, born, born)).fetchone())


def open_intents(db: Connection, tree: str) -> list[int]:
    return rows.column(db, "SELECT sequence FROM intents WHERE tree = ? ORDER BY 1", tree)
