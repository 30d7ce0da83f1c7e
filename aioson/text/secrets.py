"""Masks credentials in text as tools print it. Entropy alone is no cue, so hashes survive.

A pattern is compiled only when its cue is there: all of them take longer than a search.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

from aioson.text import assignments, credentials

MASK = "[masked]"
PLACEHOLDER = "[redacted]"

_COLOUR = r"(?:\x1b|␛|\^\[|\\{1,4}(?:x1[bB]|u001[bB]|0?33|e))(?:\[[\d;:]{0,40}[mK]|\(B)"
_TAG = r"</?(?:b|i|u|em|strong|code|tt|kbd|mark|span|wbr)(?: [^<>]{0,100})?>"
_DISGUISE = (
    rf"(?P<markup>{_COLOUR}|{_TAG}|(?<!\*)\*\*(?!\*)|\u200b|\u00ad)"
    r"|\\{1,8}(?P<escaped>[\"'/_*.nrt-])|\\{1,4}u(?P<hex>[0-9a-fA-F]{4})"
    r"|(?P<entity>&(?:quot|apos|amp|lt|gt|#\d{2,3}|#x[0-9a-fA-F]{2});)"
)
_PERCENT = r"|%(?:25)?(?P<percent>[02-7][0-9A-Fa-f])"
_DISGUISE_CUES = "\x1b ␛ ^[ \\ </ <wbr ** \u200b \u00ad &quot; &apos; &amp; &lt; &gt; &#"
_STRAIGHT = str.maketrans("“”„«»‘’\u00a0", '"""""\'\' ')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def mask(text: str) -> str:
    # A mask may change how its neighbours read, and a masked text must stay as it is.
    while (masked := _masked_once(text)) != text:
        text = masked
    return text


def _masked_once(text: str) -> str:
    straight = text if text.isascii() else text.translate(_STRAIGHT)
    is_disguised = any(cue in text for cue in _DISGUISE_CUES.split())
    found = _found(straight, _DISGUISE) if is_disguised else _spans(straight)
    if is_disguised:  # markup may also be all that parts a token from the word before it
        found += _found(straight, _DISGUISE, markup=" ")
    if any(cue in text for cue in ("%0", "%2", "%3", "%5")):  # apart, as %26 ends no raw value
        found += _found(straight, _DISGUISE + _PERCENT)
    return _replaced(text, found)


def _spans(text: str) -> list[tuple[int, int]]:
    return [*credentials.spans(text), *assignments.spans(text)]


def _found(text: str, disguise: str, markup: str = "") -> list[tuple[int, int]]:
    """Where in `text` the secrets are that show once it is decoded."""
    pieces, starts, sources = [], [0], [0]  # where each piece starts, decoded and in `text`
    for match in re.finditer(disguise, text):
        plain = markup if match["markup"] else _decoded(match)
        for piece, end in (text[sources[-1] : match.start()], match.start()), (plain, match.end()):
            pieces.append(piece)
            starts.append(starts[-1] + len(piece))
            sources.append(end)
    decoded = "".join(pieces) + text[sources[-1] :]

    def source(position: int) -> tuple[int, int]:
        piece = bisect_right(starts, position) - 1
        start = sources[piece] + position - starts[piece]
        return start, sources[piece + 1] if piece % 2 else start + 1

    spans = credentials.tokens(decoded) if markup else _spans(decoded)
    return [(source(start)[0], source(end - 1)[1]) for start, end in spans]


def _decoded(match: re.Match[str]) -> str:
    if match["escaped"]:
        return _CONTROLS.get(match["escaped"], match["escaped"])
    if match["entity"]:
        from html import unescape

        return unescape(match["entity"])
    return chr(int(match["hex"] or match["percent"], 16)).translate(_STRAIGHT)


def _replaced(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += text[done:start], MASK
        done = max(done, end)
    return "".join(pieces) + text[done:]


def stands_for(redacted: str, text: str) -> bool:
    """Whether a redaction could have made `redacted` of `text`."""
    from fnmatch import fnmatchcase
    from glob import escape

    parts = redacted.split(PLACEHOLDER)
    return len(parts) > 1 and fnmatchcase(text, "?*".join(map(escape, parts)))
