"""Adds one lesson."""

from collections.abc import Sequence
from dataclasses import dataclass

from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import lookup
from aioson.memory.files.survey import Surveyor
from aioson.memory.learnings import capture, lessons
from aioson.text.targets import Target
from aioson.text.titles import default_id


@dataclass
class Added:
    """The learning that a lesson went to, and how many sessions have seen it."""

    id: str
    status: str
    sessions: int
    outcome: str  # added, reinforced or unchanged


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
) -> Added:
    """Record a lesson. The same lesson again is the same learning, seen in one more session."""
    given = {"title": title, "evidence": evidence, "type": type, "id": id, "feature": feature}
    lesson = lessons.from_fields(
        {**given, "session": actors.session(session_id), "agent": agent, "files": files},
        core.notice,
    )
    act = actors.acting(core.project, lesson.agent, ask_git=False)
    with core.write() as unit:
        _record_namesakes(unit, lesson.id or default_id(lesson.title))
        id, outcome = capture.capture_and_link(unit, lesson, act)
        learning = lookup.learning(unit.db, id)
    return Added(id, learning.status, learning.sessions, outcome)


def _record_namesakes(unit: Unit, slug: str) -> None:
    """A pull may have brought this lesson's rule or snapshot. A close looks at all the others."""
    surveyor = Surveyor(unit.db, unit.project)
    for type in ("rule", "learning"):
        if (survey := surveyor.target(Target(type, slug))).differs:
            from aioson.memory.files.inventory import record

            record(unit, survey)
