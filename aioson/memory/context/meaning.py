"""Recall by meaning: whether it is in use, and how near each entry is to a task."""

import time
from collections.abc import Iterable
from sqlite3 import Connection

from aioson.errors import AiosonError
from aioson.memory.context import model_files
from aioson.memory.context.model_files import ModelFiles
from aioson.memory.core.unit import Progress
from aioson.projections.search_index import Scope
from aioson.text.fields import Notice
from aioson.workspace.config import load_config
from aioson.workspace.project import Project

_NEWEST = 1000  # learnings; an older one is compared only if it shares a rare word with the task
_SECONDS_TO_FILL = 0.6


def fetch(project: Project, model: str | None, notice: Notice) -> str:
    """Download the model unless it is at hand, and try it. Gives the value for the setting."""
    name = load_config(project).semantic_model if model is None else model.strip()
    files = model_files.fetch(project, name, notice)
    from aioson.memory.context.model import load

    one, other = map(load(files).embed, ("Water the roses at dusk.", "The compiler has a bug."))
    if one @ other > 0.3:
        notice(f"{name} rates unrelated texts as alike, so recall would seldom be silent")
    return name


def status(project: Project) -> tuple[bool, str]:
    """Whether recall goes by meaning too, and why. The model is not loaded."""
    try:
        files = model_files.find(project, load_config(project).semantic_model)
    except AiosonError as error:
        return False, f"recall goes by words: {error}"
    return True, f"recall goes by words and by meaning, with {files.name}"


def fill(db: Connection, project: Project, progress: Progress) -> None:
    """Embed now what recall would embed a little at a time."""
    if (files := _in_use(project)) and (texts := _gists(db, project, [])):
        from aioson.memory.context import vectors
        from aioson.memory.context.model import load

        def counted(missing: list[str]) -> Iterable[str]:
            return progress(missing, "embedding", len(missing))

        vectors.of(project.vectors, project.store_mode, load(files), texts, counted)


def similarities(
    db: Connection, project: Project, task: str, rows: list[int], notice: Notice
) -> dict[int, float]:
    """The task's cosine with these rows and the newest entries, for those that have a vector."""
    files = _in_use(project)
    if not (files and files.reads(task) and (texts := _gists(db, project, rows))):
        return {}
    try:
        from aioson.memory.context import vectors
        from aioson.memory.context.model import load

        model = load(files)
        cache = project.vectors
        known = vectors.of(cache, project.store_mode, model, texts, _for_a_while)
        wanted = model.embed(task)
    except (AiosonError, ImportError) as error:
        notice(f"recall went by words alone: {error}")
        return {}
    return {row: float(vector @ wanted) for row, vector in known.items()}


def _in_use(project: Project) -> ModelFiles | None:
    try:
        return model_files.find(project, load_config(project).semantic_model)
    except AiosonError:
        return None


def _gists(db: Connection, project: Project, rows: list[int]) -> dict[int, str]:
    from aioson.projections.gists import gists

    return gists(db, Scope(project.tree, "all", False), rows, _NEWEST)


def _for_a_while(missing: list[str]) -> Iterable[str]:
    deadline = time.monotonic() + _SECONDS_TO_FILL
    return (text for text in missing if time.monotonic() < deadline)
