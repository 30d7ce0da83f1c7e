"""`shared_events`: each version that we hold of an event that the team may share."""

from sqlite3 import Connection
from typing import NamedTuple

import orjson

from aioson.events import catalog, log
from aioson.events.catalog import Agreement, Cursor, Publication, Redaction, Usage
from aioson.events.event import Event, data_digest, person_of, unwrapped
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.projections.schema import mark, set_mark
from aioson.text.secrets import PLACEHOLDER

_IN_FORCE = "coalesce((SELECT in_force FROM shared_events WHERE sequence = stored_events.rowid), 1)"
AMONG = "IN (SELECT value FROM json_each(?))"


class Version(NamedTuple):
    sequence: int
    id: str
    hash: str
    digest: str  # empty unless it was redacted
    spans: int
    redacted_here: bool
    ours: bool
    in_force: bool
    lasting: bool


def listed(values: object) -> str:
    return orjson.dumps(values).decode()


@on(*(catalog.TYPES[it] for it in catalog.SHARED), catalog.RECEIVED)
def on_held(batch: Batch, stored: Event) -> None:
    event, is_ours = unwrapped(stored), stored.type != catalog.RECEIVED
    if is_ours and not catalog.is_shareable(event.type, event.data):
        return
    is_due = is_ours and bool(event.data.get("shared"))
    rows.insert(
        batch.db,
        "shared_events",
        sequence=event.sequence,
        id=event.id,
        hash=event.hash,
        digest=data_digest(event.data) if event.datahash else "",
        spans=spans_in(event.data) if event.datahash else 0,
        redacted_here=bool(stored.datahash),
        ours=is_ours,
        in_force=is_ours,
        lasting=False,
        agreed=is_due,
        due=is_due,
        type=event.type,
        source=event.source,
        person=person_of(event.data),
        time=event.time,
    )
    if not is_ours:
        if not batch.received:
            set_mark(batch.db, "received", 1)
        batch.received[event.sequence] = event


def spans_in(data: object) -> int:
    """At least one, for a version that claims to be redacted."""
    return max(1, listed(data).count(PLACEHOLDER))


@on(catalog.SHARING_AGREED)
def on_agreed(batch: Batch, event: Event[Agreement]) -> None:
    query = f"UPDATE shared_events SET agreed = 1, due = 1 WHERE ours AND sequence {AMONG}"
    batch.db.execute(query, (listed(event.data["sequences"]),))


@on(catalog.PUBLISHED)
def on_published(batch: Batch, event: Event[Publication]) -> None:
    query = "UPDATE shared_events SET due = 0 WHERE due = 1 AND sequence <= ?"
    batch.db.execute(query, (event.data["upto"],))


@on(catalog.REDACTED, team=True)
def on_redacted(batch: Batch, event: Event[Redaction]) -> None:
    for line in event.data.get("lines") or ():
        named = {"id": line["event"], "digest": line["digest"]}
        rows.insert_new(batch.db, "redacted_lines", **named, sequence=event.sequence)


@on(catalog.USED, team=True)
def on_used(batch: Batch, event: Event[Usage]) -> None:
    if not event.origin:
        set_mark(batch.db, "used", f"{event.sequence} {event.time}")
    for use in event.data["loads"] if event.origin else ():
        rows.replace(
            batch.db,
            "team_loads",
            target=use["target"],
            sequence=event.sequence,
            source=event.source,
            person=person_of(event.data),
            count=use["count"],
            last_at=use["last_at"],
        )


@on(catalog.SYNCED)
def on_synced(batch: Batch, event: Event[Cursor]) -> None:
    set_mark(batch.db, "synced", orjson.dumps(event.data, option=orjson.OPT_SORT_KEYS).decode())


def cursor(db: Connection) -> Cursor:
    """How far the last sync with the server got."""
    start = Cursor(pushed=0, pulled=0, anchor=0, anchor_at="", skipped=[])
    return orjson.loads(held) if (held := mark(db, "synced")) else start


