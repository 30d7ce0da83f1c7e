"""When two titles are the same lesson, and the id that a title gives."""

import re
from functools import lru_cache

from aioson.text.assignments import is_ordinary
from aioson.text.digests import sha256
from aioson.text.targets import RESERVED_NAMES
from aioson.text.words import fold, words

_MAX_ID_CHARACTERS = 60  # within a file name's 255 bytes in any script
_DECORATION = str.maketrans({**dict.fromkeys('`"“”'), "’": "'", "‘": "'"})
_SECRET_CUES = {"password", "pass", "passwd", "secret", "token", "key", "senha", "segredo", "chave"}
_PASSWORD_CUES = {"password", "passwd", "passphrase", "passcode", "pwd", "pw", "senha"}
# Where a title gives a password that may be any word: just before the end of a clause.
_CUE = f"(?:{'|'.join(sorted(_PASSWORD_CUES))})"
_OWNER = r"(?: (?:for|of|on|in|to|do|da|de|no|na|para|padrao)(?: [^ ]+){0,3}?)?"
_CLAUSE_END = r"(?=$|(?<=[,;.)])| [(-]| (?:for|on|in|to|and|not|now|when|para|no|na|em|e)\b)"
_GIVEN = (
    rf"{_CUE}{_OWNER}(?: (?:is|was|e|era|foi)(?: now| still| agora)?:?| ?[:=]| ->"
    rf"|(?: is| was)?(?: set| changed| reset)? (?:to|para)) ([^ ]+){_CLAUSE_END}",
    rf"\b(?:use|with|try|default|com|usar)(?: the| a)?(?: [^ ]+)?? {_CUE} ([^ ]+){_CLAUSE_END}",
    rf"([^ ]+) (?:is|as|e|como) (?:the |a )?(?:[^ ]+ )?{_CUE}{_CLAUSE_END}",
    rf"([^ ]*{_CUE}[:=][^ ]+)",
)
_TOPICS = "reset resets hash hashes manager policy rules auth login file files strength length"


@lru_cache(maxsize=5000)
def title_key(title: str) -> str:
    """The title without what varies between two tellings: case, accents, spacing, a full stop."""
    plain = " ".join(fold(title).replace("**", "").split())
    return (plain.rstrip(".!;,。 ") or plain).translate(_DECORATION)


def default_id(title: str) -> str:
    """A readable id. Slug libraries turn both C++ and C# into `c`, and drop or romanise CJK."""
    chunks = title_key(title).replace("'", "").split()
    # An id is part of the hash chain, so a password that got into one could never be redacted.
    passwords = _passwords(chunks, title)
    kept = [it for it in chunks if it not in passwords and not _may_be_secret(it, title)]
    whole = "-".join(
        word.replace("++", "pp").replace("#", "-sharp") for word in words(" ".join(kept))
    )
    if whole and kept == chunks and len(whole) <= _MAX_ID_CHARACTERS:
        return distinct_id(whole, title) if whole in (*RESERVED_NAMES, "readme") else whole
    if len(whole) > _MAX_ID_CHARACTERS - 9:
        whole = whole[: _MAX_ID_CHARACTERS - 8].rsplit("-", 1)[0]
    return distinct_id(whole or "learning", title)


@lru_cache(maxsize=5000)
def is_default_id(id: str, title: str) -> bool:
    return id.endswith(distinct_id("", title)) or id == default_id(title)


def distinct_id(readable: str, title: str) -> str:
    return f"{readable}-{sha256(title_key(title).encode())[:8]}"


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


def _passwords(chunks: list[str], title: str) -> set[str]:
    """The chunks that may be the password of which the title speaks. A wrong guess costs little."""
    if _PASSWORD_CUES.isdisjoint(words(title)):
        return set()
    given = {it for pattern in _GIVEN for it in re.findall(pattern, " ".join(chunks))}
    quoted = re.findall(rf"{_CUE}:? [`'\"“‘]([^`'\"”’]+)", fold(title))
    given.update(word for phrase in quoted for word in phrase.split())
    found = set()
    for chunk in chunks:
        word = chunk.strip(".,;:()")
        is_odd = re.search(r"[a-z][0-9@$!]|[0-9][a-z]|[0-9]{4}", word)
        is_given = chunk in given or word in given
        is_topic = is_ordinary(word) or word in _TOPICS.split() or word in _PASSWORD_CUES
        if len(word) > 3 and (is_odd or is_given) and not is_topic:
            found.add(chunk)
    return found
