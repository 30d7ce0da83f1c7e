"""Finds the files that still hold a redacted text."""

import os
from collections.abc import Iterator
from contextlib import suppress

from aioson.text.matching import Needle
from aioson.workspace.project import Project

_BLOCK, _OVERLAP = 4 << 20, 1 << 18  # the overlap is longer than any needle


def files_holding(project: Project, needle: Needle, *, with_copies: bool) -> list[str]:
    """In this tree, in the clone's other trees' memory, and in all that we keep of any project."""
    folders = [project.root, os.path.dirname(project.store)]
    if checkout := project.checkout:
        below = os.path.relpath(project.root, checkout.top)
        ours = (".aioson", "aioson-logs")
        folders += [
            os.path.normpath(f"{top}/{below}/{it}") for top in checkout.tops() for it in ours
        ]
        folders += [checkout.kept_for(checkout.top)] * with_copies
    found = []
    for path in dict.fromkeys(path for folder in folders for path in _files(folder)):
        name = os.path.basename(path)
        # Opening a live store's files and closing them would drop SQLite's locks on them.
        is_live = name.startswith(("events.sqlite", "events.lock", "events.copy-lock"))
        is_wanted = with_copies or not name.startswith("events.replaced")
        if not is_live and is_wanted and _holds(path, needle):
            found.append(project.without_root(path).replace(os.sep, "/"))
    return [path.encode(errors="replace").decode() for path in found]


def _files(top: str) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {".git"})
        yield from filter(os.path.isfile, (os.path.join(folder, name) for name in sorted(names)))


def _holds(path: str, needle: Needle) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        block = file.read(_BLOCK)
        is_utf16 = block.startswith((b"\xff\xfe", b"\xfe\xff"))
        is_binary = b"\0" in block and not is_utf16
        while block:
            if is_binary:  # decoding it would be slow, and find only noise
                if needle.text.lower().encode() in block.lower():
                    return True
            elif needle.may_be_in(block) and any(needle.readings(block)):
                return True
            more = file.read(_BLOCK)
            block = more and block[-_OVERLAP:] + more
    return False
