"""`learning-loop.json`, and the classification of a feature or a project."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from aioson.errors import InvalidInput
from aioson.text import frontmatter, problems
from aioson.text.jsonl import lower_keys, parse_document
from aioson.workspace.project import Project
from aioson.workspace.tree import read

PATH = ".aioson/config/learning-loop.json"


class Config(NamedTuple):
    enabled: bool = True
    skip_on_classification: tuple[str, ...] = ("MICRO",)
    auto_promote_threshold: int = 3
    staleness_window_features_min: int = 5
    timeout_ms: int = 5000
    recall: bool = True
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"


def _broken(problem: str) -> InvalidInput:
    return InvalidInput("invalid_config", f"{PATH}: {problem}")


def load_config(project: Project) -> Config:
    given = lower_keys(_written(project))
    return Config(**{key: _checked(key, given[key]) for key in Config._fields if key in given})


def config_or_defaults(project: Project) -> Config:
    """For a verb that a broken config must not stop. Doctor names it."""
    try:
        return load_config(project)
    except InvalidInput:
        return Config()


def render(settings: dict[str, Any]) -> bytes:
    return orjson.dumps(settings, option=orjson.OPT_INDENT_2) + b"\n"


def changed(project: Project, **settings: str) -> dict[str, bytes]:
    """The file with these settings and all its others, unless it has them already."""
    if settings.items() <= load_config(project)._asdict().items():
        return {}
    written = _written(project) or Config()._asdict()
    others = {key: value for key, value in written.items() if key.strip().lower() not in settings}
    return {PATH: render(others | settings)}


def _written(project: Project) -> dict[str, Any]:
    path = project.join(PATH)
    if not os.path.exists(path):
        return {}
    try:
        text = read(path).text.strip() or "{}"
        if why := problems.in_text(text):
            raise _broken(why)
        written = parse_document(text)
    except (OSError, ValueError) as error:
        raise _broken(str(error)) from None
    if not isinstance(written, dict):
        raise _broken("must hold a JSON object")
    return written


def _checked(key: str, value: Any) -> Any:
    if key == "semantic_model":
        if not isinstance(value, str):
            raise _broken(f"`{key}` must be a model's name or a folder")
        return value.strip()
    if key in ("enabled", "recall"):
        if not isinstance(value, bool):
            raise _broken(f"`{key}` must be true or false")
        return value
    if key == "skip_on_classification":
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise _broken(f'`{key}` must be a list such as ["MICRO"]')
        return tuple(item.strip().upper() for item in value)
    if type(value) not in (int, float) or value % 1 or not 1 <= value < 2**53:
        raise _broken(f"`{key}` must be a whole number from 1 up")
    return int(value)


def classification(project: Project, feature: str | None = None) -> str | None:
    """From the feature's PRD, wherever the Node tool keeps it, or else from the project."""
    prds = [f"prd-{feature}.md", f"done/{feature}/prd-{feature}.md"] if feature else []
    for name in (*prds, "project.context.md"):
        if os.path.isfile(project.join(path := f".aioson/context/{name}")):
            text = read(project.join(path)).text
            if why := problems.in_text(text):
                raise InvalidInput("file_unreadable", f"{path} {why}")
            values, _ = frontmatter.split(text, ("classification",))
            if values:
                return values["classification"].upper()
    return None


def is_micro(project: Project) -> bool:
    with suppress(InvalidInput, OSError):  # doctor names a file that cannot be read
        return classification(project) == "MICRO"
    return False


def misspelt_keys(project: Project) -> dict[str, str]:
    """Unknown keys are ignored, since the Node tool has more; these look like ours."""
    from difflib import get_close_matches

    with suppress(OSError, ValueError):
        unknown = lower_keys(parse_document(read(project.join(PATH)).text)).keys() - Config._fields
        close = {key: get_close_matches(key, Config._fields, 1, 0.85) for key in sorted(unknown)}
        return {key: meant[0] for key, meant in close.items() if meant}
    return {}