def unsent(db: Connection) -> int:
    """How many of our events wait for the server."""
    data = "CAST(state AS TEXT), '$.data"
    query = (
        f"SELECT total(iif(topic = ?, json_array_length({data}.sequences'),"
        f" json_extract({data}.shared'))) FROM stored_events WHERE rowid > ?"
    )
    return int(rows.column(db, query, str(catalog.SHARING_AGREED), cursor(db)["pushed"])[0])


def unagreed(db: Connection) -> list[tuple[int, bool]]:
    query = "SELECT sequence, agreed FROM shared_events WHERE ours AND NOT agreed ORDER BY 1"
    return db.execute(query).fetchall()


def named_by_redactions(db: Connection) -> list[str]:
    query = "SELECT DISTINCT id FROM redacted_lines WHERE id IN (SELECT id FROM shared_events)"
    return rows.column(db, query)


def has_received(db: Connection) -> bool:
    return bool(mark(db, "received"))


def about(db: Connection, *subjects: str, upto: int = log.LAST) -> list[Event]:
    """Our events on the subjects, and our teammates' that are in force."""
    return list(map(unwrapped, log.about(db, *subjects, upto=upto, where=_IN_FORCE)))


def event_at(db: Connection, sequence: int) -> Event:
    event = log.at(db, sequence)
    assert event
    return unwrapped(event)


def versions(db: Connection, id: str) -> list[Version]:
    query = f"SELECT {', '.join(Version._fields)} FROM shared_events WHERE id = ? ORDER BY 1"
    return list(map(Version._make, db.execute(query, (id,))))


def redacted_ids(db: Connection) -> list[str]:
    return rows.column(db, "SELECT DISTINCT id FROM shared_events WHERE spans > 0 ORDER BY 1")


def redactions_of(db: Connection, id: str) -> dict[str, int]:
    """The digests that a redaction in force lists for the event, each with where that is."""
    return dict(db.execute("SELECT digest, sequence FROM redacted_lines WHERE id = ?", (id,)))


def listed_by(db: Connection, sequences: list[int]) -> list[str]:
    """The ids that the redactions among these events name."""
    return rows.column(
        db, f"SELECT id FROM redacted_lines WHERE sequence {AMONG}", listed(sequences)
    )


def due(db: Connection, limit: int = -1) -> list[tuple[int, str]]:
    query = "SELECT sequence, id FROM shared_events WHERE due = 1 ORDER BY 1 LIMIT ?"
    return db.execute(query, (limit,)).fetchall()


def last_usage(db: Connection) -> tuple[int, str]:
    """The sequence and time of our last report, or else of the log's start."""
    if reported := mark(db, "used"):
        return int(reported.split()[0]), reported.split()[1]
    first = log.at(db, 1)
    return 0, first.time if first else "9999"


def last_loads(db: Connection) -> dict[str, str]:
    """When a teammate last loaded each target."""
    return dict(db.execute("SELECT target, max(last_at) FROM team_loads GROUP BY 1"))


def loads_of(db: Connection, target: str) -> list[tuple[str | None, int, str]]:
    """(person, count, last time) for each other clone. Each report is a total."""
    query = "SELECT person, max(count), last_at FROM team_loads WHERE target = ? GROUP BY source"
    return db.execute(f"{query} ORDER BY 3", (target,)).fetchall()


def contributors(db: Connection) -> list[tuple[str | None, int, str]]:
    """(person, events, last time), the latest first. An automatic act is its clone's owner's."""
    return db.execute(
        "WITH owners AS (SELECT source, person AS owner, max(time) FROM shared_events"
        " WHERE person IS NOT NULL GROUP BY 1)"
        " SELECT coalesce(person, owner), count(*), max(time) FROM shared_events"
        " LEFT JOIN owners USING (source) WHERE in_force GROUP BY 1 ORDER BY 3 DESC, 1"
    ).fetchall()
