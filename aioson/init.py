"""Creates what a new project needs, and sets up coding agents."""

import os
import shutil
from dataclasses import dataclass

from aioson.agents.clients import CLIENTS, PROGRAM, Client
from aioson.agents.setup.plan import plan
from aioson.errors import AiosonError, InvalidInput
from aioson.memory.context import meaning
from aioson.memory.core.core import Core
from aioson.text.targets import FOLDERS
from aioson.workspace import changes, config, devlogs, features, team_files
from aioson.workspace.project import Project

_FOLDERS = (FOLDERS["rule"], FOLDERS["brain"], devlogs.DEVLOGS)
_FILES = {
    features.PATH: features.EMPTY.encode(),
    config.PATH: config.render(config.Config()._asdict()),
    ".aioson/runtime/.gitignore": b"*\n",
}


@dataclass
class Initialised:
    root: str
    created: list[str]
    updated: list[str]
    removed: list[str]
    dry_run: bool = False


def init(
    core: Core,
    *,
    claude: bool = False,
    codex: bool = False,
    gemini: bool = False,
    copilot: bool = False,
    cursor: bool = False,
    opencode: bool = False,
    team: bool = False,
    with_files: bool | None = None,
    model: str | None = None,
    remove: bool = False,
    dry_run: bool = False,
) -> Initialised:
    """Create what is missing, and set up the agents that are named.

    `team` turns sharing on for every clone, through git unless `with_files` is false.
    With the extra `semantic`, it fetches the sentence
    model; `model` names another, or a folder.
    `remove` takes our entries out of those agents' files, or of all, and leaves the memory.
    """
    project = core.project
    named = (claude, codex, gemini, copilot, cursor, opencode)
    clients = [it for it, is_named in zip(CLIENTS.values(), named, strict=True) if is_named]

    def exists(path: str) -> bool:
        return os.path.lexists(project.join(path))

    has_model = False
    with core.explained():
        if remove:
            folders, files = [], plan(project, clients or [*CLIENTS.values()], False, core.notice)
        else:
            folders = [f"{folder}/" for folder in _FOLDERS if not exists(folder)]
            files = {path: content for path, content in _FILES.items() if not exists(path)}
            files |= plan(project, clients, True, core.notice)
            if team:
                files |= team_files.set_up(project, files=with_files)
            if model is not None:
                files |= config.changed(project, semantic_model=model.strip())
            has_model = not dry_run and _fetch(core, model)
        result = Initialised(
            project.root,
            created=folders + [path for path in files if not exists(path)],
            updated=[path for path in files if exists(path) and files[path] is not None],
            removed=[path for path in files if files[path] is None],
            dry_run=dry_run,
        )
        if not dry_run:
            _write(project, folders, files)
    if team and not remove and with_files is not False and team_files.is_ignored(project):
        core.notice("git ignores .aioson/team/, so nothing is shared until you change .gitignore")
    if has_model and core.stored():
        with core.read() as db:
            meaning.fill(db, project, core.progress)
    if clients and not remove:
        _advise(core, clients)
    return result


def _fetch(core: Core, model: str | None) -> bool:
    """Only a model that was asked for by name must be there."""
    try:
        meaning.fetch(core.project, model, core.notice)
    except AiosonError as error:
        if model:
            raise
        if error.reason != "extra_missing" and not isinstance(error, InvalidInput):
            core.notice(f"recall goes by words for now: {error}")
        return False
    return True


def _write(project: Project, folders: list[str], files: dict[str, bytes | None]) -> None:
    for folder in folders:
        os.makedirs(project.join(folder), exist_ok=True)
    for path, content in files.items():
        if content is None:
            os.unlink(project.join(path))
            changes.prune_empty_folders(project.join(path), project.root)
        else:
            changes.write(project.join(path), [content], replace=True)


def _advise(core: Core, clients: list[Client]) -> None:
    from importlib.util import find_spec

    if not shutil.which(PROGRAM):
        core.notice(f"`{PROGRAM}` is not on this PATH, and {clients[0].title} needs it there")
    if not find_spec("mcp"):
        core.notice("the MCP server needs the extra `mcp`: install aioson as `aioson[mcp]`")
    for client in clients:
        if client.advice:
            core.notice(client.advice)
