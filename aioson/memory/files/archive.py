"""Archive and restore."""

import os
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import cast

from aioson.errors import AiosonError, InvalidInput, NotFound, Refused
from aioson.events import catalog
from aioson.events.catalog import Act, Planned
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files import intents, inventory, lookup
from aioson.memory.files.move_plan import Plan, State, decide_archive, decide_restore
from aioson.memory.files.survey import Survey, Surveyor
from aioson.projections import evolution, files, learning_queries
from aioson.text import fields, times
from aioson.text.index_entries import IndexEntries
from aioson.text.targets import Target, can_have_file, is_archived
from aioson.text.vocabulary import TARGET_TYPES
from aioson.workspace.project import Project
from aioson.workspace.tree import Tree


@dataclass
class Move:
    """`source` is None where a learning had no file. It gets a snapshot, unless there is a team."""

    action: str  # archived, restored or noop
    type: str
    slug: str
    source: str | None
    dest: str | None
    evolution_log_rowid: int | None = None
    dry_run: bool = False


def archive(
    core: Core, id: str, reason: str, *, feature: str | None = None, dry_run: bool = False
) -> Move:
    """Move a rule, brain or learning under `_archived/<today>/`. People only."""
    actors.require_human("memory:archive")
    why = fields.text("reason", reason, core.notice)
    return _move(core, "archive", id, why, fields.feature(feature), dry_run)


def restore(
    core: Core,
    id: str,
    reason: str | None = None,
    *,
    feature: str | None = None,
    dry_run: bool = False,
) -> Move:
    """Bring back the newest archived copy of a target. People only."""
    actors.require_human("memory:restore")
    why = fields.optional_text("reason", reason, core.notice)
    return _move(core, "restore", id, why, fields.feature(feature), dry_run)


def _move(
    core: Core,
    verb: str,
    id: str,
    reason: str | None,
    feature: str | None,
    dry_run: bool,
) -> Move:
    if dry_run or not core.stored():  # so that a refusal or a no-op starts no store
        with core.dry_run() as dry, dry.read(as_writer=True) as db:
            surveyor = Surveyor(db, core.project)
            target = _named(db, surveyor.tree, id)
            plan = _decide(db, core.project, surveyor, verb, target, surveyor.target(target))
        if dry_run or plan.action == "noop":
            return replace(_result(target, plan), dry_run=dry_run)
    act: Act = {**actors.acting(core.project), "reason": reason, "feature": feature}
    with core.moving():
        with core.write() as unit:
            surveyor = Surveyor(unit.db, core.project)
            target = _named(unit.db, surveyor.tree, id)
            inventory.record(unit, survey := surveyor.target(target))
            plan = _decide(unit.db, core.project, surveyor, verb, target, survey)
            if plan.action == "noop":
                unit.cancel()
                return _result(target, plan)
            doing = f'{verb[:-1]}ing {target.type} "{target.slug}"'
            unit.notify(
                "warn", "memory", f"{doing}: {reason}" if reason else doing, f"memory-{verb}"
            )
            if plan.dest:
                change = _change(unit, target, plan, act)
                intent = intents.intend(unit, change)
            else:
                unit.append(catalog.TYPES[catalog.PREFIX + plan.action], target, **act)
        if plan.dest:
            intents.carry_out(core, intent, change)
        with core.read() as db:
            row = evolution.last_row(db, *target)
    return replace(_result(target, plan), evolution_log_rowid=row[0] if row else None)


def _named(db: Connection, tree: Tree, id: str) -> Target:
    target, *others = lookup.resolve(db, tree, id, TARGET_TYPES)
    if others:
        raise InvalidInput("invalid_target", f"{id!r} is ambiguous; write {target} or {others[0]}")
    return target


def _result(target: Target, plan: Plan) -> Move:
    return Move(plan.action, *target, plan.source.path if plan.source else None, plan.dest)


def _decide(
    db: Connection, project: Project, surveyor: Surveyor, verb: str, target: Target, survey: Survey
) -> Plan:
    tree = surveyor.tree
    tree.refuse_linked_folders(target.type, target.path)
    learning = learning_queries.by_id(db, target.slug) if target.type == "learning" else None
    status = learning.status if learning else None
    state = State(target, survey.active, surveyor.newest_copy(survey.observed), status)

    def is_taken(path: str) -> bool:
        return os.path.lexists(f"{tree.root}/{path}")

    if learning and not can_have_file(target) and not project.is_shared:
        raise InvalidInput("invalid_slug", f"the id of {target} cannot be the name of a file")
    if os.path.islink(f"{tree.root}/{state.active.path if state.active else target.path}"):
        raise Refused(
            "symbolic_link", f"{target.path} is a symbolic link, which a move would break"
        )
    plan = (
        decide_archive(state, times.today(), is_taken)
        if verb == "archive"
        else decide_restore(state, is_taken)
    )
    if isinstance(plan, NotFound) and not survey.observed and not learning:
        raise lookup.not_found(db, tree, target, plan.message)
    if isinstance(plan, AiosonError):
        raise plan
    tree.refuse_linked_folders(target.type, plan.dest or target.path)
    # In a team the events hold the learning, and two clones' snapshots would conflict in git.
    is_fileless = project.is_shared and not plan.source and plan.action != "noop"
    return plan._replace(dest=None) if is_fileless else plan


def _change(unit: Unit, target: Target, plan: Plan, act: Act) -> intents.Change:
    outcome, dest = catalog.PREFIX + plan.action, plan.dest or target.path
    if not (file := plan.source):
        unit.flush()
        return intents.Change.writing(outcome, target, dest, act, _snapshot(unit.db, target.slug))
    index = _index_entries(unit, target, file.path) if target.type == "brain" else None
    return intents.Change(
        outcome, target, file.path, dest, file.digest or "", cast(Planned, dict(act, index=index))
    )


def _snapshot(db: Connection, id: str) -> bytes:
    from aioson.workspace import snapshots

    row = lookup.learning(db, id)
    return snapshots.render(
        learning_queries.portable(db, row)
        | {
            "status": row.status_before if row.status == "archived" else row.status,
            "frequency": row.sessions,
            "created_at": row.created_at,
            "updated_at": row.updated_at,
        }
    )


def _index_entries(unit: Unit, target: Target, source: str) -> IndexEntries | None:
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
    logged = files.logged_copy(unit.db, unit.project.tree, source)
    return (logged and logged[2]) or brain_index.new_entry(index, target)
