"""Checks for whatever lies in our folders and is not read as its author meant."""

import glob
import os
from contextlib import suppress
from sqlite3 import Connection

from aioson.errors import InvalidInput
from aioson.events.event import Data
from aioson.memory.doctor.check import Check, check
from aioson.projections import intake
from aioson.text import frontmatter, problems
from aioson.text.escaping import shell_word
from aioson.text.targets import FOLDERS, File
from aioson.workspace import features
from aioson.workspace.project import STORE, Project
from aioson.workspace.tree import Tree


def files(db: Connection, project: Project, tree: Tree, found: list[File]) -> list[Check]:
    skipped = tree.skipped
    context = [
        f"{FOLDERS['learning']}/{name}"
        for pattern in ("project.context.md", "prd-*.md")
        for name in sorted(glob.glob(pattern, root_dir=project.join(FOLDERS["learning"])))
    ]
    for path in (*(file.path for file in found if not file.archived), *context):
        with suppress(OSError):
            content = tree.read(path)
            if why := problems.in_file(content.data, is_json=path.endswith(".json")):
                skipped[path] = why
            elif path.startswith(FOLDERS["rule"]) and frontmatter.is_unclosed(content.text):
                skipped[path] = "has frontmatter with no end, so its keys are not read; add `---`"
    try:
        features.decode(features.read(project.join(features.PATH)))
    except (InvalidInput, OSError) as error:
        skipped[features.PATH] = str(error).removeprefix(f"{features.PATH} ")
    if project.join(STORE) != project.store and os.path.isfile(project.join(STORE)):
        skipped[STORE] = (
            "is not used, since a worktree shares the main checkout's store; copy its folder out "
            "of the repository, and hand its lessons over with `learning:list --jsonl`"
        )
    waiting = _devlogs(db, project, skipped)
    items: list[Data] = [
        {"slug": path, "message": f"{path} {why}"}
        for raw, why in skipped.items()
        for path in [raw.encode(errors="replace").decode()]
    ]
    paths = " ".join(shell_word(project.join(item["slug"])) for item in items)
    return [
        check("aioson:skipped_files", items, "not read", f"ls -ld {paths}"),
        check("aioson:waiting_devlogs", waiting, "not yet searchable", "aioson devlog:process"),
    ]


def _devlogs(db: Connection, project: Project, skipped: dict[str, str]) -> list[Data]:
    if not any(os.path.isdir(project.join(it)) for it in ("aioson-logs", ".aioson/learnings")):
        return []
    from aioson.memory.learnings.devlogs import Failure, waiting
    from aioson.workspace import devlogs

    for path in devlogs.strays(project.root):
        skipped[path] = f"is not read; name it {devlogs.DEVLOGS}/devlog-<anything>.md"
    failed: list[Failure] = []
    is_adopted = bool(intake.adopted(db))
    found: list[Data] = [
        {"slug": it.path}
        for it in waiting(project, intake.devlogs(db), failed, lambda text: None)
        if it.lessons and it.digest and not (it.node_read_it and is_adopted)
    ]
    skipped.update({it.path: f"cannot be recorded: {it.message}" for it in failed})
    return found
