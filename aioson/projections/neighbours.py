"""The entries that are most like a lesson. The work for one lesson is bounded at any size."""

from collections.abc import Callable
from functools import cache
from sqlite3 import Connection

from aioson.projections.rarity import Rarity
from aioson.projections.search_index import DOCUMENTS, LATER_PARTS, SHOWN
from aioson.text.likeness import READ, Wording, wording

_RAREST = 16  # terms of a lesson that are looked up
_HOLDERS = 1000  # of the entries with one term, only this many of the newest are looked at
_POOL = 100
_CROSSED = 3
_SHORTLIST = 5

_MATCHES = "SELECT rowid FROM search_index WHERE search_index MATCH :match"
_LEARNINGS = f"{_MATCHES} AND rowid > 0 AND rowid < {LATER_PARTS} ORDER BY rowid DESC LIMIT :most"
_RULES = (
    f"{_MATCHES} AND rowid > {DOCUMENTS} AND EXISTS (SELECT 1 {SHOWN}"
    f" WHERE d.id = search_index.rowid - {DOCUMENTS} AND d.type = 'rule')"
    " ORDER BY rowid DESC LIMIT :most"
)


class Neighbours:
    """Remembers what it reads. Rules count only if a `tree` is given; `without` never does."""

    def __init__(self, db: Connection, tree: str | None = None, without: int | None = None) -> None:
        self._db, self._tree, self._without = db, tree, without
        self.rarity = Rarity(db, ())
        self.count: Callable[[str], float] = cache(self._count)
        self._holders = cache(self._read_holders)

    def _count(self, term: str) -> float:
        return self.rarity.count(f'"{term}"', self._without)

    def _read_holders(self, term: str) -> frozenset[int]:
        asked = {"match": f'"{term}"', "most": _HOLDERS, "tree": self._tree, "archived": False}
        found = self._db.execute(_LEARNINGS, asked).fetchall()
        if self._tree is not None:
            found += self._db.execute(_RULES, asked | {"most": _POOL})
        return frozenset(row for (row,) in found if row != self._without)

    def shortlist(self, lesson: Wording, row: int | None = None) -> list[int]:
        """Of the entries with its rarest terms, those that hold most of it. `row` is its own."""
        shared = [term for term in lesson.terms if self.count(term) > (row is not None)]
        rarest = sorted(shared, key=self.count)[:_RAREST]
        pool = self._pool([self._holders(term) for term in rarest]) - {row}
        votes = dict.fromkeys(sorted(pool, reverse=True), 0.0)
        for term in rarest:
            weight = lesson.terms[term] ** 2
            for holder in pool & self._holders(term):
                votes[holder] += weight
        return sorted(votes, key=votes.__getitem__, reverse=True)[:_SHORTLIST]

    def _pool(self, holders: list[frozenset[int]]) -> set[int]:
        """The holders of the rarest terms while they fit, or else those of two terms at once."""
        pool: set[int] = set()
        for place, rows in enumerate(holders):
            if len(pool) + len(rows) <= _POOL:
                pool |= rows
            elif place < _CROSSED:
                pool.update(sorted(rows & holders[(place + 1) % len(holders)])[-_POOL // 2 :])
            else:
                break
        return pool

    def read(self, row: int) -> tuple[str, str, Wording]:
        """An entry's id, title and unweighted wording."""
        query = (
            "SELECT learning_id, title, (SELECT group_concat(opening, ' ') FROM"
            f" (SELECT substr(text, 1, {READ}) AS opening FROM learning_evidence"
            f" WHERE learning = ?1 AND start < {READ} ORDER BY start))"
            " FROM project_learnings WHERE id = ?1"
            if row < DOCUMENTS
            else f"SELECT slug, title, substr(body, 1, {READ}) FROM documents"
            f" WHERE id = ? - {DOCUMENTS}"
        )
        id, title, text = self._db.execute(query, (row,)).fetchone()
        return id, title, wording(title, text)
