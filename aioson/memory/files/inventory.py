"""Records what was found on the disk."""

from base64 import b64encode
from collections.abc import Iterable, Iterator

from aioson.events import catalog
from aioson.events.event import PROJECT
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.files import drift
from aioson.memory.files.drift import Drift
from aioson.memory.files.survey import Survey, Surveyor
from aioson.projections import evolution, files, learning_queries
from aioson.text import problems
from aioson.text.secrets import MASK, mask
from aioson.text.targets import File, Target
from aioson.text.vocabulary import TARGET_TYPES
from aioson.workspace.commits import last_commits
from aioson.workspace.tree import Content, Tree

CHANGES: dict[str, str] = {
    catalog.FILE_ADDED: "added",
    catalog.FILE_EDITED: "edited",
    catalog.FILE_MOVED: "moved",
    catalog.FILE_REMOVED: "removed",
}


def version(type: str, content: Content) -> catalog.Content:
    """What an event says of a file's content."""
    data: catalog.Content = {"digest": content.digest, "size": content.size}
    if content.data is None:
        return data
    try:
        text = content.data.decode()
        data["content"] = mask(text) if type == "learning" else text  # like any title or evidence
    except UnicodeDecodeError:
        if type != "learning":  # or it would be stored with no masking
            data["content_base64"] = b64encode(content.data).decode()
    if type == "rule":
        from aioson.workspace.rules import titles_of

        data["titles"] = titles_of(content.text)
    return data


def record_types(unit: Unit, types: Iterable[str], *, thorough: bool = False) -> list[Drift]:
    return record(unit, Surveyor(unit.db, unit.project).everything(types, thorough=thorough))


def take_inventory(unit: Unit, *, always_note: bool = True) -> None:
    """Compare every file of this tree with the log."""
    project = unit.project
    if project.tree != files.MAIN and project.tree in files.scans(unit.db):
        _remove_if_gone(unit, project.tree)
    scans = files.scans(unit.db)
    if scans and project.tree not in scans:
        unit.append(catalog.TREE_JOINED, PROJECT, basis=next(iter(scans)), **unit.place)
    found = record_types(unit, TARGET_TYPES, thorough=True)
    for tree in sorted(scans.keys() - {files.MAIN, project.tree}):
        _remove_if_gone(unit, tree)
    if found or always_note or project.tree not in scans:
        unit.append(catalog.TREE_SCANNED, PROJECT, born=project.tree_born, **unit.place)


def _remove_if_gone(unit: Unit, tree: str) -> None:
    if checkout := unit.project.checkout:
        born = checkout.born(tree)
        if not born or not files.knows(unit.db, tree, born):
            unit.append(catalog.TREE_REMOVED, PROJECT, worktree=tree)
            _return_to_main(unit, tree)


def _return_to_main(unit: Unit, tree: str) -> None:
    """What a removed worktree did last to a target no longer holds, unless it was merged."""
    if files.MAIN not in files.scans(unit.db):
        return
    for type, slug, what in evolution.last_changed_in(unit.db, tree):
        status = drift.status(files.recorded(unit.db, files.MAIN, type, slug)) or "deleted"
        if status != evolution.status_after(what):
            reason = f"the worktree {tree} was removed; this is what the main tree has"
            unit.append(
                catalog.STATUS_REVERTED,
                Target(type, slug),
                **AUTO,
                effect="restored" if status == "active" else status,
                reason=reason,
            )


def record(unit: Unit, survey: Survey) -> list[Drift]:
    found = [it for it in drift.between(*survey) if it.file.target not in unit.unsettled]
    if not found:
        return []
    commits = last_commits(unit.project, [it.path for it in found])
    # What a branch lacks or adds says nothing of a target until it reaches the main tree.
    is_side_tree = unit.project.tree != files.MAIN and files.MAIN in files.scans(unit.db)
    for it in found:
        is_quiet = is_side_tree and evolution.last_row(unit.db, it.type, it.slug) is not None
        _record_one(unit, it, commits.get(it.path, {}), is_quiet=is_quiet)
    return found


def _caveats(file: File, content: Content, stored: catalog.Content) -> Iterator[str]:
    if stored.get("content", "").count(MASK) > content.text.count(MASK):
        yield f"masked a secret in {file.path}; the file itself still holds it"
    if file.archived:
        return
    if why := problems.in_file(content.data, is_json=file.type != "rule"):
        yield f"{file.path} {why}"


def _record_one(unit: Unit, found: Drift, commit: dict[str, str], *, is_quiet: bool) -> None:
    file, effect, content = found.file, found.effect, None
    if found.change in ("added", "edited"):
        try:
            content = Tree(unit.project.root).read(file.path)
        except FileNotFoundError:  # gone again already; the next look sees what is left
            return
    if file.type == "learning" and unit.is_shared:
        effect = None  # the team's learnings are a function of its events alone
    elif file.type == "learning":
        learning = learning_queries.by_id(unit.db, file.slug)
        status = learning.status if learning and learning.id == file.slug else None
        effect = drift.effect_on_learning(found, status)
        if content and not is_quiet and not problems.in_file(content.data):
            unit.wiring.take_in_snapshot(unit, file, content.text)
    effect = None if is_quiet else effect
    data: catalog.Found = {
        **AUTO,
        **unit.place,
        "path": file.path,
        "effect": effect,
        "reason": effect and f"found {found.change} on the disk",
        "commit": commit.get("commit"),
        "author": commit.get("author"),
        "committed": commit.get("committed"),
        "feature": None,
        "learning": None,
    }
    if content:
        stored = version(file.type, content)
        unit.notices += _caveats(file, content, stored)
        type = catalog.FILE_ADDED if found.change == "added" else catalog.FILE_EDITED
        unit.append(type, file.target, **data, **stored)
    elif found.source:
        unit.append(
            catalog.FILE_MOVED, file.target, **data, digest=file.digest, source=found.source
        )
    else:
        unit.append(catalog.FILE_REMOVED, file.target, **data, digest=file.digest)
