"""A person edits and merges learnings."""

from collections.abc import Sequence

from aioson.errors import Refused
from aioson.events import catalog
from aioson.events.catalog import Act
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import lookup
from aioson.memory.learnings import dispute, lessons
from aioson.memory.learnings.show import LearningDetail, detail
from aioson.projections import learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.conflict import contradict
from aioson.text.targets import Target, slug_of
from aioson.text.vocabulary import LEARNING_TYPES


def edit_learning(
    core: Core,
    id: str,
    *,
    title: str | None = None,
    evidence: str | None = None,
    type: str | None = None,
    files: Sequence[str] | None = None,
    reason: str | None = None,
) -> LearningDetail:
    """Replace a learning's title, evidence, type or anchors. People only."""
    actors.require_human("learning:edit")
    if evidence is not None:
        evidence = lessons.checked_evidence(evidence, core.notice) or ""
    title = None if title is None else lessons.checked_title(title, core.notice)
    type = None if type is None else fields.choice("type", type, LEARNING_TYPES)
    named = (core.project.relative(fields.name("file", it)) for it in files or () if it)
    anchors = None if files is None else sorted(set(filter(None, named)))
    if (title, evidence, type, anchors) == (None,) * 4:
        raise fields.invalid("nothing to change: give a title, evidence, a type or files")
    act = decision(core, reason, id)
    with core.write() as unit:
        row = lookup.learning(unit.db, id)
        title, type = None if title == row.title else title, None if type == row.type else type
        if evidence == (learning_queries.evidence_of(unit.db, row.row) or ""):
            evidence = None
        anchors = None if anchors == learning_queries.anchors(unit.db, row.row) else anchors
        if (title, evidence, type, anchors) != (None,) * 4:
            unit.append(
                catalog.LEARNING_EDITED,
                Target("learning", row.id),
                **act,
                title=title,
                evidence=evidence,
                type=type,
                files=anchors,
            )
            if (title or evidence) and not row.promoted_to and dispute.objections(unit.db, row):
                dispute.settle(unit, row, "edit", act)
            unit.flush()
            if row.promoted_to:
                unit.notices.append(
                    f"its rule, {row.promoted_to}, is unchanged; edit that file too"
                )
        return detail(unit.db, row.id)


def merge_learnings(
    core: Core, id: str | Sequence[str], into: str, *, reason: str | None = None
) -> LearningDetail:
    """Unite learnings under the id `into`; the other ids keep resolving. People only."""
    actors.require_human("learning:merge")
    act = decision(core, reason, id, into)
    with core.moving(), core.write() as unit:
        kept = lookup.learning(unit.db, into)
        if isinstance(id, str) and slug_of("learning", id) == slug_of("learning", into):
            raise Refused("same_learning", f"cannot merge learning:{kept.id} into itself")
        for old in lookup.learnings(unit.db, id):
            if old.row != kept.row:
                _merge(unit, old, lookup.learning(unit.db, kept.id), act)
        unit.flush()
        return detail(unit.db, kept.id)


def _merge(unit: Unit, old: LearningRow, kept: LearningRow, act: Act) -> None:
    lookup.refuse_archived(old)
    lookup.refuse_archived(kept)
    if is_opposite := contradict(old.title, kept.title):
        rule = f", but {old.promoted_to} still states the first" if old.promoted_to else ""
        unit.notices.append(
            f"{old.title!r} and {kept.title!r} seem opposed; the second stays{rule}"
        )
    unit.append(catalog.LEARNING_MERGED, Target("learning", old.id), into=kept.id, **act)
    if old.promoted_to and not kept.promoted_to and not is_opposite:  # one rule is enough
        unit.append(
            catalog.LEARNING_PROMOTED, Target("learning", kept.id), dest=old.promoted_to, **act
        )


def decision(core: Core, reason: str | None, *ids: str | Sequence[str]) -> Act:
    """Who acts and why. An unknown id is refused here, before a store is created."""
    why = fields.optional_text("reason", reason, core.notice)
    with core.read(as_writer=True) as db:
        for id in ids:
            lookup.learnings(db, id)
    return {**actors.acting(core.project), "reason": why, "feature": None}
