"""Who is acting: a person or an agent."""

import os

from aioson.errors import HumanOnly
from aioson.events.catalog import Actor
from aioson.workspace.project import Project

GUARD = "AIOSON_RUNTIME_HOOK"


def is_agent() -> bool:
    return os.environ.get(GUARD, "").strip() == "1"


def require_human(verb: str) -> None:
    if is_agent():
        raise HumanOnly(
            "hook_blocked",
            f"{verb} is for people only, and {GUARD}=1 marks this process as an agent's; "
            "ask a person to run it in their own terminal",
        )


def acting(project: Project, agent: str | None = None, *, ask_git: bool = True) -> Actor:
    """Reading git's config takes a sixth of an everyday verb, so those name the account alone."""
    if agent or is_agent():
        return {"actor": f"agent:{agent or 'unknown'}"}
    from aioson.workspace import authors

    git_user = authors.git_user(project.checkout) if ask_git else None
    return {"actor": "human", "account": authors.account(), "git_user": git_user}
