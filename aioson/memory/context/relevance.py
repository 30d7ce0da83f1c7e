"""Which entries bear on a task or an error."""

from collections.abc import Iterator
from itertools import islice
from math import log
from sqlite3 import Connection

from aioson.memory.context import meaning
from aioson.projections import search_index
from aioson.projections.rarity import Rarity
from aioson.projections.search_index import Entry, Scope
from aioson.text.cues import Cue, complaints, cues, ends
from aioson.text.fields import Notice
from aioson.text.overlap import overlap, prominence
from aioson.workspace.project import Project

_TASK_READ = 2000  # characters
_SHORTLIST = 40
_MOST = 15
_MOST_BY_CHANCE = 5  # words that more entries would share single none of them out

# Chosen on benchmarks/data/shop alone; docs/relevance.md has the method.
_ENOUGH_WORDS = 0.33
_ENOUGH_MEANING = 0.32
_WORDS_IN_MEANING = 0.2
# The nearest of many unrelated entries is nearer than the nearest of a few.
_FEW, _PER_TENFOLD = 100, 0.055


def bearing_on(
    db: Connection, project: Project, text: str, *, is_error: bool, notice: Notice
) -> Iterator[Entry]:
    """Best first, and nothing that is only loosely related."""
    scope = Scope(project.tree, "all", False)
    passages = complaints(text) if is_error else [ends(text, _TASK_READ)]
    cued = [found for passage in passages if (found := cues(passage))]
    if not cued:
        return
    words = _by_words(db, scope, cued)
    # Each score is a multiple of its own cut-off, so that entries without a vector still compete.
    scores = {row: score / _ENOUGH_WORDS for row, score in words.items()}
    if not is_error:  # a lesson quotes its error, so words find it
        near = meaning.similarities(db, project, passages[0], list(words), notice)
        enough = _ENOUGH_MEANING + _PER_TENFOLD * log(max(len(near) / _FEW, 1), 10)
        for row, cosine in near.items():
            scores[row] = (cosine + _WORDS_IN_MEANING * words.get(row, 0)) / enough
    best: dict[int, int] = {}
    for row in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[row] >= 1 and len(best) < _MOST:
            best.setdefault(search_index.whole(row), row)
    for row in best.values():
        yield search_index.entry(db, row, scope)


def _by_words(db: Connection, scope: Scope, passages: list[list[Cue]]) -> dict[int, float]:
    """The rows that share the most with the text, each scored by its best passage."""
    rarity = Rarity(db, (cue for passage in passages for cue in passage))
    rows = (
        (row, columns)
        for row in _few_parts(rarity.holders())
        if (columns := search_index.columns(db, row, scope))
    )
    scores = {}
    for row, columns in islice(rows, _SHORTLIST):
        held = prominence(rarity.weights, *columns)
        is_telling = rarity.by_chance(held) <= _MOST_BY_CHANCE
        scores[row] = is_telling * max(overlap(it, rarity.weights, held) for it in passages)
    return scores


def _few_parts(rows: list[int]) -> Iterator[int]:
    """A learning's first part and its best later one, so that a long one crowds out no other."""
    seen = set()
    for row in rows:
        if (key := (search_index.whole(row), search_index.whole(row) == row)) not in seen:
            seen.add(key)
            yield row
