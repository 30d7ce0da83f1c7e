"""An event, its hash, and its line in the stream."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, cast
from uuid import uuid4

import orjson

from aioson.text.digests import sha256
from aioson.text.escaping import json_bytes

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Shape = TypeVar("Shape", covariant=True, default=Any)  # a default needs Python 3.13
else:
    from typing import TypeVar

    Shape = TypeVar("Shape")

Data = dict[str, Any]

PROJECT = "project"  # the subject of an event that is about no one target
RECEIPT = "aioson.received"


class Head(NamedTuple):
    """Where a log ends."""

    source: str = ""
    sequence: int = 0
    hash: str = ""


class Event(NamedTuple, Generic[Shape]):
    source: str
    sequence: int
    id: str
    type: str
    subject: str
    time: str
    data: Shape
    hash: str
    datahash: str | None = None
    origin: int = 0  # a teammate's event has this place in their log, and `sequence` in ours

    @property
    def target(self) -> tuple[str, str]:
        """The subject's type and slug."""
        type, _, slug = self.subject.partition(":")
        return type, slug

    @property
    def fields(self) -> Data:
        """`data`, for a reader that looks for the same key in events of many types."""
        return cast(Data, self.data)

    @property
    def head(self) -> Head:
        return Head(self.source, self.sequence, self.hash)


def person_of(act: Mapping[str, Any]) -> str | None:
    """Who acted, or whose agent did."""
    return act.get("git_user") or act.get("account")


def data_digest(data: object) -> str:
    # With ASCII keys and no floats, orjson's sorted output is RFC 8785's.
    return sha256(orjson.dumps(data, option=orjson.OPT_SORT_KEYS))


def chain_hash(previous: str, event: Event) -> str:
    values = (
        previous,
        event.source,
        f"{event.sequence:020}",
        event.id,
        event.type,
        event.subject,
        event.time,
        event.datahash or data_digest(event.data),
    )
    return sha256("\n".join(values).encode())


def next_event(head: Head, type: str, subject: str, time: str, data: Data) -> Event:
    source = head.source or uuid4().urn
    event = Event(source, head.sequence + 1, str(uuid4()), type, subject, time, data, "")
    return event._replace(hash=chain_hash(head.hash, event))


def without_nulls(value: Any) -> Any:
    if type(value) is dict:
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if type(value) is list else value


def as_cloud_event(event: Event) -> Data:
    attributes = {
        "specversion": "1.0",
        "source": event.source,
        "sequence": f"{event.sequence:020}",
        "id": event.id,
        "type": event.type,
        "subject": event.subject,
        "time": event.time,
        "data": orjson.Fragment(orjson.dumps(event.data, option=orjson.OPT_SORT_KEYS)),
    }
    if event.datahash:
        attributes["datahash"] = event.datahash
    attributes["hash"] = event.hash
    return attributes


def encode(event: Event) -> bytes:
    return json_bytes(as_cloud_event(event))


def from_cloud_event(attributes: Data) -> Event:
    return Event(
        attributes["source"],
        int(attributes["sequence"]),
        attributes["id"],
        attributes["type"],
        attributes["subject"],
        attributes["time"],
        attributes["data"],
        attributes["hash"],
        attributes.get("datahash"),
    )


def unwrapped(event: Event) -> Event:
    """The teammate's event inside a receipt; any other event as it is."""
    if event.type != RECEIPT:
        return event
    inner = from_cloud_event(event.data["line"])
    return inner._replace(sequence=event.sequence, origin=inner.sequence)
