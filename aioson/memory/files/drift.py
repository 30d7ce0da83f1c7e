"""Decides what happened to files between two looks at the disk. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass

from aioson.text.targets import File, Target


@dataclass
class Drift:
    """One way in which the disk differs from the log."""

    change: str  # added, edited, moved, removed, or interrupted for a move that a crash left open
    type: str
    slug: str
    path: str
    digest: str | None = None
    source: str | None = None  # where a moved file was
    effect: str | None = None  # on the target: created, edited, archived, restored or deleted

    @property
    def file(self) -> File:
        return File(self.path, self.type, self.slug, self.digest)


def _drift(change: str, file: File, source: str | None = None) -> Drift:
    return Drift(change, file.type, file.slug, file.path, file.digest, source)


def status(found: list[File]) -> str | None:
    if not found:
        return None
    return "archived" if all(file.archived for file in found) else "active"


def between(recorded: list[File], observed: list[File]) -> Iterator[Drift]:
    changed = {file.target for file in set(recorded) ^ set(observed)}
    sides: dict[Target, tuple[list[File], list[File]]] = {t: ([], []) for t in sorted(changed)}
    for side, found in enumerate((recorded, observed)):
        for file in found if changed else ():
            if file.target in changed:
                sides[file.target][side].append(file)
    for before, after in sides.values():
        yield from _of_one_target(sorted(before), sorted(after))


def _of_one_target(before: list[File], after: list[File]) -> list[Drift]:
    known, present = {file.path: file for file in before}, {file.path for file in after}
    gone = [file for file in before if file.path not in present]
    found = []
    for file in after:
        if file.path in known:
            if known[file.path].digest is None:  # adopted history only presumed it
                found.append(_drift("added", file))
            elif known[file.path] != file:
                found.append(_drift("edited", file))
        elif source := next((old for old in gone if old.digest == file.digest), None):
            gone.remove(source)
            found.append(_drift("moved", file, source.path))
        else:
            found.append(_drift("added", file))
    found += [_drift("removed", file) for file in gone]
    # The effect goes on the drift that tells it best, which is recorded last.
    found.sort(key=lambda it: (it.change != "removed", not it.file.archived))
    found[-1].effect = _effect(before, after, found[-1])
    return found


def _effect(before: list[File], after: list[File], telling: Drift) -> str | None:
    was, now = status(before), status(after)
    if was == now:
        return "edited" if telling.change == "edited" and not telling.file.archived else None
    if now == "active":
        return "restored" if telling.file.digest in {file.digest for file in before} else "created"
    return now or "deleted"


def effect_on_learning(drift: Drift, learning_status: str | None) -> str | None:
    """A learning needs no file, so only a file's arrival can archive or restore it."""
    if learning_status is None or drift.change not in ("added", "moved"):
        return None
    if learning_status == "archived":
        return "restored" if drift.effect in ("created", "restored") else None
    return "archived" if drift.effect == "archived" else None
