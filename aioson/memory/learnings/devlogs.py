"""Takes the lessons out of devlogs. The log, not the devlog, remembers what was read."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.events.catalog import Sighting
from aioson.events.event import PROJECT
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import inventory
from aioson.memory.learnings import capture, lessons
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import intake, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.secrets import PLACEHOLDER, stands_for
from aioson.workspace import devlogs, tree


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


class _Waiting(NamedTuple):
    path: str
    digest: str | None  # None if a lesson was refused, so that the file is read again
    lessons: list[Lesson]
    node_read_it: bool


def process_devlogs(core: Core, *, dry_run: bool = False) -> Processed:
    """Record the lessons of every devlog and note that is new or was edited."""
    with core.dry_run(dry_run) as core:
        return pick_up(core, lambda: None)


def pick_up(core: Core, check_time: Callable[[], None]) -> Processed:
    result = Processed([], [], [], [])
    with core.explained():
        waiting = []
        for devlog in _waiting(core, result.failed):
            waiting.append(devlog)
            check_time()
    for failure in result.failed:
        core.notice(f"{failure.path}: {failure.message}")
    if waiting:
        with core.write() as unit:
            inventory.record_types(unit, ("rule", "learning"))
            done = intake.devlogs(unit.db)
            read_before = {path for path, _ in done}
            for devlog in waiting:
                if (devlog.path, devlog.digest) not in done:
                    _record(
                        unit,
                        devlog,
                        devlog.path in read_before or not devlog.digest,
                        result,
                        check_time,
                    )
    return result


def _waiting(core: Core, failed: list[Failure]) -> Iterator[_Waiting]:
    paths = devlogs.find(core.project.root)
    done = set()
    if paths and core.stored():
        with core.read() as db:
            done = intake.devlogs(db)
    present = set(paths)
    renamed = {digest for path, digest in done if path not in present}
    for path in paths:
        problems: list[str] = []
        try:
            if not os.path.isfile(core.project.join(fields.name("path", path))):
                raise fields.invalid("it is not a file")
            content = tree.read(core.project.join(path))
            if (path, content.digest) in done or content.digest in renamed:
                continue
            if content.data is None:
                raise fields.invalid("it is over the limit of 4 MB")
            found = _parse(core, path, content.data.decode("utf-8-sig"), problems)
            yield found._replace(digest=None if problems else content.digest)
        except UnicodeDecodeError:
            problems.append("it is not UTF-8; save it as UTF-8")
        except (OSError, InvalidInput) as error:
            problems.append(getattr(error, "strerror", None) or str(error))
        failed += [Failure(path.encode(errors="replace").decode(), text) for text in problems]


def _parse(core: Core, path: str, text: str, problems: list[str]) -> _Waiting:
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
        core.notice(f"{path}: {heading!r} was passed over; the heading must start with Learnings")
    found = []
    for bullet in bullets:
        given = {"title": bullet.title, "type": bullet.tag, "evidence": bullet.evidence}
        try:
            found.append(lessons.from_fields(shared | given, core.notice, devlog=path))
        except InvalidInput as error:
            problems.append(f"line {bullet.line}: {error}")
    return _Waiting(path, None, found, "processed_at" in header)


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
    unit: Unit, devlog: _Waiting, is_edited: bool, result: Processed, check_time: Callable[[], None]
) -> None:
    redacted = learning_queries.titled_with(unit.db, PLACEHOLDER, devlog.path) if is_edited else []
    for lesson in devlog.lessons:
        check_time()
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
                lesson = capture.without_redacted(lesson, known)
            lesson = lesson._replace(id=known.id)
        actor = f"agent:{lesson.agent}" if lesson.agent else "auto"
        id, outcome = capture.capture_and_link(unit, lesson, {"actor": actor})
        if outcome != "unchanged":
            (result.added if outcome == "added" else result.reinforced).append(id)
    if devlog.digest:
        unit.append(catalog.DEVLOG_PROCESSED, PROJECT, path=devlog.path, digest=devlog.digest)
        result.devlogs.append(devlog.path)
