"""Takes in what a pull has brought, and withdraws what a checkout has taken away."""

import time
from functools import partial
from sqlite3 import Connection

from aioson.errors import unless_unwritable
from aioson.memory.core.core import Core
from aioson.projections import team_cache
from aioson.workspace import stamps, team_folders
from aioson.workspace.team_folders import Look


def take_in(core: Core, roots: list[str], wait: float, *, thorough: bool) -> None:
    if core.stored():
        with core.read(wait=wait) as db:
            found, is_first = _look(db, roots, thorough), not team_cache.is_used(db)
    else:
        found, is_first = team_folders.look(roots, {}, lambda folder: ()), False
        if not found.added:
            return
    if found.added or found.removed or is_first:
        _record(core, found, wait, thorough)
    elif found.stamps and not core.is_dry:
        with unless_unwritable(), core.write(wait=0, durable=False, prepare=False) as unit:
            team_cache.set_folders(unit.db, found.stamps)


def _look(db: Connection, roots: list[str], thorough: bool) -> Look:
    names_in = partial(team_cache.files_in, db)
    found = team_folders.look(roots, team_cache.folders(db), names_in, thorough=thorough)
    # Git may have been writing a file just as we read it.
    for folder, name, _, stamp in team_cache.skipped(db):
        is_listed = thorough or (folder, name) in found.removed
        if not is_listed and stamps.has_changed(folder + name, stamp):
            found.added.append((folder, name))
    if thorough:
        from aioson.memory.team.reading import changed_in_place

        found.added[:] = changed_in_place(db, found.added)
    return found


def _record(core: Core, found: Look, wait: float, thorough: bool) -> None:
    """In runs, each of which is kept. Nothing is withdrawn before all has been read."""
    from aioson.memory.team import reading, versions

    files = iter(core.progress(found.added, "taking in", len(found.added)))
    is_last = False
    while not is_last:
        run, is_last = reading.next_run(core, files, trusting=not thorough)
        with core.write(wait=wait, durable=False) as unit:
            db, touched = unit.db, list[str]()
            for file in run:
                touched += team_cache.remove(db, file.folder, file.name) if file.is_known else []
                team_cache.add(db, *file[:3], file.lines.keys(), file.problem, file.stamp)
            touched += versions.receive(unit, (it for file in run for it in file.lines.items()))
            if is_last:
                touched += (id for file in found.removed for id in team_cache.remove(db, *file))
                touched += [] if team_cache.is_used(db) else team_cache.without_file(db)
                team_cache.set_folders(db, found.stamps)
            versions.settle(unit, touched)
        if not is_last and time.monotonic() > core.deadline:
            core.is_behind = True
            return
