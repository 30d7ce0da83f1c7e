"""The globs of rules, read as Cursor and .gitignore read them."""

import re
from fnmatch import fnmatchcase

_MOST_ALTERNATIVES = 200
_BRACES = r"\{([^{}]*,[^{}]*)\}"


def expanded(glob: str) -> list[str]:
    """The glob from the project's root, once for each alternative in braces."""
    pending = [glob.replace("\\", "/")]
    found: list[str] = []
    while pending and len(found) + len(pending) <= _MOST_ALTERNATIVES:
        if braces := re.search(_BRACES, glob := pending.pop()):
            start, end = glob[: braces.start()], glob[braces.end() :]
            pending += (start + option.strip() + end for option in braces[1].split(","))
        elif "/" in glob.rstrip("/"):
            found.append(glob.removeprefix("./").strip("/"))
        else:
            found.append(f"**/{glob.rstrip('/')}")
    return [it for it in found if it.strip("*/.")]  # one that matches everything says nothing


def loosened(glob: str) -> str:
    """A pattern for SQLite's GLOB that matches at least what the glob does."""
    return re.sub(r"/?\*\*+/?|\[.*", "*", glob) + "*"


def matches(glob: str, path: str) -> bool:
    """A glob that names a folder matches all that is in it."""
    names, reached = path.split("/"), {0}
    for part in glob.split("/"):
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:  # `[id]` is also a name in some frameworks
            left = (it for it in reached if it < len(names))
            reached = {it + 1 for it in left if part == names[it] or fnmatchcase(names[it], part)}
    return bool(reached)
