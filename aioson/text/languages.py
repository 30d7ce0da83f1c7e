"""Stems and function words of English and Portuguese. Every word here is folded."""

from functools import lru_cache
from threading import Lock

import snowballstemmer

from aioson.text.words import fold

# Published stop lists hold words that matter in code, such as "auth", "index" and "new".
ENGLISH = frozenset(
    """a about am an and any are as at be been being but by can could did do does doing for from
    had has have he her here him his how i if in into is it its me my no nor not of on onto or our
    s shall she should so some such t than that the their them then there these they this those to
    us was we were what when where whether which who whom whose why will with would you your
    """.split()  # noqa: SIM905
)
PORTUGUESE = frozenset(
    """a ao aos aquela aquele aquilo as com como cuja cujo da das de dela dele deles do dos e ela
    elas ele eles em era essa essas esse esses esta estao estas este estes eu foi for foram ha
    isso isto ja lhe mas me meu minha na nao nas nem nessa nesse nesta neste no nos nossa nosso
    num numa o onde os ou para pela pelas pelo pelos por porque quais qual quando quanta quantas
    quanto quantos que quem sao se seja sendo ser sera serao seu seus sido sua suas tem ter um uma
    umas uns voce
    """.split()  # noqa: SIM905
)
FUNCTION_WORDS = ENGLISH | PORTUGUESE

# Keeps the two languages apart in the index: Portuguese stems "note" to "not".
_PORTUGUESE_MARK = "_"
# The stemmer knows these endings only with their accents, and people often type none.
_ACCENTED = {
    "cao": "ção", "coes": "ções", "ao": "ão", "oes": "ões", "aes": "ães", "avel": "ável",
    "aveis": "ável", "ivel": "ível", "iveis": "ível", "encia": "ência", "encias": "ências",
    "ancia": "ância", "ancias": "ância",
}  # fmt: skip
# Plurals that the stemmer leaves apart from their singular.
_SINGULAR = (("oes", "ao"), ("ais", "al"), ("ns", "m"))

_english = snowballstemmer.stemmer("english")
_portuguese = snowballstemmer.stemmer("portuguese")
_in_turn = Lock()  # a stemmer keeps the word that it is working on


@lru_cache(maxsize=20_000)
def english_stem(word: str) -> str:
    with _in_turn:
        return str(_english.stemWord(word))


@lru_cache(maxsize=20_000)
def portuguese_stem(word: str) -> str:
    for plural, singular in _SINGULAR:
        if word.endswith(plural) and len(word) > 4:
            word = word.removesuffix(plural) + singular
    endings = [it for it in _ACCENTED if word.endswith(it) and len(word) > len(it) + 1]
    ending = max(endings, key=len, default="")
    accented = word.removesuffix(ending) + _ACCENTED.get(ending, "")
    with _in_turn:
        return fold(_portuguese.stemWord(accented)) + _PORTUGUESE_MARK


@lru_cache(maxsize=20_000)
def leaning(word: str) -> int:
    """1 for a sign of Portuguese, -1 for a sign of English, else 0."""
    if len(word) == 1:  # variables and list markers say nothing
        return 0
    return (word in PORTUGUESE or word.endswith(("cao", "coes"))) - (word in ENGLISH)
