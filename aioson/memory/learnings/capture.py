"""Matches a lesson with its learning, and records only what is new about it."""

import os
from functools import partial
from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.catalog import Act, Actor
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.files import lookup
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import documents, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import anchors, evidence, fields
from aioson.text.secrets import PLACEHOLDER, mask, stands_for
from aioson.text.targets import Target, target_of_path
from aioson.text.titles import default_id, distinct_id, title_key

_MOST_MENTIONS = 200


def match(db: Connection, lesson: Lesson) -> LearningRow | None:
    if lesson.id:
        return lookup.known_learning(db, lesson.id)
    return learning_queries.by_title(db, title_key(lesson.title))


def capture(unit: Unit, lesson: Lesson, actor: Actor, reason: str | None = None) -> tuple[str, str]:
    """The learning's id, and whether it was `added`, `reinforced` or `unchanged`."""
    act: Act = {**actor, "reason": reason, "feature": lesson.feature}
    files = _anchors(unit, lesson)
    if known := match(unit.db, lesson):
        news = _news(unit.db, known, lesson, act, files)
        if not any(map(news.get, ("sessions", "evidence", "files", "titles"))):
            return known.id, "unchanged"
        if unit.is_shared:  # what we know from a teammate's file may be withdrawn
            news["evidence"], news["files"] = _told(unit.db, known, lesson), files or None
        unit.append(catalog.LEARNING_SEEN, Target("learning", known.id), **news)
        return known.id, "reinforced"
    if lesson.id and (lesson.id.startswith(("rule:", "brain:")) or target_of_path(lesson.id)):
        raise fields.invalid(f"{lesson.id} is not a learning; leave the id out")
    id = lesson.id or _unused_id(unit.db, lesson.title)
    founding: catalog.Founding = {
        **act,
        "title": lesson.title,
        "titles": lesson.titles,
        "type": lesson.type,
        "kind": lesson.kind,
        "evidence": lesson.evidence,
        "sessions": lesson.sessions,
        "files": files or None,
        "status": lesson.status,
        "promoted_to": lesson.promoted_to,
    }
    unit.append(catalog.LEARNING_ADDED, Target("learning", id), **founding)
    return id, "added"


def _anchors(unit: Unit, lesson: Lesson) -> list[str]:
    """The files that were given, and those that the text names and the project has."""
    project, found = unit.project, set()
    for typed in lesson.files:
        if path := project.relative(typed):
            found.add(path)
        else:
            unit.notices.append(f"{typed} is outside the project, so it is no anchor")
    for typed in anchors.mentioned(lesson.title, lesson.evidence)[:_MOST_MENTIONS]:
        if os.path.isfile(os.path.join(project.root, typed)) and (path := project.relative(typed)):
            found.add(path)
    return sorted(found)


def _told(db: Connection, known: LearningRow, lesson: Lesson) -> str | None:
    if lesson.id and not learning_queries.has_title(db, known.row, title_key(lesson.title)):
        return evidence.joined(filter(None, (lesson.title, lesson.evidence)))  # or it would be lost
    return lesson.evidence


def _news(
    db: Connection, known: LearningRow, lesson: Lesson, act: Act, files: list[str]
) -> catalog.Seen:
    told = _told(db, known, lesson)
    sessions = [
        seen
        for seen in lesson.sessions
        if not learning_queries.has_session(db, known.row, seen["session"])
    ]
    unseen = evidence.unseen(told, partial(learning_queries.has_paragraph, db, known.row))
    files = sorted(set(files).difference(learning_queries.anchors(db, known.row))) if files else []
    titles = [it for it in lesson.titles or () if not learning_queries.by_title(db, title_key(it))]
    return {
        **act,
        "title": mask(known.title),  # an earlier release masked less
        "type": known.type,
        "kind": known.kind,
        "sessions": sessions,
        "titles": titles or None,
        "evidence": evidence.joined(unseen),
        "files": files or None,
    }


def without_redacted(db: Connection, lesson: Lesson, known: LearningRow) -> Lesson:
    """For a file that is read again: it still holds what a person has redacted here."""
    redacted = [
        text
        for text in evidence.paragraphs(learning_queries.evidence_of(db, known.row))
        if PLACEHOLDER in text
    ]
    told = evidence.paragraphs(lesson.evidence)
    kept = [text for text in told if not any(stands_for(it, text) for it in redacted)]
    title = known.title if stands_for(known.title, lesson.title) else lesson.title
    return lesson._replace(id=known.id, title=title, evidence=evidence.joined(kept))


def _unused_id(db: Connection, title: str) -> str:
    id = default_id(title)
    while learning_queries.by_id(db, id):
        id = distinct_id(id, title)
    return id


def link_to_rule(unit: Unit, id: str, title: str) -> bool:
    """Mark the learning as promoted if the tree has its rule already, active or archived."""
    slug = documents.rule_titled(unit.db, unit.project.tree, title_key(title))
    if slug:
        dest, reason = Target("rule", slug).path, f"rule:{slug} states it already"
        unit.append(
            catalog.LEARNING_PROMOTED,
            Target("learning", id),
            **AUTO,
            dest=dest,
            reason=reason,
            **unit.place,
        )
    return slug is not None


def capture_and_link(unit: Unit, lesson: Lesson, actor: Actor) -> tuple[str, str]:
    id, outcome = capture(unit, lesson, actor)
    if (known := learning_queries.by_id(unit.db, id)) and known.status in ("active", "for_review"):
        link_to_rule(unit, id, known.title)
    return id, outcome
