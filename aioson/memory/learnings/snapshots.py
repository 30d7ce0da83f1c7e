"""Takes in a learning's JSON file: a snapshot that an archive wrote, or a person's own."""

import orjson

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.events.event import Data
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.learnings import capture, lessons
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import documents, files, learning_queries
from aioson.text import evidence, fields
from aioson.text.secrets import mask
from aioson.text.targets import File
from aioson.workspace import snapshots


def _parse(text: str, slug: str, path: str) -> Lesson | None:
    """None unless the file is a learning. A field that makes no sense is left out."""
    if not (written := snapshots.fields_of(text)):
        return None
    title, told = written["title"], written.get("evidence")
    given: Data = {"title": "-", "sessions": [written.get("source_session") or path]}
    if not _is_valid(given):
        given["sessions"] = []
    for key in ("type", "kind", "titles", "files", "feature", "sessions", "status", "promoted_to"):
        if written.get(key) and _is_valid({**given, key: written[key]}):
            given[key] = written[key]
    pieces = filter(None, told if isinstance(told, list) else [told])
    told = evidence.joined(p if isinstance(p, str) else orjson.dumps(p).decode() for p in pieces)
    title = mask(title).strip(" \t\r\n")[: fields.MAX_CHARACTERS["title"]]
    lesson = lessons.from_fields(given, _ignore).voiced(path)  # anyone can list sessions in a file
    return lesson._replace(id=slug, title=title, evidence=told and mask(told))


def _ignore(notice: str) -> None:
    pass


def _is_valid(given: Data) -> bool:
    try:
        return bool(lessons.from_fields(given, _ignore))
    except InvalidInput:
        return False


def take_in(unit: Unit, file: File, text: str) -> None:
    """Bring the log's learning up to date with a file that was found added or edited."""
    if not (lesson := _parse(text, file.slug, file.path)):
        return
    known = learning_queries.by_id(unit.db, file.slug)
    reason = f"found in {file.path}"
    if not known:
        status = "archived" if file.archived else lesson.status
        is_back = status == "archived" and not file.archived
        capture.capture(unit, lesson._replace(status=None if is_back else status), AUTO, reason)
    elif known.id == file.slug:
        before = files.recorded_at(unit.db, unit.project.tree, file.path)
        former = before and before[1] and documents.content_at(unit.db, str(file.target), before[1])
        old = former and _parse(former.decode("utf-8-sig", "replace"), file.slug, file.path)
        if not old:
            capture.capture(unit, lesson._replace(sessions=[]), AUTO, reason)
        elif (old.title, old.type, old.evidence) != (lesson.title, lesson.type, lesson.evidence):
            held = learning_queries.evidence_of(unit.db, known.row)
            unit.append(catalog.LEARNING_EDITED, file.target, **_edit(old, lesson, held, reason))


def _edit(old: Lesson, new: Lesson, held: str | None, reason: str) -> catalog.Edit:
    """What changed in the file, and only that: the learning may have grown since it was written."""
    was, now = evidence.paragraphs(old.evidence), evidence.paragraphs(new.evidence)
    in_file = {*was, *now}
    since = [text for text in evidence.paragraphs(held) if text not in in_file]
    return {
        "actor": AUTO["actor"],
        "reason": reason,
        "title": new.title if new.title != old.title else None,
        "type": new.type if new.type != old.type else None,
        "evidence": evidence.joined(filter(None, now + since)) or "" if was != now else None,
    }
