"""Tells from their times whether files may have changed, without reading them."""

import os
import time

MISSING, UNTRUSTED = -1, -2
# A file may still change within the same tick of the file system's clock.
_TICK, _COARSE_TICK = 50_000_000, 2_000_000_000


def _is_recent(changed: int) -> bool:
    return abs(time.time_ns() - changed) < (_TICK if changed % 1_000_000_000 else _COARSE_TICK)


def stamp(path: str) -> int:
    try:
        changed = os.lstat(path).st_mtime_ns
    except OSError:
        return MISSING
    return UNTRUSTED if _is_recent(changed) else changed


def has_changed(path: str, before: int | None) -> bool:
    return before == UNTRUSTED or stamp(path) != before


def of_contents(*folders: str) -> str | None:
    """Changes when any file below them does; None while that cannot be relied on."""
    pending, found = list(filter(os.path.lexists, folders)), list[int]()
    try:
        for folder in pending:
            for entry in os.scandir(folder):
                status = entry.stat()
                # No program can set the change time, so it also shows an edit that hides its age.
                found += (status.st_ctime_ns, status.st_mtime_ns, status.st_size)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
        found += (it for folder in pending for it in (os.stat(folder).st_ctime_ns, 0, 0))
    except OSError:
        return None
    if found and _is_recent(max(found[::3])):
        return None
    return f"{len(found)} {sum(found)} {hash(tuple(found))}"
