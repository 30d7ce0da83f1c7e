"""The whole team's events, loads and deliveries as a stream, from its server."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Unpack

from aioson.errors import InvalidInput, Refused, ServerError
from aioson.events.catalog import BadRow
from aioson.memory.core.core import Core
from aioson.memory.log.export import Filters, Runs, selection_of
from aioson.memory.team import server
from aioson.text.escaping import json_bytes

if TYPE_CHECKING:
    from aioson.server.table import Row

_RECONNECT_SECONDS = 0.5


def team_export(core: Core, *, follow: bool = False, **filters: Unpack[Filters]) -> Runs:
    """As `export`. Each line has a `position`, and `after` is that or `POSITION:HASH`."""
    selection = selection_of(filters)
    typed = re.fullmatch(r"([0-9]{1,18})(?::([0-9a-f]{64}))?", str(filters.get("after", 0)).strip())
    if not typed:
        raise InvalidInput("invalid_position", "a position is POSITION or POSITION:HASH")
    for rows in _rows(core, int(typed[1]), (typed[2] or "").encode(), follow):
        skipped: list[BadRow] = []
        run = b"".join(
            json_bytes(line | {"position": str(row.position)}) + b"\n"
            for row, line in server.sound(rows, skipped)
            if selection.takes(line["type"], line["subject"], line["time"])
        )
        for it in skipped:
            core.notice(f"row {it['position']} is skipped: {it['message']}")
        if run or follow:
            yield run


def _rows(core: Core, after: int, sign: bytes, follow: bool) -> Iterator[list["Row"]]:
    """`sign` is something that the row at `after` must hold, unless the server was restored."""
    has_connected = is_reported = False
    while True:
        try:
            with server.opened(core.project, may_create=follow) as table:
                from aioson.server.table import EVERYTHING

                has_connected, is_reported = True, False
                if sign and not any(sign in it.line + it.id.encode() for it in table.at([after])):
                    message = f"row {after} is not the one that was read: the server was restored"
                    raise Refused("position_mismatch", message)
                with closing(
                    table.follow(after) if follow else table.pages(after, EVERYTHING)
                ) as pages:
                    for page in pages:
                        yield page
                        if page:
                            after, sign = page[-1].position, page[-1].id.encode()
                return
        except ServerError as error:
            if not (follow and has_connected and error.reason == "server_unreachable"):
                raise
            if not is_reported:
                core.notice(f"{error}; trying again")
            is_reported = True
            yield []
            time.sleep(_RECONNECT_SECONDS)
