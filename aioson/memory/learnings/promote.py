"""Turns a learning into a rule."""

import os
from dataclasses import dataclass
from itertools import accumulate
from sqlite3 import Connection

from aioson.errors import AiosonError, InvalidInput, Refused
from aioson.events import catalog
from aioson.events.catalog import Act
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files import intents, inventory, lookup
from aioson.memory.files.survey import Surveyor
from aioson.memory.learnings import capture
from aioson.memory.learnings.curate import decision
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.escaping import shell_word
from aioson.text.targets import FOLDERS, Target, can_have_file, target_at
from aioson.workspace.project import Project


@dataclass
class Promotion:
    action: str  # promoted, linked (a rule stated it already) or noop
    id: str
    status: str
    promoted_to: str | None
    dry_run: bool = False


def obstacle(db: Connection, project: Project, rule: Target) -> AiosonError | None:
    """Why no rule may be written under this name."""
    surveyor = Surveyor(db, project)
    try:
        surveyor.tree.refuse_linked_folders("rule", rule.path)
    except InvalidInput as error:
        return error
    other_name = "give it another name with --as"
    if not can_have_file(rule):
        return Refused("invalid_slug", f"{rule.slug!r} cannot be the name of a rule; {other_name}")
    for folder in accumulate(rule.slug.split("/")[:-1], "{}/{}".format):
        if os.path.isfile(project.join(f"{FOLDERS['rule']}/{folder}")):
            return Refused("rule_exists", f"{folder!r} is a file, not a folder; {other_name}")
    if os.path.lexists(project.join(rule.path)) or (survey := surveyor.target(rule)).active:
        return Refused("rule_exists", f"{rule.path} exists already; {other_name}")
    if survey.observed:
        command = f"aioson memory:restore --id={shell_word(str(rule))}"
        return Refused("rule_archived", f"{rule} was archived; run `{command}`, or {other_name}")
    return None


def rule_change(learning: LearningRow, rule: Target, act: Act) -> intents.Change:
    from aioson.workspace.rules import render

    content = render(rule.slug, learning.title, learning.evidence, learning.id, learning.sessions)
    subject = Target("learning", learning.id)
    return intents.Change.writing(catalog.LEARNING_PROMOTED, subject, rule.path, act, content)


def promote(
    core: Core,
    id: str,
    *,
    rule: str | None = None,
    reason: str | None = None,
    dry_run: bool = False,
) -> Promotion:
    """Write a learning's rule, or write it again if this tree lacks it. People only."""
    actors.require_human("learning:promote")
    name = Target("rule", fields.slug(rule)) if rule else None
    with core.dry_run(dry_run) as core:
        return _promote(core, id, name, decision(core, reason, id))


def _promote(core: Core, id: str, name: Target | None, act: Act) -> Promotion:
    dry_run = core.is_dry
    with core.moving():
        with core.write() as unit:
            inventory.record_types(unit, ("rule", "learning"))
            unit.flush()
            learning = lookup.learning(unit.db, id)
            lookup.refuse_archived(learning)
            former = target_at(learning.promoted_to or "")
            if former and former.type == "rule" and os.path.isfile(core.project.join(former.path)):
                return Promotion("noop", learning.id, learning.status, former.path, dry_run)
            if not name and not former and capture.link_to_rule(unit, learning.id, learning.title):
                linked = lookup.learning(unit.db, id).promoted_to
                return Promotion("linked", learning.id, "promoted", linked, dry_run)
            name = name or Target("rule", former.slug if former else learning.id)
            if refusal := obstacle(unit.db, core.project, name):
                raise refusal
            change = rule_change(learning, name, act)
            intent = intents.intend(unit, change)
        intents.carry_out(core, intent, change.content)
    return Promotion("promoted", learning.id, "promoted", name.path, dry_run)
