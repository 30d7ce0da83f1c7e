"""Opens a project, and hands its core the work that must come before a write."""

import os
from collections.abc import Iterable
from typing import Any

from aioson.errors import InvalidInput, explained
from aioson.events.store import require_sqlite
from aioson.memory.core import safety_copy
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Progress, Unit, Wiring
from aioson.projections import files, team_cache
from aioson.text.fields import Notice
from aioson.text.targets import File
from aioson.workspace.project import Project, find_project


def no_progress(items: Iterable[Any], label: str, total: int | None) -> Iterable[Any]:
    return items


def open_project(
    path: "str | os.PathLike[str] | Project | None",
    notice: Notice,
    progress: Progress = no_progress,
) -> Core:
    require_sqlite()
    with explained("the project"):
        project = path if isinstance(path, Project) else find_project(path)
    return Core(project, Wiring(_prepare, _take_in_snapshot, _take_in, _publish), notice, progress)


# Each step is rare, and so imports its room only when it is due.
def _prepare(unit: Unit, may_adopt: bool) -> None:
    project = unit.project
    if project.has_safety_copy:
        safety_copy.restore(unit)
    if not unit.head.sequence and may_adopt and project.node_database:
        from aioson.memory.adoption.adopt import adopt_history

        try:
            unit.notices.append(f"adopted the Node tool's history: {adopt_history(unit).summary}")
        except InvalidInput as error:  # raised before anything is appended
            unit.notices.append(f"{error}; run `aioson events:adopt` once it can be read")
    if files.open_intents(unit.db, project.tree):
        from aioson.memory.files import intents

        intents.settle(unit)
    if not files.knows(unit.db, project.tree, project.tree_born):
        from aioson.memory.files.inventory import take_inventory

        take_inventory(unit)


def _take_in_snapshot(unit: Unit, file: File, text: str) -> None:
    from aioson.memory.learnings.snapshots import take_in

    take_in(unit, file, text)


def _take_in(core: Core, wait: float, thorough: bool) -> None:
    roots = core.project.team_folders()
    is_team = core.project.is_shared or any(map(os.path.isdir, roots))
    if is_team or ((store := core.stored()) and team_cache.is_used(store.db)):
        from aioson.memory.team.arrivals import take_in

        take_in(core, roots, wait, thorough=thorough)


def _publish(core: Core, wait: float) -> None:
    from aioson.memory.team.outbox import publish

    publish(core, wait)
