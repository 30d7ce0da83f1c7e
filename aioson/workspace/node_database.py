"""Reads the Node tool's database, and never writes to it. Its older schemas give what they have."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson

from aioson.errors import InvalidInput
from aioson.text import times
from aioson.text.jsonl import lower_keys

Row = dict[str, Any]

LOGS = {"executions": "execution_events", "evolutions": "evolution_log"}

_TIME = {
    "execution_events": "CAST(coalesce(created_at, '') AS TEXT)",
    "evolution_log": "CAST(coalesce(start_at, applied_at, '') AS TEXT)",
}
_NOTIFYING_AGENTS = ("feature-close", "memory-archive", "memory-restore", "notify")
_CONDITIONS = {
    # The first notification of a run is stored as that run's `start`.
    "execution_events": "(event_type IN ('rule_loaded', 'brain_loaded')"
    " OR event_type LIKE 'notify%'"
    f" OR event_type = 'start' AND agent_name IN {_NOTIFYING_AGENTS!r})",
    "evolution_log": "event_type IN"
    " ('archived', 'restored', 'auto_distillation', 'distillation_failed')",
    "project_learnings": "title != ''",
}
_COLUMNS = {
    "execution_events": "event_type agent_name message payload_json created_at",
    "evolution_log": "event_type target_type target_id start_at applied_at reason actor"
    " feature_slug payload_json",
    "project_learnings": "learning_id type kind title evidence status frequency feature_slug"
    " promoted_to source_session created_at updated_at",
}


class NodeDatabase:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _from(self, table: str) -> str:
        """The rows that we adopt, with NULL for each column that this schema lacks."""
        present = {row[1] for row in self._db.execute(f"PRAGMA table_info({table})")}
        columns = [
            name if name in present else f"NULL AS {name}" for name in _COLUMNS[table].split()
        ]
        source = (
            f"rowid AS row, {', '.join(columns)} FROM {table}"
            if present
            else f"0 AS row, {', '.join(columns)}"
        )
        return f"FROM (SELECT {source}) WHERE {_CONDITIONS[table]}"

    def rows(self, table: str, after: int = 0) -> Iterator[Row]:
        cursor = self._db.execute(
            f"SELECT * {self._from(table)} AND row > ? ORDER BY row", (after,)
        )
        columns = [column[0] for column in cursor.description]
        for values in cursor:
            texts = (it.decode(errors="replace") if isinstance(it, bytes) else it for it in values)
            yield {
                name: value
                for name, value in zip(columns, texts, strict=True)
                if value not in (None, "")
            }

    def resume(self, table: str, mark: Row | None) -> int:
        """The row to go on after. Row ids start again in a database that was made anew."""
        adopted = f"row <= :row AND {_TIME[table]} <= :time"
        query = f"SELECT row {self._from(table)} AND {adopted} ORDER BY row DESC"
        found = self._db.execute(query, mark).fetchone() if mark else None
        return found[0] if found else 0

    def marks(self) -> Row:
        """Where each log ends, and a text that changes whenever a learning does."""
        query = (
            f"SELECT count(*), total(frequency), max(updated_at) {self._from('project_learnings')}"
        )
        count, seen, updated = self._db.execute(query).fetchone()
        marks: Row = {"learnings": f"{time_of(updated) or ''}/{count}/{seen:.0f}" if count else ""}
        for key, table in LOGS.items():
            query = f"SELECT row, {_TIME[table]} {self._from(table)} ORDER BY row DESC"
            row, time = self._db.execute(query).fetchone() or (0, "")
            marks[key] = {"row": row, "time": time}
        return marks

    def check(self) -> None:
        for table in _COLUMNS:
            for _ in self._db.execute(f"SELECT * {self._from(table)}"):
                pass


def time_of(written: object) -> str | None:
    with suppress(InvalidInput):
        return times.parse(str(written))
    return None


def payload_of(row: Row) -> Row:
    with suppress(orjson.JSONDecodeError):
        return lower_keys(orjson.loads(row.get("payload_json", "{}")))
    return {}


@contextmanager
def opened(path: str, *, checked: bool) -> Iterator[NodeDatabase]:
    """One snapshot. If checked, it is read through first, so damage stops no work half done."""
    is_frozen = not os.access(os.path.dirname(path), os.W_OK) and not os.path.exists(path + "-wal")
    uri = Path(path).as_uri() + ("?immutable=1" if is_frozen else "?mode=ro")
    with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        node = NodeDatabase(db)
        try:
            db.execute("BEGIN")
            node.check() if checked else node.marks()
        except sqlite3.Error as error:
            message = f"the Node tool's database {path} cannot be read ({error})"
            raise InvalidInput("node_database_unreadable", message) from None
        yield node
