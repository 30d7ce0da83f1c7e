"""Changes a JSON file, with or without comments, and keeps the bytes of all that stays."""

import json
import re
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

from aioson.text.jsonl import without_repeats

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:\s+|{_COMMENT})*", re.DOTALL)
_STRING_OR_COMMENT = re.compile(rf'"(?:[^"\\]|\\.)*"|({_COMMENT})', re.DOTALL)
_NONE = object()


class _Member(NamedTuple):
    lead: str  # space and comments
    key: str
    label: str  # the key as it is written, with its colon
    node: "_Node"
    trail: str  # up to its comma


class _Node(NamedTuple):
    value: Any
    text: str
    members: tuple[_Member, ...] = ()
    tail: str = ""  # before the closing bracket
    last_comma: str = ""


def edited(text: str, change: Callable[[dict[str, Any]], None]) -> str:
    """`change` alters the settings in place. Raises ValueError with the cause."""
    if (start := _skip(text, 0)) == len(text):
        text, start = text + "{}\n", len(text)
    root = _parse(text, start)
    if _skip(text, end := start + len(root.text)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    if not isinstance(root.value, dict):
        raise ValueError("it is not a JSON object")
    change(settings := deepcopy(root.value))
    indent = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    writer = _Writer(indent[0] if indent else "  ", "\r\n" if "\r\n" in text else "\n")
    written = text[:start] + writer.changed(root, settings, 0) + text[end:]
    if lost := _comments(text) - _comments(written):
        raise ValueError(f"the comment {next(iter(lost))!r} is inside our entry, and would be lost")
    return written


def _comments(text: str) -> Counter[str]:
    return Counter(filter(None, _STRING_OR_COMMENT.findall(text)))


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _parse(text: str, start: int) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if not closer:
        value, end = json.JSONDecoder().raw_decode(text, start)
        return _Node(value, text[start:end])
    members: list[_Member] = []
    at, comma = start + 1, ""
    while not text.startswith(closer, begin := _skip(text, at)):
        if members and not comma:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, begin)
        key, value_at = "", begin
        if closer == "}":
            key, end = json.JSONDecoder().raw_decode(text, begin)
            if type(key) is not str or not text.startswith(":", colon := _skip(text, end)):
                raise json.JSONDecodeError("Expecting a key and ':'", text, begin)
            value_at = _skip(text, colon + 1)
        node = _parse(text, value_at)
        after = _skip(text, end := value_at + len(node.text))
        comma = "," if text.startswith(",", after) else ""
        trail = text[end:after] if comma else ""
        members.append(_Member(text[at:begin], key, text[begin:value_at], node, trail))
        at = after + 1 if comma else end
    pairs = [(it.key, it.node.value) for it in members]
    value = without_repeats(pairs) if closer == "}" else [value for _, value in pairs]
    return _Node(value, text[start : begin + 1], tuple(members), text[at:begin], comma)


class _Writer(NamedTuple):
    indent: str
    newline: str

    def line(self, depth: int) -> str:
        return self.newline + self.indent * depth

    def new(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=False)
        return text.replace("\n", self.line(depth))

    def changed(self, node: _Node, value: Any, depth: int) -> str:
        if node.value == value:
            return node.text
        if type(node.value) is not type(value) or not isinstance(value, dict | list):
            return self.new(value, depth)
        stays, added = _paired(node, value)
        parts, comments = [], ""  # those of members that go move on to the next
        for member, kept in zip(node.members, stays, strict=True):
            if kept is _NONE:
                comments += member.lead.rstrip() + member.trail.rstrip()
            else:
                text = self.changed(member.node, kept, depth + 1)
                lead = self.after(comments, member.lead, depth + 1)
                parts.append(lead + member.label + text + member.trail)
                comments = ""
        tail = node.tail
        if added:
            comments += tail.rstrip()
            tail = tail[len(tail.rstrip()) :] if node.members else self.line(depth)
        for label, each in added:
            parts.append(comments + self.line(depth + 1) + label + self.new(each, depth + 1))
            comments = ""
        body = ",".join(parts) + (node.last_comma if parts else "")
        body += self.after(comments, tail, depth)
        return node.text[0] + (body if body.strip() else "") + node.text[-1]

    def after(self, comments: str, gap: str, depth: int) -> str:
        """A `//` comment would swallow what came after it on its line."""
        is_open = "//" in comments.rpartition("\n")[2] and not gap.startswith(("\r", "\n"))
        return comments + (self.line(depth) if is_open else "") + gap


def _paired(node: _Node, value: Any) -> tuple[list[Any], list[tuple[str, Any]]]:
    """What becomes of each member, and the new ones with their labels."""
    if isinstance(value, dict):
        added = [(f"{json.dumps(key)}: ", value[key]) for key in value if key not in node.value]
        return [value.get(it.key, _NONE) for it in node.members], added
    rest, stays = list(value), []
    for index, old in enumerate(node.value):
        goes = not rest or (rest[0] != old and rest[0] in node.value[index:])
        stays.append(_NONE if goes else rest.pop(0))
    return stays, [("", it) for it in rest]
