"""The one way to change a target's file: commit an intent, make the change, commit the outcome."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from aioson.errors import AiosonError
from aioson.events import names
from aioson.events.event import Data, Event, without_nulls
from aioson.memory.inventory import version
from aioson.memory.unit import Unit
from aioson.projections import files
from aioson.workspace import changes, tree
from aioson.workspace.project import Project
from aioson.workspace.targets import FOLDERS, Target, is_archived, target_at

if TYPE_CHECKING:
    from aioson.memory.session import Session

_ABANDON_WAIT = 2.0


class Change(NamedTuple):
    """Moves `source` to `dest`, or, with no source, writes `content` there."""

    outcome: str  # the type of the event that says it was done
    target: Target
    source: str | None
    dest: str
    digest: str
    details: Data
    content: bytes = b""


def intend(unit: Unit, change: Change) -> Event:
    data = {key: getattr(change, key) for key in ("outcome", "source", "dest", "digest")}
    data |= {"details": without_nulls(change.details), **unit.place}
    return unit.append(names.CHANGE_INTENDED, change.target, data)


def carry_out(session: "Session", intent: Event, content: bytes) -> None:
    """Call it under `session.moving()`, once the intent is committed."""
    project, source = session.project, intent.data.get("source")
    dest = project.join(intent.data["dest"])
    try:
        with session.write(prepare=False) as unit:
            if not session.is_rehearsal:
                if source:
                    changes.move(project.join(source), dest)
                else:
                    changes.write(dest, [content])
                _set_listed(project, intent, done=True)
            _record_outcome(unit, intent, tree.content_of(content))
    except BaseException as error:
        # If this fails too, the intent stays open and the next writer records what is true.
        with suppress(AiosonError), session.explained():
            if intent.sequence in files.open_intents(session.open().db, project.tree):
                _undo(project, intent)
                with session.write(wait=_ABANDON_WAIT, prepare=False) as unit:
                    _abandon(unit, intent, str(error) or "interrupted")
        raise
    finally:
        _tidy(project, intent)


def settle(unit: Unit, intent: Event, *, rehearsal: bool) -> None:
    """Record what became of an intent whose process died."""
    project, target = unit.project, intent.subject
    if not _has_happened(project, intent):
        _abandon(unit, intent, "the process stopped before it changed the file")
        unit.notices.append(f"an interrupted change to {target} did not happen")
    else:
        written = None if "source" in intent.data else tree.read(project.join(intent.data["dest"]))
        _record_outcome(unit, intent, written)
        unit.notices.append(f"an interrupted change to {target} had happened, and is now recorded")
        with suppress(AiosonError, OSError):  # doctor reports an index that disagrees
            if not rehearsal:
                _set_listed(project, intent, done=True)
    if not rehearsal:
        _tidy(project, intent)


def _has_happened(project: Project, intent: Event) -> bool:
    source, dest = intent.data.get("source"), intent.data["dest"]
    disk = tree.Tree(project.root)
    if not disk.is_plain_file(dest):
        return False
    has_left = source is not None and not os.path.lexists(project.join(source))
    return has_left or disk.digest(dest) == intent.data["digest"]


def _set_listed(project: Project, intent: Event, *, done: bool) -> None:
    if removal := intent.data["details"].get("index"):
        from aioson.workspace import brain_index

        listed = done == (intent.data["outcome"] == names.RESTORED)
        brain_index.set_listed(project, Target(*intent.target), removal, listed=listed)


def _undo(project: Project, intent: Event) -> None:
    if _has_happened(project, intent):
        dest = project.join(intent.data["dest"])
        if source := intent.data.get("source"):
            changes.move(dest, project.join(source))
        else:
            os.unlink(dest)
        _set_listed(project, intent, done=False)


def _tidy(project: Project, intent: Event) -> None:
    changes.discard_draft(project.join(intent.data["dest"]))
    for path in (intent.data["dest"], intent.data.get("source", "")):
        if is_archived(path):
            changes.prune_empty_folders(project.join(path), project.join(FOLDERS[intent.target[0]]))


def _abandon(unit: Unit, intent: Event, reason: str) -> None:
    data = {"intent": intent.sequence, "reason": unit.project.without_root(reason), **unit.place}
    unit.append(names.CHANGE_ABANDONED, intent.subject, data)


def _record_outcome(unit: Unit, intent: Event, written: tree.Content | None) -> None:
    planned = intent.data
    place = {key: planned[key] for key in ("worktree", "branch") if key in planned}
    act = planned["details"] | place
    if written and "source" not in planned:
        target = target_at(planned["dest"]) or Target(*intent.target)
        added = {"path": planned["dest"], **version(target.type, written), **act}
        if planned["outcome"] == names.LEARNING_PROMOTED:
            added |= {"effect": "created", "learning": intent.target[1]}
        unit.append(names.FILE_ADDED, target, added)
    outcome = {key: planned.get(key) for key in ("source", "dest", "digest")}
    unit.append(planned["outcome"], intent.subject, {**outcome, "intent": intent.sequence, **act})
