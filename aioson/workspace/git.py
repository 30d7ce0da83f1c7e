"""Where a git checkout keeps its things. No git process is started."""

import os
from typing import NamedTuple


class Checkout(NamedTuple):
    top: str
    git_dir: str
    common_dir: str

    @property
    def worktree(self) -> str | None:
        """Git's name for this linked worktree; None for the main checkout."""
        return None if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    @property
    def branch(self) -> str | None:
        reference, _, name = _first_line(self.git_dir, "HEAD").partition("refs/heads/")
        return name if reference.startswith("ref:") and name not in ("", ".invalid") else None

    def main_top(self) -> str | None:
        """The main checkout, if the repository has one that its worktrees can find."""
        parent, name = os.path.split(self.common_dir)
        has_index = os.path.exists(os.path.join(self.common_dir, "index"))
        if name == ".git" and (parent == self.top or has_index):
            return parent
        from dulwich.config import ConfigFile

        try:
            config = ConfigFile.from_path(os.path.join(self.common_dir, "config"))
        except (OSError, ValueError):
            return None
        core = dict(config.items((b"core",))) if config.has_section((b"core",)) else {}
        if b"worktree" in core:  # a submodule
            return os.path.realpath(os.path.join(self.common_dir, os.fsdecode(core[b"worktree"])))
        return parent if name == ".git" and not config.get_boolean(b"core", b"bare") else None

    def born(self, worktree: str) -> str | None:
        """Tells a worktree from an earlier one of the same name; None if there is none now."""
        try:
            return str(os.stat(f"{self.common_dir}/worktrees/{worktree}/commondir").st_mtime_ns)
        except OSError:
            return None

    def tops(self) -> list[str]:
        """The top folder of each tree of this clone."""
        folder = os.path.join(self.common_dir, "worktrees")
        own = (
            [os.path.join(folder, it) for it in os.listdir(folder)] if os.path.isdir(folder) else []
        )
        linked = [os.path.dirname(os.path.join(it, _first_line(it, "gitdir"))) for it in own]
        found = map(os.path.realpath, filter(None, (self.top, self.main_top(), *linked)))
        return list(filter(os.path.isdir, dict.fromkeys(found)))

    def kept_for(self, root: str) -> str:
        """The folder under `.git` where we keep things for the project at `root`."""
        below = os.path.relpath(root, self.top)
        return os.path.normpath(os.path.join(self.common_dir, "aioson", below))

    def left_out(self) -> tuple[str, ...]:
        """The files and folders that a sparse checkout keeps off the disk."""
        if not os.path.exists(os.path.join(self.git_dir, "info", "sparse-checkout")):
            return ()
        # Not `Index`, which fails on a sparse index.
        from dulwich.index import EXTENDED_FLAG_SKIP_WORKTREE, read_index

        with open(os.path.join(self.git_dir, "index"), "rb") as file:
            entries = list(read_index(file))
        skipped = (it.name for it in entries if it.extended_flags & EXTENDED_FLAG_SKIP_WORKTREE)
        return tuple(f"{self.top}/{os.fsdecode(path)}" for path in skipped)


def _first_line(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.readline(4096).decode(errors="replace").strip()
    except OSError:
        return ""


def checkout_at(folder: str) -> Checkout | None:
    """The checkout whose top is exactly this folder."""
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, _first_line(folder, ".git").removeprefix("gitdir:").strip())
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    common_dir = os.path.join(git_dir, _first_line(git_dir, "commondir"))
    return Checkout(folder, os.path.realpath(git_dir), os.path.realpath(common_dir))


def lost_git_dir(folder: str) -> str | None:
    """The git folder of a linked worktree that `checkout_at` did not find."""
    named = _first_line(folder, ".git").removeprefix("gitdir:").strip()
    return named if "/worktrees/" in named else None
