"""What the data of any event must be, whether we append it or take it from elsewhere."""

import re
from functools import cache
from types import NoneType
from typing import Any, Required, get_args, get_origin

from aioson.events.catalog import RECEIVED, ROUTINE, SHARED, TYPES, Stamp

MAX_INTEGER = 2**53 - 1
MAX_DEPTH = 64


@cache
def keys_of(shape: Any) -> dict[str, tuple[Any, bool]]:
    """The type of each key's value as it is stored, and whether the key is required."""
    keys = {}
    for key, hint in shape.__annotations__.items():
        is_wrapped = get_origin(hint) is Required or NoneType in get_args(hint)
        keys[key] = get_args(hint)[0] if is_wrapped else hint, key in shape.__required_keys__
    return keys


def _mismatch(shape: Any, value: Any, where: str) -> str | None:
    expected = dict if hasattr(shape, "__required_keys__") else get_origin(shape) or shape
    if not isinstance(value, expected) or (type(value) is bool) != (expected is bool):
        return f"{where} is not of type {expected.__name__}"
    if expected is list:
        (inner,) = get_args(shape)
        return next(filter(None, (_mismatch(inner, item, f"{where}[]") for item in value)), None)
    for key, (inner, is_required) in keys_of(shape).items() if expected is dict else ():
        if key not in value:
            if is_required:
                return f"{where}.{key} is missing"
        elif type(value[key]) is not inner and (
            problem := _mismatch(inner, value[key], f"{where}.{key}")
        ):
            return problem
    return None


def _is_unportable(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict):
        if not "".join(value).isascii():
            return True
        value = list(value.values())
    if isinstance(value, list):
        return depth > MAX_DEPTH or any(
            _is_unportable(item, depth + 1) for item in value if type(item) is not str
        )
    return isinstance(value, float) or (isinstance(value, int) and abs(value) > MAX_INTEGER)


def mismatch(type: str, data: Any) -> str | None:
    """How `data` departs from its type's shape. Unknown types and keys are allowed."""
    if type not in TYPES:
        return None
    problem = _mismatch(TYPES[type].shape, data, "data")
    if problem or type in ROUTINE:
        return problem
    if type != RECEIVED:
        return _mismatch(Stamp, data, "data")
    line = data["line"]
    if line["type"] not in SHARED or not re.fullmatch("[0-9]{20}", line["sequence"]):
        return "data.line is no event that a team shares"
    return mismatch(line["type"], line["data"])


def flaw(type: str, subject: str, data: Any) -> str | None:
    """Why such an event may not be in a log."""
    if not subject or "\n" in subject:  # the hash joins its values with line breaks
        return "`subject` is missing or malformed"
    if not isinstance(data, dict) or _is_unportable(data):
        return "`data` must be a shallow object with ASCII keys, no floats and no huge integers"
    return mismatch(type, data)
