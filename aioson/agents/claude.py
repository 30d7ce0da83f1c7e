"""Claude Code's settings for a project: our hook, our server and the guard."""

import json
import os
import re
from collections.abc import Callable
from typing import Any

from aioson.errors import InvalidInput
from aioson.memory.core.actors import GUARD
from aioson.text.jsonl import without_repeats
from aioson.workspace.project import Project

# The Node tool may own the name `aioson` on the PATH.
PROGRAM = "aioson-memory"
# The timeout outlasts our wait for the write lock.
HOOK = {"type": "command", "command": f"{PROGRAM} hook", "async": True, "timeout": 90}
SERVER = {"command": PROGRAM, "args": ["mcp"]}

Settings = dict[str, Any]


def _member(parent: Settings, key: str, empty: Any) -> Any:
    if type(parent.setdefault(key, empty)) is not type(empty):
        raise ValueError(f"`{key}` is not {'a list' if empty == [] else 'an object'}")
    return parent[key]


def _add_hook(settings: Settings) -> None:
    hooks = _member(settings, "hooks", {})
    for event, matcher in (("PostToolUse", {"matcher": "Read"}), ("InstructionsLoaded", {})):
        groups = _member(hooks, event, [])
        if not re.search(r'aioson(-memory)?(\.exe)?(\\?["\'])? hook\b(?!:)', json.dumps(groups)):
            groups.append({**matcher, "hooks": [HOOK]})
    _member(settings, "env", {})[GUARD] = "1"


def _add_server(settings: Settings) -> None:
    _member(settings, "mcpServers", {}).setdefault(PROGRAM, SERVER)


EDITS: dict[str, Callable[[Settings], None]] = {
    ".claude/settings.json": _add_hook,
    ".mcp.json": _add_server,
}


def edited(project: Project, path: str) -> bytes | None:
    """The file with our entries, laid out as it was; None if it has them."""
    text = ""
    try:
        if os.path.exists(project.join(path)):
            with open(project.join(path), encoding="utf-8-sig", newline="") as file:
                text = file.read()
        settings = json.loads(text.strip() or "{}", object_pairs_hook=without_repeats)
        if not isinstance(settings, dict):
            raise ValueError("it is not a JSON object")
        before = json.dumps(settings)
        EDITS[path](settings)
        if json.dumps(settings) == before:
            return None
        indent = re.search(r"^[ \t]+", text, re.MULTILINE)
        written = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        return written.replace("\n", "\r\n" if "\r\n" in text else "\n").encode()
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            "invalid_settings", f"cannot parse {path} ({error}); nothing was changed"
        ) from None
