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

# docs/relevance.md says how these were chosen.
_ENOUGH_WORDS = 0.34
_ENOUGH_MEANING = 0.3
_ENOUGH_FOR_AN_ERROR = 0.4  # of meaning: all errors sound somewhat alike
_WORDS_IN_MEANING = 0.2
_PLENTY = 2  # times enough words
_FEW, _PER_TENFOLD = 100, 0.18


def bearing_on(
    db: Connection, project: Project, text: str, *, is_error: bool, notice: Notice
) -> Iterator[Entry]:
    """Best first, and nothing that is only loosely related."""
    scope = Scope(project.tree, "all", False)
    passages = complaints(text) if is_error else [ends(text, _TASK_READ)]
    cued = [found for passage in passages if (found := cues(passage, is_error=is_error))]
    if not cued:
        return
    rarity = Rarity(db, (cue for passage in cued for cue in passage))
    words = _by_words(db, scope, rarity, cued)
    # Each score is a multiple of its own cut-off, so that entries without a vector still compete.
    enough = _ENOUGH_WORDS * (1 if is_error else _crowding(rarity.entries))
    scores = {row: score / enough for row, score in words.items()}
    leading = sorted(words, key=words.__getitem__, reverse=True)[:_MOST]
    near = meaning.similarities(db, project, "\n".join(passages), leading, notice)
    enough = (_ENOUGH_FOR_AN_ERROR if is_error else _ENOUGH_MEANING) * _crowding(len(near))
    for row, cosine in near.items():
        alone = scores.get(row, 0)
        scores[row] = (cosine + _WORDS_IN_MEANING * words.get(row, 0)) / enough
        # The model makes little of the names in an error, and reads only a document's opening.
        if is_error or (row >= search_index.DOCUMENTS and alone >= _PLENTY):
            scores[row] = max(scores[row], alone)
    best: dict[int, int] = {}
    for row in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[row] >= 1 and len(best) < _MOST:
            best.setdefault(search_index.whole(row), row)
    for row in best.values():
        yield search_index.entry(db, row, scope)


def _crowding(entries: int) -> float:
    """The nearest of many unrelated entries is nearer than the nearest of a few."""
    return 1 + _PER_TENFOLD * log(max(entries / _FEW, 1), 10)


def _by_words(
    db: Connection, scope: Scope, rarity: Rarity, passages: list[list[Cue]]
) -> dict[int, float]:
    """The rows that share the most with the text, each scored by its best passage."""
    rows = (
        (row, columns)
        for row in _few_parts(rarity.holders())
        if (columns := search_index.columns(db, row, scope))
    )
    spelt = {term: cue for cue in rarity.weights for term in cue}
    scores = {}
    for row, columns in islice(rows, _SHORTLIST):
        held = prominence(spelt, *columns)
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
