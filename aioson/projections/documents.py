"""The searchable text of each rule version and brain node that some tree still holds."""

from binascii import a2b_base64
from sqlite3 import Connection

from aioson.events import catalog, log
from aioson.events.catalog import Version
from aioson.events.event import Data, Event
from aioson.projections import (
    files,  # noqa: F401  (its handlers must run before ours)
    routes,
    rows,
    search_index,
)
from aioson.projections.batch import Batch, on
from aioson.text import problems


def content_of(data: Data) -> bytes | None:
    """A file's exact bytes, unless it was over the size limit."""
    if "content" in data:
        return str(data["content"]).encode()
    try:
        return a2b_base64(data["content_base64"])
    except (KeyError, ValueError):
        return None


def content_at(db: Connection, subject: str, digest: str | None) -> bytes | None:
    """One version of a target's file, from the log."""
    versions = (it.data for it in log.about(db, subject) if it.data.get("digest") == digest)
    return next((content for content in map(content_of, versions) if content is not None), None)


@on(catalog.FILE_ADDED, catalog.FILE_EDITED)
def on_version(batch: Batch, event: Event[Version]) -> None:
    _add(batch.db, event)
    _prune(batch.db, *event.target)


@on(catalog.FILE_REMOVED)
def on_removed(batch: Batch, event: Event) -> None:
    _prune(batch.db, *event.target)


@on(catalog.TREE_REMOVED)
def on_tree_removed(batch: Batch, event: Event) -> None:
    for target in batch.db.execute("SELECT DISTINCT type, slug FROM documents").fetchall():
        _prune(batch.db, *target)


def _add(db: Connection, event: Event[Version]) -> None:
    type, slug = event.target
    content = content_of(event.fields) if type != "learning" else None
    version = (type, slug, digest := event.data["digest"])
    known = "SELECT 1 FROM documents WHERE type = ? AND slug = ? AND digest = ?"
    if content is None or db.execute(known, version).fetchone() or problems.in_file(content):
        return
    from aioson.text.brains import nodes
    from aioson.text.titles import title_key

    text, titles = content.decode("utf-8-sig"), event.data.get("titles", [])
    for title in titles:
        rows.insert_new(db, "rule_titles", title_key=title_key(title), slug=slug, digest=digest)
    whole = (None, titles[0] if titles else slug, text)
    for node, title, body in [whole] if type == "rule" else nodes(text):
        row = rows.insert(
            db, "documents", type=type, slug=slug, digest=digest, node=node, title=title, body=body
        )
        if type == "rule":
            routes.add(db, row, slug, digest, text)
        search_index.put(db, search_index.DOCUMENTS + row, f"{slug} {node or ''}", title, body)


def _prune(db: Connection, type: str, slug: str) -> None:
    unused = db.execute(
        "SELECT id FROM documents AS d WHERE type = ? AND slug = ? AND NOT EXISTS"
        " (SELECT 1 FROM files WHERE type = d.type AND slug = d.slug AND digest = d.digest)",
        (type, slug),
    ).fetchall()
    db.executemany("DELETE FROM documents WHERE id = ?", unused)
    for (row,) in unused:
        routes.remove(db, row)
        search_index.remove(db, search_index.DOCUMENTS + row)


def rule_titled(db: Connection, tree: str, title_key: str) -> str | None:
    """A rule of this tree, active or else archived, that states the lesson."""
    row = db.execute(
        "SELECT t.slug FROM rule_titles AS t CROSS JOIN files AS f"
        " ON f.type = 'rule' AND f.slug = t.slug AND f.tree = ? AND f.digest = t.digest"
        " WHERE title_key = ? ORDER BY archived, t.slug",
        (tree, title_key),
    ).fetchone()
    return row[0] if row else None
