"""Notices the team files that came and went, by the times of their folders."""

import os
from collections.abc import Callable, Collection
from typing import NamedTuple

from aioson.workspace.stamps import MISSING, has_changed, stamp

_DEEPEST = 4


class Look(NamedTuple):
    """A file is its folder, which ends in a separator, and its name."""

    added: list[tuple[str, str]]
    removed: list[tuple[str, str]]
    stamps: dict[str, int | None]  # of the folders that changed; None for one that is gone


def look(
    roots: list[str],
    known: dict[str, int],
    names_in: Callable[[str], Collection[str]],
    *,
    thorough: bool = False,
) -> Look:
    """With `thorough`, every file counts as added."""
    found = Look([], [], {})
    pending = list(dict.fromkeys([*roots, *known]))
    seen = set(pending)
    for folder in pending:
        root = next(filter(folder.startswith, roots), None)
        if root and not thorough and not has_changed(folder[:-1], known.get(folder)):
            continue
        now = stamp(folder[:-1])  # before the listing, so that no later change is missed
        names, below = _listing(folder) if root else (set(), [])
        if root and folder.count(os.sep) - root.count(os.sep) < _DEEPEST:
            pending += [it for it in below if it not in seen]
            seen.update(below)
        before = names_in(folder)
        found.added.extend((folder, it) for it in names if thorough or it not in before)
        found.removed.extend((folder, it) for it in before if it not in names)
        kept = now if folder == root or (root and now != MISSING) else None
        if kept != known.get(folder):
            found.stamps[folder] = kept
    found.added.sort(key=lambda file: file[1])  # names start with their time
    return found


def _listing(folder: str) -> tuple[set[str], list[str]]:
    """No link is followed: a commit could point one anywhere."""
    if os.path.realpath(folder) + os.sep != folder:
        return set(), []
    try:
        with os.scandir(folder) as listing:
            entries = [it for it in listing if it.name.isprintable() and it.name[0] != "."]
    except OSError:
        return set(), []
    below = [it.path + os.sep for it in entries if it.is_dir(follow_symlinks=False)]
    return {it.name for it in entries if it.name.lower().endswith(".jsonl")}, below
