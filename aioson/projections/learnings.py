"""Stores what `family` makes of the events about learnings."""

from sqlite3 import Connection
from zlib import crc32

from aioson.events import catalog, log
from aioson.events.event import Event, person_of
from aioson.projections import evolution, learning_queries, rows, search_index
from aioson.projections.batch import Batch
from aioson.projections.evolve import State, move_of
from aioson.projections.family import Family, Life
from aioson.text import anchors, evidence

# Characters of evidence in `project_learnings`, whose row each sighting writes again.
MAX_SHOWN = 1 << 20

_CHANGES = (
    catalog.LEARNING_ADDED,
    catalog.LEARNING_EDITED,
    catalog.LEARNING_FLAGGED,
    catalog.LEARNING_PROMOTED,
    catalog.LEARNING_MERGED,
    catalog.REVIEWED,
)
_GATHERED = tuple(
    f"learning_{it}" for it in ("sessions", "evidence", "titles", "aliases", "anchors", "founders")
)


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
    _save(db, row.row, life, row.sessions, row.evidence_size)
    if life.paragraphs or life.files:
        _outdate(batch, row.row, 0 if life.files else row.evidence_size, row.evidence_size)


def _fold_again(batch: Batch, ids: list[str], last: Event) -> None:
    """Replace all that is stored of a family. A learning keeps its row."""
    db = batch.db
    earlier = log.about(db, *(f"learning:{id}" for id in ids), upto=last.sequence - 1)
    family = Family([*earlier, last])
    stored = (learning_queries.by_id(db, id) for id in ids) if earlier else ()
    before = {it.founded: it for it in stored if it}
    for old in before.values():
        db.execute("DELETE FROM project_learnings WHERE id = ?", (old.row,))
        for table in _GATHERED:
            db.execute(f"DELETE FROM {table} WHERE learning = ?", (old.row,))
        _outdate(batch, old.row, 0, old.evidence_size)
    for life in sorted(family.lives.values(), key=lambda it: it.state.founded not in before):
        kept = before.get(life.state.founded)
        row = rows.insert(db, "project_learnings", id=kept.row if kept else None)
        _save(db, row, life, 0, 0)
        _outdate(batch, row, 0, 0)
    evolution.set_chains(db, ids if earlier else [], family.steps)


def _outdate(batch: Batch, row: int, start: int, end: int) -> None:
    """What the index holds of this span of the evidence no longer stands."""
    first, last = batch.learnings.get(row, (start, end))
    batch.learnings[row] = min(first, start), max(last, end)


def _save(db: Connection, row: int, life: Life, sessions: int, size: int) -> None:
    """Adds what the life has gathered to the `sessions` and the evidence that the row has."""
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
            voice=sighting.get("voice") or name,
            person=person_of(event.fields),
            wording=_wording(event),
        )
    for sequence, place, text, is_current in life.paragraphs:
        rows.insert(
            db,
            "learning_evidence",
            learning=row,
            checksum=crc32(text.encode()),
            sequence=sequence,
            place=place,
            text=text,
            start=size if is_current else None,
        )
        size += (len(text) + 2) * is_current
    for key in life.titles:
        rows.insert_new(db, "learning_titles", title_key=key, learning=row)
    for path in life.files:
        rows.replace(db, "learning_anchors", path=path, learning=row, is_known=True)
    for path in anchors.mentioned(life.state.title, life.evidence):
        rows.insert_new(db, "learning_anchors", path=path, learning=row, is_known=False)
    for founder in life.founders:
        rows.insert_new(db, "learning_founders", founder=founder, learning=row)
    for alias in life.aliases:
        rows.replace(db, "learning_aliases", alias=alias, learning=row)
    columns = life.state._asdict()
    columns["learning_id"], columns["feature_slug"] = columns.pop("id"), columns.pop("feature")
    rows.update(db, "project_learnings", row, frequency=sessions, evidence_size=size, **columns)


def _wording(event: Event) -> str | None:
    if catalog.LEARNING_ADDED.matches(event):
        return event.data["title"]
    return next(iter(event.fields.get("titles", ())), None)


def flush(batch: Batch) -> None:
    """Join each changed learning's evidence, and index it: once, however often it changed."""
    db, changed = batch.db, sorted(batch.learnings.items())
    # FTS5 writes a segment whenever row ids go down, so all removals come first.
    outdated = [it for row, span in changed for it, _, _ in search_index.parts(row, *span)]
    for entry in sorted([*outdated, *(-it for it in outdated)]):
        search_index.remove(db, entry)
    query = "SELECT learning_id, title, status, evidence_size FROM project_learnings WHERE id = ?"
    for row, (first, _) in changed:
        for id, title, status, size in db.execute(query, (row,)).fetchall():
            if first < MAX_SHOWN:
                shown = learning_queries.evidence_of(db, row, 0, MAX_SHOWN)
                rows.update(db, "project_learnings", row, evidence=shown)
            for entry, start, end in search_index.parts(row, first, size):
                if (text := learning_queries.evidence_of(db, row, start, end)) or not start:
                    sign = -1 if status == "archived" else 1
                    names = " ".join([id, *([] if start else _other_names(db, row))])
                    search_index.put(db, sign * entry, names, title, text or "")
    batch.learnings.clear()


def _other_names(db: Connection, row: int) -> list[str]:
    return learning_queries.aliases(db, row) + learning_queries.anchors(db, row)
