"""Where the hook, which may not complain, leaves word of a failure for doctor."""

import os
from contextlib import suppress
from functools import partial

from aioson.text import times
from aioson.text.digests import sha256
from aioson.text.secrets import mask
from aioson.workspace.project import Project, home, make_runtime_folder

_MAX_BYTES = 1 << 20


def _places(project: Project) -> tuple[str, str]:
    """The second is for a failure whose cause is that the project cannot be written."""
    name = sha256(os.fsencode(project.store))[:16]
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.join(home(), ".cache")
    return project.beside_store("hook-failures.log"), os.path.join(cache, "aioson", f"{name}.log")


def record(project: Project, message: str) -> None:
    line = f"{times.now()} {' '.join(mask(message).split())[:500]}\n".encode(errors="replace")
    with suppress(OSError):
        make_runtime_folder(project)
    for path in _places(project):
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "ab", opener=partial(os.open, mode=0o600)) as file:
                if file.tell() < _MAX_BYTES:
                    file.write(line)
            return


def recorded(project: Project) -> dict[str, list[str]]:
    """The lines of each file that has any."""
    found = {}
    for path in _places(project):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            if lines := file.read(2 * _MAX_BYTES).strip().splitlines():
                found[path] = lines
    return found
