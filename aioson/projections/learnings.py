"""Stores what `family` makes of the events about learnings."""

from collections.abc import Iterable
from sqlite3 import Connection
from zlib import crc32

from aioson.events import catalog, log
from aioson.events.event import Event, person_of
from aioson.projections import evolution, learning_queries, rows, search_index, team
from aioson.projections.batch import Batch
from aioson.projections.evolve import State, evolve, move_of
from aioson.projections.family import Family, can_found
from aioson.projections.life import Life, names_nobody
from aioson.projections.order import in_order
from aioson.text import anchors, evidence
from aioson.text.titles import is_default_id, title_key

# Characters of evidence in `project_learnings`, whose row each sighting writes again.
MAX_SHOWN = 1 << 20

_CHANGES = (
    catalog.LEARNING_ADDED,
    catalog.LEARNING_SEEN,
    catalog.LEARNING_EDITED,
    catalog.LEARNING_FLAGGED,
    catalog.LEARNING_PROMOTED,
    catalog.LEARNING_MERGED,
    catalog.DISPUTED,
    catalog.REVIEWED,
)
_GATHERED = tuple(
    f"learning_{it}" for it in ("sessions", "evidence", "titles", "aliases", "anchors", "founders")
)


def apply(batch: Batch, event: Event) -> bool:
    """Whether the event's family must now be folded again."""
    if not is_folded(event):
        return False
    _link(batch.db, event)
    return not _add_sighting(batch, event)


def is_folded(event: Event) -> bool:
    return event.type in _CHANGES or bool(move_of(event))


def _link(db: Connection, event: Event) -> None:
    """Ids that have a link in common are one family. A link stays when its event is withdrawn."""
    id, data = event.target[1], event.data
    founder = data.get("founder") or (event.type == catalog.LEARNING_ADDED and event.id)
    links = [(it, id) for it in (founder, data.get("into_founder")) if it]
    if event.type == catalog.LEARNING_MERGED:
        links += [(event.id, id), (event.id, data["into"])]
    if can_found(event) and is_default_id(id, data["title"]):
        links.append((f"title {title_key(data['title'])}", id))
    db.executemany(rows.insertion("learning_links", ("link", "id"), "IGNORE"), links)


def linked(db: Connection, id: str) -> list[str]:
    return rows.column(
        db,
        "WITH RECURSIVE family (id) AS (VALUES (?) UNION SELECT other.id FROM family"
        " JOIN learning_links AS own USING (id) JOIN learning_links AS other USING (link))"
        " SELECT id FROM family",
        id,
    )


def events_of(db: Connection, ids: list[str], upto: int = log.LAST) -> list[Event]:
    found = team.about(db, *(f"learning:{id}" for id in ids), upto=upto)
    return in_order(filter(is_folded, found))


def _add_sighting(batch: Batch, event: Event) -> bool:
    """One that comes last needs no more than its row, so the thousandth costs as the first."""
    db, data = batch.db, event.data
    if event.type != catalog.LEARNING_SEEN or "titles" in data:
        return False
    if "clock" in data:
        row = learning_queries.by_founder(db, data.get("founder", ""))
        if not row or row.clock >= data["clock"]:
            return False
    elif (
        team.has_received(db)
        or not (row := learning_queries.by_id(db, event.target[1]))
        or row.clock
        or row.id != event.target[1]
    ):
        return False
    if team.has_received(db) and any(names_nobody(it, event) for it in data["sessions"]):
        return False
    life = Life(evolve(State(*(getattr(row, it) for it in State._fields)), event))
    told = evidence.paragraphs(data.get("evidence"))
    life.known = {text for text in told if learning_queries.has_paragraph(db, row.row, text)}
    life.gather(event, 0)
    life.files.difference_update(learning_queries.anchors(db, row.row) if life.files else ())
    _save(db, row.row, life, row.sessions, row.evidence_size)
    if life.paragraphs or life.files:
        _outdate(batch, row.row, 0 if life.files else row.evidence_size, row.evidence_size)
    return True


def fold_again(batch: Batch, changed: Iterable[str], upto: int) -> None:
    done: set[str] = set()
    for id in changed:
        if id not in done:
            done.update(ids := linked(batch.db, id))
            _replace(batch, ids, events_of(batch.db, ids, upto))


def _replace(batch: Batch, ids: list[str], events: list[Event]) -> None:
    """Replace all that is stored of a family. A learning keeps its row."""
    db, family = batch.db, Family(events)
    stored = {it.founder: it for id in ids if (it := learning_queries.by_id(db, id))}
    for old in stored.values():
        db.execute("DELETE FROM project_learnings WHERE id = ?", (old.row,))
        for table in _GATHERED:
            db.execute(f"DELETE FROM {table} WHERE learning = ?", (old.row,))
        _outdate(batch, old.row, 0, old.evidence_size)

    def former_row(life: Life) -> int | None:
        founders = (life.state.founder, *sorted(life.founders))
        return next((stored[it].row for it in founders if it in stored), None)

    for life in sorted(family.lives.values(), key=lambda it: former_row(it) is None):
        row = rows.insert(db, "project_learnings", id=former_row(life))
        _save(db, row, life, 0, 0)
        _outdate(batch, row, 0, 0)
    for id, _, event in family.steps:
        if id not in ids:  # it lost its readable id to another lesson
            founder = event.data.get("founder") or event.id
            rows.insert_new(db, "learning_links", link=founder, id=id)
    evolution.set_chains(db, ids, family.steps, {it.id for it in events})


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
    for _, sequence, place, text, is_current in life.paragraphs:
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
