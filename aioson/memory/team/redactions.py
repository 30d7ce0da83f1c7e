"""Teammates' redactions of texts that our store still holds."""

from collections.abc import Iterator
from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.event import Data, Event, unwrapped
from aioson.events.redactor import MIN_LENGTH, Redactor, removed, with_data
from aioson.projections import team
from aioson.text.secrets import PLACEHOLDER


class Following:
    """Takes their spans out of the events that they list, and out of all our own."""

    def __init__(self, db: Connection) -> None:
        self.redactions: set[int] = set()  # by sequence
        self._data: dict[tuple[str, str], Data] = {}
        spans: set[str] = set()
        for event, gone in _outdated(db):
            self._data[event.id, event.hash] = event.data
            self.redactions.update(team.redactions_of(db, event.id).values())
            spans.update(it.strip() for it in gone)
        usable = (it for it in spans if len(it) >= MIN_LENGTH and it.lower() not in PLACEHOLDER)
        self.redactors = [Redactor(it) for it in sorted(usable, key=len, reverse=True)]

    def may_be_in(self, line: bytes) -> bool:
        return bool(self._data)

    def redacted(self, event: Event) -> Event | None:
        told = unwrapped(event)
        if data := self._data.get((told.id, told.hash)):
            return with_data(event, data) if removed(data, told.data) else None
        if told.origin or told.type == catalog.REDACTED:  # each clone answers for its own
            return None
        cleaned = event
        for redactor in self.redactors:
            cleaned = redactor.redacted(cleaned) or cleaned
        return None if cleaned is event else cleaned


def _outdated(db: Connection) -> Iterator[tuple[Event, list[str]]]:
    for id in team.redacted_ids(db):
        versions = team.versions(db, id)
        for best in (it for it in versions if it.in_force and it.digest):
            event = team.event_at(db, best.sequence)
            for older in (it for it in versions if it.hash == best.hash and it != best):
                if gone := removed(event.data, team.event_at(db, older.sequence).data):
                    yield event, gone
