"""The one bound on what an agent gets back: a reply is cut to fit, and says where to go on."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar

import orjson

MAX_CHARACTERS = 20_000
_ROOM = MAX_CHARACTERS - 2000  # clients add to what they show
_LONGEST_VALUE = 2000

Reply = TypeVar("Reply")


def _size(reply: object) -> int:
    return len(orjson.dumps(reply, option=orjson.OPT_INDENT_2).decode())


def page(length: int, offset: int, reply: Callable[[slice, int | None], Reply]) -> Reply:
    """The longest reply that fits. `reply` gets the part to show, and the offset of the rest."""

    def up_to(end: int) -> Reply:
        return reply(slice(offset, end), end if end < length else None)

    end = min(length, offset + _ROOM)
    while (size := _size(made := up_to(end))) > _ROOM and end > offset + 1:
        end = offset + max(1, int((end - offset) * _ROOM / size * 0.95))
    return made


def clipped(items: Sequence[Any]) -> list[Any]:
    """Dataclasses with their long texts cut, so that any one of them fits a reply."""
    return [
        replace(it, **{key: clip(value) for key, value in asdict(it).items() if type(value) is str})
        for it in items
    ]


def clip(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}… (cut)"
