"""The terms that the search index holds for a text."""

from functools import lru_cache
from typing import NamedTuple

from aioson.text.languages import english_stem, leaning, portuguese_stem
from aioson.text.words import is_unspaced, split_humps, tokens

_MAX_JOINED_WORDS = 8
_MAX_CACHED_LENGTH = 60
_CLEAR_LEANING = 2


class Terms(NamedTuple):
    """The terms of one run of text between spaces, each field joined by spaces."""

    english: str
    portuguese: str
    forms: str
    leaning: int


def joined(words: list[str]) -> str | None:
    """`ratelimit` for `rate-limit`."""
    if not 1 < len(words) <= _MAX_JOINED_WORDS or any(map(is_unspaced, words)):
        return None
    return "".join(words)


def _terms(chunk: str) -> Terms:
    words = tokens(chunk)
    forms = [word.rstrip("+#") for word in words if word[-1] in "+#"]
    if whole := joined(words):
        forms.append(whole)
    if len(humps := tokens(split_humps(chunk))) > len(words):
        forms += humps
    return Terms(
        " ".join(map(english_stem, words)),
        " ".join(map(portuguese_stem, words)),
        " ".join(map(english_stem, forms)),
        leaning(words[0]) if len(words) == 1 else 0,
    )


_cached_terms = lru_cache(maxsize=40_000)(_terms)


def terms(chunk: str) -> Terms:
    return _cached_terms(chunk) if len(chunk) <= _MAX_CACHED_LENGTH else _terms(chunk)


def index_columns(name: str, title: str, body: str) -> tuple[str, str, str]:
    """The title, the body, and every other form under which the entry should be found.

    An entry is stemmed in its own language. Unless that is clearly English, the other
    language's stems are among its forms, since Portuguese about code is full of English.
    """
    heading, text = list(map(terms, title.split())), list(map(terms, body.split()))
    both = heading + text
    lean = sum(chunk.leaning for chunk in both)
    own, other = (1, 0) if lean > 0 else (0, 1)
    forms = [chunk.forms for chunk in both if chunk.forms]
    if lean > -_CLEAR_LEANING or any(chunk.leaning > 0 for chunk in heading):
        forms += [str(chunk[other]) for chunk in both]
    for chunk in map(_terms, name.split()):
        forms += (chunk.english, chunk.forms)
    return (
        " ".join([str(chunk[own]) for chunk in heading]),
        " ".join([str(chunk[own]) for chunk in text]),
        " ".join(forms),
    )
