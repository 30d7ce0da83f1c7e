"""The words of a text by which a related entry could be found."""

from typing import NamedTuple

from aioson.text.languages import english_stem, portuguese_stem
from aioson.text.queries import content_words
from aioson.text.words import split_humps

# Pronouns, adverbs, light verbs and courtesies. They are rare in a terse lesson and common in
# speech, so a small memory would take them for telling. Search keeps them: there they are meant.
_EVERYDAY = frozenset(
    """above actually add after again ago all almost already also always another anyone anything
    around ask away back bad because before below best better between both bit cannot come d didn
    doesn don done down each either else enough even ever every everyone everything few find fine
    fix get give go going gone good got great hello help hey hi however instead isn just keep know
    less let like little ll look looks lot m made make makes many may maybe mean might more most
    much must need needs never next nice nobody none nothing now off often ok okay once one only
    other out over own per perhaps please put quite rather re really right said same say see seem
    seems show since someone something sometimes soon sorry still sure take tell thank thanks thing
    things think though through too try two under until up use used using ve very via want wants
    way well while within without won yeah yes yet

    acho adiciona adicionar agora ai ainda algo alguem algum alguma ali antes apenas aqui assim ate
    bem boa bom cada certo coisa coloca corrige corrigir cria criar deixa depois desculpa deve diz
    dizer entao entre estava estou favor faz fazer feito fez fica gente mais melhor menos mesma
    mesmo mostra mostrar muito nada nunca obrigada obrigado oi ola outra outro pode podem posso
    pouco pra precisa preciso quer quero sem sempre sim so sobre talvez tambem tenho toda todas
    todo todos tudo usa usar vai vamos ver vez vou
    """.split()  # noqa: SIM905
)
_IN_ANY_ERROR = frozenset(
    "code err error errors exception exit fail failed failure fatal found warning".split()  # noqa: SIM905
)
_COMPLAINTS = ("err", "fail", "fatal", "panic", "exception", "cannot", "not ", "denied", "invalid")
_OUTPUT_READ = 100_000
_LINES_AT_EACH_END = 4
_LINE_READ = 400


class Cue(NamedTuple):
    """One word, or one pair of characters of an unspaced script, as the index may hold it."""

    english: str
    portuguese: str


def cues(text: str, *, is_error: bool = False) -> list[Cue]:
    """Each once, in the order of the text. `AddIndex` gives itself and its parts."""
    words = content_words(text)
    if (parted := split_humps(text)) != text:
        words += content_words(parted)
    found: dict[str, Cue] = {}
    for word in dict.fromkeys(words):
        if is_telling(word) and not (is_error and word in _IN_ANY_ERROR):
            parts = word.split()
            cue = Cue(" ".join(map(english_stem, parts)), " ".join(map(portuguese_stem, parts)))
            found.setdefault(cue.english, cue)
    return list(found.values())


def is_telling(word: str) -> bool:
    is_slight = word.isascii() and (len(word) == 1 or (word.isdigit() and len(word) < 3))
    return not is_slight and word not in _EVERYDAY


def ends(text: str, size: int) -> str:
    """At most `size` characters. A request or a failure is stated first or last."""
    return text if len(text) <= size else f"{text[: size // 2]}\n{text[-size // 2 + 1 :]}"


def complaints(output: str) -> list[str]:
    """The lines of a command's output that say what went wrong, and its first and last."""
    lines = list(
        dict.fromkeys(filter(None, map(str.strip, ends(output, _OUTPUT_READ).split("\n"))))
    )
    if len(lines) > 2 * _LINES_AT_EACH_END:
        said = (line for line in lines[1:-1] if any(map(line.lower().__contains__, _COMPLAINTS)))
        chosen = [lines[0], *said, lines[-1]]
        lines = chosen if len(chosen) > 2 else lines
        del lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END]
    return [ends(line, _LINE_READ) for line in lines]
