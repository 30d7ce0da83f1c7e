"""A learning as a JSON file, in the keys that the Node tool uses."""

from typing import Any

import orjson

from aioson.text.jsonl import lower_keys, parse_document
from aioson.text.secrets import mask
from aioson.text.vocabulary import TAGS

_RENAMED = {"id": "learning_id", "feature": "feature_slug"}


def render(learning: dict[str, Any]) -> bytes:
    snapshot = {_RENAMED.get(key, key): value for key, value in learning.items()}
    for key in ("title", "evidence"):  # an earlier release masked less
        snapshot[key] = snapshot[key] and mask(snapshot[key])
    return orjson.dumps(snapshot, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def fields_of(text: str) -> dict[str, Any] | None:
    """None unless the file is a learning."""
    try:
        written = lower_keys(parse_document(text))
    except ValueError:
        return None
    title = written.get("title")
    if not isinstance(title, str) or not title.strip():
        return None
    # A schema, a ticket or a chart has a title and a type too.
    is_typed = str(written.get("type")).strip().lower() in (*TAGS, "learning", "lesson")
    if not is_typed and written.keys().isdisjoint(("evidence", "learning_id")):
        return None
    return written | {"feature": written.get("feature_slug") or written.get("feature")}
