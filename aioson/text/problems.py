"""Why a file cannot be read as its author meant it, each with its remedy. Pure."""

import re

NOT_UTF8 = "is not UTF-8 (is it UTF-16 or Windows-1252?); save it as UTF-8"
TOO_LARGE = "is over the limit of 4 MB; split it"

_MARKER = r"^(?:(<{7}|>{7})(?: .*)?|={7})\r?$"


def in_file(raw: bytes | None, *, is_json: bool = False) -> str | None:
    """`raw` is None for a file over the size limit."""
    if raw is None:
        return TOO_LARGE
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return NOT_UTF8
    if (why := in_text(text)) or not is_json:
        return why
    from aioson.text.jsonl import parse_document

    try:
        parse_document(text)
    except ValueError as error:
        return f"{error}; correct it"
    return None


def in_text(text: str) -> str | None:
    if "\0" in text:
        return NOT_UTF8
    if ">>>>>>>" in text and (line := _conflict_at(text)):
        return f"has git's conflict markers at line {line}; resolve the conflict"
    return None


def _conflict_at(text: str) -> int | None:
    """A code block that holds a conflict and nothing else is an example of one."""
    start, has_middle = None, False
    for marker in re.finditer(_MARKER, text, re.MULTILINE):
        if marker[1] == "<<<<<<<":
            start, has_middle = marker.start(), False
        elif not marker[1]:
            has_middle = True
        elif start is not None and has_middle:
            before = text[text.rfind("\n", 0, max(0, start - 1)) + 1 : start]
            after = text[marker.end() + 1 : marker.end() + 4]
            if not (before.startswith(("```", "~~~")) and after in ("```", "~~~")):
                return text.count("\n", 0, start) + 1
            start = None
    return None
