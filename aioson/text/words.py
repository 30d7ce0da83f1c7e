"""What a word is, in any script and in code."""

import re
import unicodedata
from functools import cache

# `\w` leaves out the vowel signs of Indic and South-East Asian scripts.
_LETTER = r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u0eb1-\u0ecd])"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED += "\U00020000-\U0003ffff"
_SIGN = r"(?:\+\+|#(?![^\W\d]))?"  # C++ and C#, but not page#anchor
_ACCENTS = "(?<=[a-z\u03b1-\u03c9])[\u0300-\u036f]+"
_ASCII_WORD = re.compile(f"[a-z0-9]+{_SIGN}")
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"


@cache
def _any_word() -> re.Pattern[str]:
    return re.compile(f"{_LETTER}+{_SIGN}")


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"([{_UNSPACED}])")


def fold(text: str) -> str:
    """Lower case without accents. Marks that make another letter, as in kana or й, stay."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    folded = fold(text)
    return (_ASCII_WORD if folded.isascii() else _any_word()).findall(folded)


def is_unspaced(word: str) -> bool:
    """Whether the word uses a script that puts no spaces between words."""
    return max(word) >= "\u0e00" and _unspaced().search(word) is not None


def tokens(text: str) -> list[str]:
    """The words of `text`, with each character of an unspaced script standing alone."""
    found = words(text)
    if text.isascii() or not any(map(is_unspaced, found)):
        return found
    return [piece for word in found for piece in _unspaced().split(word) if piece]


def split_humps(text: str) -> str:
    """`getHTTPUser` becomes `get HTTP User`."""
    return text if text[1:] == text[1:].lower() else re.sub(_HUMP, " ", text)
