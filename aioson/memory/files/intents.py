"""The one way to change a target's file: commit an intent, make the change, commit the outcome.

with core.moving():
    with core.write() as unit:
        intent = intents.intend(unit, change)
    intents.carry_out(core, intent, change)
"""

import os
from contextlib import ExitStack, suppress
from sqlite3 import Connection
from typing import NamedTuple, cast

from aioson.errors import AiosonError, StoreBusy, explained
from aioson.events import catalog, log
from aioson.events.catalog import Act, Intent, Place, Planned
from aioson.events.event import Event
from aioson.memory.core.core import Core
from aioson.memory.core.unit import Unit
from aioson.memory.files.inventory import version
from aioson.projections import files
from aioson.text.targets import FOLDERS, Target, is_archived, target_at
from aioson.workspace import changes, tree
from aioson.workspace.lock import locked
from aioson.workspace.project import Project

_ABANDON_WAIT = 2.0


class Change(NamedTuple):
    """Moves `source` to `dest`, or, with no source, writes `content` there."""

    outcome: str  # the type of the event that says it was done
    target: Target
    source: str | None
    dest: str
    digest: str
    details: Planned
    content: bytes = b""
    replaces: bytes | None = None  # what `dest` holds now; any other change overwrites nothing

    @classmethod
    def writing(cls, outcome: str, target: Target, dest: str, act: Act, content: bytes) -> "Change":
        digest = tree.content_of(content).digest
        return cls(outcome, target, None, dest, digest, cast(Planned, act), content)


def intend(unit: Unit, change: Change) -> Event[Intent]:
    return unit.append(
        catalog.CHANGE_INTENDED,
        change.target,
        outcome=change.outcome,
        source=change.source,
        dest=change.dest,
        digest=change.digest,
        details=change.details,
        **unit.place,
    )


def carry_out(core: Core, intent: Event[Intent], change: Change) -> None:
    project, source = core.project, intent.data.get("source")
    dest = project.join(intent.data["dest"])
    try:
        with core.write(prepare=False) as unit:
            if not core.is_dry:
                if source:
                    changes.move(project.join(source), dest)
                else:
                    changes.write(dest, [change.content], replace=change.replaces is not None)
                _set_listed(project, intent, done=True)
            _record_outcome(unit, intent, tree.content_of(change.content))
    except BaseException as error:
        # If this fails too, the intent stays open and the next writer records what is true.
        with suppress(AiosonError), core.explained():
            with core.read() as db:
                is_open = intent.sequence in files.open_intents(db, project.tree)
            if is_open and not core.is_dry:
                _undo(project, intent, change.replaces)
                with core.write(wait=_ABANDON_WAIT, prepare=False) as unit:
                    _abandon(unit, intent, str(error) or "interrupted")
        raise
    finally:
        if not core.is_dry:
            _tidy(project, intent)


def still_open(db: Connection, tree: str) -> list[Event[Intent]]:
    return list(filter(None, (log.at(db, it) for it in files.open_intents(db, tree))))


def settle(unit: Unit) -> None:
    """Record what became of each open intent. If its lock is free, its process died."""
    intents = still_open(unit.db, unit.project.tree)
    with ExitStack() as stack:
        try:
            with explained(unit.project.store):
                if not unit.is_moving and not unit.is_dry:
                    stack.enter_context(locked(unit.project.move_lock, wait=0))
        except StoreBusy:
            for intent in intents:
                unit.unsettled.add(subject := Target(*intent.target))
                unit.unsettled.add(target_at(intent.data["dest"]) or subject)
            return
        for intent in intents:
            _settle_one(unit, intent)


def _settle_one(unit: Unit, intent: Event[Intent]) -> None:
    project, target = unit.project, intent.subject
    if not _has_happened(project, intent):
        _abandon(unit, intent, "the process stopped before it changed the file")
        unit.notices.append(f"an interrupted change to {target} did not happen")
    else:
        written = None if "source" in intent.data else tree.read(project.join(intent.data["dest"]))
        _record_outcome(unit, intent, written)
        unit.notices.append(f"an interrupted change to {target} had happened, and is now recorded")
        with suppress(AiosonError, OSError):  # doctor reports an index that disagrees
            if not unit.is_dry:
                _set_listed(project, intent, done=True)
    if not unit.is_dry:
        _tidy(project, intent)


def _has_happened(project: Project, intent: Event[Intent]) -> bool:
    source, dest = intent.data.get("source"), intent.data["dest"]
    disk = tree.Tree(project.root)
    if verdict := intent.data["details"].get("verdict"):  # the table may have been edited since
        from aioson.workspace import features

        return features.has_closed(project.join(dest), intent.target[1], verdict, intent.time)
    if not disk.is_plain_file(dest):
        return False
    has_left = source is not None and not os.path.lexists(project.join(source))
    return has_left or disk.digest(dest) == intent.data["digest"]


def _set_listed(project: Project, intent: Event[Intent], *, done: bool) -> None:
    if removal := intent.data["details"].get("index"):
        from aioson.workspace import brain_index

        listed = done == (intent.data["outcome"] == catalog.RESTORED)
        brain_index.set_listed(project, Target(*intent.target), removal, listed=listed)


def _undo(project: Project, intent: Event[Intent], replaced: bytes | None) -> None:
    if _has_happened(project, intent):
        dest = project.join(intent.data["dest"])
        if source := intent.data.get("source"):
            changes.move(dest, project.join(source))
        elif replaced is not None:
            changes.write(dest, [replaced], replace=True)
        else:
            os.unlink(dest)
        _set_listed(project, intent, done=False)


def _tidy(project: Project, intent: Event[Intent]) -> None:
    changes.discard_draft(os.path.realpath(project.join(intent.data["dest"])))
    for path in (intent.data["dest"], intent.data.get("source") or ""):
        if is_archived(path):
            changes.prune_empty_folders(project.join(path), project.join(FOLDERS[intent.target[0]]))


def _abandon(unit: Unit, intent: Event[Intent], reason: str) -> None:
    unit.append(
        catalog.CHANGE_ABANDONED,
        intent.subject,
        intent=intent.sequence,
        reason=unit.project.without_root(reason),
        **unit.place,
    )


def _record_outcome(unit: Unit, intent: Event[Intent], written: tree.Content | None) -> None:
    planned = intent.data
    act: Act = planned["details"]
    place: Place = {"worktree": planned.get("worktree"), "branch": planned.get("branch")}
    if planned["outcome"] == catalog.FEATURE_CLOSED:
        details = planned["details"]
        unit.append(
            catalog.TYPES[planned["outcome"]],
            intent.subject,
            intent=intent.sequence,
            **details,
            **place,
        )
        return
    if written and "source" not in planned:
        target = target_at(planned["dest"]) or Target(*intent.target)
        is_rule = planned["outcome"] == catalog.LEARNING_PROMOTED
        unit.append(
            catalog.FILE_ADDED,
            target,
            path=planned["dest"],
            effect="created" if is_rule else None,
            learning=intent.target[1] if is_rule else None,
            **version(target.type, written),
            **act,
            **place,
        )
    unit.append(
        catalog.TYPES[planned["outcome"]],
        intent.subject,
        source=planned.get("source"),
        dest=planned["dest"],
        digest=planned["digest"],
        intent=intent.sequence,
        **planned["details"],
        **place,
    )
