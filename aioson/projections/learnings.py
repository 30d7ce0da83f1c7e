"""Stores what `family` makes of the events about learnings."""

from sqlite3 import Connection
from zlib import crc32

from aioson.events import catalog, log
from aioson.events.event import Event
from aioson.projections import evolution, learning_queries, rows, search_index
from aioson.projections.batch import Batch
from aioson.projections.evolve import State, move_of
from aioson.projections.family import Family, Life
from aioson.text import evidence

_CHANGES = (
    catalog.LEARNING_ADDED,
    catalog.LEARNING_EDITED,
    catalog.LEARNING_FLAGGED,
    catalog.LEARNING_PROMOTED,
    catalog.LEARNING_MERGED,
)
_GATHERED = ("learning_sessions", "learning_evidence", "learning_titles", "learning_aliases")


def apply(batch: Batch, event: Event) -> None:
    db, id = batch.db, event.target[1]
    if catalog.LEARNING_MERGED.matches(event):
        for linked in (id, event.data["into"]):
            rows.insert_new(db, "learning_links", link=event.id, id=linked)
    if event.type == catalog.LEARNING_SEEN:
        _add_sighting(batch, event)
    elif event.type in _CHANGES or move_of(event):
        _fold_again(batch, _linked(db, id), event)


def _linked(db: Connection, id: str) -> list[str]:
    return rows.column(
        db,
        "WITH RECURSIVE family (id) AS (VALUES (?) UNION SELECT other.id FROM family"
        " JOIN learning_links AS own USING (id) JOIN learning_links AS other USING (link))"
        " SELECT id FROM family",
        id,
    )


def _add_sighting(batch: Batch, event: Event) -> None:
    """Only what this event touches is read, so the thousandth sighting costs as the first."""
    db = batch.db
    if not (row := learning_queries.by_id(db, event.target[1])):
        return
    family = Family()
    life = family.lives[event.target[1]] = Life(State(*(getattr(row, it) for it in State._fields)))
    told = evidence.paragraphs(event.data.get("evidence"))
    life.known = {text for text in told if learning_queries.has_paragraph(db, row.row, text)}
    family.apply(event)
    _save(db, row.row, life, row.sessions, row.evidence)
    if life.paragraphs:
        batch.learnings.add(row.row)


def _fold_again(batch: Batch, ids: list[str], last: Event) -> None:
    """Replace all that is stored of a family. A learning keeps its row."""
    db = batch.db
    earlier = log.about(db, *(f"learning:{id}" for id in ids), upto=last.sequence - 1)
    family = Family([*earlier, last])
    query = "SELECT founded, id FROM project_learnings WHERE learning_id = ?"
    before = dict(pair for id in ids for pair in db.execute(query, (id,))) if earlier else {}
    for row in before.values():
        db.execute("DELETE FROM project_learnings WHERE id = ?", (row,))
        for table in _GATHERED:
            db.execute(f"DELETE FROM {table} WHERE learning = ?", (row,))
    batch.learnings.update(before.values())
    for life in sorted(family.lives.values(), key=lambda it: it.state.founded not in before):
        batch.learnings.add(_save(db, before.get(life.state.founded), life, 0, life.evidence))
    evolution.set_chains(db, ids if earlier else [], family.steps)


def _save(db: Connection, row: int | None, life: Life, sessions: int, shown: str | None) -> int:
    """Adds what the life has gathered to the `sessions` that the row has."""
    row = row or rows.column(db, "SELECT coalesce(max(id), 0) + 1 FROM project_learnings")[0]
    for name, (sighting, event) in life.sightings.items():
        sessions += rows.insert_new(
            db,
            "learning_sessions",
            learning=row,
            session=name,
            agent=sighting.get("agent"),
            feature=sighting.get("feature"),
            source=sighting.get("source"),
            time=event.time,
            sequence=event.sequence,
        )
    for paragraph in life.paragraphs:
        checksum = crc32(paragraph.text.encode())
        rows.insert(db, "learning_evidence", learning=row, checksum=checksum, **paragraph._asdict())
    for key in life.titles:
        rows.insert_new(db, "learning_titles", title_key=key, learning=row)
    for alias in life.aliases:
        rows.replace(db, "learning_aliases", alias=alias, learning=row)
    columns = life.state._asdict()
    columns["learning_id"], columns["feature_slug"] = columns.pop("id"), columns.pop("feature")
    return rows.replace(
        db, "project_learnings", id=row, frequency=sessions, evidence=shown, **columns
    )


def flush(batch: Batch) -> None:
    """Join each changed learning's evidence, and index it: once, however often it changed."""
    db, changed = batch.db, sorted(batch.learnings)
    # FTS5 writes a segment whenever row ids go down, so all removals come first.
    for row in (*(-row for row in reversed(changed)), *changed):
        search_index.remove(db, row)
    for row in changed:
        text = learning_queries.evidence_of(db, row)
        db.execute("UPDATE project_learnings SET evidence = ? WHERE id = ?", (text, row))
        query = "SELECT learning_id, title, status FROM project_learnings WHERE id = ?"
        for id, title, status in db.execute(query, (row,)).fetchall():
            search_index.put(db, -row if status == "archived" else row, id, title, text or "")
    batch.learnings.clear()
