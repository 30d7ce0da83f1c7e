"""Reads team files, which are other people's input. One bad line spoils its whole file."""

import io
import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from functools import cache, partial
from math import inf
from sqlite3 import Connection
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.events import lines
from aioson.events.event import Data
from aioson.events.lines import Key
from aioson.memory.core.core import Core
from aioson.projections import team_cache
from aioson.text import jsonl
from aioson.text.digests import sha256
from aioson.workspace import stamps, team_files

_LINES_IN_A_RUN, _LINES_IN_A_HURRY = 4000, 700  # about a second under the lock, and a fifth


class TeamFile(NamedTuple):
    folder: str
    name: str
    digest: str
    lines: dict[Key, Data]
    problem: str | None = None
    stamp: int = 0
    is_known: bool = False  # the cache has an earlier state of it


def read(folder: str, name: str) -> TeamFile:
    stamp, found = stamps.stamp(folder + name), {}
    try:
        content = team_files.read(folder + name)
        for number, line in jsonl.objects(io.BytesIO(content)):
            if problem := lines.flaw(line):
                raise ValueError(f"line {number}: {problem}")
            found[lines.key_of(line)] = line
        if not found:
            raise ValueError("it is empty")
    except (OSError, ValueError, InvalidInput) as error:
        return TeamFile(folder, name, "", {}, getattr(error, "strerror", None) or str(error), stamp)
    return TeamFile(folder, name, sha256(content), found)


def next_run(
    core: Core, files: Iterator[tuple[str, str]], *, trusting: bool
) -> tuple[list[TeamFile], bool]:
    """Some files, and whether they are the last. If `trusting`, a worktree's copy is not read."""
    run, size, most = [], 0, _LINES_IN_A_RUN if core.deadline == inf else _LINES_IN_A_HURRY
    with core.read() if core.stored() else nullcontext() as db:
        for folder, name in files:
            twins = team_cache.namesakes(db, name) if db else {}
            copied = (it for at, it in twins.items() if it and _is_copy(at, folder))
            if trusting and folder not in twins and (digest := next(copied, None)):
                file = TeamFile(folder, name, digest, {})
            else:
                file = read(folder, name)._replace(is_known=folder in twins)
            run.append(file)
            if (size := size + max(1, len(file.lines))) >= most:
                return run, False
    return run, True


def _is_copy(folder: str, other: str) -> bool:
    marker = f"{os.sep}team{os.sep}"
    return folder.rpartition(marker)[2] == other.rpartition(marker)[2]


def changed_in_place(db: Connection, files: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those that are new, were skipped, or no longer have the bytes that we read."""
    known = cache(partial(team_cache.files_in, db))

    def is_same(folder: str, name: str) -> bool:
        with suppress(OSError, ValueError):
            return known(folder).get(name) == sha256(team_files.read(folder + name))
        return False

    return [file for file in files if not is_same(*file)]
