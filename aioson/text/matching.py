"""The one rule for finding a text that is to be redacted, in events and in files alike."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

import orjson

from aioson.text.titles import title_key
from aioson.text.words import fold

_SPACING = r"(?:\s|\\[nrt])++"
_ENCODINGS = ("utf-16-le", "utf-16-be", "cp1252")


def _plain(character: str) -> str:
    return "" if "\u0300" <= character <= "\u036f" else fold(character)


def _folded(text: str) -> str:
    """A character at a time, so that each place in the result is a place in the text."""
    return (
        text.lower()
        if text.isascii()
        else text.translate({ord(it): _plain(it) for it in set(text)})
    )


class Needle:
    """Letter case, accents, the kind of white space and JSON's or YAML's quoting do not count."""

    def __init__(self, text: str) -> None:
        self.text = text
        in_json = orjson.dumps(text).decode()[1:-1]
        escaped = text.encode("unicode_escape").decode().replace("\\x", "\\u00")
        forms = {text, in_json, escaped, text.replace("'", "''")}
        if title_key(text).endswith(_folded(text)[-1:]):  # as a former title is kept
            forms.add(title_key(text))
        words = (_folded(form).split() for form in sorted(forms, key=len, reverse=True))
        self._pattern = re.compile(
            "|".join(_SPACING.join(map(re.escape, it)) for it in words if it)
        )
        clues = re.findall("[a-z0-9]+", text.lower()) or [""]
        self._clue = max(clues, key=len).encode()

    def may_be_in(self, raw: bytes) -> bool:
        return not raw.isascii() or self._clue in raw.lower()

    def is_in(self, text: str) -> bool:
        return self._pattern.search(_folded(text)) is not None

    def replaced(self, text: str, replacement: str) -> str:
        pieces, end = [], 0
        for first, last in self._spans(text):
            pieces += [text[end:first], replacement]
            end = last
        return "".join([*pieces, text[end:]])

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        spans = [found.span() for found in self._pattern.finditer(_folded(text))]
        if not spans or text.isascii():
            return iter(spans)
        widths = {it: len(_plain(it)) for it in set(text)}
        ends = list(accumulate(map(widths.__getitem__, text)))
        return (
            (bisect_right(ends, first), bisect_right(ends, ends[bisect_right(ends, last - 1)]))
            for first, last in spans
        )

    def readings(self, raw: bytes) -> Iterator[tuple[str, str, str]]:
        """(text, encoding, error handler) for each encoding in which the bytes hold the needle."""
        for encoding in ("utf-8", *(_ENCODINGS if b"\0" in raw else _ENCODINGS[2:])):
            errors = "surrogatepass" if "16" in encoding else "surrogateescape"
            whole = raw[: len(raw) // 2 * 2] if "16" in encoding else raw
            with suppress(UnicodeError):
                if self.is_in(text := whole.decode(encoding, errors)):
                    yield text, encoding, errors
