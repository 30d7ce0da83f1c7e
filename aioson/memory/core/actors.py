"""Who is acting: a person or an agent, and in which conversation."""

import os

from aioson.errors import HumanOnly
from aioson.events.catalog import Actor
from aioson.events.event import person_of
from aioson.text import fields, times
from aioson.workspace.project import Project

GUARD = "AIOSON_RUNTIME_HOOK"
# What agents set in their shells. CLAUDECODE is no marker: a person's IDE terminal has it too.
_SESSIONS = {
    "CLAUDE_CODE_SESSION_ID": "claude",
    "CODEX_SESSION_ID": "codex",  # the same in a subagent, whose thread is its own
    "CODEX_THREAD_ID": "codex",
    "COPILOT_AGENT_SESSION_ID": "copilot",
}
MARKERS = _SESSIONS | {
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
}


def _marker() -> str | None:
    found = (name for name in MARKERS if os.environ.get(name, "").strip() not in ("", "0"))
    return next(found, GUARD if os.environ.get(GUARD, "").strip() == "1" else None)


def is_agent() -> bool:
    return _marker() is not None


def client() -> str | None:
    """The agent whose shell this is."""
    return MARKERS.get(_marker() or "")


def shell_session() -> str | None:
    return next(filter(None, map(os.environ.get, _SESSIONS)), None)


def session(given: object) -> str | None:
    """The session that was named, or else the conversation whose shell this is."""
    return fields.session(given) or fields.session(shell_session())


def require_human(verb: str) -> None:
    if marker := _marker():
        raise HumanOnly(
            "hook_blocked",
            f"{verb} is for people only, and {marker} marks this process as an agent's; "
            "ask a person to run it in their own terminal",
        )


def acting(project: Project, agent: str | None = None) -> Actor:
    """An agent's act names the person for whom it works."""
    from aioson.workspace import authors

    actor = f"agent:{agent or client() or 'unknown'}" if agent or is_agent() else "human"
    git_user = authors.git_user(project.checkout)
    return {"actor": actor, "account": authors.account(), "git_user": git_user}


def voice(actor: Actor) -> str | None:
    """All that one person's agents record on one day speaks with one voice."""
    return f"{person_of(actor) or 'anyone'}/{times.today()}" if is_agent() else None


def teammate(project: Project) -> str | None:
    """A short name for the person, where there is a team to tell them from."""
    person = person_of(acting(project)) if project.is_shared else None
    return person and "".join(filter(str.isprintable, person.rpartition("<")[2].rstrip(">")))
