"""Checks that history is being kept: the store, its copy, adoption and the hook."""

import os
from sqlite3 import Connection

from aioson.errors import AiosonError, BrokenChain, damaged, explained
from aioson.events import log
from aioson.events.event import Data, chain_hash
from aioson.memory.core import safety_copy
from aioson.memory.doctor.check import Check, check, failure
from aioson.projections import intake
from aioson.text.escaping import shell_word
from aioson.workspace import hook_failures
from aioson.workspace.project import Project

_QUICK_CHECK_BYTES = 8 << 20


def store(error: AiosonError | None = None) -> Check:
    items = failure("events.sqlite", error) if error else []
    return check("aioson:store", items, "", "aioson events:verify", "error")


def raise_if_damaged(db: Connection, project: Project) -> None:
    """As much as can be checked at once; `events:verify` checks everything."""
    length = log.length(db)
    last, before = log.at(db, length), log.at(db, length - 1)
    if last and last.hash != chain_hash(before.hash if before else "", last):
        raise BrokenChain(length, "the hash does not match, so the log was changed")
    size = db.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).fetchone()[0]
    if (
        size <= _QUICK_CHECK_BYTES
        and (found := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok"
    ):
        raise damaged(project.store, found)
    db.execute(
        "SELECT rowid FROM search_index WHERE search_index MATCH 'doctor' LIMIT 1"
    ).fetchone()


def adoption(db: Connection, project: Project) -> Check:
    items: list[Data] = []
    if path := project.node_database:
        from aioson.workspace.node_database import LOGS, opened

        try:
            with explained(path), opened(path, checked=False) as node:
                last, marks = intake.adopted(db), node.marks()
                newer = {
                    table: node.resume(table, last.get(key)) < marks[key]["row"]
                    for key, table in LOGS.items()
                } | {"project_learnings": marks["learnings"] != last.get("learnings", "")}
            items = [{"slug": table} for table, is_newer in newer.items() if is_newer]
        except AiosonError as error:
            items = failure("aios.sqlite", error)
    return check(
        "aioson:adoption",
        items,
        "the Node tool's database is ahead of the log",
        "aioson events:adopt",
    )


def copy(db: Connection, project: Project) -> Check:
    items: list[Data] = []
    path = project.safety_copy
    if path and os.path.exists(project.store):
        try:
            with explained(path):
                head, size = safety_copy.position(db, path)
                if 0 < size <= _QUICK_CHECK_BYTES:
                    safety_copy.compare(db, path, head)
            if (behind := log.length(db) - head.sequence) > 0:
                items = [
                    {
                        "slug": "events.jsonl",
                        "message": f"{path} lacks {behind} events; can it be written?",
                    }
                ]
        except AiosonError as error:
            items = failure("events.jsonl", error)
    return check("aioson:safety_copy", items, "", "aioson memory:reconcile")


def hook(project: Project) -> Check:
    failures = hook_failures.recorded(project)
    items: list[Data] = [
        {
            "slug": "hook",
            "failures": len(lines),
            "message": f"{len(lines)} failed, the last at {lines[-1]}",
        }
        for lines in failures.values()
    ]
    return check("aioson:hook", items, "", f"rm {' '.join(map(shell_word, failures))}")
