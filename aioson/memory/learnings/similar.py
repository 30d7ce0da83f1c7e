"""The learnings and rules that may say what a lesson says. docs/similarity.md has the method."""

from dataclasses import dataclass
from sqlite3 import Connection

from aioson.projections import learning_queries
from aioson.projections.neighbours import Neighbours
from aioson.projections.search_index import DOCUMENTS
from aioson.text.likeness import likeness, weighted, wording
from aioson.text.targets import Target

_CLOSE = 0.25
_MOST = 3


@dataclass
class Similar:
    type: str  # learning or rule
    id: str
    title: str


def similar(
    db: Connection, tree: str, title: str, evidence: str | None, own: int | None = None
) -> list[Similar]:
    """Best first, and nothing if none is close. `own` is the row that the lesson has gone to."""
    index, plain = Neighbours(db, tree, own), wording(title, evidence)

    def rarity(term: str) -> float:
        """The lesson counts as one entry, whether it is stored or not."""
        return index.rarity.weight(index.count(term) + (term in plain.terms))

    lesson = weighted(plain, rarity)
    entries = {row: index.read(row) for row in index.shortlist(lesson)}
    scores = {row: likeness(lesson, weighted(it, rarity)) for row, (_, _, it) in entries.items()}
    found: dict[int, Similar] = {}
    for row in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[row] < _CLOSE or len(found) == _MOST:
            break
        id, name, _ = entries[row]
        if row < DOCUMENTS:
            found.setdefault(row, Similar("learning", id, name))
        elif not (source := learning_queries.by_rule(db, Target("rule", id).path)):
            found[row] = Similar("rule", id, name)
        elif source.row != own:
            found.setdefault(source.row, Similar("learning", source.id, source.title))
    return list(found.values())
