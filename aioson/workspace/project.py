"""Finds the project, and with it the store and the safety copy."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from aioson.errors import NotFound, StoreReadOnly
from aioson.text.targets import nfc
from aioson.workspace.git import Checkout, checkout_at, lost_git_dir

STORE = os.path.join(".aioson", "runtime", "events.sqlite")
TEAM_SETTINGS = ".aioson/config/team.json"


class Project(NamedTuple):
    root: str
    store: str
    checkout: Checkout | None = None
    safety_copy: str | None = None
    lost_main: str | None = None  # the git folder that this worktree names, if it is out of reach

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

    def relative(self, typed: str) -> str | None:
        """A file as the log names it; None if it is outside the project."""
        full = os.path.normpath(os.path.join(self.root, typed.replace("\\", "/")))
        for path in (full, os.path.realpath(full)):
            if path.startswith(self.root + os.sep):
                return nfc(path[len(self.root) + 1 :].replace(os.sep, "/"))
        return None

    def without_root(self, message: str) -> str:
        """Paths in the log are relative to the project."""
        return message.replace(self.root + os.sep, "")

    def beside_store(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.store), name)

    @property
    def tree_born(self) -> str | None:
        return self.checkout.born(self.tree) if self.checkout and self.tree else None

    @property
    def store_mode(self) -> int:
        """The permissions that a copy of the log may have: none for whoever cannot read it."""
        mode = 0o777
        with suppress(OSError):
            own = os.stat(self.store).st_mode
            folders = [os.stat(it).st_mode for it in _upwards(os.path.dirname(self.store))]
            for bits in (0o070, 0o007):
                if not own & bits & 0o044 or not all(it & bits & 0o011 for it in folders):
                    mode &= ~bits
            mode &= own | 0o711
        return mode

    @property
    def if_read_only(self) -> str:
        if not self.tree:
            return "check their permissions"
        return (
            "a worktree keeps its memory in the main checkout, so let this sandbox write to "
            f"{os.path.dirname(self.store)}, or use the MCP server, which runs outside it"
        )

    def require_root(self) -> None:
        """A process may outlive its project, and must not make the folder again."""
        if not os.path.isdir(self.root):
            raise NotFound("path_not_found", f"the project {self.root} was moved or deleted")

    @property
    def is_shared(self) -> bool:
        """Whether what is learnt in this tree goes to the team."""
        return os.path.isfile(self.join(TEAM_SETTINGS))

    @property
    def team_url(self) -> str | None:
        """Of the team's server. It is never stored or shown."""
        return os.environ.get("AIOSON_TEAM_URL", "").strip() or None if self.is_shared else None

    @property
    def team_folder(self) -> str:
        """With a separator at its end. `.aioson` itself may be the user's own link."""
        return os.path.join(os.path.realpath(self.join(".aioson")), "team", "")

    def team_folders(self) -> list[str]:
        """That of each tree of this clone, whether it is there or not. This tree's is first."""
        tops = self.checkout.tops()[1:] if self.checkout else []
        below = self.root.removeprefix(self.checkout.top) if self.checkout else ""
        trees = (self, *(self._replace(root=top + below) for top in tops))
        return list(dict.fromkeys(it.team_folder for it in trees))

    @property
    def vectors(self) -> str:
        """The cache for recall by meaning."""
        return self.beside_store("vectors.sqlite")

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


def user_cache(*names: str) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "aioson", *names)


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def project_at(root: str) -> Project:
    checkout = next(filter(None, map(checkout_at, _upwards(root))), None)
    if not checkout:
        lost_main = next(filter(None, map(lost_git_dir, _upwards(root))), None)
        return Project(root, os.path.join(root, STORE), lost_main=lost_main)
    below, kept = os.path.relpath(root, checkout.top), checkout.kept_for(root)
    if below != "." and os.path.isdir(checkout.kept_for(checkout.top)):
        from aioson.workspace import moves

        moves.follow(checkout, root)
    main = checkout.main_top()
    store = os.path.join(main, below, STORE) if main else os.path.join(kept, "events.sqlite")
    return Project(root, os.path.normpath(store), checkout, os.path.join(kept, "events.jsonl"))


def find_project(given: "str | os.PathLike[str] | None" = None) -> Project:
    """The nearest project at or above the path, or else one that a write would start."""
    path = "." if given is None else os.fspath(given)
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
    here = project_at(start)
    is_in_repository = given is None and here.checkout and here.checkout.top != never
    return project_at(here.checkout.top) if here.checkout and is_in_repository else here


def make_runtime_folder(project: Project) -> None:
    if project.lost_main:
        raise StoreReadOnly(
            "main_checkout_unreachable",
            f"this is a git worktree, whose memory is in its main checkout, and {project.lost_main}"
            " is out of reach. Mount that checkout at the same path, or run `git worktree repair`"
            " if it has moved; a clone has a memory of its own.",
        )
    os.makedirs(os.path.dirname(project.store), exist_ok=True)
    ignore = project.beside_store(".gitignore")
    if not os.path.exists(ignore) or not os.path.getsize(ignore):
        with open(ignore, "wb") as file:
            file.write(b"*\n")
    if not os.path.exists(project.move_lock):  # now, so that a refusal need not create it
        open(project.move_lock, "ab").close()
