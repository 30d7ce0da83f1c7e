"""An event as it travels: with the hash before it, so that it can be checked alone."""

import re
from collections.abc import Collection, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from aioson.errors import InvalidInput
from aioson.events import catalog, log
from aioson.events.chain import malformation
from aioson.events.event import Data, as_cloud_event, chain_hash, data_digest, from_cloud_event
from aioson.text import fields
from aioson.text.targets import target_of_path
from aioson.text.vocabulary import KINDS, LEARNING_TYPES, STATUSES

NEWER = "it is from a newer aioson"
FORGED = "another file has a different event with the same id, so one is forged"

_MAX_TITLE = 4096  # characters: a redaction can make a title longer
_CHOICES = {"type": LEARNING_TYPES, "kind": KINDS, "status": STATUSES}
_NAME = re.compile(r"[!-~]{1,200}").fullmatch
_PREVIOUS = re.compile(r"([0-9a-f]{64})?").fullmatch
_LEAVES_PROJECT = re.compile(r"\A[/\\]|(?:\A|[/\\])\.\.(?:\Z|[/\\])|\0").search


class Key(NamedTuple):
    """One version of an event. `digest` is empty unless it was redacted."""

    id: str
    hash: str
    digest: str


def key_of(line: Data) -> Key:
    return Key(line["id"], line["hash"], data_digest(line["data"]) if "datahash" in line else "")


def line_at(db: Connection, sequence: int) -> Data:
    """Of an event of ours, or of the teammate's event that was received there."""
    event, previous = log.at(db, sequence), log.at(db, sequence - 1)
    assert event
    if event.type == catalog.RECEIVED:
        return dict(event.data["line"])
    return as_cloud_event(event) | {
        "data": event.data,
        "prevhash": previous.hash if previous else "",
    }


def flaw(line: Data, types: Collection[str] = catalog.SHARED) -> str | None:
    """Why we cannot take this line."""
    attributes = dict(line)
    previous = attributes.pop("prevhash", None)
    if type(previous) is not str or not _PREVIOUS(previous):
        return "`prevhash` is missing or malformed"
    if problem := malformation(attributes):
        return problem
    event = from_cloud_event(attributes)
    if event.hash != chain_hash(previous, event):
        return "the hash does not match, so the event was changed"
    if event.type not in catalog.TYPES:
        return f"{NEWER}: this one does not know {event.type[:80]!r}"
    if event.type not in types:
        return f"{event.type} does not belong here"
    if not (_NAME(event.id) and _NAME(event.source) and 0 < event.sequence < 2**53):
        return "`id`, `source` or `sequence` is malformed"
    return _subject_flaw(event.type, event.subject) or _data_flaw(event.data)


def _subject_flaw(type: str, subject: str) -> str | None:
    kind, colon, slug = subject.partition(":")
    if kind + colon not in catalog.TYPES[type].subjects.split(", "):
        return f"{type} cannot be about {subject[:80]!r}"
    if not colon:
        return None
    try:
        typed = fields.slug(slug)
        if kind == "learning" and (named := target_of_path(slug)) and named.type == kind:
            typed = named.slug
    except InvalidInput as error:
        return error.message
    # Else nobody could name it, not even to archive it.
    return None if typed == slug else f"the name {slug[:80]!r} should be written {typed[:80]!r}"


def _data_flaw(data: Data) -> str | None:
    if not 1 <= data.get("clock", 1) <= catalog.MAX_CLOCK:
        return f"the clock is not from 1 to {catalog.MAX_CLOCK}"
    for key, text in texts(data):
        if key in ("title", "titles", "session") and len(text) > _MAX_TITLE:
            return f"`{key}` is too long"
        if key.endswith("founder") and not _NAME(text):
            return f"`{key}` is malformed"
        if key in ("dest", "promoted_to", "files") and _LEAVES_PROJECT(text):
            return f"`{key}` leads out of the project"
    if "title" in data and not str(data["title"]).strip():
        return "`title` is empty"
    wrong = (key for key, known in _CHOICES.items() if key in data and data[key] not in known)
    return next((f"{NEWER}, or its `{key}` is wrong" for key in wrong), None)


def texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text in the data, with the key that it is under."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, it) for it in value):
            yield from texts(item, name)
