"""Takes a text out of events. Pure."""

from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.events.event import Event, data_digest
from aioson.text.matching import Needle
from aioson.text.secrets import PLACEHOLDER
from aioson.text.words import words

MIN_LENGTH = 4

# The fold goes by these, so they stay even where they hold the text.
_STRUCTURE = frozenset(
    {"digest", "path", "source", "dest", "promoted_to", "into", "learning", "outcome", "effect",
     "status", "type", "kind", "level", "verdict", "surface", "worktree", "basis", "learnings",
     "lead", "gap", "trail", "born", "trigger", "version", "founder", "disputes", "answer"}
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
        return self._is_in((event.subject, _changeable(event)))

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
        data = event.data | self.clean(_changeable(event))
        if data == event.data:
            return None
        return event._replace(data=data, datahash=event.datahash or data_digest(event.data))


def _changeable(event: Event) -> dict[str, Any]:
    """A redaction always says who made it."""
    kept = _WHO if event.type == catalog.REDACTED else ()
    return {key: value for key, value in event.data.items() if key not in kept}
