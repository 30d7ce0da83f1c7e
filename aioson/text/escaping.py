"""Keeps users' text from driving a terminal or splitting a line."""

import re
from functools import cache
from typing import Any

import orjson

# JSON allows these as they are, but terminals obey them and some readers split lines at them.
_ACTIVE = "\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"


@cache
def _pattern(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{characters}]")


def json_bytes(value: Any, *, sort_keys: bool = False) -> bytes:
    """One line of JSON that is safe to print."""
    encoded = orjson.dumps(value, option=orjson.OPT_SORT_KEYS if sort_keys else None)
    if b"\x7f" in encoded or b"\xc2" in encoded or b"\xe2" in encoded:
        escaped = _pattern(_ACTIVE).sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode())
        return escaped.encode()
    return encoded


def printable(line: str) -> str:
    """The line with each control character spelled out; tabs stay."""
    if line.isprintable():
        return line
    controls = _pattern(f"\x00-\x08\x0a-\x1f{_ACTIVE}")
    return controls.sub(lambda found: ascii(found[0])[1:-1], line)


def shell_word(value: str) -> str:
    """`value` quoted for a command that we suggest."""
    import shlex

    return shlex.quote(value)
