"""Puts what is new in the Node tool's database into the order in which it happened."""

import heapq
from collections.abc import Iterator
from contextlib import suppress

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.events.event import Data
from aioson.memory.adoption import node_rows
from aioson.memory.adoption.node_rows import Draft
from aioson.memory.core.unit import AUTO, Unit
from aioson.projections import features as closed_features
from aioson.text import times
from aioson.text.targets import target_at
from aioson.workspace import features
from aioson.workspace.node_database import LOGS, NodeDatabase, time_of
from aioson.workspace.tree import Tree


def in_order(unit: Unit, node: NodeDatabase, last: Data, is_first: bool) -> Iterator[Draft]:
    def new_rows(key: str) -> Iterator[Data]:
        return node.rows(LOGS[key], node.resume(LOGS[key], last.get(key)))

    now = times.now()
    moves = list(node_rows.evolutions(new_rows("evolutions"), now))
    first_run = next(node_rows.executions(node.rows("execution_events"), now), None)
    drafts = list(_learning_drafts(node, moves, last.get("learnings", "").partition("/")[0], now))
    start = min([first_run.time if first_run else now, *(it.time for it in (*drafts, *moves))])
    distilled = {
        draft.subject: draft.time for draft in moves if draft.subject.startswith("feature:")
    }
    known = closed_features.closed(unit.db)
    with suppress(OSError, InvalidInput):
        table = features.decode(features.read(unit.project.join(features.PATH)))
        closes = node_rows.closes(table, distilled, start if is_first else now)
        drafts += [it for it in closes if (it.data["feature"], it.data["verdict"]) not in known]
    drafts += moves
    # The sort is stable: a close stays before its distillation, and a status check comes last.
    drafts.sort(key=lambda draft: (draft.type == catalog.LEARNING_EDITED, draft.time))
    if is_first:
        yield from _oldest_files(unit, drafts, min([start, *(draft.time for draft in drafts)]))
    runs = node_rows.executions(new_rows("executions"), start)
    timed = [draft for draft in drafts if draft.type != catalog.LEARNING_EDITED]
    yield from heapq.merge(runs, timed, key=lambda draft: draft.time)
    yield from drafts[len(timed) :]


def _learning_drafts(
    node: NodeDatabase, moves: list[Draft], since: str, now: str
) -> Iterator[Draft]:
    first_move = {draft.subject: draft.time for draft in reversed(moves)}
    for row in node.rows("project_learnings"):
        lesson = node_rows.lesson(row)
        subject = f"learning:{lesson.id}"
        created = time_of(row.get("created_at")) or time_of(row.get("updated_at")) or now
        created = min(created, first_move.get(subject, created))
        updated = max(created, time_of(row.get("updated_at")) or created)
        yield Draft(created, catalog.LEARNING_ADDED, subject, {"lesson": lesson})
        if lesson.promoted_to:
            time = min(updated, first_move.get(subject, updated))
            yield Draft(
                time,
                catalog.LEARNING_PROMOTED,
                subject,
                {"dest": lesson.promoted_to, "lesson": lesson, **AUTO},
            )
        if updated > since and (since or lesson.status != "active"):
            yield Draft(updated, catalog.LEARNING_EDITED, subject, {"lesson": lesson})


def _oldest_files(unit: Unit, drafts: list[Draft], start: str) -> Iterator[Draft]:
    """A file counts as old as the history, unless the history says when it came."""
    first = {draft.subject: draft.type for draft in reversed(drafts)}
    promoted = {draft.data["dest"] for draft in drafts if draft.type == catalog.LEARNING_PROMOTED}
    tree = Tree(unit.project.root)
    paths = {path for type in catalog.LOADED for path in tree.files(type)}
    paths |= {draft.data["source"] or "" for draft in drafts if draft.type == catalog.ARCHIVED}
    for path in sorted(paths - promoted):
        if (target := target_at(path)) and first.get(str(target)) != catalog.RESTORED:
            yield Draft(start, catalog.FILE_PRESUMED, str(target), {"path": path})
