"""Checks the team's files, and that the shared state is what its events alone make of it."""

import os
from collections.abc import Iterator
from sqlite3 import Connection

from aioson.events import lines, log
from aioson.memory.team.reading import read
from aioson.projections import learning_queries, learnings, rows, team
from aioson.projections.family import Family
from aioson.workspace import team_folders
from aioson.workspace.project import Project


def findings(db: Connection, project: Project) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a fault, or only a warning."""
    source, strays = log.head(db).source, set()
    hashes: dict[str, str] = {}
    for folder, name in team_folders.look(project.team_folders(), {}, lambda folder: ()).added:
        file, path = read(folder, name), project.without_root(folder + name).replace(os.sep, "/")
        if file.problem:
            yield f"{path} is skipped: {file.problem}", lines.NEWER not in file.problem
        if any(hashes.setdefault(it.id, it.hash) != it.hash for it in file.lines):
            yield f"{path}: {lines.FORGED}", True
        for line in (it for it in file.lines.values() if it["source"] == source):
            if (own := log.at(db, int(line["sequence"]))) is None or own.id != line["id"]:
                strays.add(path)
    if strays:
        yield (
            f"{min(strays)} holds an event with our source that our chain lacks: "
            "this log was cut, rewritten or copied",
            False,
        )


def misfolded(db: Connection) -> str | None:
    """The first learning that depends on the order in which its events arrived."""
    done: set[str] = set()
    ids = rows.column(db, "SELECT DISTINCT id FROM learning_links") if team.has_received(db) else []
    for id in ids:
        if id not in done:
            done.update(family := learnings.linked(db, id))
            lives = Family(learnings.events_of(db, family)).lives.values()
            stored = set(filter(None, (learning_queries.by_id(db, it) for it in family)))
            right = {(*it.state[:5], len(it.sightings), it.evidence) for it in lives}
            held = {(*it[1:7], learning_queries.evidence_of(db, it.row)) for it in stored}
            if right != held:
                return str(id)
    return None
