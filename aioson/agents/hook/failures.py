"""The hook may not complain, so it leaves word for doctor."""

import os
from contextlib import suppress

from aioson.workspace import hook_failures
from aioson.workspace.project import find_project, home


def record_failure(folder: str, error: BaseException) -> None:
    with suppress(Exception):
        project = find_project(folder if os.path.isdir(folder) else ".")
        if project.exists and project.root != home():
            hook_failures.record(project, f"{type(error).__name__}: {error}")
