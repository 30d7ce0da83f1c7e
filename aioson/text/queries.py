"""FTS5 expressions for what a user typed. Only quoted terms of our own making reach FTS5."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, groupby, pairwise

from aioson.text.languages import FUNCTION_WORDS, english_stem, portuguese_stem
from aioson.text.terms import joined
from aioson.text.words import is_unspaced, split_humps, tokens

_OPERATORS = str.maketrans("", "", '*()^:+-"')
# BM25 adds up repeated phrases, which is what puts "C++" above a plain "C".
_SIGN_WEIGHT = 3
_MOST_NARROWED, _MOST_COMBINED = 20, 6  # words of a query
_WORD_WEIGHT = 2  # against nearness
_NEAR = 8  # words that are neighbours in the query count again where they are this close


def sanitized(query: str) -> str:
    """The query as `sanitized_query` shows it: each word quoted, without FTS5's operators."""
    return " ".join(f'"{word}"' for word in query.translate(_OPERATORS).split())


def phrases(words: Iterable[str]) -> list[str]:
    """The words in a row, as each language stems them."""
    row = list(words)
    return [f'"{" ".join(map(stem, row))}"' for stem in (english_stem, portuguese_stem)]


def content_words(text: str) -> list[str]:
    """The words that carry meaning. In an unspaced script, each pair of characters is one."""
    found: list[str] = []
    for unspaced, group in groupby(tokens(text), is_unspaced):
        run = list(group)
        if unspaced:
            found += map(" ".join, pairwise(run)) if len(run) > 1 else run
        else:
            found += [word for word in run if word not in FUNCTION_WORDS]
    return found


@lru_cache(maxsize=2000)
def _spellings(chunk: str) -> tuple[str, ...]:
    """Every phrase that counts as this run of the query."""
    words = tokens(chunk)
    if not words:
        return ()
    as_sanitized = [word.rstrip("#") for word in tokens(chunk.translate(_OPERATORS))]
    rows = [words, as_sanitized, tokens(split_humps(chunk))]
    if whole := joined(words):
        rows.append([whole])
    found = list(dict.fromkeys(phrase for row in rows for phrase in phrases(row)))
    if any(word[-1] in "+#" for word in words):
        found += phrases(words) * _SIGN_WEIGHT
    return tuple(found)


@lru_cache(maxsize=2000)
def _spellings_and_parts(chunk: str) -> tuple[str, ...]:
    """Nothing for a function word."""
    words = dict.fromkeys(content_words(chunk) + content_words(split_humps(chunk)))
    whole = _spellings(chunk) if words else ()
    return (*whole, *(it for word in words for it in phrases(word.split()) if it not in whole))


def every_word(query: str) -> str:
    groups = dict.fromkeys(" OR ".join(_spellings(chunk)) for chunk in query.split())
    return " AND ".join(f"({group})" for group in groups if group)


def any_word(query: str) -> str:
    found: list[str] = []
    for chunk in dict.fromkeys(query.split()):
        found += [phrase for phrase in _spellings_and_parts(chunk) if phrase not in found]
    found *= _WORD_WEIGHT
    neighbours = dict.fromkeys(pairwise(content_words(query)))
    found += [
        f"NEAR({one} {other}, {_NEAR})"
        for first, second in neighbours
        for one, other in zip(phrases(first.split()), phrases(second.split()), strict=True)
    ]
    return " OR ".join(found or [p for chunk in query.split() for p in _spellings(chunk)])


def narrower(query: str) -> list[str]:
    """Where the best of a crowd are found: a rare word, a word in the title, several together."""
    spelt = (" OR ".join(_spellings_and_parts(it)) for it in dict.fromkeys(query.split()))
    words = [f"({it})" for it in spelt if it][:_MOST_NARROWED] or [f"({any_word(query)})"]
    few = words[:_MOST_COMBINED]
    together = [
        " OR ".join(f"({' AND '.join(it)})" for it in combinations(few, count))
        for count in range(1, min(len(few), 3) + 1)
    ]
    return [*words, *together[1:], *(f"title : ({it})" for it in together[:2])]
