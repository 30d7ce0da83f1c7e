"""How alike two lessons are: the cosine of their terms, each weighted by its rarity."""

from collections.abc import Callable
from functools import lru_cache
from math import hypot
from sys import intern
from typing import NamedTuple

from aioson.text.cues import is_telling
from aioson.text.languages import english_stem, leaning
from aioson.text.queries import content_words
from aioson.text.words import split_humps, words

READ = 1000  # characters of a title, and of evidence: a lesson is stated first
_MOST_TERMS = 80
_IN_TITLE = 2
_COMMONEST = 0.05  # so that lessons with none but common words can still be alike
_TRANSLATED = 1.5  # across languages little but the names is shared


class Wording(NamedTuple):
    terms: dict[str, float]
    is_portuguese: bool


def wording(title: str, evidence: str | None) -> Wording:
    """English stems in either language, since the index holds those for every entry."""
    terms: dict[str, float] = {}
    lean = 0
    for text, weight in ((title, _IN_TITLE), (evidence or "", 1)):
        for found, sign in map(_read, text[:READ].split()):
            lean += sign
            for term in found[: _MOST_TERMS - len(terms)]:
                terms.setdefault(term, weight)
    return Wording(terms, lean > 0)


@lru_cache(maxsize=40_000)
def _read(chunk: str) -> tuple[list[str], int]:
    found = content_words(chunk)
    if (parted := split_humps(chunk)) != chunk:
        found += content_words(parted)
    stems = [intern(" ".join(map(english_stem, it.split()))) for it in found if is_telling(it)]
    return stems, sum(map(leaning, words(chunk)))


def weighted(plain: Wording, rarity: Callable[[str], float]) -> Wording:
    """Of length 1, so that a product is a cosine."""
    terms = {term: weight * max(rarity(term), _COMMONEST) for term, weight in plain.terms.items()}
    length = hypot(*terms.values()) or 1
    return Wording({term: weight / length for term, weight in terms.items()}, plain.is_portuguese)


def likeness(one: Wording, other: Wording) -> float:
    """From 0 to 1, for weighted wordings."""
    shared = sorted(one.terms.keys() & other.terms.keys())  # a sum depends on its order
    if len(shared) == 1 and max(len(one.terms), len(other.terms)) > 1:
        return 0  # one shared word is a subject at most
    cosine = sum(one.terms[term] * other.terms[term] for term in shared)
    return min(1, cosine * (1 if one.is_portuguese == other.is_portuguese else _TRANSLATED))
