"""Checks on sharing."""

from collections.abc import Iterator
from dataclasses import replace
from sqlite3 import Connection

from aioson.errors import InvalidInput
from aioson.events.event import Data
from aioson.events.lines import FORGED
from aioson.memory.doctor.check import Check, check, failure
from aioson.memory.team import server
from aioson.memory.team.redactions import Following
from aioson.memory.team.status import skipped_files, waiting
from aioson.memory.team.sync import pending_redactions
from aioson.projections import learning_queries, team_cache
from aioson.text.targets import File
from aioson.workspace import team_files
from aioson.workspace.project import TEAM_SETTINGS, Project


def checks(db: Connection, project: Project, found: list[File]) -> Iterator[Check]:
    skipped: list[Data] = [
        {"slug": it.path, "message": f"{it.path} ({it.message})"}
        for it in skipped_files(db, project)
    ]
    skipped += (
        {"slug": it.path, "message": f"{it.path} (in a team, a lesson needs `learning:add`)"}
        for it in found
        if it.type == "learning" and not it.archived and not learning_queries.by_id(db, it.slug)
    )
    for path in (project.without_root("".join(it)) for it in team_cache.doubled(db)):
        skipped.append({"slug": path, "message": f"{path} ({FORGED})"})
    yield check("aioson:team_files", skipped, "skipped or in doubt", "aioson team:status")
    yield check("aioson:team_unshared", _unshared(db, project), "", "aioson team:sync")
    if (count := waiting(db, project)) is not None:
        yield _server(project, count)
    redactions: list[Data] = [
        {"slug": it.id, "message": f"by {it.person or 'a teammate'} on {it.time[:10]}"}
        for it in pending_redactions(db, Following(db))
    ]
    what = "this clone still holds the bytes of what was redacted"
    yield check("aioson:team_redactions", redactions, what, "aioson team:sync")


def _server(project: Project, count: int) -> Check:
    """That events wait is no fault, unless nothing is going to send them."""
    cause = server.last_failure(project) if project.team_url else "AIOSON_TEAM_URL is not set"
    found = check("aioson:team_server", [{"slug": cause, "waiting": count}] if cause else [])
    detail = "; ".join(filter(None, (f"{count} events wait for the server", cause)))
    return replace(found, detail=detail, hint=cause and "aioson team:sync")


def _unshared(db: Connection, project: Project) -> list[Data]:
    try:
        if not project.is_shared or not team_files.settings(project).files:
            return []
    except InvalidInput as error:
        return failure(TEAM_SETTINGS, error)
    lost = sum(is_agreed for _, is_agreed in team_cache.lacking(db, ""))
    problems = {
        "lost": lost
        and f"no tree has the team files of {lost} of our events: they were lost, "
        "are on a branch, or were reverted, and then a sync would publish them again",
        "ignored": team_files.is_ignored(project) and "git ignores .aioson/team/",
    }
    return [{"slug": slug, "message": message} for slug, message in problems.items() if message]
