"""Who has contributed, what of ours is unshared, and a digest that two clones can compare."""

import os
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from sqlite3 import Connection

import orjson

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.memory.core.core import Core
from aioson.memory.team import server
from aioson.projections import team, team_cache
from aioson.workspace import team_files
from aioson.workspace.project import Project

_STATE = (
    "SELECT learning_id, type, kind, title, evidence, evidence_size, status, frequency,"
    " feature_slug, promoted_to, created_at, updated_at FROM project_learnings ORDER BY 1",
    "SELECT learning_id, session FROM learning_sessions JOIN project_learnings ON id = learning"
    " ORDER BY 1, 2",
    "SELECT id FROM shared_events WHERE in_force"
    " AND (reverted IS NULL OR id IN (SELECT id FROM team_lines)) AND type NOT IN"
    f" {(catalog.USED, catalog.REDACTED, catalog.DEVLOG_PROCESSED)!r} ORDER BY 1",
)


@dataclass
class Contributor:
    person: str | None
    events: int
    last_at: str


@dataclass
class Skipped:
    path: str
    message: str


@dataclass
class TeamStatus:
    """`unshared` counts our events that this tree's team files lack; `waiting`, the server."""

    sharing: bool
    contributors: list[Contributor]
    unshared: int
    skipped: list[Skipped]
    digest: str
    waiting: int | None  # None if this clone has never had a server
    server_failure: str | None


def team_status(core: Core) -> TeamStatus:
    """How this clone stands with its team."""
    with core.read() as db:
        return TeamStatus(
            core.project.is_shared,
            [Contributor(*it) for it in team.contributors(db)],
            len(unshared(db, core.project)),
            skipped_files(db, core.project),
            digest(db),
            waiting(db, core.project),
            server.last_failure(core.project),
        )


def has_files(project: Project) -> bool:
    with suppress(InvalidInput):  # doctor names broken settings
        return team_files.settings(project).files
    return True


def unshared(db: Connection, project: Project) -> list[tuple[int, bool]]:
    """(sequence, whether it was agreed). With no team files, only history is unshared."""
    return team_cache.lacking(db, project.team_folder) if has_files(project) else team.unagreed(db)


def waiting(db: Connection, project: Project) -> int | None:
    has_server = project.team_url or team.cursor(db)["anchor"] or not has_files(project)
    return team.unsent(db) if has_server else None


def skipped_files(db: Connection, project: Project) -> list[Skipped]:
    return [
        Skipped(f"row {it['position']}", it["message"]) for it in team.cursor(db)["skipped"]
    ] + [
        Skipped(project.without_root(folder + name).replace(os.sep, "/"), problem)
        for folder, name, problem, _ in team_cache.skipped(db)
    ]


def digest(db: Connection) -> str:
    """Of the learnings, and of which decisions are in force."""
    whole = sha256()
    for query in _STATE:
        for row in db.execute(query):
            whole.update(orjson.dumps(row))
    return whole.hexdigest()
