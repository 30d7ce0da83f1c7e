"""The memory as it was at a moment, listed or written out as a project."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import IO

from aioson.errors import InvalidInput, Refused
from aioson.events import catalog, log, timeline
from aioson.events.catalog import Redacted
from aioson.events.chain import Redactions
from aioson.events.event import PROJECT
from aioson.events.store import Store
from aioson.memory.audit import list_items
from aioson.memory.audit.list_items import Item
from aioson.memory.core.core import Core
from aioson.memory.core.unit import AUTO
from aioson.memory.files import inventory
from aioson.memory.files.survey import Surveyor
from aioson.memory.log.import_events import spooled_export
from aioson.projections import documents, files, fold
from aioson.text import fields, times
from aioson.text.targets import ENDINGS, FOLDERS, File
from aioson.text.vocabulary import TARGET_TYPES
from aioson.workspace.project import STORE, Project


@dataclass
class Replayed:
    sequence: int
    time: str | None
    scanned_at: str | None  # a hand edit between this time and `time` may have gone unseen
    items: list[Item]
    into: str | None = None
    not_written: tuple[str, ...] = ()  # the log lacks their content


def replay(
    core: Core,
    as_of: int | str | None = None,
    *,
    into: "str | os.PathLike[str] | None" = None,
    export: IO[bytes] | None = None,
) -> Replayed:
    """The memory at a sequence, date or time; by default now. The live project does not change."""
    if not export:
        core.refresh()
    with core.explained(), ExitStack() as stack:
        folder = None if into is None else _empty_folder(os.fspath(into))
        store = (
            stack.enter_context(spooled_export(export, core.progress))
            if export
            else core.stored(quietly=False)
        )
        if not store:
            if as_of is None and not folder:
                return Replayed(0, None, None, [])
            raise InvalidInput("before_the_log", "this project has no log to replay")
        upto = _sequence(store.db, as_of)
        tree = files.MAIN if export else core.project.tree
        if folder:
            return _write_project(core, store.db, upto, tree, folder)
        then = stack.enter_context(closing(Store()))
        with then.writing():
            events = core.progress(log.events(store.db, 0, upto), "replaying", upto)
            fold.into_scratch(then.db, events, searchable=False)
        return _describe(then.db, store.db, upto, tree, core.project)[0]


def _empty_folder(path: str) -> str:
    if os.path.lexists(path) and (not os.path.isdir(path) or os.listdir(path)):
        raise Refused("destination_exists", f"{path} must be a new or empty folder")
    return os.path.realpath(fields.name("folder", path))


def _sequence(db: Connection, as_of: int | str | None) -> int:
    length, typed = log.length(db), str(as_of).strip()
    if as_of is None:
        return length
    if not (typed.isascii() and typed.isdigit()):
        return timeline.sequence_at(db, times.parse(typed, end_of_day=True), times.now())
    if len(typed) > 20 or not 1 <= int(typed) <= length:
        raise InvalidInput("invalid_position", f"the log has sequences 1 to {length}, not {typed}")
    return int(typed)


def _describe(
    then: Connection, whole: Connection, upto: int, tree: str, project: Project
) -> tuple[Replayed, list[File]]:
    scans = files.scans(then)
    tree = tree if tree in scans else next(iter(scans), files.MAIN)
    found = [file for type in TARGET_TYPES for file in files.recorded(then, tree, type)]
    last = log.at(whole, upto)
    items = list(list_items.items(then, Surveyor(then, project), found))
    return Replayed(upto, last.time if last else None, scans.get(tree), items), found


def _write_project(core: Core, whole: Connection, upto: int, tree: str, folder: str) -> Replayed:
    project, existed = Project(folder, os.path.join(folder, STORE)), os.path.isdir(folder)
    try:
        os.makedirs(project.join(".aioson"), mode=core.project.store_mode)
        with closing(core.at(project)) as past, past.write(prepare=False) as unit:
            redactions = Redactions()
            lines = core.progress(log.lines(whole, 0, upto), "replaying", upto)
            unit.keep(
                (redactions.note(log.well_shaped(log.decode(sequence, line))), line)
                for sequence, line in lines
            )
            listed = [Redacted(sequence=s, digest=d) for s, d in redactions.unaccounted.items()]
            if listed:
                reason = "redacted after the moment that this project was replayed to"
                unit.append(catalog.REDACTED, PROJECT, **AUTO, events=listed, reason=reason)
            unit.flush()
            result, found = _describe(unit.db, whole, upto, tree, project)
            missing = tuple(_write_files(unit.db, project, found))
            if tree != files.MAIN:  # in the new project, these files are the main tree's
                inventory.take_inventory(unit)
    except BaseException:
        shutil.rmtree(project.join(".aioson") if existed else folder, ignore_errors=True)
        raise
    return replace(result, into=folder, not_written=missing)


def _write_files(db: Connection, project: Project, found: list[File]) -> Iterator[str]:
    """Yields each path whose content the log lacks."""
    for file in found:
        is_inside = file.path.startswith(FOLDERS[file.type] + "/") and file.path.endswith(
            ENDINGS[file.type]
        )
        full = os.path.realpath(project.join(file.path)) if "\0" not in file.path else ""
        if (
            not is_inside
            or ".." in file.path.replace("\\", "/").split("/")
            or not full.startswith(project.root + os.sep)
        ):
            raise InvalidInput(
                "unsafe_path", f"the log names a path outside its folder: {file.path!r}"
            )
        content = documents.content_at(db, str(file.target), file.digest)
        if content is None:
            yield file.path
            continue
        os.makedirs(os.path.dirname(full), exist_ok=True)
        with open(full, "xb") as written:
            written.write(content)
