"""Pushes our events to the team's server, and pulls the others'. Each step can be repeated."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import TYPE_CHECKING

import orjson

from aioson.errors import ServerError
from aioson.events import catalog, lines, log
from aioson.events.catalog import BadRow, Cursor
from aioson.events.event import PROJECT, Data
from aioson.events.redactor import removed
from aioson.memory.core.core import Core
from aioson.memory.team import server, versions, writing
from aioson.projections import team
from aioson.text.escaping import json_bytes
from aioson.workspace.lock import locked
from aioson.workspace.team_files import MAX_LINE_BYTES

if TYPE_CHECKING:
    from aioson.server.table import Row, Table

_MOST_SKIPPED = 100
_MOST_READ_AGAIN = 200  # events with nothing to send, before a sync records that it passed them


def exchange(core: Core) -> int:
    """Gives how many of our events were sent. The store is never locked while the network is."""
    with core.explained():
        if not core.stored():
            with core.write():
                pass
        try:
            lock = locked(core.project.beside_store("sync.lock"))
            with lock, server.opened(core.project, may_create=True) as table:
                pushed = _exchange(core, table)
        except ServerError as error:
            server.note_outcome(core.project, error.message)
            raise
    server.note_outcome(core.project, None)
    return pushed


def _exchange(core: Core, table: "Table") -> int:
    with core.read() as db:
        cursor, end = team.cursor(db), log.length(db)
    if not _holds(table, cursor):  # it was restored from a backup, or is another server
        cursor = Cursor(pushed=0, pulled=0, anchor=0, anchor_id="", skipped=[])
    sent, last_sent = _push(core, table, cursor["pushed"], end)
    anchor = table.last()
    if not _holds(table, cursor) or len(table.named(last_sent)) < len(last_sent):
        raise ServerError("server_restored", "the server lost rows during the sync; sync again")
    has_moved = bool(sent) or end - cursor["pushed"] > _MOST_READ_AGAIN
    cursor["pushed"] = end
    if anchor:
        cursor["anchor"], cursor["anchor_id"] = anchor[:2]
    _pull(core, table, cursor, has_moved=has_moved)
    _spread_redactions(core, table)
    return sent


def _holds(table: "Table", cursor: Cursor) -> bool:
    return not cursor["anchor"] or [it.id for it in table.at([cursor["anchor"]])] == [
        cursor["anchor_id"]
    ]


def _push(core: Core, table: "Table", after: int, end: int) -> tuple[int, list[str]]:
    """How many were sent, and the id of the last."""
    from aioson.server.table import Row, channel_of

    sent, last, redacted = 0, list[str](), list[Data]()
    while after < end:
        with core.read() as db:
            page, reached = log.page(db, after, end)
            found = {line["id"]: (line["type"], raw) for line, raw in outgoing(db, page, redacted)}
        if rows := [Row(0, id, channel_of(type), raw) for id, (type, raw) in found.items()]:
            table.insert(rows)
            sent, last = sent + len(rows), [rows[-1].id]
        after = reached
    replace_rows(table, redacted)
    return sent, last


def outgoing(
    db: Connection, page: list[tuple[int, bytes]], redacted: list[Data]
) -> Iterator[tuple[Data, bytes]]:
    """What a run of the log gives the server. `redacted` gets the lines that replace rows."""
    before, beaten = log.at(db, page[0][0] - 1), set(team.redacted_ids(db))
    previous = before.hash if before else ""
    for _, raw in page:
        line = orjson.loads(raw)
        data, ids = line["data"], []
        if line["type"] == catalog.SHARING_AGREED:
            ids = [team.event_at(db, it).id for it in data["sequences"]]
        elif data.get("shared") and line["id"] in beaten:
            ids = [line["id"]]
        elif data.get("shared") and len(raw) < MAX_LINE_BYTES - 100:
            yield line, b'%s,"prevhash":"%s"}' % (raw[:-1], previous.encode())
        for held in (writing.line_to_send(db, id) for id in ids):
            if not writing.obstacle(held):
                yield held, json_bytes(held)
        if line["type"] == catalog.REDACTED and "lines" in data:
            own = (lines.line_at(db, it["sequence"]) for it in data["events"])
            redacted += (it for it in own if it["type"] in catalog.ACTIVITY)
        previous = line["hash"]


def _pull(core: Core, table: "Table", cursor: Cursor, *, has_moved: bool) -> None:
    from aioson.server.table import MEMORY

    # A newer aioson may be able to read what was skipped.
    retried = table.at([it["position"] for it in cursor["skipped"]])
    skipped: list[BadRow] = []
    mended = [row for row, _ in server.sound(retried, skipped)]
    has_moved, cursor["skipped"] = has_moved or skipped != cursor["skipped"], skipped
    if has_moved or mended:
        _take(core, mended, cursor)
    for page in core.progress(table.pages(cursor["pulled"], MEMORY), "pulling", None):
        cursor["pulled"] = page[-1].position
        if page[-1].position > cursor["anchor"]:
            cursor["anchor"], cursor["anchor_id"] = page[-1][:2]
        _take(core, page, cursor)


def _take(core: Core, rows: list["Row"], cursor: Cursor | None) -> None:
    skipped = list[BadRow]()
    found = {lines.key_of(line): line for _, line in server.sound(rows, skipped)}
    with core.write(durable=False) as unit:
        versions.settle(unit, versions.receive(unit, found.items()), lasting=found)
        if cursor:
            cursor["skipped"] = (cursor["skipped"] + skipped)[-_MOST_SKIPPED:]
            unit.append(catalog.SYNCED, PROJECT, **cursor)


def _spread_redactions(core: Core, table: "Table") -> None:
    """Rows change in place, so those that a redaction names are compared at each sync."""
    with core.read() as db:
        ids = team.named_by_redactions(db)
    if not (rows := table.named(ids)):
        return
    _take(core, rows, None)
    with core.read() as db:
        best = [writing.line_to_send(db, it.id) for it in rows]
        listed = [it for it in best if lines.key_of(it).digest in team.redactions_of(db, it["id"])]
    replace_rows(table, listed)


def replace_rows(table: "Table", redacted: list[Data]) -> None:
    """Each row of which one of these lines is a redaction."""
    by_id = {it["id"]: it for it in redacted}
    for row, held in server.sound(table.named(list(by_id)), []):
        line = by_id[row.id]
        if line["hash"] == held["hash"] and removed(line["data"], held["data"]):
            table.replace(row.id, json_bytes(line))
