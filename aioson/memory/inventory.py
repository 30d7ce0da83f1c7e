"""Records what was found on the disk."""

from base64 import b64encode
from collections.abc import Iterable, Iterator

from aioson.events import names
from aioson.events.event import PROJECT, Data
from aioson.memory import drift
from aioson.memory.drift import Difference
from aioson.memory.survey import Survey, Surveyor
from aioson.memory.unit import AUTO, Unit
from aioson.projections import evolution, files, learning_queries
from aioson.text.jsonl import syntax_error
from aioson.text.secrets import MASK, mask
from aioson.workspace.commits import last_commits
from aioson.workspace.targets import KINDS, File, Target
from aioson.workspace.tree import Content, Tree

_EVENT_TYPES = {
    "added": names.FILE_ADDED,
    "edited": names.FILE_EDITED,
    "moved": names.FILE_MOVED,
    "removed": names.FILE_REMOVED,
}
CHANGES = {type: change for change, type in _EVENT_TYPES.items()}


def version(type: str, content: Content) -> Data:
    """What an event says of a file's content."""
    data: Data = {"digest": content.digest, "size": content.size}
    if content.data is None:
        return data
    try:
        data["content"] = content.data.decode()
    except UnicodeDecodeError:
        data["content_base64"] = b64encode(content.data).decode()
    if type == "learning" and "content" in data:  # it is a title and evidence, like any other
        data["content"] = mask(data["content"])
    if type == "rule":
        from aioson.workspace.rules import titles_of

        data["titles"] = titles_of(content.text)
    return data


def record_target(unit: Unit, target: Target) -> None:
    record(unit, Surveyor(unit.db, unit.project).target(target))


def record_kinds(unit: Unit, kinds: Iterable[str], *, thorough: bool = False) -> list[Difference]:
    return record(unit, Surveyor(unit.db, unit.project).everything(kinds, thorough=thorough))


def take_inventory(unit: Unit, *, always_note: bool = True) -> None:
    """Compare every file of this tree with the log."""
    project, scans = unit.project, files.scans(unit.db)
    if scans and project.tree not in scans:
        unit.append(names.TREE_JOINED, PROJECT, {"basis": next(iter(scans)), **unit.place})
    found = record_kinds(unit, KINDS, thorough=True)
    for tree in scans:
        if tree != files.MAIN and project.checkout and not project.checkout.has_worktree(tree):
            unit.append(names.TREE_REMOVED, PROJECT, {"worktree": tree})
            _return_to_main(unit, tree)
    if found or always_note:
        unit.append(names.TREE_SCANNED, PROJECT, unit.place)


def _return_to_main(unit: Unit, tree: str) -> None:
    """What a removed worktree did last to a target no longer holds, unless it was merged."""
    if files.MAIN not in files.scans(unit.db):
        return
    for type, slug, what in evolution.last_changed_in(unit.db, tree):
        in_main = list(map(File._make, files.recorded(unit.db, files.MAIN, type, slug)))
        if (status := drift.status(in_main) or "deleted") != evolution.status_after(what):
            data = {"effect": "restored" if status == "active" else status, **AUTO}
            data["reason"] = f"the worktree {tree} was removed; this is what the main tree has"
            unit.append(names.STATUS_REVERTED, Target(type, slug), data)


def record(unit: Unit, survey: Survey) -> list[Difference]:
    found = [it for it in drift.differences(*survey) if it.file.target not in unit.unsettled]
    if not found:
        return []
    commits = last_commits(unit.project, [difference.file.path for difference in found])
    # What a branch lacks or adds says nothing of a target until it reaches the main tree.
    is_side_tree = unit.project.tree != files.MAIN and files.MAIN in files.scans(unit.db)
    for difference in found:
        is_quiet = is_side_tree and evolution.last_row(unit.db, *difference.file.target) is not None
        _record_one(unit, difference, commits.get(difference.file.path, {}), is_quiet=is_quiet)
    return found


def _caveats(file: File, content: Content, stored: Data) -> Iterator[str]:
    if stored.get("content", "").count(MASK) > content.text.count(MASK):
        yield f"masked a secret in {file.path}; the file itself still holds it"
    if file.archived:
        return
    if content.data is None:
        yield f"{file.path} is over the limit of 4 MB, so it is not searchable"
    elif file.type == "brain" and (error := syntax_error(content.text)):
        yield f"{file.path} {error}, so it is not searchable"


def _record_one(unit: Unit, difference: Difference, commit: Data, *, is_quiet: bool) -> None:
    change, file, before, effect = difference
    data: Data = {"path": file.path, **AUTO, **commit, **unit.place}
    content = None
    if change in ("added", "edited"):
        try:
            content = Tree(unit.project.root).read(file.path)
        except FileNotFoundError:  # gone again already; the next look sees what is left
            return
        data |= version(file.type, content)
        unit.notices += _caveats(file, content, data)
    else:
        data |= {"digest": file.digest, "source": before and before.path}
    if file.type == "learning":
        learning = learning_queries.by_id(unit.db, file.slug)
        is_own = learning is not None and learning.id == file.slug
        effect = drift.effect_on_learning(
            difference, learning.status if learning and is_own else None
        )
        if content and not is_quiet:
            from aioson.memory.snapshots import take_in

            take_in(unit, difference, content)
    if effect and not is_quiet:
        data |= {"effect": effect, "reason": f"found {change} on the disk"}
    unit.append(_EVENT_TYPES[change], file.target, data)
