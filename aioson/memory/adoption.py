"""Brings the Node tool's history into the log, each event with its original time."""

import heapq
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aioson.errors import InvalidInput, NotFound
from aioson.events import names
from aioson.events.event import PROJECT
from aioson.memory import capture, inventory, node_history, preparation
from aioson.memory.node_history import Draft
from aioson.memory.unit import AUTO, Unit
from aioson.projections import features as closed_features
from aioson.projections import files, learning_queries, progress
from aioson.text import times
from aioson.workspace import features, node_database
from aioson.workspace.node_database import NodeDatabase, time_of
from aioson.workspace.targets import Target, target_at
from aioson.workspace.tree import Tree

if TYPE_CHECKING:
    from aioson.memory.session import Session

_ADOPTED = {"adopted": True}
_COUNTED = {
    "learnings": (names.LEARNING_ADDED, names.LEARNING_SEEN),
    "promotions": (names.LEARNING_PROMOTED,),
    "loads": (names.RULE_LOADED, names.BRAIN_LOADED),
    "notifications": (names.NOTIFIED,),
    "archives": (names.ARCHIVED,),
    "restores": (names.RESTORED,),
    "distillations": (names.DISTILLED, names.DISTILLATION_FAILED),
    "features": (names.FEATURE_CLOSED,),
}


@dataclass(frozen=True)
class Adoption:
    adopted: dict[str, int]
    dry_run: bool = False

    @property
    def summary(self) -> str:
        return ", ".join(f"{n} {what}" for what, n in self.adopted.items() if n) or "nothing new"


def adopt(session: "Session", *, dry_run: bool = False) -> Adoption:
    """Bring in what the Node tool has recorded since the last adoption."""
    if not session.project.node_database:
        raise NotFound("nothing_to_adopt", "this project has no .aioson/runtime/aios.sqlite")
    with session.unless_dry(dry_run) as acting, acting.write(prepare=False) as unit:
        preparation.recover(unit)
        if unit.head.sequence:
            preparation.prepare(unit, rehearsal=dry_run)
        return Adoption(adopt_history(unit).adopted, dry_run)


def adopt_history(unit: Unit) -> Adoption:
    before, counts = progress.adopted(unit.db), Counter[str]()
    last, is_first = before or progress.Adopted(), not unit.head.sequence
    with node_database.opened(unit.project.node_database or "", checked=True) as node:
        drafts = _drafts(unit, node, last, is_first)
        for draft in unit.progress(drafts, "adopting", None):
            counts[_append(unit, draft, is_first)] += 1
        marks = progress.Adopted(
            node.newer("execution_events", last.executions)[1],
            node.newer("evolution_log", last.evolutions)[1],
            node.learnings_state(),
        )
    adopted = {what: sum(counts[type] for type in types) for what, types in _COUNTED.items()}
    if marks != before or any(adopted.values()):
        unit.append(names.HISTORY_ADOPTED, PROJECT, marks._asdict())
        inventory.take_inventory(unit)
    return Adoption(adopted)


def _drafts(
    unit: Unit, node: NodeDatabase, last: progress.Adopted, is_first: bool
) -> Iterator[Draft]:
    now = times.now()
    moves = list(node_history.evolutions(node.rows("evolution_log", last.evolutions), now))
    first_run = next(node_history.executions(node.rows("execution_events"), now), None)
    drafts = list(_learning_drafts(node, moves, last.learnings.partition("/")[0], now))
    start = min(draft.time for draft in (*drafts, *moves, first_run or Draft(now, "", "", {})))
    distilled = {
        draft.subject: draft.time for draft in moves if draft.subject.startswith("feature:")
    }
    known = closed_features.closed(unit.db)
    with suppress(OSError, InvalidInput):
        table = features.decode(Tree(unit.project.root).read(features.PATH).data or b"")
        closes = node_history.closes(table, distilled, start if is_first else now)
        drafts += [it for it in closes if (it.data["feature"], it.data["verdict"]) not in known]
    drafts += moves
    # The sort is stable: a close stays before its distillation, and a status check comes last.
    drafts.sort(key=lambda draft: (draft.type == names.LEARNING_EDITED, draft.time))
    if is_first:
        yield from _oldest_files(unit, drafts, min([start, *(draft.time for draft in drafts)]))
    runs = node_history.executions(node.rows("execution_events", last.executions), start)
    timed = [draft for draft in drafts if draft.type != names.LEARNING_EDITED]
    yield from heapq.merge(runs, timed, key=lambda draft: draft.time)
    yield from drafts[len(timed) :]


