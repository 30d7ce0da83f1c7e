"""Finds the project, and with it the store and the safety copy."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from aioson.errors import NotFound
from aioson.workspace.git import Checkout, checkout_at

STORE = os.path.join(".aioson", "runtime", "events.sqlite")


class Project(NamedTuple):
    root: str
    store: str
    checkout: Checkout | None = None
    safety_copy: str | None = None

    @property
    def tree(self) -> str:
        """This tree's name in the log: empty for the main checkout."""
        return (self.checkout and self.checkout.worktree) or ""

    @property
    def exists(self) -> bool:
        kept = (self.store, self.safety_copy or "")
        return os.path.isdir(self.join(".aioson")) or any(map(os.path.exists, kept))

    @property
    def node_database(self) -> str | None:
        """The Node tool's database, if the project has one."""
        places = (self.beside_store("aios.sqlite"), self.join(".aioson/runtime/aios.sqlite"))
        return next(filter(os.path.isfile, places), None)

    def join(self, path: str) -> str:
        # In one piece: on Windows, a part such as `C:x` would start the path again.
        return os.path.join(self.root, path.replace("/", os.sep))

    def without_root(self, message: str) -> str:
        """Paths in the log are relative to the project."""
        return message.replace(self.root + os.sep, "")

    def beside_store(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.store), name)

    @property
    def move_lock(self) -> str:
        return self.beside_store("events.lock")

    @property
    def has_safety_copy(self) -> bool:
        return bool(self.safety_copy and os.path.isfile(self.safety_copy))

    @property
    def branch(self) -> str | None:
        return self.checkout.branch if self.checkout else None


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def project_at(root: str) -> Project:
    checkout = next(filter(None, map(checkout_at, _upwards(root))), None)
    if not checkout:
        return Project(root, os.path.join(root, STORE))
    below = os.path.relpath(root, checkout.top)
    kept = os.path.normpath(os.path.join(checkout.common_dir, "aioson", below))
    main = checkout.main_top()
    store = os.path.join(main, below, STORE) if main else os.path.join(kept, "events.sqlite")
    return Project(root, os.path.normpath(store), checkout, os.path.join(kept, "events.jsonl"))


def find_project(path: str) -> Project:
    """The nearest project at or above `path`, or else one that would start there."""
    if "\0" in path or not os.path.exists(path):
        raise NotFound("path_not_found", f"the path {path!r} does not exist")
    start = os.path.realpath(path)
    if not os.path.isdir(start):
        start = os.path.dirname(start)
    never = home()  # the Node tool keeps machine-wide data in ~/.aioson
    passed = []
    for folder in _upwards(start):
        if folder != never or folder == start:
            if os.path.isdir(os.path.join(folder, ".aioson")):
                return project_at(folder)
            passed.append(folder)
        # An untracked .aioson is missing from a worktree, and from any tree after `git clean`.
        if checkout_at(folder):
            if known := next((p for p in map(project_at, passed) if p.exists), None):
                return known
            passed.clear()
    return project_at(start)


def make_runtime_folder(project: Project) -> None:
    os.makedirs(os.path.dirname(project.store), exist_ok=True)
    ignore = project.beside_store(".gitignore")
    if not os.path.exists(ignore) or not os.path.getsize(ignore):
        with open(ignore, "wb") as file:
            file.write(b"*\n")
    if not os.path.exists(project.move_lock):  # now, so that a refusal need not create it
        open(project.move_lock, "ab").close()
