"""Frontmatter as agents and the Node tool write it, which is not always valid YAML."""

import re
from collections.abc import Collection
from typing import Any

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"""^ ?["']?([\w-]+)["']?[ \t]*:""", re.MULTILINE)
_MAX_ENTRY = 10_000


def split(text: str, keys: Collection[str]) -> tuple[dict[str, str], str]:
    """The text values of `keys`, and the body. One broken entry spoils no other."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    block = _BLOCK.match(text)
    if not block:
        return {}, text
    _, *entries = _ENTRY.split(block[1])
    written = {key.lower(): value for key, value in zip(entries[::2], entries[1::2], strict=True)}
    values = {key: _value(written[key][:_MAX_ENTRY]) for key in keys if key in written}
    return {key: value for key, value in values.items() if value}, text[block.end() :]


def _value(written: str) -> str:
    import yaml

    try:
        value = yaml.load(f"key: {written}", yaml.BaseLoader)["key"]
        if isinstance(value, str) and value.encode():
            return "" if written.strip() in ("null", "~") else value.strip()
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        pass
    return written.partition("\n")[0].strip()


def render(values: dict[str, str]) -> str:
    """Each value on one line: only double quotes can spell out a line break."""
    import yaml

    options: dict[str, Any] = {"allow_unicode": True, "width": 1 << 30}
    lines = [
        yaml.safe_dump({key: value}, **options)
        if value.isprintable()
        else f"{key}: " + yaml.safe_dump(value, default_style='"', **options)
        for key, value in values.items()
    ]
    return f"---\n{''.join(lines)}---\n"
