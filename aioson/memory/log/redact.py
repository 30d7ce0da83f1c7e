"""Removes a text from everything that we keep."""

import glob
import os
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Protocol

from aioson.errors import AiosonError, explained
from aioson.events import catalog, log
from aioson.events.catalog import Act, Redacted, RedactedLine
from aioson.events.chain import read_export
from aioson.events.copies import spooled
from aioson.events.event import PROJECT, Event, data_digest, unwrapped
from aioson.events.redactor import Redactor
from aioson.events.store import Store
from aioson.memory.core import actors, safety_copy
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.projections import team
from aioson.text import fields
from aioson.workspace import changes, holders
from aioson.workspace.project import Project

_LISTED_IN_ONE_EVENT = 10_000


class Cleaner(Protocol):
    def may_be_in(self, line: bytes) -> bool: ...

    def redacted(self, event: Event) -> Event | None: ...


@dataclass
class Redaction:
    sequences: list[int]
    remains_in: list[int]  # events whose id, subject or path holds the text, which the hash covers
    similar_ids: list[str]  # made from a title that held it, so they spell its words
    files: list[str]  # these still hold the text
    dry_run: bool = False


def redact(core: Core, text: str, reason: str, *, dry_run: bool = False) -> Redaction:
    """Remove a text from the log, its projections and our copies of it. People only."""
    actors.require_human("events:redact")
    redactor = Redactor(fields.limited("evidence", text))
    why = fields.text("reason", reason, core.notice)
    act: Act = {**actors.acting(core.project), "reason": redactor.clean(why), "feature": None}
    if any(redactor.needle.is_in(str(value)) for value in act.values()):
        core.notice("the redaction names who made it, and so holds the text itself")
    result = Redaction([], [], [], [])
    with core.explained():
        if dry_run:
            with core.dry_run() as dry, dry.read(as_writer=True) as db:
                result = _find(redactor, log.lines(db))
        else:
            core.refresh(thorough=True)
            if store := core.stored():
                with store.reading() as db:
                    result = _find(redactor, log.lines(db))
            result.sequences = remove(core, redactor, act)
        holding = holders.files_holding(core.project, redactor.needle, with_copies=not dry_run)
    return replace(result, files=holding, dry_run=dry_run)


def remove(core: Core, cleaner: Cleaner, act: Act) -> list[int]:
    """From the log and our copies of it."""
    sequences = []
    announced = catalog.SHARED | catalog.ACTIVITY if core.project.is_shared else catalog.SHARED
    with core.explained():
        if core.stored():
            with core.write() as unit:
                sequences = _redact_log(unit, cleaner, act, announced)
            scrub(core, unit.store)
        for path in list(_other_copies(core.project)):
            _redact_copy(core, path, cleaner, act)
    return sequences


def scrub(core: Core, store: Store) -> None:
    """Leave no trace of what was redacted. A vector is one, and recall makes the rest again."""
    for suffix in ("-journal", ""):
        with suppress(FileNotFoundError):
            os.remove(core.project.vectors + suffix)
    store.scrub()


def _find(redactor: Redactor, lines: Iterator[tuple[int, bytes]]) -> Redaction:
    result = Redaction([], [], [], [])
    for sequence, line in lines:
        if redactor.may_be_in(line):
            event = log.decode(sequence, line)
            if cleaned := redactor.redacted(event):
                result.sequences.append(sequence)
            if redactor.remains_in(cleaned or event):
                result.remains_in.append(sequence)
            elif (
                unwrapped(event).type == catalog.LEARNING_ADDED
                and cleaned
                and redactor.as_slug in event.subject
            ):
                result.similar_ids.append(event.target[1])
    return result


def _redact_log(
    unit: Unit, cleaner: Cleaner, act: Act, announced: Collection[str] = ()
) -> list[int]:
    """Events of the `announced` types are listed for the team too."""
    lines = (it for it in log.lines(unit.db) if cleaner.may_be_in(it[1]))
    found = [sequence for sequence, line in lines if cleaner.redacted(log.decode(sequence, line))]
    for start in range(0, len(found), _LISTED_IN_ONE_EVENT):
        sequences = found[start : start + _LISTED_IN_ONE_EVENT]
        events = filter(None, (log.at(unit.db, sequence) for sequence in sequences))
        unit.recorder.redact(filter(None, map(cleaner.redacted, events)))
        listed, shared = [], []
        for event in filter(None, (log.at(unit.db, sequence) for sequence in sequences)):
            listed.append(Redacted(sequence=event.sequence, digest=data_digest(event.data)))
            digest = data_digest((told := unwrapped(event)).data)
            if told.type in announced and digest not in team.redactions_of(unit.db, told.id):
                shared.append(RedactedLine(event=told.id, digest=digest))
        unit.append(catalog.REDACTED, PROJECT, events=listed, lines=shared or None, **act)
    if found:
        unit.rebuild(keep_caches=True)  # the outbox must know which files to replace
    unit.has_news = True  # a second run mends a safety copy that the first could not write
    return found


def _other_copies(project: Project) -> Iterator[str]:
    """Stores and safety copies that an import set aside, and the safety copy itself."""
    yield from glob.glob(glob.escape(project.beside_store("events.replaced-")) + "*.sqlite")
    if project.safety_copy:
        yield from glob.glob(glob.escape(project.safety_copy.removesuffix(".jsonl")) + "*.jsonl")


def _redact_copy(core: Core, path: str, cleaner: Cleaner, act: Act) -> None:
    def redact_store(store: Store) -> bool:
        with store.writing():
            return bool(_redact_log(core.unit(store), cleaner, act))

    try:
        with explained(path):
            if path.endswith(".sqlite"):
                with closing(Store(path)) as store:
                    redact_store(store)
                    store.scrub()
            elif path != core.project.safety_copy or _has_diverged(core, path):
                with (
                    open(path, "rb") as file,
                    spooled(read_export(file, skip_torn_end=True)) as store,
                ):
                    file.close()  # Windows cannot replace an open file
                    if redact_store(store):
                        changes.write(path, safety_copy.as_stream(store.db), replace=True)
    except AiosonError as error:
        core.notice(f"could not redact {path}: {error}")


def _has_diverged(core: Core, path: str) -> bool:
    try:
        with core.read() as db:
            safety_copy.position(db, path)
    except AiosonError:
        return True
    return False
