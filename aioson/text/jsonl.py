"""Reads JSON Lines as editors and shells save them."""

from collections.abc import Iterator
from typing import IO, Any

import orjson

from aioson.errors import InvalidInput

MAX_LINE_BYTES = 32 * 1024 * 1024


def bad_line(number: int, problem: object) -> InvalidInput:
    return InvalidInput("invalid_line", f"line {number}: {problem}")


def objects(
    file: IO[bytes], *, skip_torn_end: bool = False
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object."""
    for number, raw in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 2), b""), 1):
        if len(raw) > MAX_LINE_BYTES and len(raw.rstrip(b"\r\n")) > MAX_LINE_BYTES:
            raise InvalidInput("line_too_long", f"line {number} is over the limit of 32 MB")
        line = raw.removeprefix(b"\xef\xbb\xbf").strip()
        if not line or (skip_torn_end and not raw.endswith(b"\n")):
            continue
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise bad_line(number, f"not one JSON object in UTF-8 ({error.msg})") from None
        if not isinstance(value, dict):
            raise bad_line(number, "not a JSON object")
        yield number, value


def syntax_error(text: str) -> str | None:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError as error:
        return f"is not valid JSON ({error.msg}, line {error.lineno})"
    return None


def lower_keys(value: Any) -> dict[str, Any]:
    """An object whose keys were typed in any case. Anything else counts as an empty one."""
    return {k.strip().lower(): v for k, v in value.items()} if isinstance(value, dict) else {}
