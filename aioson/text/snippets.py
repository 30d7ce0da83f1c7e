"""The part of a user's own text that best shows why it matched."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from aioson.text.languages import FUNCTION_WORDS
from aioson.text.terms import terms
from aioson.text.words import fold, tokens

WIDTH = 200
_LEAD = 40
_LONG = 600
_ENOUGH_MATCHES = 500


@lru_cache(maxsize=20_000)
def _terms_of(chunk: str) -> frozenset[str]:
    found = terms(chunk)
    return frozenset(f"{found.english} {found.portuguese} {found.forms}".split())


class Snippets:
    def __init__(self, query: str) -> None:
        chunks = query.split()
        meaningful = [chunk for chunk in chunks if not FUNCTION_WORDS.issuperset(tokens(chunk))]
        self._places = {
            term: place
            for place, chunk in enumerate(meaningful or chunks)
            for term in _terms_of(chunk)
        }
        self._wanted = frozenset(self._places)

    def best(self, *texts: str) -> str:
        """A window on the text that holds most of the query's words; the first wins a tie."""
        windows = [self._window(" ".join(text.split())) for text in texts if text.strip()]
        return max(windows, key=lambda window: window[0], default=(0, ""))[1]

    def _pieces(self, text: str) -> Iterator[tuple[int, str]]:
        """The runs of the text that may match, each with its offset."""
        offset = 0
        for chunk in text.split(" "):
            if len(chunk) <= _LEAD:
                yield offset, chunk
            else:  # an unspaced script
                yield from (
                    (offset + at, chunk[at : at + 2 * _LEAD]) for at in range(0, len(chunk), _LEAD)
                )
            offset += len(chunk) + 1

    def _window(self, text: str) -> tuple[int, str]:
        pieces = self._pieces(text)
        if len(text) > _LONG:  # stemming it all is slow, and a stem keeps its word's beginning
            beginnings = {term.rstrip("_")[: 2 if len(term) < 6 else 3] for term in self._wanted}
            is_likely = re.compile("|".join(map(re.escape, beginnings))).search
            pieces = (piece for piece in pieces if is_likely(fold(piece[1])))
        starts: list[int] = []
        matches: list[set[int]] = []
        for start, piece in pieces:
            if found := self._wanted & _terms_of(piece):
                starts.append(start)
                matches.append({self._places[term] for term in found})
                if len(starts) == _ENOUGH_MATCHES:
                    break
        most, best = 0, 0
        for first, start in enumerate(starts):
            end = bisect_left(starts, start + WIDTH - 2 * _LEAD)
            if (count := len(set().union(*matches[first:end]))) > most:
                most, best = count, start
        return most, _excerpt(text, best)


def _excerpt(text: str, match: int) -> str:
    start = max(0, min(match - _LEAD, len(text) - WIDTH))
    if start:
        start = text.find(" ", start - 1, match) + 1 or start
    end = start + WIDTH
    if end < len(text) and (space := text.rfind(" ", end - _LEAD, end + 1)) > 0:
        end = space
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
