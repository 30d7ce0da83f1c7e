"""Reads JSON Lines as editors and shells save them."""

from collections.abc import Iterator
from typing import IO, Any

import orjson

from aioson.errors import InvalidInput
from aioson.text.fields import MAX_LINE_BYTES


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
            value = parse_line(line)
        except ValueError as error:
            raise bad_line(number, error) from None
        yield number, value


def parse_line(line: bytes) -> dict[str, Any]:
    """The one reader of lines. It refuses what two JSON parsers could read differently."""
    try:
        value = orjson.loads(line)
        is_as_we_write = orjson.dumps(value) == line
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        raise ValueError(f"not one JSON object in UTF-8 ({getattr(error, 'msg', error)})") from None
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    if not is_as_we_write:
        import json

        json.loads(line, object_pairs_hook=without_repeats)
    return value


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key[:50]!r} stands twice in one object")
        found[key] = value
    return found


def parse_document(text: str) -> Any:
    """The value of a JSON file; a ValueError says what is wrong with it."""
    try:
        orjson.dumps(value := orjson.loads(text))
    except orjson.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON ({error.msg}, line {error.lineno})") from None
    except orjson.JSONEncodeError:
        raise ValueError("is JSON that is nested too deep") from None
    return value


def lower_keys(value: Any) -> dict[str, Any]:
    """An object whose keys were typed in any case. Anything else counts as an empty one."""
    return {k.strip().lower(): v for k, v in value.items()} if isinstance(value, dict) else {}
