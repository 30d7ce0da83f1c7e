"""Restores a log from an export. It touches no file of the working tree, and adopts nothing."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import IO

from aioson.errors import AiosonError, InvalidInput, Refused
from aioson.events import catalog, log
from aioson.events.chain import read_export
from aioson.events.copies import first_difference, spooled
from aioson.events.event import Head
from aioson.events.store import Store
from aioson.memory.core import actors, safety_copy
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Progress, Unit
from aioson.memory.log.redact import scrub
from aioson.text import times
from aioson.workspace import changes


@dataclass
class Imported:
    added: int
    events: int
    head: str
    set_aside: list[str]


@contextmanager
def spooled_export(file: IO[bytes], progress: Progress) -> Iterator[Store]:
    with spooled(progress(read_export(file), "checking", None)) as export:
        if not log.length(export.db):
            raise InvalidInput("empty_export", "the export holds no events")
        yield export


def import_events(core: Core, file: IO[bytes], *, replace: bool = False) -> Imported:
    """Add the events that the log lacks, all or none. `replace` is for people only."""
    if replace:
        actors.require_human("events:import --replace")
    with core.explained(), spooled_export(file, core.progress) as export:
        if replace:
            return _replace(core, export)
        core.stored()
        with core.write(prepare=False) as unit:
            if sequence := first_difference(unit.db, export.db):
                raise Refused(
                    "log_diverged",
                    f"the log and the export differ from sequence {sequence} on; nothing was "
                    "imported. --replace sets the present store aside and takes the export.",
                )
            before = unit.head.sequence
            has_redacted = _extend(unit, export)
        if has_redacted:
            scrub(core, unit.store)
    return Imported(unit.head.sequence - before, unit.head.sequence, unit.head.hash, [])


def _extend(unit: Unit, export: Store) -> bool:
    """Whether the new events redacted some that the log held already."""
    before = unit.head.sequence
    lines = unit.progress(log.lines(export.db, before), "importing", log.length(export.db) - before)
    unit.keep((log.decode(sequence, line), line) for sequence, line in lines)
    redactions = log.tail(unit.db, before, log.Selection((catalog.REDACTED,)), -1) if before else []
    listed = {entry["sequence"] for event in redactions for entry in event.data["events"]}
    redacted = {sequence for sequence in listed if sequence <= before}
    if redacted:
        unit.recorder.redact(filter(None, (log.at(export.db, it) for it in sorted(redacted))))
        unit.rebuild()
    return bool(redacted)


def _replace(core: Core, export: Store) -> Imported:
    stamp = times.now().translate(str.maketrans("", "", "-:."))
    aside = core.project.beside_store(f"events.replaced-{stamp}.sqlite")
    try:
        return _replace_in_place(core, export, aside, stamp)
    except AiosonError as error:
        if error.reason not in ("store_damaged", "broken_chain"):
            raise
    core.close()
    mode = core.project.store_mode
    for ending in ("-wal", "-shm", ""):
        if os.path.exists(damaged := core.project.store + ending):
            os.replace(damaged, aside + ending)
    changes.write(core.project.store, [], mode=mode)
    return _replace_in_place(core, export, aside, stamp)


def _replace_in_place(core: Core, export: Store, aside: str, stamp: str) -> Imported:
    """Other processes keep the file open, so its contents change and not its name."""
    with core.write(prepare=False) as unit:
        if unit.head.sequence:
            with closing(Store(core.project.store)) as present, closing(Store(aside)) as kept:
                changes.restrict(aside, core.project.store_mode)
                present.db.backup(kept.db)
            changes.sync_folder(os.path.dirname(aside))
        unit.recorder.start_over()
        unit.head = Head()
        unit.rebuild()
        _extend(unit, export)
        copy = safety_copy.set_aside_unless_part_of(unit.db, core.project, stamp)
        unit.has_news = True
    unit.store.vacuum()
    kept_files = [path for path in (aside, copy) if path and os.path.exists(path)]
    for path in kept_files:
        changes.restrict(path, core.project.store_mode)
    return Imported(unit.head.sequence, unit.head.sequence, unit.head.hash, kept_files)
