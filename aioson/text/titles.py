"""When two titles are the same lesson, and the id that a title gives."""

import hashlib
import re

from aioson.text.words import fold, words

_MAX_ID_CHARACTERS = 60  # within a file name's 255 bytes in any script
_DECORATION = str.maketrans({**dict.fromkeys('`"“”'), "’": "'", "‘": "'"})
_SECRET_CUES = {"password", "pass", "passwd", "secret", "token", "key", "senha", "segredo", "chave"}
_RESERVED_NAMES = {"readme", "con", "prn", "aux", "nul"} | {
    f"{port}{number}" for port in ("com", "lpt") for number in range(1, 10)
}


def title_key(title: str) -> str:
    """The title without what varies between two tellings: case, accents, spacing, a full stop."""
    plain = " ".join(fold(title).replace("**", "").split())
    return (plain.rstrip(".!;,。 ") or plain).translate(_DECORATION)


def default_id(title: str) -> str:
    """A readable id. Slug libraries turn both C++ and C# into `c`, and drop or romanise CJK."""
    chunks = title_key(title).replace("'", "").split()
    # An id is part of the hash chain, so a password that got into one could never be redacted.
    kept = [chunk for chunk in chunks if not _may_be_secret(chunk, title)]
    whole = "-".join(
        word.replace("++", "pp").replace("#", "-sharp") for word in words(" ".join(kept))
    )
    if whole and kept == chunks and len(whole) <= _MAX_ID_CHARACTERS:
        return distinct_id(whole, title) if whole in _RESERVED_NAMES else whole
    if len(whole) > _MAX_ID_CHARACTERS - 9:
        whole = whole[: _MAX_ID_CHARACTERS - 8].rsplit("-", 1)[0]
    return distinct_id(whole or "learning", title)


def distinct_id(readable: str, title: str) -> str:
    return f"{readable}-{hashlib.sha256(title_key(title).encode()).hexdigest()[:8]}"


def _may_be_secret(chunk: str, title: str) -> bool:
    """`oauth2client` looks like a password too, so one run of digits needs a cue beside it."""
    if (
        len(chunk) < 10
        or not chunk.isascii()
        or not re.search("[0-9]", chunk)
        or not re.search("[a-z]", chunk)
    ):
        return False
    return bool(
        re.search("[0-9][^0-9]*[a-z][^0-9]*[0-9]", chunk) or _SECRET_CUES.intersection(words(title))
    )
