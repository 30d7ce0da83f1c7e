"""Gathers the learnings that may be one lesson. docs/similarity.md has the method."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from sqlite3 import Connection
from typing import NamedTuple

from aioson.projections.neighbours import Neighbours
from aioson.text.conflict import contradict
from aioson.text.likeness import Wording, likeness, weighted

_ALIKE = 0.3
_MOST_PAIRS = 4  # that one learning proposes
_LARGEST = 20  # joining two groups compares all their members


@dataclass
class Candidate:
    id: str  # the newer
    other: str
    title: str
    other_title: str
    similarity: int
    conflicting: bool  # they seem to say opposite things


class Grouping(NamedTuple):
    candidates: list[Candidate]
    groups: list[list[int]]  # rows


class _Learning(NamedTuple):
    id: str
    title: str
    wording: Wording


def gather(
    db: Connection, changed: Iterable[int], is_apart: Callable[[int, int], bool]
) -> Grouping:
    """The likest pairs first. Unchanged learnings take part as neighbours of changed ones."""
    index = Neighbours(db)
    rarity = cache(lambda term: index.rarity.weight(index.count(term)))

    @cache
    def learning(row: int) -> _Learning:
        id, title, plain = index.read(row)
        return _Learning(id, title, weighted(plain, rarity))

    def score(one: int, other: int) -> float:
        return likeness(learning(one).wording, learning(other).wording)

    pairs: dict[tuple[int, int], Candidate] = {}
    for row in changed:
        near = {it: score(row, it) for it in index.shortlist(learning(row).wording, row)}
        alike = [it for it in near if near[it] >= _ALIKE and not is_apart(row, it)]
        for other in sorted(alike, key=near.__getitem__, reverse=True)[:_MOST_PAIRS]:
            newer, older = pair = max(row, other), min(row, other)
            if pair not in pairs:
                pairs[pair] = _candidate(learning(newer), learning(older), near[other])
    ranked = sorted(pairs, key=lambda pair: (-pairs[pair].similarity, pair))
    return Grouping([pairs[pair] for pair in ranked], _groups(ranked, score, is_apart))


def _candidate(newer: _Learning, older: _Learning, score: float) -> Candidate:
    conflicting = contradict(newer.title, older.title)
    return Candidate(newer.id, older.id, newer.title, older.title, round(100 * score), conflicting)


def _groups(
    pairs: list[tuple[int, int]],
    score: Callable[[int, int], float],
    is_apart: Callable[[int, int], bool],
) -> list[list[int]]:
    """Two groups join if their members are alike on average, so a chain of pairs is not enough."""
    group_of: dict[int, list[int]] = {}
    for pair in pairs:
        one, other = (group_of.get(row, [row]) for row in pair)
        if one is other or len(one) + len(other) > _LARGEST:
            continue
        across = list(product(one, other))
        is_alike = sum(score(*it) for it in across) >= _ALIKE * len(across)
        if is_alike and not any(is_apart(*it) for it in across):
            joined = sorted(one + other)
            group_of.update(dict.fromkeys(joined, joined))
    return sorted(group for row, group in group_of.items() if row == group[0])
