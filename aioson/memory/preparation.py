"""What has to be true before a writer does its own work."""

import os
from contextlib import ExitStack

from aioson.errors import InvalidInput, StoreBusy, explained
from aioson.events import log
from aioson.events.store import Store
from aioson.memory.unit import Progress, Unit
from aioson.projections import files, schema
from aioson.waiting import WRITER_WAIT
from aioson.workspace.lock import locked
from aioson.workspace.project import Project
from aioson.workspace.targets import Target, target_at


def move_lock(project: Project) -> str:
    return project.beside_store("events.lock")


def has_safety_copy(project: Project) -> bool:
    return bool(project.safety_copy and os.path.isfile(project.safety_copy))


def lay_out(
    store: Store,
    project: Project,
    progress: Progress,
    wait: float = WRITER_WAIT,
    *,
    always: bool = False,
) -> None:
    """Create the log and its guards, and fold it again if the projections are stale or gone."""
    if not always and schema.is_current(store.db):
        return
    import sqlite_utils  # noqa: F401  (slow, so before the lock)

    from aioson.events.recorder import Recorder

    with store.writing(wait):
        if always or not schema.is_current(store.db):
            Recorder(store.db).create_table()
            Unit(store, project, progress).rebuild()


def recover(unit: Unit) -> None:
    if not unit.head.sequence and has_safety_copy(unit.project):
        from aioson.memory import safety_copy

        safety_copy.restore(unit)


def is_prepared(store: Store, project: Project) -> bool:
    """Whether `prepare` would find nothing to do."""
    return (
        schema.is_current(store.db)
        and project.tree in files.scans(store.db)
        and not files.open_intents(store.db, project.tree)
    )


def prepare(
    unit: Unit, *, adopt: bool = True, moving: bool = False, rehearsal: bool = False
) -> None:
    recover(unit)
    if adopt and not unit.head.sequence and unit.project.node_database:
        from aioson.memory.adoption import adopt_history

        try:
            unit.notices.append(f"adopted the Node tool's history: {adopt_history(unit).summary}")
        except InvalidInput as error:  # raised before anything is appended
            unit.notices.append(f"{error}; run `aioson events:adopt` once it can be read")
    if intents := files.open_intents(unit.db, unit.project.tree):
        _settle(unit, intents, is_locked=moving or rehearsal, rehearsal=rehearsal)
    if unit.project.tree not in files.scans(unit.db):
        from aioson.memory.inventory import take_inventory

        take_inventory(unit)


def _settle(unit: Unit, sequences: list[int], *, is_locked: bool, rehearsal: bool) -> None:
    """An intent whose lock is free belongs to a process that died."""
    from aioson.memory.intents import settle

    intents = [event for sequence in sequences if (event := log.at(unit.db, sequence))]
    with ExitStack() as stack:
        try:
            with explained(unit.project.store):
                if not is_locked:
                    stack.enter_context(locked(move_lock(unit.project), wait=0))
        except StoreBusy:
            for intent in intents:
                unit.unsettled.add(subject := Target(*intent.target))
                unit.unsettled.add(target_at(intent.data["dest"]) or subject)
            return
        for intent in intents:
            settle(unit, intent, rehearsal=rehearsal)
