"""How much an entry is about a text, by the words that they share."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain, pairwise
from math import sqrt

from aioson.text.cues import Cue

_SHORT = 40  # terms: a lesson of a few sentences, or the description that opens a rule
_TOGETHER = 3
_IN_TEXT = 0.5  # against 1 in the title
_ALONE = 0.7  # one shared word is often a coincidence


def prominence(spelt: Mapping[str, Cue], title: str, body: str, forms: str) -> dict[Cue, float]:
    """From 0 to 1, for each cue that an entry's terms hold. `spelt` has the cues by term.

    A long text holds many words by chance, so it must open with a word, repeat it, or have it
    close to others of the cues.
    """
    has_pairs = not (title.isascii() and body.isascii())  # as an unspaced script is cued

    def held(terms: list[str]) -> list[Cue]:
        pairs = map(" ".join, pairwise(terms)) if has_pairs else ()
        return [spelt[term] for term in chain(terms, pairs) if term in spelt]

    terms = body.split()
    passages = [held(terms[start : start + _SHORT]) for start in range(0, len(terms), _SHORT)]
    counts = dict.fromkeys(held(forms.split()), 1) | Counter(chain(*passages))
    length = max(1, len(terms) / _SHORT)
    found = {cue: count / (count + length) for cue, count in counts.items()}
    densest = max(map(set, passages), key=len, default=set())
    for cue in chain(*passages[:1], densest if len(densest) >= _TOGETHER else ()):
        found[cue] = max(found[cue], _IN_TEXT)
    return found | dict.fromkeys(held(title.split()), 1.0)


def overlap(cues: list[Cue], weights: Mapping[Cue, float], held: Mapping[Cue, float]) -> float:
    """As in a cosine, the more a text says, the more of it an entry must share."""
    shared = [sqrt(weights[cue]) * held[cue] for cue in cues if cue in held]
    said = sum(sqrt(weights[cue]) for cue in cues)
    return sum(shared) * (1 if len(shared) > 1 else _ALONE) / sqrt(max(said, 1))
