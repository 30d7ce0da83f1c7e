"""Checks an event's data against the shape that the catalogue declares for it."""

from functools import cache
from types import NoneType
from typing import Any, Required, get_args, get_origin

from aioson.events.catalog import TYPES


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


def mismatch(type: str, data: Any) -> str | None:
    """How `data` departs from its type's shape. Unknown types and keys are allowed."""
    return _mismatch(TYPES[type].shape, data, "data") if type in TYPES else None
