"""Anyone may object to a learning or a rule. Only a person settles that."""

from dataclasses import dataclass
from sqlite3 import Connection

from aioson.errors import Refused
from aioson.events import catalog
from aioson.events.catalog import Act, Actor, Ref
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import lookup
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import disputes
from aioson.projections.disputes import Objection
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.targets import Target
from aioson.workspace.tree import Tree


@dataclass
class Disputed:
    type: str
    id: str
    disputes: int  # that are open
    outcome: str  # disputed or unchanged


def dispute(
    core: Core, id: str, reason: str, *, agent: str | None = None, session_id: str | None = None
) -> Disputed:
    """Say that a learning or a rule is wrong. It then waits for a person."""
    why = fields.text("reason", reason, core.notice)
    actor = actors.acting(core.project, fields.agent(agent) if agent else None)
    session = actors.session(session_id)
    lookup.require_lesson(core, id)
    with core.write() as unit:
        named = lookup.lesson(unit.db, Tree(core.project.root), id)
        outcome = "disputed" if _object(unit, named, actor, why, session) else "unchanged"
        return Disputed(*subject_of(named), len(objections(unit.db, named)), outcome)


def replace(unit: Unit, name: str, new: LearningRow, lesson: Lesson, actor: Actor) -> None:
    old = lookup.lesson(unit.db, Tree(unit.project.root), name)
    if old.path == new.promoted_to if isinstance(old, Target) else old.row == new.row:
        raise Refused(
            "same_learning",
            f"the lesson is {subject_of(old)} itself; give it a title that says what is right",
        )
    _object(
        unit, old, actor, f"replaced by: {lesson.title}", lesson.sessions[0]["session"], new.ref
    )


def _object(
    unit: Unit,
    named: LearningRow | Target,
    actor: Actor,
    reason: str,
    session: str | None,
    replacement: Ref | None = None,
) -> bool:
    """A retry adds nothing."""
    if (reason, session) in ((it.reason, it.session) for it in objections(unit.db, named)):
        return False
    unit.append(
        catalog.DISPUTED,
        subject_of(named),
        **actor,
        reason=reason,
        session=session,
        replacement=replacement,
    )
    return True


def settle(
    unit: Unit, named: LearningRow | Target, answer: str, act: Act, sessions: int | None = None
) -> None:
    """Record a person's answer, which settles the objections that there are now."""
    unit.append(
        catalog.REVIEWED,
        subject_of(named),
        **act,
        answer=answer,
        disputes=[it.id for it in objections(unit.db, named)] or None,
        sessions=sessions,
    )


def objections(db: Connection, named: LearningRow | Target) -> list[Objection]:
    if isinstance(named, Target):
        return disputes.of_rule(db, named.slug)
    return disputes.of_learning(db, named.row)


def subject_of(named: LearningRow | Target) -> Target:
    return named if isinstance(named, Target) else Target("learning", named.id)
