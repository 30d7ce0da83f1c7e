"""Most files concern no rule and no learning. That is found out before recall is imported."""

import os
import sqlite3
from contextlib import closing
from functools import partial

from aioson.agents.hook.meaning import Meaning
from aioson.errors import AiosonError
from aioson.events.store import Store
from aioson.memory.files import glance
from aioson.projections import routes, schema, team_cache
from aioson.projections.anchors import anchored_to
from aioson.workspace import team_folders
from aioson.workspace.project import Project, find_project, home

COMPACTED = "compacted-"  # starts the name of a marker beside the store


def project_of(event: Meaning) -> Project | None:
    """The project that the agent is in, or the tree of it that the file is in."""
    if not os.path.isdir(event.cwd):
        return None
    project = find_project(event.cwd)
    if not project.exists or project.root == home():
        return None
    if event.files and os.path.exists(event.files[0]):
        other = find_project(event.files[0])
        return other if other.store == project.store else project
    return project


def is_quiet(event: Meaning) -> bool:
    """True only if the event is surely about nothing that we know. In doubt, recall decides."""
    paths = [it for path in event.files for it in (path, os.path.realpath(path))]
    if not paths or event.task or event.error or any(".aioson" in it for it in paths):
        return False
    try:
        if not (project := project_of(event)):
            return True
        named = list(map(project.relative, event.files))
        beside = os.listdir(os.path.dirname(project.store))
        if "events.sqlite" not in beside or COMPACTED in "".join(beside):
            return False
        with closing(Store(project.store)) as store, store.reading() as db:
            reader = routes.Reader(project.tree, None)
            return _is_up_to_date(db, project) and not any(
                routes.for_file(db, reader, it) or anchored_to(db, it, 1)
                for it in filter(None, named)
            )
    except (AiosonError, OSError, sqlite3.Error):
        return False


def _is_up_to_date(db: sqlite3.Connection, project: Project) -> bool:
    if not schema.is_current(db) or not glance.is_as_recorded(db, project, glance.stamp(project)):
        return False
    names_in = partial(team_cache.files_in, db)
    found = team_folders.look(project.team_folders(), team_cache.folders(db), names_in)
    return not (found.added or found.removed)
