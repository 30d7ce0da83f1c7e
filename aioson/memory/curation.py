"""A person edits and merges learnings."""

from aioson.errors import Refused
from aioson.events import names
from aioson.events.event import Data, without_nulls
from aioson.memory import actors, finding, lessons
from aioson.memory.browsing import LearningDetail, detail
from aioson.memory.near_duplicates import contradict
from aioson.memory.session import Session
from aioson.text import fields
from aioson.workspace.targets import Target


def edit_learning(
    session: Session,
    id: str,
    *,
    title: str | None = None,
    evidence: str | None = None,
    type: str | None = None,
    reason: str | None = None,
) -> LearningDetail:
    """Replace a learning's title, evidence or type. People only."""
    actors.require_human("learning:edit")
    if evidence is not None:
        evidence = lessons.checked_evidence(evidence, session.notice) or ""
    edit = without_nulls({
        "title": None if title is None else lessons.checked_title(title, session.notice),
        "evidence": evidence,
        "type": None if type is None else fields.choice("type", type, lessons.TYPES),
    })  # fmt: skip
    if not edit:
        raise fields.invalid("nothing to change: give a title, evidence or a type")
    act = _act(session, reason, id)
    with session.write() as unit:
        row = finding.learning(unit.db, id)
        if edit := {
            key: value for key, value in edit.items() if value != (getattr(row, key) or "")
        }:
            unit.append(names.LEARNING_EDITED, Target("learning", row.id), edit | act)
            unit.flush()
        if edit and row.promoted_to:
            unit.notices.append(f"its rule, {row.promoted_to}, is unchanged; edit that file too")
        return detail(unit.db, row.id)


def merge_learnings(
    session: Session, id: str, into: str, *, reason: str | None = None
) -> LearningDetail:
    """Unite two learnings under the id `into`; the other id keeps resolving. People only."""
    actors.require_human("learning:merge")
    act = _act(session, reason, id, into)
    with session.moving(), session.write() as unit:
        old, kept = finding.learning(unit.db, id), finding.learning(unit.db, into)
        if old.id == kept.id:
            if fields.slug(id) == fields.slug(into):
                raise Refused("same_learning", f"cannot merge learning:{old.id} into itself")
            return detail(unit.db, kept.id)
        finding.refuse_archived(old)
        finding.refuse_archived(kept)
        if is_opposite := contradict(old.title, kept.title):
            rule = f", but {old.promoted_to} still states the first" if old.promoted_to else ""
            unit.notices.append(
                f"{old.title!r} and {kept.title!r} seem opposed; the second stays{rule}"
            )
        unit.append(names.LEARNING_MERGED, Target("learning", old.id), {"into": kept.id, **act})
        if old.promoted_to and not kept.promoted_to and not is_opposite:  # one rule is enough
            unit.append(
                names.LEARNING_PROMOTED,
                Target("learning", kept.id),
                {"dest": old.promoted_to, **act},
            )
        unit.flush()
        return detail(unit.db, kept.id)


def _act(session: Session, reason: str | None, *ids: str) -> Data:
    """Who acts and why. An unknown id is refused here, before a store is created."""
    why = fields.optional_text("reason", reason, session.notice)
    with session.preview() as db:
        for id in ids:
            finding.learning(db, id)
    return {"reason": why, **actors.acting(session.project)}
