"""Who makes an MCP call. A server may outlive a conversation, so each call says."""

import os
from typing import NamedTuple
from uuid import uuid4

from aioson.memory.core import actors
from aioson.workspace.project import Project, find_project


class Caller(NamedTuple):
    session: str
    subagent: str | None = None
    role: str | None = None
    client: str | None = None
    cwd: str | None = None

    @property
    def name(self) -> str:
        return self.role or self.client or "mcp"

    def other_tree(self, project: Project) -> Project | None:
        """The worktree that the agent has moved into. Another project's folder is ignored."""
        if not self.cwd or not os.path.isdir(self.cwd):
            return None
        found = find_project(self.cwd)
        return found if found.store == project.store and found.root != project.root else None


def announced(by_hook: object, meta: object) -> Caller | None:
    """Our hook adds an argument to the call. Codex names its session in the request."""
    if not by_hook and isinstance(meta, dict):
        session, thread = meta.get("sessionId"), meta.get("threadId")
        by_hook = {
            "session": session,
            "subagent": thread if thread != session else None,
            "client": "codex" if "x-codex-turn-metadata" in meta else None,
        }
    said = by_hook if isinstance(by_hook, dict) else {}
    given = {key: said[key] for key in Caller._fields if isinstance(said.get(key), str)}
    return Caller(**given) if given.get("session") else None


def unannounced() -> Caller:
    """The conversation that started the server, or else a session for this process."""
    return Caller(actors.shell_session() or f"mcp-{uuid4()}", client=actors.client())
