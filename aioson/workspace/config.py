"""`learning-loop.json`, and the classification of a feature or a project."""

import os
from typing import Any, NamedTuple

import orjson

from aioson.errors import InvalidInput
from aioson.text.jsonl import lower_keys
from aioson.workspace import frontmatter
from aioson.workspace.project import Project
from aioson.workspace.tree import read

PATH = ".aioson/config/learning-loop.json"


class Config(NamedTuple):
    enabled: bool = True
    skip_on_classification: tuple[str, ...] = ("MICRO",)
    auto_promote_threshold: int = 3
    staleness_window_features_min: int = 5
    timeout_ms: int = 5000


def _broken(problem: str) -> InvalidInput:
    return InvalidInput("invalid_config", f"{PATH}: {problem}")


def load_config(project: Project) -> Config:
    path = project.join(PATH)
    if not os.path.exists(path):
        return Config()
    try:
        written = orjson.loads(read(path).text.strip() or "{}")
    except (OSError, orjson.JSONDecodeError) as error:
        raise _broken(f"cannot be read as JSON ({error})") from None
    if not isinstance(written, dict):
        raise _broken("must hold a JSON object")
    given = lower_keys(written)
    return Config(**{key: _checked(key, given[key]) for key in Config._fields if key in given})


def _checked(key: str, value: Any) -> Any:
    if key == "enabled":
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
        if os.path.isfile(path := project.join(f".aioson/context/{name}")):
            values, _ = frontmatter.split(read(path).text, ("classification",))
            if values:
                return values["classification"].upper()
    return None
