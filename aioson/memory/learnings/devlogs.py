"""Takes the lessons out of devlogs. The log, not the devlog, remembers what was read."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from aioson.errors import InvalidInput, OutOfTime
from aioson.events import catalog
from aioson.events.catalog import Actor, Sighting
from aioson.events.event import PROJECT
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import inventory
from aioson.memory.learnings import capture, lessons
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import intake, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields, problems
from aioson.text.fields import Notice
from aioson.text.secrets import PLACEHOLDER, stands_for
from aioson.workspace import devlogs, tree
from aioson.workspace.project import Project

_IN_ONE_WRITE = 200


@dataclass
class Failure:
    path: str
    message: str


@dataclass
class Processed:
    devlogs: list[str]
    added: list[str]
    reinforced: list[str]
    failed: list[Failure]


class Waiting(NamedTuple):
    path: str
    digest: str | None  # None if a lesson was refused, so that the file is read again
    lessons: list[Lesson]
    node_read_it: bool


def process_devlogs(core: Core, *, dry_run: bool = False) -> Processed:
    """Record the lessons of every devlog and note that is new or was edited."""
    with core.dry_run(dry_run) as core:
        return pick_up(core, lambda: None)


def pick_up(core: Core, check_time: Callable[[], None]) -> Processed:
    """What was recorded before `check_time` raises stays recorded."""
    result = Processed([], [], [], [])
    with core.explained():
        done = set()
        if devlogs.find(core.project.root) and core.stored():
            with core.read() as db:
                done = intake.devlogs(db)
        pending = waiting(core.project, done, result.failed, core.notice)
        try:
            while run := _next_run(pending, check_time):
                _record_run(core, run, result, check_time)
        finally:
            for failure in result.failed:
                core.notice(f"{failure.path}: {failure.message}")
    return result


def _next_run(pending: Iterator[Waiting], check_time: Callable[[], None]) -> list[Waiting]:
    """At least one, so that every close gets further."""
    run = []
    with suppress(OutOfTime):
        for devlog in islice(pending, _IN_ONE_WRITE):
            run.append(devlog)
            check_time()
    return run


def _record_run(
    core: Core, run: list[Waiting], result: Processed, check_time: Callable[[], None]
) -> None:
    with core.write() as unit:
        inventory.record_types(unit, ("rule", "learning"))
        for devlog in run:
            read = intake.versions_read(unit.db, devlog.path)
            try:
                if devlog.digest not in read:
                    _record(unit, devlog, bool(read) or not devlog.digest, result, check_time)
            except OutOfTime:
                break
    check_time()


def waiting(
    project: Project, done: set[tuple[str, str]], failed: list[Failure], notice: Notice
) -> Iterator[Waiting]:
    """The devlogs and notes that are new or were edited. `failed` gets what cannot be read."""
    paths = devlogs.find(project.root)
    present = set(paths)
    renamed = {digest for path, digest in done if path not in present}
    for path in paths:
        found: list[str] = []
        try:
            if not os.path.isfile(project.join(fields.name("path", path))):
                raise fields.invalid("it is not a file")
            content = tree.read(project.join(path))
            digests = (content.digest, *content.other_endings)
            if any((path, digest) in done or digest in renamed for digest in digests):
                continue
            if why := problems.in_file(content.data):
                raise fields.invalid(f"it {why}")
            devlog = _parse(path, content.text, found, notice)
            if devlog.lessons or not found:
                yield devlog._replace(digest=None if found else content.digest)
        except (OSError, InvalidInput) as error:
            found.append(getattr(error, "strerror", None) or str(error))
        failed += [Failure(path.encode(errors="replace").decode(), text) for text in found]


def _parse(path: str, text: str, refusals: list[str], notice: Notice) -> Waiting:
    is_note = path.startswith(devlogs.NOTES)
    header, bullets = (devlogs.parse_note if is_note else devlogs.parse_devlog)(text)
    feature = header.get("feature") or header.get("feature_slug", "")
    shared = {
        "agent": header.get("agent"),
        "feature": None if feature.lower() == "project" else feature,
        "session": header.get("session_key") or path.rpartition("/")[2],
        "id": header.get("learning_id"),
    }
    if not bullets and not is_note and (heading := devlogs.overlooked_heading(text)):
        refusals.append(f"{heading[:80]!r} was passed over; head the list `## Learnings`")
    found = []
    for bullet in bullets:
        given = {"title": bullet.title, "type": bullet.tag, "evidence": bullet.evidence}
        try:
            found.append(lessons.from_fields(shared | given, notice, devlog=path))
        except InvalidInput as error:
            refusals.append(f"line {bullet.line}: {error}")
    return Waiting(path, None, found, "processed_at" in header)


def _new_sessions(unit: Unit, known: LearningRow, lesson: Lesson, path: str) -> list[Sighting]:
    """With no session key, a devlog's name is its session; its feature tells namesakes apart."""
    if path.startswith(devlogs.NOTES):  # a note is no second sighting
        return []
    (seen,), name = lesson.sessions, path.rpartition("/")[2]
    if not (namesake := learning_queries.has_session(unit.db, known.row, name)):
        return [seen]
    if namesake == (lesson.feature,):
        return []
    return [{**seen, "session": f"{name}@{lesson.feature}"} if seen["session"] == name else seen]


def _record(
    unit: Unit, devlog: Waiting, is_edited: bool, result: Processed, check_time: Callable[[], None]
) -> None:
    redacted = learning_queries.titled_with(unit.db, PLACEHOLDER, devlog.path) if is_edited else []
    person = actors.acting(unit.project)
    for lesson in devlog.lessons:
        known = (
            capture.match(unit.db, lesson)
            or (capture.match(unit.db, lesson._replace(id=None)) if lesson.id else None)
            or next((it for it in redacted if stands_for(it.title, lesson.title)), None)
        )
        if known and known.adopted and devlog.node_read_it:
            continue
        if known:
            lesson = lesson._replace(sessions=_new_sessions(unit, known, lesson, devlog.path))
            if is_edited or not lesson.sessions:
                lesson = capture.without_redacted(unit.db, lesson, known)
            lesson = lesson._replace(id=known.id)
        actor: Actor = {**person, "actor": f"agent:{lesson.agent}" if lesson.agent else "auto"}
        id, outcome = capture.capture_and_link(unit, lesson, actor)
        if outcome != "unchanged":
            (result.added if outcome == "added" else result.reinforced).append(id)
            if not (len(result.added) + len(result.reinforced)) % _IN_ONE_WRITE:
                check_time()
    if devlog.digest:
        unit.append(catalog.DEVLOG_PROCESSED, PROJECT, path=devlog.path, digest=devlog.digest)
        result.devlogs.append(devlog.path)
