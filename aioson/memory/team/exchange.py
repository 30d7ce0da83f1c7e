"""Pushes our events to the team's server, and pulls the others'. Each step can be repeated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import TYPE_CHECKING

import orjson

from aioson.errors import ServerError
from aioson.events import catalog, lines, log
from aioson.events.catalog import BadRow, Cursor
from aioson.events.event import PROJECT, Data
from aioson.memory.core.core import Core
from aioson.memory.team import redacted_rows, server, versions, writing
from aioson.projections import team
from aioson.text.escaping import json_bytes
from aioson.workspace.lock import locked
from aioson.workspace.team_files import MAX_LINE_BYTES

if TYPE_CHECKING:
    from aioson.server.table import Row, Table

_MOST_SKIPPED = 100
_MOST_READ_AGAIN = 200  # events with nothing to send, before a sync records that it passed them


@dataclass
class _Push:
    upto: int
    added: int = 0
    added_to_memory: int = 0
    witnesses: list[str] = field(default_factory=list)  # an id from each transaction
    redacted: list[Data] = field(default_factory=list)  # lines that replace rows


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
    from aioson.server.table import MEMORY

    with core.read() as db:
        cursor = team.cursor(db)
    if not _holds(table, cursor):  # it was restored from a backup, or is another server
        cursor = Cursor(pushed=0, pulled=0, anchor=0, anchor_at="", skipped=[])
    # The pull comes first, so that we send no text that a teammate has redacted.
    _drop_anchor(table, cursor, [])
    _retry_skipped(core, table, cursor)
    _pull(core, table, cursor)
    _take_redacted(core, table)

    push = _Push(cursor["pushed"])
    _push(core, table, push)
    _spread_redactions(core, table, push)
    if push.witnesses or push.upto - cursor["pushed"] > _MOST_READ_AGAIN:
        _drop_anchor(table, cursor, push.witnesses)
        cursor["pushed"] = push.upto
        if table.count(cursor["pulled"], cursor["anchor"], MEMORY) == push.added_to_memory:
            cursor["pulled"] = cursor["anchor"]  # all that is new is ours
        _take(core, [], cursor)
    return push.added


def _holds(table: "Table", cursor: Cursor) -> bool:
    """By its time of arrival, since an event that is sent again may get its old position."""
    return not cursor["anchor"] or table.arrival(cursor["anchor"]) == cursor["anchor_at"]


def _drop_anchor(table: "Table", cursor: Cursor, witnesses: list[str]) -> None:
    """At the last row, which then vouches for all before it."""
    position = table.last()
    arrival = table.arrival(position)
    if not _holds(table, cursor) or len(table.named(witnesses)) < len(set(witnesses)):
        raise ServerError("server_restored", "the server lost rows during the sync; sync again")
    cursor["anchor"], cursor["anchor_at"] = position, arrival


def _push(core: Core, table: "Table", push: _Push) -> None:
    from aioson.server.table import MEMORY, Row, channel_of

    with core.read() as db:
        end, screen = log.length(db), redacted_rows.Screen(db)
    while push.upto < end:
        screened: list[Data] = []
        with core.read() as db:
            page, push.upto = log.page(db, push.upto, end)
            found = {
                line["id"]: Row(0, line["id"], channel_of(line["type"]), passed)
                for line, raw in outgoing(db, page, push.redacted)
                if (passed := screen.passed(line, raw, screened))
            }
        redacted_rows.announce(core, screened)
        push.redacted += screened
        if found:
            added = table.insert(list(found.values()))
            push.added += len(added)
            push.added_to_memory += sum(it.channel in MEMORY for it in added)
            push.witnesses.append(added[-1].id if added else next(reversed(found)))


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


def _retry_skipped(core: Core, table: "Table", cursor: Cursor) -> None:
    """A newer aioson may be able to read them."""
    skipped: list[BadRow] = []
    retried = table.at([it["position"] for it in cursor["skipped"]])
    mended = [row for row, _ in server.sound(retried, skipped)]
    if skipped != cursor["skipped"]:
        cursor["skipped"] = skipped
        _take(core, mended, cursor)


def _pull(core: Core, table: "Table", cursor: Cursor) -> None:
    from aioson.server.table import MEMORY

    pages = table.pages(cursor["pulled"], MEMORY, cursor["anchor"])
    for page in core.progress(pages, "pulling", None):
        cursor["pulled"] = page[-1].position
        _take(core, page, cursor)


def _take(core: Core, rows: list["Row"], cursor: Cursor | None) -> None:
    skipped = list[BadRow]()
    found = {lines.key_of(line): line for _, line in server.sound(rows, skipped)}
    with core.write(durable=False) as unit:
        versions.settle(unit, versions.receive(unit, found.items()), lasting=found)
        if cursor:
            cursor["skipped"] = (cursor["skipped"] + skipped)[-_MOST_SKIPPED:]
            unit.append(catalog.SYNCED, PROJECT, **cursor)


def _take_redacted(core: Core, table: "Table") -> None:
    """Rows change in place, so those that a redaction names are compared at each sync."""
    with core.read() as db:
        ids = team.named_by_redactions(db)
    if rows := table.named(ids):
        _take(core, rows, None)


def _spread_redactions(core: Core, table: "Table", push: _Push) -> None:
    """An outdated row alone tells which text went, so it is replaced after those that quote it."""
    with core.read() as db:
        redacted = redacted_rows.in_force(db)
    outdated = list(redacted_rows.outdated(table, redacted + push.redacted))
    known = {line["id"] for line, _ in outdated}
    texts = (text for _, spans in outdated for text in spans)
    quoting = [it for it in redacted_rows.quoting(table, texts) if it["id"] not in known]
    redacted_rows.announce(core, quoting)
    if quoting or push.redacted:
        _push(core, table, push)
    redacted_rows.replace(table, quoting)
    redacted_rows.replace(table, [line for line, _ in outdated])
