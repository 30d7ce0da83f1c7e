"""Finds learnings that may be one lesson. The index makes a short list; rapidfuzz scores it."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from sqlite3 import Connection

from aioson.projections import learning_queries, search_index
from aioson.text import queries
from aioson.text.languages import FUNCTION_WORDS, english_stem
from aioson.text.words import tokens

MIN_SIMILARITY = 82
_SHORT_LIST = 50
_RARE_WORDS = 4
_COMMON = 1000  # of the titles with one word, only this many of the newest are looked at
_NEGATIONS = frozenset(
    {
        "never",
        "not",
        "no",
        "t",
        "dont",
        "avoid",
        "without",
        "nunca",
        "nao",
        "jamais",
        "evite",
        "sem",
    }
)
_PIVOTS = _NEGATIONS | {"before", "after", "over", "instead", "than", "antes", "depois", "vez"}
_OPPOSITES = (
    ("before", "after"), ("enable", "disable"), ("allow", "deny"), ("antes", "depois"),
)  # fmt: skip


@dataclass
class Candidate:
    id: str
    other: str
    title: str
    other_title: str
    similarity: int
    conflicting: bool  # they seem to say opposite things


def contradict(first: str, second: str) -> bool:
    one, other = tokens(first), tokens(second)
    if _NEGATIONS.isdisjoint(one) != _NEGATIONS.isdisjoint(other):
        return True
    if any((set(one) ^ set(other)).issuperset(pair) for pair in _OPPOSITES):
        return True
    return any(_changes_sides(one, other, word) for word in _PIVOTS.intersection(one, other))


def _changes_sides(one: list[str], other: list[str], pivot: str) -> bool:
    """As in "npm, not pnpm" and "pnpm, not npm"."""
    (left, right), (other_left, other_right) = (
        [
            set(map(english_stem, side)) - FUNCTION_WORDS
            for side in (it[: it.index(pivot)], it[it.index(pivot) + 1 :])
        ]
        for it in (one, other)
    )
    return bool(left & other_right and right & other_left)


@lru_cache(maxsize=20_000)
def _gist(title: str) -> tuple[str, frozenset[str]]:
    """The title's stems, and those of its words that must be the same in a duplicate."""
    words = [it for it in tokens(title) if it not in FUNCTION_WORDS or it in _NEGATIONS]
    exact = frozenset(word for word in words if word.isdigit() or word[-1] in "+#")
    return " ".join(map(english_stem, words)), exact


def similarity(first: str, second: str) -> int:
    """0 to 100. Titles with different numbers, such as two versions, are different lessons."""
    from rapidfuzz import fuzz

    (one, exact), (other, other_exact) = _gist(first), _gist(second)
    if exact != other_exact:
        return 0
    return round((fuzz.token_set_ratio(one, other) + fuzz.token_sort_ratio(one, other)) / 2)


class Finder:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._rows: dict[str, array[int]] = {}
        self._named: set[tuple[int, int]] = set()

    def _titled_with(self, word: str) -> "array[int]":
        if word not in self._rows:
            match = f"title : ({' OR '.join(queries.phrases(word.split()))})"
            self._rows[word] = array("q", search_index.learnings_matching(self._db, match, _COMMON))
        return self._rows[word]

    def _short_list(self, title: str) -> list[int]:
        """Learnings that share all but one of the title's rarest shared words."""
        lists = [self._titled_with(word) for word in dict.fromkeys(queries.content_words(title))]
        shared = sorted((rows for rows in lists if len(rows) > 1), key=len)
        if not shared or len(shared) * 2 < len(lists):
            return []
        whole = [rows for rows in shared if len(rows) < _COMMON]  # the others were cut short
        rarest = (whole or shared)[:_RARE_WORDS]
        found: set[int] = set()
        for first, *others in combinations(rarest, len(rarest) - (len(rarest) > 2)):
            found |= set(first).intersection(*others)
        return sorted(found)[-_SHORT_LIST:]

    def candidates(self, row: int, id: str, title: str) -> Iterator[Candidate]:
        others = [other for other in self._short_list(title) if other != row]
        for other_row, other_id, other_title in learning_queries.titles(self._db, others):
            pair = (min(row, other_row), max(row, other_row))
            score = 0 if pair in self._named else similarity(title, other_title)
            if score >= MIN_SIMILARITY:
                self._named.add(pair)
                newer, older = sorted(
                    [(row, id, title), (other_row, other_id, other_title)], reverse=True
                )
                yield Candidate(
                    newer[1], older[1], newer[2], older[2], score, contradict(title, other_title)
                )
