"""Matches a lesson with its learning, and records only what is new about it."""

from sqlite3 import Connection

from aioson.events import names
from aioson.events.event import Data
from aioson.memory.lessons import Lesson
from aioson.memory.unit import AUTO, Unit
from aioson.projections import documents, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text.secrets import PLACEHOLDER, stands_for
from aioson.text.titles import default_id, distinct_id, title_key
from aioson.workspace.targets import Target


def match(db: Connection, lesson: Lesson) -> LearningRow | None:
    if lesson.id:
        return learning_queries.by_id(db, lesson.id)
    return learning_queries.by_title(db, title_key(lesson.title))


def capture(unit: Unit, lesson: Lesson, act: Data, time: str | None = None) -> tuple[str, str]:
    """The learning's id, and whether it was `added`, `reinforced` or `unchanged`."""
    data = {"feature": lesson.feature, **act}
    if known := match(unit.db, lesson):
        news = _news(unit.db, known, lesson)
        if not any(news.values()):
            return known.id, "unchanged"
        unit.append(names.LEARNING_SEEN, Target("learning", known.id), news | data, time)
        return known.id, "reinforced"
    id = lesson.id or _unused_id(unit.db, lesson.title)
    for field in (
        "title",
        "titles",
        "type",
        "kind",
        "evidence",
        "sessions",
        "status",
        "promoted_to",
    ):
        data[field] = getattr(lesson, field)
    unit.append(names.LEARNING_ADDED, Target("learning", id), data, time)
    return id, "added"


def _news(db: Connection, known: LearningRow, lesson: Lesson) -> Data:
    evidence = lesson.evidence
    if lesson.id and not learning_queries.has_title(db, known.row, title_key(lesson.title)):
        evidence = "\n\n".join(filter(None, (lesson.title, evidence)))  # or it would be lost
    return {
        "sessions": [
            seen
            for seen in lesson.sessions
            if not learning_queries.has_session(db, known.row, seen["session"])
        ],
        "evidence": learning_queries.unseen_evidence(db, known.row, evidence or ""),
    }


def without_redacted(lesson: Lesson, known: LearningRow) -> Lesson:
    """For a source that is read again: it still holds what a person has redacted here."""
    redacted = [text for text in (known.evidence or "").split("\n\n") if PLACEHOLDER in text]
    paragraphs = (lesson.evidence or "").split("\n\n")
    kept = [text for text in paragraphs if not any(stands_for(it, text) for it in redacted)]
    title = known.title if stands_for(known.title, lesson.title) else lesson.title
    return lesson._replace(id=known.id, title=title, evidence="\n\n".join(kept) or None)


def _unused_id(db: Connection, title: str) -> str:
    id = default_id(title)
    while learning_queries.by_id(db, id):
        id = distinct_id(id, title)
    return id


def link_to_rule(unit: Unit, id: str, title: str) -> bool:
    """Mark the learning as promoted if the tree has its rule already, active or archived."""
    slug = documents.rule_titled(unit.db, unit.project.tree, title_key(title))
    if slug:
        data = {"dest": Target("rule", slug).path, "reason": f"rule:{slug} states it already"}
        unit.append(names.LEARNING_PROMOTED, Target("learning", id), data | AUTO | unit.place)
    return slug is not None


def capture_and_link(unit: Unit, lesson: Lesson, act: Data) -> tuple[str, str]:
    id, outcome = capture(unit, lesson, act)
    if outcome == "added" and lesson.status in (None, "active", "for_review"):
        link_to_rule(unit, id, lesson.title)
    return id, outcome
