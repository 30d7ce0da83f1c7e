"""A learning as a JSON file: the snapshot that an archive writes, and files that people bring."""

from sqlite3 import Connection

import orjson

from aioson.errors import InvalidInput
from aioson.events import names
from aioson.events.event import Data, without_nulls
from aioson.memory import capture, finding, lessons
from aioson.memory.drift import Difference
from aioson.memory.lessons import Lesson
from aioson.memory.unit import AUTO, Unit
from aioson.projections import documents, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.jsonl import lower_keys
from aioson.text.secrets import mask
from aioson.text.titles import title_key
from aioson.workspace.tree import Content


def sessions_of(db: Connection, learning: LearningRow) -> list[Data]:
    return [
        without_nulls({"session": session, "agent": agent, "feature": feature, "source": source})
        for session, agent, feature, source, _ in learning_queries.sessions(db, learning.row)
    ]


def former_titles(db: Connection, learning: LearningRow) -> list[str] | None:
    keys, current = learning_queries.title_keys(db, learning.row), title_key(learning.title)
    return [key[: fields.MAX_CHARACTERS["title"]] for key in keys if key and key != current] or None


def render(db: Connection, learning: LearningRow) -> bytes:
    snapshot = {
        "learning_id": learning.id,
        "type": learning.type,
        "kind": learning.kind,
        "title": learning.title,
        "titles": former_titles(db, learning),
        "evidence": learning.evidence,
        "status": learning.status_before if learning.status == "archived" else learning.status,
        "frequency": learning.sessions,
        "sessions": sessions_of(db, learning),
        "feature_slug": learning.feature,
        "promoted_to": learning.promoted_to,
        "created_at": learning.created_at,
        "updated_at": learning.updated_at,
    }
    return orjson.dumps(snapshot, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def parse(text: str, slug: str, path: str) -> Lesson | None:
    """None unless the file is a learning. A field that makes no sense is left out."""
    try:
        written = lower_keys(orjson.loads(text))
    except orjson.JSONDecodeError:
        return None
    title, evidence = written.get("title"), written.get("evidence")
    if not isinstance(title, str) or not title.strip():
        return None
    if written.keys().isdisjoint(("evidence", "learning_id", "type")):
        return None
    written["feature"] = written.get("feature_slug") or written.get("feature")
    given: Data = {"title": "-", "sessions": [written.get("source_session") or path]}
    if not _is_valid(given):
        given["sessions"] = []
    for key in ("type", "kind", "titles", "feature", "sessions", "status", "promoted_to"):
        if written.get(key) and _is_valid({**given, key: written[key]}):
            given[key] = written[key]
    pieces = filter(None, evidence if isinstance(evidence, list) else [evidence])
    text = "\n\n".join(p if isinstance(p, str) else orjson.dumps(p).decode() for p in pieces)
    title = mask(title).strip(" \t\r\n")[: fields.MAX_CHARACTERS["title"]]
    return lessons.from_fields(given, _ignore)._replace(
        id=slug, title=title, evidence=mask(text) or None
    )


def _ignore(notice: str) -> None:
    pass


def _is_valid(given: Data) -> bool:
    try:
        return bool(lessons.from_fields(given, _ignore))
    except InvalidInput:
        return False


def take_in(unit: Unit, difference: Difference, content: Content) -> None:
    """Bring the log's learning up to date with a file that was found added or edited."""
    file, before = difference.file, difference.before
    lesson = parse(content.text, file.slug, file.path)
    if not lesson:
        return
    known = learning_queries.by_id(unit.db, file.slug)
    act = {**AUTO, "reason": f"found in {file.path}"}
    if not known:
        status = "archived" if file.archived else lesson.status
        is_back = status == "archived" and not file.archived
        capture.capture(unit, lesson._replace(status=None if is_back else status), act)
    elif known.id == file.slug:
        former = before and documents.content_at(unit.db, str(file.target), before.digest)
        old = parse(former.decode("utf-8-sig", "replace"), file.slug, file.path) if former else None
        if not old:
            capture.capture(unit, lesson._replace(sessions=[]), act)
            return
        unit.flush()
        if edit := _edit(old, lesson, finding.learning(unit.db, known.id)):
            unit.append(names.LEARNING_EDITED, file.target, edit | act)


def _edit(old: Lesson, new: Lesson, learning: LearningRow) -> Data:
    """What changed in the file, and only that: the learning may have grown since it was written."""
    edit = {
        key: getattr(new, key)
        for key in ("title", "type")
        if getattr(new, key) != getattr(old, key)
    }
    if new.evidence != old.evidence:
        was, now, held = ((it.evidence or "").split("\n\n") for it in (old, new, learning))
        in_file = {*was, *now}
        edit["evidence"] = "\n\n".join(filter(None, now + [it for it in held if it not in in_file]))
    return edit