def _learning_drafts(
    node: NodeDatabase, moves: list[Draft], since: str, now: str
) -> Iterator[Draft]:
    first_move = {draft.subject: draft.time for draft in reversed(moves)}
    for row in node.rows("project_learnings"):
        lesson = node_history.lesson(row)
        subject = f"learning:{lesson.id}"
        created = time_of(row.get("created_at")) or time_of(row.get("updated_at")) or now
        created = min(created, first_move.get(subject, created))
        updated = max(created, time_of(row.get("updated_at")) or created)
        yield Draft(created, names.LEARNING_ADDED, subject, {"lesson": lesson})
        if lesson.promoted_to:
            time = min(updated, first_move.get(subject, updated))
            yield Draft(
                time, names.LEARNING_PROMOTED, subject, {"dest": lesson.promoted_to, **AUTO}
            )
        if lesson.status != "active" and updated > since:
            yield Draft(now, names.LEARNING_EDITED, subject, {"status": lesson.status, **AUTO})


def _oldest_files(unit: Unit, drafts: list[Draft], start: str) -> Iterator[Draft]:
    """A file counts as old as the history, unless the history says when it came."""
    first = {draft.subject: draft.type for draft in reversed(drafts)}
    promoted = {draft.data["dest"] for draft in drafts if draft.type == names.LEARNING_PROMOTED}
    tree = Tree(unit.project.root)
    paths = {path for type in names.LOADED for path in tree.files(type)}
    paths |= {draft.data["source"] or "" for draft in drafts if draft.type == names.ARCHIVED}
    for path in sorted(paths - promoted):
        if (target := target_at(path)) and first.get(str(target)) != names.RESTORED:
            yield Draft(start, names.FILE_PRESUMED, str(target), {"path": path})


def _append(unit: Unit, draft: Draft, is_first: bool) -> str:
    """The type of the event that was appended, if one was."""
    time, type, subject, data = draft
    if type == names.LEARNING_ADDED:
        lesson = data["lesson"]._replace(status=None, promoted_to=None)
        return (
            type if capture.capture(unit, lesson, AUTO | _ADOPTED, time)[1] != "unchanged" else ""
        )
    if type in (names.LEARNING_PROMOTED, names.LEARNING_EDITED):
        # What a person has decided here since an earlier adoption stands.
        learning = learning_queries.by_id(unit.db, subject.partition(":")[2])
        if not learning or learning.status in ("promoted", "archived", data.get("status")):
            return ""
        subject = f"learning:{learning.id}"
        if data.get("status") == "archived":
            type, data = names.ARCHIVED, AUTO
    implied = {
        names.FILE_PRESUMED: "path",
        names.LEARNING_PROMOTED: "dest",
        names.ARCHIVED: "source",
    }
    if is_first and type in implied:
        _presume(unit, data.get(implied[type]) or "", draft)
    if type != names.FILE_PRESUMED:
        unit.append(type, subject, data | _ADOPTED | _tree_of(unit), time)
    return type


def _tree_of(unit: Unit) -> dict[str, str]:
    return {"worktree": unit.project.tree} if unit.project.tree else {}


def _presume(unit: Unit, path: str, cause: Draft) -> None:
    target = target_at(path)
    if (
        target
        and target.type != "learning"
        and not files.recorded_at(unit.db, unit.project.tree, path)
    ):
        learning = (
            Target(*cause.subject.split(":", 1)).slug
            if cause.type == names.LEARNING_PROMOTED
            else None
        )
        data = {
            "path": path,
            "effect": "created",
            "learning": learning,
            **AUTO,
            **_ADOPTED,
            **_tree_of(unit),
        }
        unit.append(names.FILE_PRESUMED, target, data, cause.time)
