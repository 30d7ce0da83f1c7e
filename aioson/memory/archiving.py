"""Archive and restore."""

import os
from dataclasses import dataclass, replace
from sqlite3 import Connection

from aioson.errors import AiosonError, InvalidInput, NotFound, Refused
from aioson.events import names
from aioson.events.event import Data
from aioson.memory import actors, intents, inventory, preparation
from aioson.memory.move_decisions import Plan, State, decide_archive, decide_restore
from aioson.memory.session import Session
from aioson.memory.survey import Surveyor
from aioson.memory.unit import Unit
from aioson.projections import evolution, files, learning_queries
from aioson.text import fields, times
from aioson.workspace import tree
from aioson.workspace.project import Project
from aioson.workspace.targets import Target, can_have_file, is_archived, parse_target


@dataclass
class Move:
    """`source` is None where a learning had no file, and got a snapshot."""

    action: str  # archived, restored or noop
    type: str
    slug: str
    source: str | None
    dest: str | None
    evolution_log_rowid: int | None = None
    dry_run: bool = False


def archive(
    session: Session, id: str, reason: str, *, feature: str | None = None, dry_run: bool = False
) -> Move:
    """Move a rule, brain or learning under `_archived/<today>/`. People only."""
    actors.require_human("memory:archive")
    target = parse_target(id)
    why = fields.text("reason", reason, session.notice)
    return _move(session, "archive", target, why, fields.feature(feature), dry_run)


def restore(
    session: Session,
    id: str,
    reason: str | None = None,
    *,
    feature: str | None = None,
    dry_run: bool = False,
) -> Move:
    """Bring back the newest archived copy of a target. People only."""
    actors.require_human("memory:restore")
    target = parse_target(id)
    why = fields.optional_text("reason", reason, session.notice)
    return _move(session, "restore", target, why, fields.feature(feature), dry_run)


def _move(
    session: Session,
    verb: str,
    target: Target,
    reason: str | None,
    feature: str | None,
    dry_run: bool,
) -> Move:
    project = session.project
    # A look before any write, so that a refusal or a no-op creates and appends nothing.
    with session.preview(dry_run=dry_run) as db:
        if target.type == "learning" and (learning := learning_queries.by_id(db, target.slug)):
            target = target._replace(slug=learning.id)
        if dry_run or not files.open_intents(db, project.tree):
            try:
                plan = _decide(db, project, verb, target)
                if dry_run or plan.action == "noop":
                    return replace(_result(target, plan), dry_run=dry_run)
            except NotFound:
                # Another process may be moving it; the decision under the lock is the sure one.
                if dry_run or not os.path.exists(preparation.move_lock(project)):
                    raise
    details = {"reason": reason, "feature": feature, **actors.acting(project)}
    with session.moving():
        with session.write() as unit:
            inventory.record_target(unit, target)
            plan = _decide(unit.db, project, verb, target)
            if plan.action == "noop":
                return _result(target, plan)
            doing = f'{verb[:-1]}ing {target.type} "{target.slug}"'
            unit.notify(
                "warn", "memory", f"{doing}: {reason}" if reason else doing, f"memory-{verb}"
            )
            change = _change(unit, target, plan, details)
            intent = intents.intend(unit, change)
        intents.carry_out(session, intent, change.content)
        row = evolution.last_row(session.open().db, *target)
    return replace(_result(target, plan), evolution_log_rowid=row[0] if row else None)


def _result(target: Target, plan: Plan) -> Move:
    return Move(plan.action, *target, plan.source.path if plan.source else None, plan.dest)


def _decide(db: Connection, project: Project, verb: str, target: Target) -> Plan:
    surveyor = Surveyor(db, project)
    surveyor.tree.refuse_linked_folders(target.type, target.path)
    survey = surveyor.target(target)
    learning = learning_queries.by_id(db, target.slug) if target.type == "learning" else None
    status = learning.status if learning else None
    state = State(target, survey.active, surveyor.newest_copy(survey.observed), status)

    def is_taken(path: str) -> bool:
        return os.path.lexists(project.join(path))

    if learning and not can_have_file(target):
        raise InvalidInput("invalid_slug", f"the id of {target} cannot be the name of a file")
    if os.path.islink(project.join(state.active.path if state.active else target.path)):
        raise Refused(
            "symbolic_link", f"{target.path} is a symbolic link, which a move would break"
        )
    is_archive = verb == "archive"
    plan = (
        decide_archive(state, times.today(), is_taken)
        if is_archive
        else decide_restore(state, is_taken)
    )
    if isinstance(plan, NotFound) and not survey.observed and not learning:
        from aioson.memory.finding import not_found

        raise not_found(surveyor.tree, target, plan.message)
    if isinstance(plan, AiosonError):
        raise plan
    surveyor.tree.refuse_linked_folders(target.type, plan.dest or target.path)
    return plan


def _change(unit: Unit, target: Target, plan: Plan, details: Data) -> intents.Change:
    outcome, dest = names.PREFIX + plan.action, plan.dest or target.path
    if plan.source:
        if target.type == "brain":
            details = {**details, "index": _index_entries(unit, target, plan.source.path)}
        return intents.Change(
            outcome, target, plan.source.path, dest, plan.source.digest or "", details
        )
    from aioson.memory import finding, snapshots

    content = snapshots.render(unit.db, finding.learning(unit.db, target.slug))
    return intents.Change(
        outcome, target, None, dest, tree.content_of(content).digest, details, content
    )


def _index_entries(unit: Unit, target: Target, source: str) -> Data | None:
    from aioson.workspace import brain_index

    try:
        index = brain_index.load(unit.project)
    except InvalidInput as error:
        unit.notices.append(f"{error}; it was left as it is")
        return None
    if not index:
        return None
    if not is_archived(source):
        return brain_index.removal_of(index, target)
    if target.path in index.paths():
        return None
    logged = files.logged_copy(unit.db, source)
    return (logged and logged[2]) or brain_index.new_entry(index, target)
