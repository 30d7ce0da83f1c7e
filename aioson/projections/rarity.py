"""How rare a word is in the search index, and which entries hold the rare ones.

The work is bounded at any size, where `bm25()` and `fts5vocab` read every match.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import log
from sqlite3 import Connection

from aioson.projections.search_index import DOCUMENTS, LATER_PARTS
from aioson.text.cues import Cue

_SAMPLE = 100  # matches that are counted; a word's share is then estimated from how far they reach
_MOST_READ = 20_000  # matches, for all of a text's words together
# A few entries say little about a word, so they count as part of a memory of this size.
_SMALLEST = 50

_MATCHES = "SELECT rowid FROM search_index WHERE search_index MATCH ? AND rowid > 0"


class Rarity:
    """`weights` has, for each cue, 1 if at most one entry holds it, down to 0 if all do."""

    def __init__(self, db: Connection, cues: Iterable[Cue]) -> None:
        self._db = db
        self._learnings, documents = db.execute(
            "SELECT (SELECT coalesce(max(id), 0) FROM project_learnings), count(*) FROM documents"
        ).fetchone()
        self.entries = self._learnings + documents
        self._size = max(self.entries, _SMALLEST)
        self._counts = {cue: self.count(_match(cue)) for cue in dict.fromkeys(cues)}
        self.weights = {cue: self.weight(count) for cue, count in self._counts.items()}

    def weight(self, count: float) -> float:
        return max(0.0, 1 - log(max(count, 1), self._size))

    def by_chance(self, cues: Iterable[Cue]) -> float:
        """How many entries would hold all of these cues, if words fell at random."""
        return float(self._size ** (1 - sum(self.weights[cue] for cue in cues)))

    def count(self, match: str, without: int | None = None) -> float:
        """How many entries match, other than the row `without`."""
        count, last = self._db.execute(
            f"SELECT count(*), max(rowid) FROM ({_MATCHES} AND +rowid NOT BETWEEN {LATER_PARTS}"
            f" AND {DOCUMENTS} AND +rowid IS NOT ? ORDER BY rowid LIMIT {_SAMPLE})",
            (match, without),
        ).fetchone()
        if count < _SAMPLE:
            return float(count)
        passed = last
        if last > DOCUMENTS:
            query = "SELECT ? + count(*) FROM documents WHERE id <= ?"
            (passed,) = self._db.execute(query, (self._learnings, last - DOCUMENTS)).fetchone()
        return float(count * self.entries / passed)

    def holders(self) -> list[int]:
        """Rows of the index, by the weight of the rarest cues in them; the newest first in a tie.

        No archived learning is among them, but any version of a document may be.
        """
        held: dict[int, float] = defaultdict(float)
        left = _MOST_READ
        for cue in sorted(self._counts, key=self._counts.__getitem__):
            if held and self._counts[cue] > left:
                break
            query, weight = f"{_MATCHES} ORDER BY rowid DESC LIMIT ?", self.weights[cue]
            found = self._db.execute(query, (_match(cue), left)).fetchall()
            left -= len(found)
            for (row,) in found:
                held[row] += weight
        return sorted(sorted(held, reverse=True), key=held.__getitem__, reverse=True)


def _match(cue: Cue) -> str:
    return f'"{cue.english}" OR "{cue.portuguese}"'
