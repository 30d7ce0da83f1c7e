"""Turns a learning into a rule."""

import os
import re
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
from aioson.memory.learnings import capture, dispute
from aioson.memory.learnings.curate import decision
from aioson.projections import files, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.escaping import shell_word
from aioson.text.targets import FOLDERS, Target, can_have_file, is_portable, slug_of, target_at
from aioson.text.titles import default_id
from aioson.workspace.project import Project

_OPAQUE = r"learning-\d{10,}-\w+|(?:[a-z]+[-_])?(?=.*\d)[0-9a-f][0-9a-f-]{15,}"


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
    if not can_have_file(rule) or not is_portable(rule.slug):
        return Refused("invalid_slug", f"{rule.slug!r} cannot be the name of a rule; {other_name}")
    for folder in accumulate(rule.slug.split("/")[:-1], "{}/{}".format):
        if os.path.isfile(project.join(f"{FOLDERS['rule']}/{folder}")):
            return Refused("rule_exists", f"{folder!r} is a file, not a folder; {other_name}")
    if os.path.lexists(project.join(rule.path)) or (survey := surveyor.target(rule)).active:
        return Refused("rule_exists", f"{rule.path} exists already; {other_name}")
    if twin := _other_case(db, project, rule):
        return Refused("rule_exists", f"rule:{twin} differs only in letter case; {other_name}")
    if survey.observed:
        command = f"aioson memory:restore --id={shell_word(str(rule))}"
        return Refused("rule_archived", f"{rule} was archived; run `{command}`, or {other_name}")
    return None


def _other_case(db: Connection, project: Project, rule: Target) -> str | None:
    """Windows and macOS would take the two for one file."""
    slugs = files.slugs(db, project.tree, "rule")
    return next((it for it in slugs if it != rule.slug and it.lower() == rule.slug.lower()), None)


def rule_for(db: Connection, project: Project, learning: LearningRow) -> Target:
    """Named by the id, unless that says nothing or would not do as a file's name everywhere."""
    rule = Target("rule", learning.id)
    is_opaque = re.fullmatch(_OPAQUE, rule.slug)
    is_fit = is_portable(rule.slug) and can_have_file(rule) and not _other_case(db, project, rule)
    return rule if is_fit and not is_opaque else Target("rule", default_id(learning.title))


def rule_change(db: Connection, learning: LearningRow, rule: Target, act: Act) -> intents.Change:
    from aioson.workspace.rules import MAX_EVIDENCE_BYTES, render

    earliest = learning_queries.evidence_of(db, learning.row, 0, MAX_EVIDENCE_BYTES)
    paths = learning_queries.anchors(db, learning.row)
    content = render(rule.slug, learning.title, earliest, learning.id, paths)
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
    name = Target("rule", fields.public(slug_of("rule", rule), "slug")) if rule else None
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
            name = name or former or rule_for(unit.db, core.project, learning)
            if refusal := obstacle(unit.db, core.project, name):
                raise refusal
            if dispute.objections(unit.db, learning):
                dispute.settle(unit, learning, "promote", act)
            change = rule_change(unit.db, learning, name, act)
            intent = intents.intend(unit, change)
        intents.carry_out(core, intent, change)
    return Promotion("promoted", learning.id, "promoted", name.path, dry_run)
