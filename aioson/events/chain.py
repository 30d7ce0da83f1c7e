"""Checks events that we have no reason to trust: their form, their chain, their redactions."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO

from aioson.errors import BrokenChain, InvalidInput
from aioson.events import catalog
from aioson.events.event import Data, Event, Head, chain_hash, data_digest, from_cloud_event
from aioson.events.shapes import flaw
from aioson.text import jsonl

# The hash joins these with line breaks, so none of them may hold one.
ATTRIBUTES = {
    "specversion": r"1\.0",
    "source": r"[^\n]+",
    "sequence": "[0-9]{20}",
    "id": r"[^\n]+",
    "type": r"[^\n]+",
    "subject": r"[^\n]+",
    "time": r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z",
    "hash": "[0-9a-f]{64}",
}
_MATCHERS = [(name, re.compile(pattern).fullmatch) for name, pattern in ATTRIBUTES.items()]
_KNOWN = {*ATTRIBUTES, "data", "datahash", "datacontenttype"}
CONTENT_TYPE = "application/json"  # CloudEvents' default, which some tools spell out


def malformation(attributes: Data) -> str | None:
    for name, matches in _MATCHERS:
        value = attributes.get(name)
        if type(value) is not str or not matches(value):
            return f"`{name}` is missing or malformed"
    try:
        datetime.fromisoformat(attributes["time"])
    except ValueError:
        return "`time` is not a time"
    if not _KNOWN.issuperset(attributes):
        return f"the hash does not cover the attribute {min(attributes.keys() - _KNOWN)!r}"
    if "datahash" in attributes and not re.fullmatch(
        ATTRIBUTES["hash"], str(attributes["datahash"])
    ):
        return "`datahash` is malformed"
    if attributes.get("datacontenttype", CONTENT_TYPE) != CONTENT_TYPE:
        return f"`datacontenttype` is not {CONTENT_TYPE}"
    return flaw(attributes["type"], attributes["subject"], attributes.get("data"))


class Redactions:
    """The redacted events so far that no later redaction accounts for, with their digests."""

    def __init__(self) -> None:
        self.unaccounted: dict[int, str] = {}

    def note(self, event: Event) -> Event:
        for entry in event.data["events"] if event.type == catalog.REDACTED else ():
            if self.unaccounted.get(entry["sequence"]) == entry["digest"]:
                del self.unaccounted[entry["sequence"]]
        if event.datahash:
            self.unaccounted[event.sequence] = data_digest(event.data)
        return event


def checked(stream: Iterable[Data]) -> Iterator[Event]:
    """The events of a whole log. Trust none of them until the iterator has ended."""
    head, redactions = Head(), Redactions()
    for attributes in stream:
        expected = head.sequence + 1
        if problem := malformation(attributes):
            raise BrokenChain(expected, problem)
        event = from_cloud_event(attributes)
        if event.sequence != expected:
            raise BrokenChain(
                expected,
                f"sequence {event.sequence} stands in its place, so events were removed, "
                "inserted, reordered or filtered out",
            )
        if event.source != (head.source or event.source):
            raise BrokenChain(expected, "the event comes from another log")
        if event.hash != chain_hash(head.hash, event):
            raise BrokenChain(expected, "the hash does not match, so the event was changed")
        head = event.head
        yield redactions.note(event)
    if redactions.unaccounted:
        raise BrokenChain(
            min(redactions.unaccounted),
            "it is marked as redacted, but no redaction accounts for its data",
        )


def read_export(file: IO[bytes], *, skip_torn_end: bool = False) -> Iterator[Event]:
    sequence = 0
    try:
        for event in checked(
            value for _, value in jsonl.objects(file, skip_torn_end=skip_torn_end)
        ):
            sequence = event.sequence
            yield event
    except InvalidInput as error:
        raise BrokenChain(sequence + 1, error.message) from None
