"""Brings the log up to date with the files before a read, locking only if they differ."""

from aioson.errors import AiosonError, unless_unwritable
from aioson.memory.core.core import Core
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
    if not (store := core.stored()):
        return False
    with core.explained(), store.reading() as db:
        return (
            schema.is_current(db)
            and files.knows(db, core.project.tree, core.project.tree_born)
            and not files.open_intents(db, core.project.tree)
            and not Surveyor(db, core.project).everything(types, thorough=False).differs
        )
