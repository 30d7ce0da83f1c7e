"""Keeps the safety copy with a project whose folder moves inside its repository.

The copy is filed under the project's path. Beside it is a fingerprint that a rename keeps: the
folder's inode and, since inodes are used again, the inode and time of what the folder holds.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from aioson.workspace.git import Checkout

_HOME = "events.home"
_MOST_ENTRIES = 50
_MOST_FOLDERS = 50_000


def _fingerprint(folder: str) -> list[str]:
    with os.scandir(folder) as entries:
        stats = [it.stat(follow_symlinks=False) for it in islice(entries, _MOST_ENTRIES)]
    return [str(os.stat(folder).st_ino), *(f"{it.st_ino}:{it.st_mtime_ns}" for it in stats)]


def _noted(kept: str) -> list[str]:
    with suppress(OSError), open(os.path.join(kept, _HOME), encoding="ascii") as file:
        return file.read().split()
    return []


def _has_inode(folder: str, noted: list[str]) -> bool:
    return os.path.isdir(folder) and noted[:1] == [str(os.stat(folder).st_ino)]


def _is_home(folder: str, noted: list[str]) -> bool:
    return _has_inode(folder, noted) and not set(noted[1:]).isdisjoint(_fingerprint(folder))


def note_home(checkout: Checkout, root: str) -> None:
    if not checkout.worktree:
        with open(os.path.join(checkout.kept_for(root), _HOME), "w", encoding="ascii") as file:
            file.write(" ".join(_fingerprint(root)))


def follow(checkout: Checkout, root: str) -> None:
    """Send away a copy whose project has left `root`, and fetch one whose project came."""
    kept = checkout.kept_for(root)
    with suppress(OSError):  # `.git` may be read-only, or another process may be quicker
        if checkout.worktree or _has_inode(root, noted := _noted(kept)):
            return
        for folder in _folders(checkout.top) if noted else ():
            if _is_home(folder, noted):
                _refile(kept, checkout.kept_for(folder))
                break
        for other, _, names in os.walk(checkout.kept_for(checkout.top)):
            if _HOME in names and _is_home(root, _noted(other)):
                _refile(other, kept)
                break


def _folders(top: str) -> Iterator[str]:
    for folder, below, _ in islice(os.walk(top), _MOST_FOLDERS):
        below[:] = [name for name in below if name not in (".git", "node_modules")]
        yield folder


def _refile(old: str, new: str) -> None:
    if not os.path.exists(os.path.join(new, "events.jsonl")):
        os.makedirs(new, exist_ok=True)
        for name in sorted(os.listdir(old), key=_HOME.__eq__):  # the fingerprint goes last
            if name.startswith("events."):
                os.replace(os.path.join(old, name), os.path.join(new, name))
