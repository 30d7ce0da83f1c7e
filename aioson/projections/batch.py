"""What the projections have put off until the end of a transaction, to write it in bulk."""

from sqlite3 import Connection
from typing import Any


class Batch:
    def __init__(self, db: Connection) -> None:
        self.db = db
        self.executions: list[tuple[Any, ...]] = []
        self.loads: dict[tuple[str, str, str], list[Any]] = {}
        self.learnings: set[int] = set()  # those whose text or visibility changed
