"""Writes a row by the names of its columns."""

from functools import cache
from sqlite3 import Connection
from typing import Any


@cache
def insertion(table: str, columns: tuple[str, ...], on_conflict: str = "ABORT") -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT OR {on_conflict} INTO {table} ({', '.join(columns)}) VALUES ({marks})"


def insert(db: Connection, table: str, /, **row: object) -> int:
    """Gives the row's id."""
    return db.execute(insertion(table, tuple(row)), tuple(row.values())).lastrowid or 0


def insert_new(db: Connection, table: str, /, **row: object) -> bool:
    """Does nothing, and says so, if the key is there."""
    return db.execute(insertion(table, tuple(row), "IGNORE"), tuple(row.values())).rowcount > 0


def replace(db: Connection, table: str, /, **row: object) -> int:
    return db.execute(insertion(table, tuple(row), "REPLACE"), tuple(row.values())).lastrowid or 0


def update(db: Connection, table: str, id: int, /, **row: object) -> None:
    db.execute(f"UPDATE {table} SET {' = ?, '.join(row)} = ? WHERE id = ?", (*row.values(), id))


def column(db: Connection, query: str, *values: object) -> list[Any]:
    """The first column of each row."""
    return [row[0] for row in db.execute(query, values)]
