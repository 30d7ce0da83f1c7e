"""Takes a text out of events. Pure."""

import re
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

import orjson

from aioson.errors import InvalidInput
from aioson.events.event import Event, data_digest
from aioson.text.secrets import PLACEHOLDER
from aioson.text.words import words

MIN_LENGTH = 4

# The fold goes by these, so they stay even where they hold the text.
_STRUCTURE = frozenset(
    {"digest", "path", "source", "dest", "promoted_to", "into", "learning", "outcome", "effect",
     "status", "type", "kind", "level", "verdict", "surface", "worktree", "basis", "learnings",
     "lead", "gap", "trail"}
)  # fmt: skip


class Redactor:
    """Letter case, the kind of white space, and JSON's or YAML's quoting make no difference."""

    def __init__(self, text: str) -> None:
        if len(text.strip()) < MIN_LENGTH or text.strip().lower() in PLACEHOLDER:
            raise InvalidInput(
                "invalid_text",
                f"the text must have {MIN_LENGTH} or more characters, and not be {PLACEHOLDER}",
            )
        self.text = text.strip().replace("\r\n", "\n")
        in_json, in_yaml = orjson.dumps(self.text).decode()[1:-1], self.text.replace("'", "''")
        self.forms = {self.text, self.text.replace("\n", "\r\n"), in_json, in_yaml}
        spacing = r"(?:\s|\\[nrt])+"
        longest_first = sorted(self.forms, key=len, reverse=True)
        source = "|".join(spacing.join(map(re.escape, form.split())) for form in longest_first)
        self.as_slug = "-".join(words(self.text)) or self.text
        self._pattern = re.compile(source, re.IGNORECASE)
        self._clue = max(
            re.findall("[a-z0-9]+", text.lower(), re.ASCII), key=len, default=""
        ).encode()

    def may_be_in(self, line: bytes) -> bool:
        return self._clue in line.lower() or b'"content_base64"' in line

    def is_in(self, value: Any) -> bool:
        if isinstance(value, dict):
            value = list(value.values())
        if isinstance(value, list | tuple):
            return any(map(self.is_in, value))
        return isinstance(value, str) and self._pattern.search(value) is not None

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
        return self._pattern.sub(PLACEHOLDER, value)

    def _clean_bytes(self, content: bytes) -> bytes:
        """A file that is not UTF-8 holds the text in whatever encoding it has."""
        text: str = self.clean(content.decode(errors="surrogateescape"))
        content = text.encode(errors="surrogateescape")
        for encoding in ("cp1252", "utf-16-le", "utf-16-be"):
            with suppress(UnicodeEncodeError):
                content = content.replace(self.text.encode(encoding), PLACEHOLDER.encode(encoding))
        return content

    def redacted(self, event: Event) -> Event | None:
        """The event without the text, and with its hash intact; None if nothing changes."""
        data = self.clean(event.data)
        if data == event.data:
            return None
        return event._replace(data=data, datahash=event.datahash or data_digest(event.data))
