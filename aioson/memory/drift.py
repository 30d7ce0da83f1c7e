"""Decides what happened to files between two looks at the disk. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

from aioson.workspace.targets import File, Target


class Difference(NamedTuple):
    change: str  # added, edited, moved or removed
    file: File
    before: File | None = None
    effect: str | None = None  # on the target: created, edited, archived, restored or deleted


def status(found: list[File]) -> str | None:
    if not found:
        return None
    return "archived" if all(file.archived for file in found) else "active"


def differences(recorded: list[File], observed: list[File]) -> Iterator[Difference]:
    changed = {file.target for file in set(recorded) ^ set(observed)}
    sides: dict[Target, tuple[list[File], list[File]]] = {t: ([], []) for t in sorted(changed)}
    for side, found in enumerate((recorded, observed)):
        for file in found if changed else ():
            if file.target in changed:
                sides[file.target][side].append(file)
    for before, after in sides.values():
        yield from _of_one_target(sorted(before), sorted(after))


def _of_one_target(before: list[File], after: list[File]) -> list[Difference]:
    known, present = {file.path: file for file in before}, {file.path for file in after}
    gone = [file for file in before if file.path not in present]
    found = []
    for file in after:
        if file.path in known:
            if known[file.path].digest is None:  # adopted history only presumed it
                found.append(Difference("added", file))
            elif known[file.path] != file:
                found.append(Difference("edited", file, known[file.path]))
        elif source := next((old for old in gone if old.digest == file.digest), None):
            gone.remove(source)
            found.append(Difference("moved", file, source))
        else:
            found.append(Difference("added", file))
    found += [Difference("removed", file) for file in gone]
    # The effect goes on the difference that tells it best, which is recorded last.
    found.sort(key=lambda it: (it.change != "removed", not it.file.archived))
    found[-1] = found[-1]._replace(effect=_effect(before, after, found[-1]))
    return found


def _effect(before: list[File], after: list[File], telling: Difference) -> str | None:
    was, now = status(before), status(after)
    if was == now:
        return "edited" if telling.change == "edited" and not telling.file.archived else None
    if now == "active":
        return "restored" if telling.file.digest in {file.digest for file in before} else "created"
    return now or "deleted"


def effect_on_learning(difference: Difference, learning_status: str | None) -> str | None:
    """A learning needs no file, so only a file's arrival can archive or restore it."""
    if learning_status is None or difference.change not in ("added", "moved"):
        return None
    if learning_status == "archived":
        return "restored" if difference.effect in ("created", "restored") else None
    return "archived" if difference.effect == "archived" else None
