"""Brings the log up to date with the files before a read, locking only if they differ."""

from aioson.errors import AiosonError, unless_unwritable
from aioson.memory.core.core import Core
from aioson.memory.files import glance
from aioson.memory.files.survey import Surveyor
from aioson.projections import files, schema


def catch_up(core: Core, types: tuple[str, ...], wait: float) -> AiosonError | None:
    """Gives the reason why it could not write, since the read can go on without."""
    core.refresh(wait)
    with unless_unwritable() as failures:
        if not _is_up_to_date(core, types):
            from aioson.memory.files.inventory import record_types

            with core.write(wait=wait, durable=False) as unit:
                record_types(unit, types)
    return failures[0] if failures else None


def _is_up_to_date(core: Core, types: tuple[str, ...]) -> bool:
    project = core.project
    if not (store := core.stored()):
        return False
    with core.explained(), store.reading() as db:
        is_known = schema.is_current(db) and files.knows(db, project.tree, project.tree_born)
        if not is_known or files.open_intents(db, project.tree):
            return False
        stamp = glance.stamp(project) if "rule" in types else None
        if glance.is_as_recorded(db, project, stamp):
            types = tuple(it for it in types if it not in glance.TYPES)
        if Surveyor(db, project).everything(types, thorough=False).differs:
            return False
    if stamp and set(glance.TYPES).issubset(types) and not core.is_dry:
        with unless_unwritable(), core.write(wait=0, durable=False, prepare=False) as unit:
            glance.note(unit.db, project, stamp)
    return True
