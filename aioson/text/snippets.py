"""The part of a user's own text that best shows why it matched."""

from bisect import bisect_left

from aioson.text.languages import FUNCTION_WORDS
from aioson.text.terms import terms
from aioson.text.words import fold, tokens

WIDTH = 200
_LEAD = 40


def _terms_of(chunk: str) -> set[str]:
    found = terms(chunk)
    return set(f"{found.english} {found.portuguese} {found.forms}".split())


class Snippets:
    def __init__(self, query: str) -> None:
        chunks = query.split()
        meaningful = [chunk for chunk in chunks if not FUNCTION_WORDS.issuperset(tokens(chunk))]
        self._wanted = {
            term: place
            for place, chunk in enumerate(meaningful or chunks)
            for term in _terms_of(chunk)
        }
        # Stemming every word of a long text is slow, and a stem keeps its word's beginning.
        self._beginnings = {term[: 2 if len(term) < 5 else 3].rstrip("_") for term in self._wanted}
        self._matches: dict[str, set[int]] = {}

    def best(self, *texts: str) -> str:
        """A window on the text that holds most of the query's words; the first wins a tie."""
        windows = [self._window(" ".join(text.split())) for text in texts if text.strip()]
        return max(windows, key=lambda window: window[0], default=(0, ""))[1]

    def _matched(self, chunk: str) -> set[int]:
        if chunk not in self._matches:
            folded = fold(chunk)
            likely = any(beginning in folded for beginning in self._beginnings)
            found = _terms_of(chunk) & self._wanted.keys() if likely else ()
            self._matches[chunk] = {self._wanted[term] for term in found}
        return self._matches[chunk]

    def _window(self, text: str) -> tuple[int, str]:
        starts: list[int] = []
        matches: list[set[int]] = []
        offset = 0
        for chunk in text.split(" "):
            for at in range(0, len(chunk), _LEAD):  # unspaced text is one long chunk
                if matched := self._matched(chunk[at : at + 2 * _LEAD]):
                    starts.append(offset + at)
                    matches.append(matched)
            offset += len(chunk) + 1
        most, best = 0, 0
        for first, start in enumerate(starts):
            count = len(
                set().union(*matches[first : bisect_left(starts, start + WIDTH - 2 * _LEAD)])
            )
            if count > most:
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
