"""What the agents' files must hold, worked out before any of them is written."""

import os
import re
from collections.abc import Callable
from functools import partial

from aioson.agents.clients import CLIENTS, PROGRAM, Client
from aioson.agents.setup import entries, instructions
from aioson.errors import InvalidInput
from aioson.text.fields import Notice
from aioson.workspace.project import Project

_BOM = "\ufeff"


def plan(
    project: Project, clients: list[Client], wanted: bool, notice: Notice
) -> dict[str, bytes | None]:
    """The new content of each file that changes; None for one that held only our entries."""
    files = _Files(project)
    # Agents share files, and one that stays set up keeps what it needs.
    staying = [it for it in CLIENTS.values() if not wanted and it not in clients and files.has(it)]
    servers = {it.servers_file for it in staying}
    blocks = {files.real(files.instructions(it)) for it in staying}
    for client in clients:
        if client.hooks_file:
            files.edit(client.hooks_file, partial(entries.with_hooks, client=client, wanted=wanted))
        if client.servers_file not in servers:
            change = partial(entries.with_server, client=client, wanted=wanted)
            files.edit(files.servers(client), change)
        home = files.instructions(client)
        for path in dict.fromkeys((client.instructions, home)):
            if not project.relative(files.real(path)):
                notice(f"{path} links to a file outside the project, and was left as it is")
            elif files.real(path) not in blocks:
                files.edit(path, partial(instructions.with_block, wanted=wanted and path == home))
    return files.changes()


class _Files:
    """Texts by their real paths, since one file may be a link to another."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._edited: dict[str, tuple[str, str]] = {}  # the name to show, and the new text

    def real(self, path: str) -> str:
        return os.path.realpath(self._project.join(path))

    def _on_disk(self, path: str) -> str:
        if not os.path.exists(self.real(path)):
            return ""
        with open(self.real(path), "rb") as file:
            return file.read().decode(errors="surrogateescape")

    def has(self, client: Client) -> bool:
        if client.hooks_file:
            return bool(re.search(entries.OUR_HOOK, self._on_disk(client.hooks_file)))
        return PROGRAM in self._on_disk(self.servers(client))

    def servers(self, client: Client) -> str:
        with_comments = client.name == "opencode" and self._on_disk("opencode.jsonc")
        return "opencode.jsonc" if with_comments else client.servers_file

    def instructions(self, client: Client) -> str:
        own, shared = client.instructions, Client.instructions
        is_import = self.real(own) != self.real(shared) and instructions.imports(
            self._on_disk(own).removeprefix(_BOM), shared
        )
        return shared if is_import else own

    def edit(self, path: str, change: Callable[[str], str]) -> None:
        name, text = self._edited.get(self.real(path)) or (path, self._on_disk(path))
        try:
            if "\0" in text:
                raise ValueError("it is not UTF-8")
            bom = _BOM * text.startswith(_BOM)
            self._edited[self.real(path)] = name, bom + change(text.removeprefix(bom))
        except (ValueError, RecursionError) as error:
            raise InvalidInput(
                "invalid_settings", f"cannot change {path} ({error}); nothing was changed"
            ) from None

    def changes(self) -> dict[str, bytes | None]:
        named = {path for it in CLIENTS.values() for path in (it.instructions, it.servers_file)}
        named |= {name for name, _ in self._edited.values()}
        linked = {self.real(it) for it in named if os.path.islink(self._project.join(it))}
        found: dict[str, bytes | None] = {}
        for real, (name, text) in self._edited.items():
            is_empty = text.removeprefix(_BOM).strip() in ("", "{}")
            if text != (before := self._on_disk(name)) and (before.strip() or not is_empty):
                goes = is_empty and real not in linked
                found[name] = None if goes else text.encode(errors="surrogateescape")
        return found
