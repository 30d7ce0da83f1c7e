"""Finds learnings that may be one lesson. The index makes a short list; rapidfuzz scores it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from sqlite3 import Connection

from aioson.projections import learning_queries, search_index
from aioson.text import queries
from aioson.text.languages import FUNCTION_WORDS, english_stem
from aioson.text.words import tokens

MIN_SIMILARITY = 82
_SHORT_LIST = 25
_RARE_WORDS = 4
_COMMON = 300  # a word in this many learnings is as good as any other common one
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
_OPPOSITES = (
    ("before", "after"), ("enable", "disable"), ("allow", "deny"), ("antes", "depois"),
)  # fmt: skip


@dataclass(frozen=True)
class Candidate:
    id: str
    other: str
    similarity: int
    conflicting: bool  # they seem to say opposite things


def contradict(first: str, second: str) -> bool:
    one, other = set(tokens(first)), set(tokens(second))
    differing = one ^ other
    is_negated = one.isdisjoint(_NEGATIONS) != other.isdisjoint(_NEGATIONS)
    return is_negated or any(differing.issuperset(pair) for pair in _OPPOSITES)


def similarity(first: str, second: str) -> int:
    """0 to 100. Titles with different numbers, such as two versions, are different lessons."""
    from rapidfuzz import fuzz

    one, other = (
        [english_stem(word) for word in tokens(title) if word not in FUNCTION_WORDS - _NEGATIONS]
        for title in (first, second)
    )
    if {w for w in one if w.isdigit() or w[-1] in "+#"} != {
        w for w in other if w.isdigit() or w[-1] in "+#"
    }:
        return 0
    pair = " ".join(one), " ".join(other)
    return round((fuzz.token_set_ratio(*pair) + fuzz.token_sort_ratio(*pair)) / 2)


class Finder:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._spread: dict[str, int] = {}
        self._compared: set[tuple[int, int]] = set()

    def _expression(self, word: str) -> str:
        return f"({' OR '.join(queries.phrases(word.split()))})"

    def _matching(self, expression: str, limit: int) -> list[int]:
        return search_index.learnings_matching(self._db, f"title : ({expression})", limit)

    def _spread_of(self, word: str) -> int:
        if word not in self._spread:
            self._spread[word] = len(self._matching(self._expression(word), _COMMON))
        return self._spread[word]

    def _short_list(self, title: str) -> list[int]:
        """Learnings that share all but one of the title's rarest shared words."""
        words = list(dict.fromkeys(queries.content_words(title)))
        shared = sorted((word for word in words if self._spread_of(word) > 1), key=self._spread_of)
        if len(shared) * 2 < len(words) or not shared:
            return []
        rare = list(map(self._expression, shared[:_RARE_WORDS]))
        groups = combinations(rare, len(rare) - (len(rare) > 2))
        return self._matching(
            " OR ".join(f"({' AND '.join(group)})" for group in groups), _SHORT_LIST
        )

    def candidates(self, row: int, id: str, title: str) -> Iterator[Candidate]:
        others = [other for other in self._short_list(title) if other != row]
        for other_row, other_id, other_title in learning_queries.titles(self._db, others):
            pair = (min(row, other_row), max(row, other_row))
            if (
                pair not in self._compared
                and (score := similarity(title, other_title)) >= MIN_SIMILARITY
            ):
                self._compared.add(pair)
                ids = (id, other_id) if row > other_row else (other_id, id)
                yield Candidate(*ids, score, contradict(title, other_title))
