"""Keeps a redacted text off the team's server, also where other clones' deliveries quote it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from sqlite3 import Connection
from typing import TYPE_CHECKING

import orjson

from aioson.errors import InvalidInput
from aioson.events import catalog, lines
from aioson.events.catalog import RedactedLine
from aioson.events.event import PROJECT, Data, data_digest, from_cloud_event
from aioson.events.redactor import Redactor, removed
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.team import server, writing
from aioson.memory.team.redactions import Following
from aioson.projections import rows, team
from aioson.text.escaping import json_bytes

if TYPE_CHECKING:
    from aioson.server.table import Table

_LISTED_IN_ONE_EVENT = 10_000
_QUOTED = "it quoted what was redacted"


def in_force(db: Connection) -> list[Data]:
    """The redacted lines of shared events."""
    best = (writing.line_to_send(db, id) for id in team.named_by_redactions(db))
    return [it for it in best if lines.key_of(it).digest in team.redactions_of(db, it["id"])]


def outdated(table: "Table", redacted: list[Data]) -> Iterator[tuple[Data, list[str]]]:
    """Each of these lines whose row holds more, with the spans that it takes out."""
    by_id = {it["id"]: it for it in redacted}
    for row, held in server.sound(table.named(list(by_id)), []):
        line = by_id[row.id]
        if line["hash"] == held["hash"] and (spans := removed(line["data"], held["data"])):
            yield line, spans


def replace(table: "Table", redacted: list[Data]) -> None:
    for line, _ in outdated(table, redacted):
        table.replace(line["id"], json_bytes(line))


def quoting(table: "Table", texts: Iterable[str]) -> list[Data]:
    """Every clone's loads and deliveries that hold one of the texts, without it."""
    redactors = []
    for text in sorted(set(texts), key=len, reverse=True):
        with suppress(InvalidInput):  # too short to look for
            redactors.append(Redactor(text))
    every = (it for page in table.pages(0, ("activity",)) for it in page) if redactors else ()
    likely = (row for row in every if any(it.may_be_in(row.line) for it in redactors))
    return [it for _, line in server.sound(likely, []) if (it := _without(line, redactors))]


def _without(line: Data, redactors: list[Redactor]) -> Data | None:
    event = original = from_cloud_event(line)
    for redactor in redactors:
        event = redactor.redacted(event) or event
    return None if event is original else line | {"data": event.data, "datahash": event.datahash}


def announce(core: Core, redacted: list[Data], reason: str = _QUOTED) -> None:
    """A redacted row counts only if a redaction lists it."""
    if not redacted:
        return
    named = (RedactedLine(event=it["id"], digest=data_digest(it["data"])) for it in redacted)
    with core.write() as unit:
        new = [it for it in named if it["digest"] not in team.redactions_of(unit.db, it["event"])]
        for start in range(0, len(new), _LISTED_IN_ONE_EVENT):
            part, actor = new[start : start + _LISTED_IN_ONE_EVENT], actors.acting(core.project)
            unit.append(catalog.REDACTED, PROJECT, **actor, reason=reason, events=[], lines=part)


class Screen:
    """For our own loads and deliveries, which keep a teammate's text until a person agrees."""

    def __init__(self, db: Connection) -> None:
        self._redactors = Following(db).redactors
        self._named = set(rows.column(db, "SELECT DISTINCT id FROM redacted_lines"))

    def passed(self, line: Data, raw: bytes, changed: list[Data]) -> bytes | None:
        """What may be sent. None if a teammate took out a text that we cannot know."""
        if line["type"] not in catalog.ACTIVITY:
            return raw
        is_likely = any(it.may_be_in(raw) for it in self._redactors)
        if is_likely and (clean := _without(orjson.loads(raw), self._redactors)):
            changed.append(clean)
            return json_bytes(clean)
        return None if line["id"] in self._named and "datahash" not in line else raw
