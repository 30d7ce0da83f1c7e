"""Puts what is new in the Node tool's database into the order in which it happened."""

import heapq
from collections.abc import Iterator
from contextlib import suppress

from aioson.errors import InvalidInput
from aioson.events import names
from aioson.events.event import Data
from aioson.memory import node_history
from aioson.memory.node_history import Draft
from aioson.memory.unit import AUTO, Unit
from aioson.projections import features as closed_features
from aioson.text import times
from aioson.workspace import features
from aioson.workspace.node_database import LOGS, NodeDatabase, time_of
from aioson.workspace.targets import target_at
from aioson.workspace.tree import Tree


def in_order(unit: Unit, node: NodeDatabase, last: Data, is_first: bool) -> Iterator[Draft]:
    def new_rows(key: str) -> Iterator[Data]:
        return node.rows(LOGS[key], node.resume(LOGS[key], last.get(key)))

    now = times.now()
    moves = list(node_history.evolutions(new_rows("evolutions"), now))
    first_run = next(node_history.executions(node.rows("execution_events"), now), None)
    drafts = list(_learning_drafts(node, moves, last.get("learnings", "").partition("/")[0], now))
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
    runs = node_history.executions(new_rows("executions"), start)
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
                time,
                names.LEARNING_PROMOTED,
                subject,
                {"dest": lesson.promoted_to, "lesson": lesson, **AUTO},
            )
        if updated > since and (since or lesson.status != "active"):
            yield Draft(updated, names.LEARNING_EDITED, subject, {"lesson": lesson})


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
