"""A lesson that its author knows to be another in other words."""

from aioson.events import catalog
from aioson.events.catalog import Actor
from aioson.memory.core.unit import Unit
from aioson.memory.files import lookup
from aioson.memory.learnings import capture
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text.conflict import contradict
from aioson.text.targets import Target
from aioson.workspace.tree import Tree

_REASON = "its author found it to be the same"


def add_to(unit: Unit, lesson: Lesson, actor: Actor, name: str) -> tuple[str, str]:
    """The learning's id and the outcome. Only a learning that is this session's alone is merged."""
    named = lookup.lesson(unit.db, Tree(unit.project.root), name)
    if isinstance(named, Target):
        if not (stated := learning_queries.by_rule(unit.db, named.path)):
            return _link(unit, lesson, actor, named)
        named = stated
    worded = capture.match(unit.db, lesson)
    id, outcome = capture.capture(unit, lesson._replace(id=named.id, titles=[lesson.title]), actor)
    if contradict(lesson.title, named.title):
        unit.notices.append(f"this seems to conflict with {named.title!r}; if so, dispute that one")
    if worded and worded.row != named.row and _is_own(unit, worded, lesson):
        subject = Target("learning", worded.id)
        unit.append(catalog.LEARNING_MERGED, subject, **actor, reason=_REASON, into=id)
        return id, "reinforced"
    return id, outcome


def _link(unit: Unit, lesson: Lesson, actor: Actor, rule: Target) -> tuple[str, str]:
    """A rule that a person wrote has no learning, so this one becomes it."""
    id, outcome = capture.capture(unit, lesson, actor)
    learning = lookup.learning(unit.db, id)
    if learning.promoted_to != rule.path and _is_own(unit, learning, lesson):
        subject = Target("learning", id)
        unit.append(catalog.LEARNING_PROMOTED, subject, **actor, reason=_REASON, dest=rule.path)
    return id, outcome


def _is_own(unit: Unit, learning: LearningRow, lesson: Lesson) -> bool:
    (ours,) = lesson.sessions
    seen = [(it.session, it.voice) for it in learning_queries.sessions(unit.db, learning.row, 2)]
    alone = [(ours["session"], ours.get("voice") or ours["session"])]
    if learning.status == "active" and seen == alone:
        return True
    unit.notices.append(f"learning:{learning.id} is not this session's alone, so it stays apart")
    return False
