"""Folds `project_learnings`, with each learning's sessions, evidence, titles and former ids."""

from sqlite3 import Connection
from zlib import crc32

from aioson.events import names
from aioson.events.event import Event
from aioson.projections import search_index
from aioson.projections.batch import Batch

PARAGRAPH_BREAK = "\n\n"


def _row(db: Connection, learning_id: str) -> int | None:
    row = db.execute(
        "SELECT id FROM project_learnings WHERE learning_id = ?", (learning_id,)
    ).fetchone()
    return row[0] if row else None


def _update(batch: Batch, event: Event, assignments: str, *values: object) -> int | None:
    """Change the learning that the event is about, and give its row."""
    row = _row(batch.db, event.target[1])
    batch.db.execute(
        f"UPDATE project_learnings SET {assignments}, updated_at = ? WHERE id = ?",
        (*values, event.time, row),
    )
    return row


def _add_title(db: Connection, row: int, title: str) -> None:
    from aioson.text.titles import title_key

    db.execute("INSERT OR IGNORE INTO learning_titles VALUES (?, ?)", (title_key(title), row))


def _add_sessions(db: Connection, row: int, event: Event) -> int:
    return db.executemany(
        "INSERT OR IGNORE INTO learning_sessions VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (row, seen["session"], seen.get("agent"), seen.get("feature"), seen.get("source"),
             event.time, event.sequence)
            for seen in event.data["sessions"]
        ],
    ).rowcount  # fmt: skip


def _add_evidence(batch: Batch, row: int, event: Event) -> None:
    if evidence := event.data.get("evidence"):
        batch.db.executemany(
            "INSERT INTO learning_evidence VALUES (?, ?, ?, ?, ?, 1)",
            [
                (row, crc32(text.encode()), event.sequence, place, text)
                for place, text in enumerate(evidence.split(PARAGRAPH_BREAK))
            ],
        )
        batch.learnings.add(row)


def on_added(batch: Batch, event: Event) -> None:
    db, data = batch.db, event.data
    if _row(db, event.target[1]) is not None:
        return on_seen(batch, event)
    before = "promoted" if "promoted_to" in data else "active"
    cursor = db.execute(
        "INSERT INTO project_learnings VALUES (NULL, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (event.target[1], data["type"], data.get("kind"), data["title"],
         data.get("status", "active"), len({seen["session"] for seen in data["sessions"]}),
         data.get("feature"), data.get("promoted_to"), event.time, event.time, before,
         "adopted" in data, event.sequence),
    )  # fmt: skip
    row = cursor.lastrowid or 0
    for title in (data["title"], *data.get("titles", ())):
        _add_title(db, row, title)
    _add_sessions(db, row, event)
    _add_evidence(batch, row, event)
    return batch.learnings.add(row)


def on_seen(batch: Batch, event: Event) -> None:
    if (row := _row(batch.db, event.target[1])) is None:
        return
    _add_evidence(batch, row, event)
    _update(
        batch,
        event,
        "frequency = frequency + ?, feature_slug = coalesce(feature_slug, ?), changed = ?",
        max(0, _add_sessions(batch.db, row, event)),
        event.data.get("feature"),
        event.sequence,
    )


def on_edited(batch: Batch, event: Event) -> None:
    data = event.data
    row = _update(
        batch,
        event,
        "title = coalesce(?, title), kind = iif(coalesce(?, type) = type, kind, NULL),"
        " type = coalesce(?, type), status = coalesce(?, status), changed = ?",
        *(data.get(field) for field in ("title", "type", "type", "status")),
        event.sequence,
    )
    if row is None:
        return
    if "title" in data:  # the old title stays, so that the lesson is still recognised by it
        _add_title(batch.db, row, data["title"])
    if "evidence" in data:  # and so does the old evidence, so that it is not captured again
        batch.db.execute("UPDATE learning_evidence SET current = 0 WHERE learning = ?", (row,))
        _add_evidence(batch, row, event)
    batch.learnings.add(row)


def on_flagged(batch: Batch, event: Event) -> None:
    _update(batch, event, "status = 'for_review'")


def on_promoted(batch: Batch, event: Event) -> None:
    assignments = (
        "status = iif(status = 'archived', status, 'promoted'), status_before = 'promoted'"
    )
    _update(batch, event, f"{assignments}, promoted_to = ?", event.data["dest"])


def on_move(batch: Batch, event: Event) -> None:
    effect = event.data.get("effect") or event.type.removeprefix(names.PREFIX)
    assignments = {
        "archived": "status_before = iif(status = 'archived', status_before, status),"
        " status = 'archived'",
        "restored": "status = iif(status = 'archived', status_before, status)",
    }.get(effect)
    if (
        assignments
        and event.target[0] == "learning"
        and (row := _update(batch, event, assignments))
    ):
        batch.learnings.add(row)


def on_merged(batch: Batch, event: Event) -> None:
    db = batch.db
    rows = {"old": _row(db, event.target[1]), "kept": _row(db, event.data["into"])}
    if not rows["old"] or not rows["kept"] or rows["old"] == rows["kept"]:
        return
    values = {**rows, "alias": event.target[1], "time": event.time, "sequence": event.sequence}
    db.execute(
        "DELETE FROM learning_evidence AS old WHERE learning = :old AND EXISTS (SELECT 1 FROM"
        " learning_evidence WHERE learning = :kept AND checksum = old.checksum AND text = old.text"
        " AND current)",
        values,
    )
    for table in ("learning_sessions", "learning_evidence", "learning_titles", "learning_aliases"):
        db.execute(f"UPDATE OR IGNORE {table} SET learning = :kept WHERE learning = :old", values)
        db.execute(f"DELETE FROM {table} WHERE learning = :old", values)
    db.execute("REPLACE INTO learning_aliases VALUES (:alias, :kept)", values)
    db.execute(
        "UPDATE project_learnings SET updated_at = :time, changed = :sequence,"
        " frequency = (SELECT count(*) FROM learning_sessions WHERE learning = :kept),"
        " adopted = (SELECT max(adopted) FROM project_learnings WHERE id IN (:old, :kept))"
        " WHERE id = :kept",
        values,
    )
    db.execute("DELETE FROM project_learnings WHERE id = :old", values)
    batch.learnings.update((rows["old"], rows["kept"]))


def flush(batch: Batch) -> None:
    """Join each changed learning's evidence, and index it: once, however often it changed."""
    db, rows = batch.db, sorted(batch.learnings)
    # FTS5 writes a segment whenever row ids go down, so all removals come first.
    for row in (*(-row for row in reversed(rows)), *rows):
        search_index.remove(db, row)
    for row in rows:
        paragraphs = db.execute(
            "SELECT text FROM learning_evidence WHERE learning = ? AND current"
            " ORDER BY sequence, place",
            (row,),
        )
        evidence = PARAGRAPH_BREAK.join([text for (text,) in paragraphs])
        db.execute(
            "UPDATE project_learnings SET evidence = ? WHERE id = ?", (evidence or None, row)
        )
        found = db.execute(
            "SELECT learning_id, title, status FROM project_learnings WHERE id = ?", (row,)
        ).fetchone()
        if found:
            search_index.put(
                db, -row if found[2] == "archived" else row, found[0], found[1], evidence
            )
    batch.learnings.clear()
