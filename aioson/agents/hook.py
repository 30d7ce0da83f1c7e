"""Claude Code's hook. It runs for every file that an agent reads, so it imports late."""

import json
import os
import sys
from contextlib import closing, suppress


def handle_stdin() -> None:
    """Never fails and prints nothing on stdout: either would disturb the agent."""
    root = "."
    try:
        event = json.loads(sys.stdin.buffer.read().strip() or b"{}")
        if not (read := _file_read(event).replace("\\", "/")).endswith((".md", ".brain.json")):
            return
        read = os.path.join(event.get("cwd") or "", read)
        for path in (os.path.abspath(read), os.path.realpath(read)):  # it may be a link to a rule
            folder, found, below = path.replace(os.sep, "/").rpartition("/.aioson/")
            if found and below.startswith(("rules/", "brains/")):
                root = folder + "/"
                _record_load(
                    root, f".aioson/{below}", event.get("agent_type"), event.get("session_id")
                )
                return
    except Exception as error:
        with suppress(Exception):
            _record_failure(root, error)


def _file_read(event: "dict[str, object]") -> str:
    name, tool_input = event.get("hook_event_name"), event.get("tool_input")
    if name == "PostToolUse" and event.get("tool_name") == "Read" and isinstance(tool_input, dict):
        return str(tool_input.get("file_path", ""))
    return str(event.get("file_path", "")) if name == "InstructionsLoaded" else ""


def _record_load(root: str, path: str, agent: str | None, session_id: str | None) -> None:
    from aioson.memory.context.load import load
    from aioson.memory.wiring import open_project
    from aioson.text.targets import target_at
    from aioson.workspace.project import home, project_at

    target, root = target_at(path), os.path.realpath(root)
    if not target or root == home():
        return
    if os.path.isdir(os.path.join(root, ".aioson")):
        with closing(open_project(project_at(root), lambda text: None)) as core:
            load(core, str(target), agent or "claude", session_id=session_id)


def _record_failure(root: str, error: Exception) -> None:
    from aioson.workspace import hook_failures
    from aioson.workspace.project import find_project, home

    project = find_project(root)
    if project.exists and project.root != home():
        hook_failures.record(project, f"{type(error).__name__}: {error}")
