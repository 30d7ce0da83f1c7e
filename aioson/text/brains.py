"""The nodes of a brain."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from aioson.text.jsonl import lower_keys

_TEXT_KEYS = ("s", "p", "not", "warn", "tags")


class Node(NamedTuple):
    id: str
    title: str
    text: str


def nodes(brain: str) -> Iterator[Node]:
    """A brain that is not valid JSON has none."""
    try:
        listed = lower_keys(orjson.loads(brain)).get("nodes")
    except orjson.JSONDecodeError:
        return
    for place, node in enumerate(map(lower_keys, listed if isinstance(listed, list) else ()), 1):
        text = "\n".join(filter(None, (_plain(node.get(key)) for key in _TEXT_KEYS)))
        if node:
            yield Node(_plain(node.get("id")) or str(place), _plain(node.get("title")), text)


def _plain(value: Any) -> str:
    items = value if isinstance(value, list) else [value]
    return " ".join(str(item) for item in items if isinstance(item, str | int))
