"""Takes a text out of events. Pure."""

from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.events.event import Data, Event, data_digest, unwrapped
from aioson.text.matching import Needle
from aioson.text.secrets import PLACEHOLDER
from aioson.text.words import words

MIN_LENGTH = 4

# The fold goes by these, so they stay even where they hold the text.
_STRUCTURE = frozenset(
    {"digest", "path", "source", "dest", "promoted_to", "into", "learning", "outcome", "effect",
     "status", "type", "kind", "level", "verdict", "surface", "worktree", "basis", "learnings",
     "lead", "gap", "trail", "born", "trigger", "version", "founder", "disputes", "answer",
     "into_founder", "event", "target", "last_at", "anchor_at"}
)  # fmt: skip
_WHO = ("actor", "account", "git_user")


class Redactor:
    def __init__(self, text: str) -> None:
        text = text.strip().replace("\r\n", "\n")
        if len(text) < MIN_LENGTH or text.lower() in PLACEHOLDER:
            raise InvalidInput(
                "invalid_text",
                f"the text must have {MIN_LENGTH} or more characters, and not be {PLACEHOLDER}",
            )
        self.needle = Needle(text)
        self.as_slug = "-".join(words(text)) or text

    def may_be_in(self, line: bytes) -> bool:
        return self.needle.may_be_in(line) or b'"content_base64"' in line

    def remains_in(self, event: Event) -> bool:
        return self._is_in((event.subject, _changeable(unwrapped(event))))

    def _is_in(self, value: Any) -> bool:
        if isinstance(value, dict):
            value = list(value.values())
        if isinstance(value, list | tuple):
            return any(map(self._is_in, value))
        return isinstance(value, str) and self.needle.is_in(value)

    def clean(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.clean(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.clean(item, key) for item in value]
        if not isinstance(value, str) or key in _STRUCTURE:
            return value
        if key == "content_base64":
            with suppress(ValueError):
                return b64encode(self._clean_bytes(b64decode(value))).decode()
        return self.needle.replaced(value, PLACEHOLDER)

    def _clean_bytes(self, content: bytes) -> bytes:
        """A file that is not UTF-8 holds the text in whatever encoding it has."""
        for text, encoding, errors in self.needle.readings(content):
            return self.needle.replaced(text, PLACEHOLDER).encode(encoding, errors)
        return content

    def redacted(self, event: Event) -> Event | None:
        """The event without the text, and with its hash intact; None if nothing changes."""
        told = unwrapped(event)
        return with_data(event, told.data | self.clean(_changeable(told)))


def with_data(event: Event, data: Data) -> Event | None:
    """In a receipt, it is the teammate's event that gets the data. None if nothing changes."""
    if data == unwrapped(event).data:
        return None
    if event.type == catalog.RECEIVED:
        line = event.data["line"]
        datahash = line.get("datahash") or data_digest(line["data"])
        data = {"line": line | {"data": data, "datahash": datahash}}
    return event._replace(data=data, datahash=event.datahash or data_digest(event.data))


def removed(redacted: Any, original: Any, key: str = "") -> list[str] | None:
    """The spans that a redaction took out of some data; None if it changed anything else."""
    if redacted == original:
        return []
    if isinstance(redacted, str) and isinstance(original, str) and key not in _STRUCTURE:
        return _spans(redacted, original)
    if type(redacted) is type(original) is dict and redacted.keys() == original.keys():
        found = [removed(redacted[name], original[name], name) for name in original]
    elif type(redacted) is type(original) is list and len(redacted) == len(original):
        found = [removed(*pair, key) for pair in zip(redacted, original, strict=True)]
    else:
        return None
    return None if None in found else [span for spans in found for span in spans or ()]


def _spans(redacted: str, text: str) -> list[str] | None:
    first, *rest = redacted.split(PLACEHOLDER)
    if not rest or not text.startswith(first) or not text.endswith(rest[-1]):
        return None
    spans, start, end = [], len(first), len(text) - len(rest[-1])
    for part in rest[:-1]:
        if (found := text.find(part, start + 1, end)) < 0:
            return None
        spans.append(text[start:found])
        start = found + len(part)
    return [*spans, text[start:end]] if start < end else None


def _changeable(event: Event) -> dict[str, Any]:
    """A redaction always says who made it."""
    kept = _WHO if event.type == catalog.REDACTED else ()
    return {key: value for key, value in event.data.items() if key not in kept}
