"""Decides an archive or a restore. Pure: a refusal is a value."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from aioson.errors import AiosonError, NotFound, Refused
from aioson.text.targets import File, Target, archive_path, nfc, split_path, split_suffix


class State(NamedTuple):
    target: Target
    active: File | None = None
    newest_copy: File | None = None
    learning_status: str | None = None


class Plan(NamedTuple):
    action: str  # archived, restored or noop
    source: File | None  # None: a learning with no file, which gets a snapshot
    dest: str | None


IsTaken = Callable[[str], bool]


def decide_archive(state: State, day: str, is_taken: IsTaken) -> Plan | AiosonError:
    target, active, copy, learning_status = state
    if not active and learning_status in (None, "archived"):
        if copy or learning_status:
            return Plan("noop", None, copy.path if copy else None)
        return NotFound("target_not_found", f"{target} was not found: there is no {target.path}")
    stem = split_path(target.type, active.path)[1] if active else target.slug
    names = (archive_path(target.type, day, stem, suffix) for suffix in count())
    return Plan("archived", active, next(path for path in names if not is_taken(path)))


def decide_restore(state: State, is_taken: IsTaken) -> Plan | AiosonError:
    target, active, copy, learning_status = state
    if not copy and learning_status != "archived":
        where = "it is not archived" if active or learning_status else "it has no archived copy"
        return NotFound("target_not_found", f"{target} was not found in _archived/: {where}")
    stem = split_path(target.type, copy.path)[1] if copy else target.slug
    dest = Target(target.type, stem if nfc(stem) == target.slug else split_suffix(stem)[0]).path
    if active or is_taken(dest):
        return Refused(
            "destination_exists",
            f"cannot restore {target}: {dest} already exists; archive or rename that file first",
        )
    return Plan("restored", copy, dest)
