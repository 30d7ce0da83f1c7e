"""How much an entry is about a text, by the words that they share."""

from collections import Counter
from collections.abc import Collection, Mapping
from math import sqrt

from aioson.text.cues import Cue

_SHORT = 40  # terms: a lesson of a few sentences, or the description that opens a rule
_IN_TEXT = 0.5  # against 1 in the title
_ALONE = 0.7  # one shared word is often a coincidence


def prominence(cues: Collection[Cue], title: str, body: str, forms: str) -> dict[Cue, float]:
    """From 0 to 1, for each cue that an entry's terms hold. A long text must repeat a word."""
    terms = body.split()
    heading, opening = f" {title} ", f" {' '.join(terms[:_SHORT])} "
    in_title, in_body, in_forms = set(title.split()), Counter(terms), Counter(forms.split())
    held = {*in_title, *in_body, *in_forms}
    length = max(1, len(terms) / _SHORT)
    found = {}
    for cue in cues:
        english, portuguese = cue
        is_pair = " " in english
        if not is_pair and held.isdisjoint(cue):
            continue
        if f" {english} " in heading or f" {portuguese} " in heading:
            found[cue] = 1.0
        elif count := (
            body.count(english) + body.count(portuguese)
            if is_pair
            else in_body[english] + in_body[portuguese] or max(in_forms[it] for it in cue)
        ):
            opens = f" {english} " in opening or f" {portuguese} " in opening
            found[cue] = max(count / (count + length), _IN_TEXT * opens)
    return found


def overlap(cues: list[Cue], weights: Mapping[Cue, float], held: Mapping[Cue, float]) -> float:
    """As in a cosine, the more a text says, the more of it an entry must share."""
    shared = [sqrt(weights[cue]) * held[cue] for cue in cues if cue in held]
    said = sum(sqrt(weights[cue]) for cue in cues)
    return sum(shared) * (1 if len(shared) > 1 else _ALONE) / sqrt(max(said, 1))
