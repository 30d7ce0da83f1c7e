"""Whether two titles on one subject seem to say opposite things."""

import re
from functools import lru_cache
from typing import NamedTuple

from aioson.text.languages import FUNCTION_WORDS, english_stem, leaning
from aioson.text.words import fold, tokens

_NEGATIONS = frozenset(
    "never not no t dont cannot avoid stop without nunca nao jamais evite sem".split()  # noqa: SIM905
)
_ORDERS = frozenset({"before", "after", "over", "than", "antes", "depois"})
_OPPOSITES = (
    ("before", "after"), ("enable", "disable"), ("allow", "deny"), ("true", "false"),
    ("more", "less"), ("above", "below"), ("over", "under"), ("least", "most"), ("min", "max"),
    ("minimum", "maximum"), ("antes", "depois"), ("mais", "menos"), ("acima", "abaixo"),
)  # fmt: skip
_CLAUSE_END = r"[,;:](?:\s|$)|\s(?:so|since|because|as|but|and|or|porque|pois|mas)\s"
_INSTEAD = r"\b(?:instead of|rather than|em vez de)\b"
_IN_THE = r"(?<=\w )no(?= )"  # Portuguese
_NUMBER = r"(?<![\w.])v?(\d+(?:\.\d+)*)"
_COMPARISON = r"(?<![-=<>\w])(?:[<>]=?|[=!]=)(?=[\s\d])|[≤≥≠]"


class _Claim(NamedTuple):
    words: list[str]
    stated: set[str]  # what the first clause affirms; the others give reasons
    denied: set[str]
    numbers: set[str]
    comparisons: set[str]


def contradict(first: str, second: str) -> bool:
    one, other = _claim(first), _claim(second)
    unshared = set(one.words) ^ set(other.words)
    return (
        _denies(one, other)
        or _denies(other, one)
        or _differ(one.numbers, other.numbers)
        or _differ(one.comparisons, other.comparisons)
        or any(a in unshared and b in unshared and (a in one.words) != (b in one.words)
               for a, b in _OPPOSITES)
        or any(_changes_sides(one.words, other.words, it) for it in _ORDERS - unshared)
    )  # fmt: skip


@lru_cache(maxsize=1000)
def _claim(title: str) -> _Claim:
    """A negation reaches to the end of its clause."""
    text = fold(title)
    if sum(map(leaning, tokens(text))) >= 0:
        text = re.sub(_IN_THE, "", text)
    affirmed: list[set[str]] = []
    denied: set[str] = set()
    for clause in re.split(_CLAUSE_END, re.sub(_INSTEAD, "not", text)):
        words = tokens(clause)
        at = next((at for at, word in enumerate(words) if word in _NEGATIONS), len(words))
        affirmed.append(_stems(words[:at]))
        denied |= _stems(words[at:])
    numbers, comparisons = (set(re.findall(it, text)) for it in (_NUMBER, _COMPARISON))
    return _Claim(tokens(text), affirmed[0], denied.difference(*affirmed), numbers, comparisons)


def _stems(words: list[str]) -> set[str]:
    return {english_stem(it) for it in words if it not in FUNCTION_WORDS and it not in _NEGATIONS}


def _denies(one: _Claim, other: _Claim) -> bool:
    """The other states most of what one denies."""
    return 2 * len(one.denied & other.stated) > len(one.denied)


def _differ(one: set[str], other: set[str]) -> bool:
    """A title that only adds a figure agrees."""
    return bool(one - other and other - one)


def _changes_sides(one: list[str], other: list[str], pivot: str) -> bool:
    """As in "seed before migrating" and "migrate before seeding"."""
    if pivot not in one:
        return False
    (left, right), (other_left, other_right) = (
        (_stems(it[: it.index(pivot)]), _stems(it[it.index(pivot) + 1 :])) for it in (one, other)
    )
    return bool(left & other_right and right & other_left)
