"""The part of a user's own text that best shows why it matched."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from aioson.text.languages import FUNCTION_WORDS
from aioson.text.terms import terms
from aioson.text.words import fold, tokens

WIDTH = 200
_LEAD = 40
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
        # Stemming every word is slow, and a stem keeps its word's beginning.
        stems = {term.rstrip("_") for term in self._wanted}
        self._beginnings = tuple({stem[: 2 if len(stem) < 5 else 3] for stem in stems})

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

    def _may_match(self, piece: str) -> bool:
        if piece.isalpha() and piece.isascii() and piece.islower():  # one word, as most are
            return piece.startswith(self._beginnings)
        return any(map(fold(piece).__contains__, self._beginnings))

    def _window(self, text: str) -> tuple[int, str]:
        starts: list[int] = []
        matches: list[set[int]] = []
        for start, piece in self._pieces(text):
            if self._may_match(piece) and (found := self._wanted & _terms_of(piece)):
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
