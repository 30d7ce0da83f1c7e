"""Adds one lesson, and tells who added it what it resembles and how far it is from a rule."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from sqlite3 import Connection

from aioson.events.catalog import Actor
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import lookup
from aioson.memory.files.survey import Surveyor
from aioson.memory.learnings import capture, lessons
from aioson.memory.learnings.lessons import Lesson
from aioson.memory.learnings.similar import Similar, similar
from aioson.projections import learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.targets import Target
from aioson.text.titles import default_id
from aioson.workspace.config import config_or_defaults


@dataclass
class Added:
    """`sessions_needed` is how many independent sessions it lacks; None if it cannot rise."""

    id: str
    status: str
    sessions: int
    outcome: str  # added, reinforced or unchanged
    sessions_needed: int | None
    similar: list[Similar]


def add_learning(
    core: Core,
    title: str,
    *,
    evidence: str | None = None,
    type: str = "process",
    id: str | None = None,
    feature: str | None = None,
    session_id: str | None = None,
    agent: str | None = None,
    files: Sequence[str] = (),
    same_as: str | None = None,
    replaces: str | None = None,
) -> Added:
    """Record a lesson. The same lesson again is the same learning, seen in one more session.

    `same_as` names a learning or rule that says it in other words; `replaces`, one that is wrong.
    """
    if same_as and (id or replaces):
        raise fields.invalid("`same_as` excludes `id` and `replaces`")
    given = {"title": title, "evidence": evidence, "type": type, "id": id, "feature": feature}
    lesson = lessons.from_fields(
        {**given, "session": actors.session(session_id), "agent": agent, "files": files},
        core.notice,
        person=actors.teammate(core.project),
    )
    actor = actors.acting(core.project, lesson.agent)
    lesson = lesson.voiced(actors.voice(actor))
    if named := same_as or replaces:
        lookup.require_lesson(core, named)
    with core.moving() if same_as else nullcontext(), core.write() as unit:
        _record_namesakes(unit, lesson.id or default_id(lesson.title))
        id, outcome = _record(unit, lesson, actor, same_as, replaces)
    threshold = config_or_defaults(core.project).auto_promote_threshold
    with core.read() as db:
        learning = lookup.learning(db, id)
        needed = _sessions_needed(db, learning, threshold)
        alike = []
        if not named:  # who names another lesson has answered already
            alike = similar(db, core.project.tree, lesson.title, lesson.evidence, learning.row)
    return Added(learning.id, learning.status, learning.sessions, outcome, needed, alike)


def _record(
    unit: Unit, lesson: Lesson, actor: Actor, same_as: str | None, replaces: str | None
) -> tuple[str, str]:
    if same_as:
        from aioson.memory.learnings.same_as import add_to

        return add_to(unit, lesson, actor, same_as)
    id, outcome = capture.capture_and_link(unit, lesson, actor)
    if replaces:
        from aioson.memory.learnings.dispute import replace

        replace(unit, replaces, lookup.learning(unit.db, id), lesson, actor)
    return id, outcome


def _sessions_needed(db: Connection, learning: LearningRow, threshold: int) -> int | None:
    if learning.status in ("promoted", "archived"):
        return None
    return threshold - learning_queries.count_distinct(db, "voice", [learning.row], threshold)


def _record_namesakes(unit: Unit, slug: str) -> None:
    """A pull may have brought this lesson's rule or snapshot. A close looks at all the others."""
    surveyor = Surveyor(unit.db, unit.project)
    for type in ("rule", "learning"):
        if (survey := surveyor.target(Target(type, slug))).differs:
            from aioson.memory.files.inventory import record

            record(unit, survey)
