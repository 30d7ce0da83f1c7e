"""When a rule applies, by its own frontmatter."""

from typing import NamedTuple

from aioson.text import frontmatter, globs
from aioson.text.languages import FUNCTION_WORDS, english_stem, portuguese_stem
from aioson.text.words import split_humps, tokens

_PHRASE_KEYS = ("triggers", "task_types", "aliases", "entities")
_STEMS = (english_stem, portuguese_stem)


class Routing(NamedTuple):
    always: bool
    priority: int
    agents: list[str]
    globs: list[str]
    excluded: list[str]
    phrases: list[str]  # stemmed
    summary: str


def routing_of(text: str) -> Routing:
    keys = ("load_tier", "alwaysapply", "priority", "description", "title")
    values, body = frontmatter.split(text, keys)
    listed = frontmatter.lists(text, ("agents", "paths", "globs", *_PHRASE_KEYS))
    priority, written = values.get("priority", ""), listed["paths"] + listed["globs"]
    lines = (line.strip("# \t") for line in body[:2000].split("\n"))
    return Routing(
        always=values.get("load_tier", "").lower() == "always"
        or values.get("alwaysapply", "").lower() in ("true", "yes"),
        priority=min(100, int(priority[:9])) if priority.isdecimal() else 0,
        agents=[role(it) for it in listed["agents"]],
        globs=[it for glob in written if glob[0] != "!" for it in globs.expanded(glob)],
        excluded=[it for glob in written if glob[0] == "!" for it in globs.expanded(glob[1:])],
        phrases=[
            stemmed
            for key in _PHRASE_KEYS
            for phrase in listed[key]
            if not FUNCTION_WORDS.issuperset(tokens(phrase))
            for stemmed in readings(phrase)
        ],
        summary=values.get("description") or values.get("title") or next(filter(None, lines), ""),
    )


def role(name: str) -> str:
    return name.removeprefix("@").lower()


def readings(text: str) -> list[str]:
    """The text's stems in a row, in each language."""
    words = tokens(split_humps(text))
    return [" ".join(map(stem, words)) for stem in _STEMS]
