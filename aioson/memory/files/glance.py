"""Whether the rules and brains are still as the log last found them, by their times alone."""

from sqlite3 import Connection

from aioson.workspace import stamps
from aioson.workspace.project import Project

TYPES = ("rule", "brain")


def stamp(project: Project) -> str | None:
    return stamps.of_contents(project.join(".aioson/rules"), project.join(".aioson/brains"))


def is_as_recorded(db: Connection, project: Project, now: str | None) -> bool:
    query = "SELECT 1 FROM glances WHERE tree = ? AND stamp = ?"
    return bool(db.execute(query, (project.tree, now)).fetchone())


def note(db: Connection, project: Project, before: str) -> None:
    """`before` was taken before the survey that found the log to be right."""
    db.execute("REPLACE INTO glances VALUES (?, ?)", (project.tree, before))
