"""The searchable text of each rule version and brain node that some tree still holds."""

from binascii import a2b_base64
from sqlite3 import Connection

from aioson.events import log
from aioson.events.event import Data, Event
from aioson.projections import search_index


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


def add(db: Connection, event: Event) -> None:
    type, slug = event.target
    content = content_of(event.data) if type != "learning" else None
    version = (type, slug, event.data.get("digest"))
    known = "SELECT 1 FROM documents WHERE type = ? AND slug = ? AND digest = ?"
    if content is None or db.execute(known, version).fetchone():
        return
    from aioson.text.brains import nodes
    from aioson.text.titles import title_key

    text, titles = content.decode("utf-8-sig", "replace"), event.data.get("titles", [])
    db.executemany(
        "INSERT OR IGNORE INTO rule_titles VALUES (?, ?, ?)",
        [(title_key(title), *version[1:]) for title in titles],
    )
    whole = (None, titles[0] if titles else slug, text)
    for node, title, body in [whole] if type == "rule" else nodes(text):
        row = db.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*version, node, title, body)
        ).lastrowid
        search_index.put(
            db, search_index.DOCUMENTS + (row or 0), f"{slug} {node or ''}", title, body
        )


def prune(db: Connection, type: str, slug: str) -> None:
    unused = db.execute(
        "SELECT id FROM documents AS d WHERE type = ? AND slug = ? AND NOT EXISTS"
        " (SELECT 1 FROM files WHERE type = d.type AND slug = d.slug AND digest = d.digest)",
        (type, slug),
    ).fetchall()
    db.executemany("DELETE FROM documents WHERE id = ?", unused)
    for (row,) in unused:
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
