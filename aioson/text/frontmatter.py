"""Frontmatter as agents and the Node tool write it, which is not always valid YAML."""

import re
from collections.abc import Collection, Mapping
from typing import Any

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"""^ ?["']?([\w-]+)["']?[ \t]*:""", re.MULTILINE)
_MAX_ENTRY = 10_000


def _entries(text: str) -> tuple[dict[str, str], str]:
    """Each key's value as it is written, and the body. One broken entry spoils no other."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not (block := _BLOCK.match(text)):
        return {}, text
    _, *parts = _ENTRY.split(block[1].replace("\u00a0", " "))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {key.lower(): value[:_MAX_ENTRY] for key, value in pairs}, text[block.end() :]


def split(text: str, keys: Collection[str]) -> tuple[dict[str, str], str]:
    """The text values of `keys`, and the body."""
    written, body = _entries(text)
    values = {key: _value(written[key]) for key in keys if key in written}
    return {key: value for key, value in values.items() if value}, body


def lists(text: str, keys: Collection[str]) -> dict[str, list[str]]:
    """The values of `keys`, each written as a YAML list or as one string with commas."""
    written, _ = _entries(text)
    return {key: _items(written[key]) if key in written else [] for key in keys}


def is_unclosed(text: str) -> bool:
    return bool(re.match(r"\s*---[ \t\r]*\n\s*[\w-]+:", text)) and not _entries(text)[0]


def _items(written: str) -> list[str]:
    import yaml

    try:
        value = yaml.load(f"key: {written}", yaml.BaseLoader)["key"]
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        # An unquoted glob that starts with `*` is an alias to YAML.
        lines = (line.partition(" #")[0].strip().removeprefix("- ") for line in written.split("\n"))
        value = ",".join(lines).strip(", ")
        value = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    if isinstance(value, str):
        value = re.findall(r"(?:[^,{]|\{[^{}]*\}|\{)+", value)  # a comma in braces parts nothing
    texts = (it.strip(" \t\"'") for it in value if isinstance(it, str))
    return [it.encode(errors="replace").decode() for it in texts if it not in ("", "null", "~")]


def _value(written: str) -> str:
    import yaml

    try:
        value = yaml.load(f"key: {written}", yaml.BaseLoader)["key"]
        if isinstance(value, str) and value.encode():
            return "" if written.strip() in ("null", "~") else value.strip()
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        pass
    return written.partition("\n")[0].strip()


def render(values: Mapping[str, str | list[str]]) -> str:
    """Each text on one line: only double quotes can spell out a line break."""
    import yaml

    options: dict[str, Any] = {"allow_unicode": True, "width": 1 << 30}
    lines = [
        yaml.safe_dump({key: value}, **options)
        if isinstance(value, list) or value.isprintable()
        else f"{key}: " + yaml.safe_dump(value, default_style='"', **options)
        for key, value in values.items()
    ]
    return f"---\n{''.join(lines)}---\n"
