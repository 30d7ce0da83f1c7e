"""Creates what a new project needs."""

import os
import shutil
from dataclasses import dataclass

import orjson

from aioson.agents import claude as claude_settings
from aioson.memory.core.core import Core
from aioson.text.targets import FOLDERS
from aioson.workspace import changes, config, devlogs, features
from aioson.workspace.project import Project

_FOLDERS = (FOLDERS["rule"], FOLDERS["brain"], devlogs.DEVLOGS)
_FILES = {
    features.PATH: features.EMPTY.encode(),
    config.PATH: orjson.dumps(config.Config()._asdict(), option=orjson.OPT_INDENT_2) + b"\n",
    ".aioson/runtime/.gitignore": b"*\n",
}


@dataclass
class Initialised:
    root: str
    created: list[str]
    updated: list[str]
    dry_run: bool = False


def init(core: Core, *, claude: bool = False, dry_run: bool = False) -> Initialised:
    """Create what is missing and change nothing else. `claude` also wires up Claude Code."""
    project = core.project

    def exists(path: str) -> bool:
        return os.path.lexists(project.join(path))

    with core.explained():
        writes = {path: content for path, content in _FILES.items() if not exists(path)}
        for path in claude_settings.EDITS if claude else ():  # both are parsed before any write
            if content := claude_settings.edited(project, path):
                writes[path] = content
        folders = [f"{folder}/" for folder in _FOLDERS if not exists(folder)]
        created = folders + [path for path in writes if not exists(path)]
        result = Initialised(project.root, created, list(filter(exists, writes)), dry_run)
        if not dry_run:
            _write(project, folders, writes)
    if claude:
        _warn_of_missing_programs(core)
    return result


def _write(project: Project, folders: list[str], writes: dict[str, bytes]) -> None:
    for folder in folders:
        os.makedirs(project.join(folder), exist_ok=True)
    for path, content in writes.items():
        changes.write(project.join(path), [content], replace=True)


def _warn_of_missing_programs(core: Core) -> None:
    from importlib.util import find_spec

    if not shutil.which(claude_settings.PROGRAM):
        core.notice(
            f"`{claude_settings.PROGRAM}` is not on this PATH, and Claude Code needs it there"
        )
    if not find_spec("mcp"):
        core.notice("the MCP server needs the extra `mcp`: install aioson as `aioson[mcp]`")
