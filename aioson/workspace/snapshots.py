"""A learning as a JSON file, in the keys that the Node tool uses."""

from typing import Any

import orjson

from aioson.text.jsonl import lower_keys

_RENAMED = {"id": "learning_id", "feature": "feature_slug"}


def render(learning: dict[str, Any]) -> bytes:
    snapshot = {_RENAMED.get(key, key): value for key, value in learning.items()}
    return orjson.dumps(snapshot, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def fields_of(text: str) -> dict[str, Any] | None:
    """None unless the file is a learning."""
    try:
        written = lower_keys(orjson.loads(text))
    except orjson.JSONDecodeError:
        return None
    title = written.get("title")
    if not isinstance(title, str) or not title.strip():
        return None
    if written.keys().isdisjoint(("evidence", "learning_id", "type")):
        return None
    return written | {"feature": written.get("feature_slug") or written.get("feature")}
