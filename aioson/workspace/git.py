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

    def has_worktree(self, name: str) -> bool:
        return os.path.isdir(os.path.join(self.common_dir, "worktrees", name))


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
