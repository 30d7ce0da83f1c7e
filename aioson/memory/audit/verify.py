"""Checks a store or an export."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import zip_longest
from sqlite3 import Connection
from typing import IO

from aioson.errors import BrokenChain, InvalidInput, StoreError
from aioson.events import catalog, chain, log
from aioson.events.event import Data, Event
from aioson.events.recorder import Recorder
from aioson.events.store import Store
from aioson.memory.audit import verify_team
from aioson.memory.core import safety_copy
from aioson.memory.core.core import Core
from aioson.memory.files.drift import Drift
from aioson.memory.files.reconcile import find_drift
from aioson.projections import evolution, fold, schema
from aioson.text.escaping import shell_word
from aioson.text.jsonl import parse_line

REBUILD = "aioson events:rebuild"
RESTORE = "aioson events:import --replace --from=EXPORT"
RELOAD = "aioson events:export > log.jsonl && aioson events:import --replace --from=log.jsonl"
_ROWS_AT_ONCE = 200


@dataclass
class Problem:
    message: str
    fix: str
    sequence: int | None = None
    table: str | None = None


@dataclass
class Verification:
    ok: bool = True
    events: int = 0
    head: str | None = None
    redactions: int = 0
    problems: list[Problem] = field(default_factory=list)
    drift: list[Drift] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def verify(
    core: Core, *, export: IO[bytes] | None = None, expect_head: str | None = None
) -> Verification:
    """Check the store, or an export. What is wrong comes back in `problems`."""
    expected = None if expect_head is None else expect_head.strip().lower()
    if expected is not None and not re.fullmatch(chain.ATTRIBUTES["hash"], expected):
        raise InvalidInput("invalid_hash", "the expected head must be a hash of 64 hex digits")
    result = Verification()
    try:
        with core.explained():
            if export:
                events = core.progress(chain.read_export(export), "verifying", None)
                for _ in _followed(events, expected, result):
                    pass
                if not result.events:
                    raise BrokenChain(1, "the export holds no events")
            elif store := core.stored(quietly=False):
                _verify_store(core, store, expected, result)
            else:
                list(_followed((), expected, result))
                with closing(Store()) as empty:
                    Recorder(empty.db).create_table()
                    _verify_team_files(empty.db, core, result)
    except BrokenChain as error:
        fix = "export the log again" if export else RESTORE
        result.problems.append(Problem(error.message, fix, sequence=error.sequence))
    except StoreError as error:
        if error.reason != "store_damaged":
            raise
        result.problems.append(Problem(error.message.partition(" and was left")[0], RESTORE))
    result.ok = not result.problems
    return result


def _followed(
    events: Iterable[Event], expected: str | None, result: Verification
) -> Iterator[Event]:
    for event in events:
        result.events, result.head = event.sequence, event.hash
        result.redactions += event.type == catalog.REDACTED
        expected = None if event.hash == expected else expected
        yield event
    if expected:
        message = f"the expected head {expected} is not in the chain: the log was cut or rewritten"
        result.problems.append(Problem(message, RESTORE))


def _stored(db: Connection) -> Iterator[Data]:
    """SQL, the export and the fold each read a row their own way, and must all agree."""
    rows = db.execute(
        "SELECT CAST(state AS BLOB), rowid, originator_version, originator_id, topic,"
        f" iif(json_valid(CAST(state AS TEXT)), {log.TIME}, NULL) FROM stored_events ORDER BY rowid"
    )
    for place, (line, *columns) in enumerate(rows, 1):
        try:
            attributes = parse_line(line or b"")
        except ValueError as error:
            raise BrokenChain(place, f"the stored event is damaged: {error}") from None
        yield attributes
        expected = [place, place, attributes["subject"], attributes["type"], attributes["time"]]
        if columns != expected or b"\n" in line or b"\r" in line:
            raise BrokenChain(place, "the row's columns do not agree with its event")


def _verify_store(core: Core, store: Store, expected: str | None, result: Verification) -> None:
    # On a copy: FTS5 checks itself only in a write, and a long read would keep the WAL growing.
    with closing(Store()) as copy, closing(Store()) as fresh:
        kept = safety_copy.last_event(core.project)  # first, since it may only lag behind
        store.db.backup(copy.db)
        events = core.progress(chain.checked(_stored(copy.db)), "verifying", log.length(copy.db))
        with fresh.writing():
            fold.into_scratch(fresh.db, _followed(events, expected, result))
        if not log.holds(copy.db, kept):
            path = core.project.safety_copy or ""
            message = f"{path} holds events that the log lacks: the log was cut or rewritten"
            result.problems.append(Problem(message, RESTORE.replace("EXPORT", shell_word(path))))
        result.problems += _projection_problems(copy.db, fresh.db)
        if not result.problems and (damage := _structural_damage(copy.db)):
            result.problems.append(Problem(f"SQLite finds damage: {damage}", RELOAD))
        if not result.problems:
            result.drift = find_drift(copy.db, core.project)
            if id := verify_team.misfolded(copy.db):
                message = f"learning:{id} is not what the team's events make of it"
                result.problems.append(Problem(message, REBUILD, table="project_learnings"))
        _verify_team_files(copy.db, core, result)


def _verify_team_files(db: Connection, core: Core, result: Verification) -> None:
    for message, is_fault in verify_team.findings(db, core.project):
        if is_fault:
            result.problems.append(Problem(message, "restore that file from git, or delete it"))
        else:
            result.warnings.append(message)


def _structural_damage(db: Connection) -> str | None:
    try:
        found = " ".join(db.execute("PRAGMA integrity_check(1)").fetchone()[0].split())
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if found == "ok" else found


def _projection_problems(live: Connection, fresh: Connection) -> Iterator[Problem]:
    keys = {name: table.key for name, table in schema.TABLES.items()} | {
        schema.SEARCH_INDEX: ("rowid",)
    }
    for table, key in keys.items():
        try:
            problem = _difference(live, fresh, table, ", ".join(key))
            if not problem and table == schema.SEARCH_INDEX:
                live.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
            if table == "evolution_log" and (row := evolution.first_broken_row(live)):
                problem = f"the end_at of row {row} is not the start_at of the next row"
        except sqlite3.DatabaseError as error:
            problem = f"it is missing or damaged ({error})"
        if problem:
            yield Problem(f"table {table}: {problem}", REBUILD, table=table)


def _difference(live: Connection, fresh: Connection, table: str, key: str) -> str | None:
    query = f"SELECT {key}, * FROM {table} ORDER BY {key}"
    with closing(live.execute(query)) as found, closing(fresh.execute(query)) as folded:
        while True:
            rows, right = found.fetchmany(_ROWS_AT_ONCE), folded.fetchmany(_ROWS_AT_ONCE)
            if rows != right:
                row = next(one or other for one, other in zip_longest(rows, right) if one != other)
                return f"it differs from a fresh fold of the log at {key.split(',')[0]} {row[0]!r}"
            if not rows:
                return None
