"""Checks on what the project holds, and on what agents ask of it."""

import os
from functools import cache
from sqlite3 import Connection

from aioson.errors import InvalidInput
from aioson.events.event import Data
from aioson.memory.context import meaning
from aioson.memory.doctor.check import Check, check, failure
from aioson.memory.doctor.loop import Totals
from aioson.memory.files.reconcile import find_drift
from aioson.memory.files.survey import Survey
from aioson.projections import evolution, learning_queries, searches
from aioson.projections.search_index import Scope
from aioson.text.escaping import shell_word
from aioson.text.targets import File
from aioson.workspace import brain_index, config
from aioson.workspace.project import Project
from aioson.workspace.tree import Tree

MISSES = 3


def drift(db: Connection, project: Project, survey: Survey) -> Check:
    items = [vars(it) for it in find_drift(db, project, survey)]
    return check("aioson:drift", items, "the tree differs from the log", "aioson memory:reconcile")


def settings(project: Project) -> tuple[config.Config, Check]:
    """A broken config counts as the defaults."""
    loaded = config.Config()
    items: list[Data] = []
    try:
        loaded = config.load_config(project)
    except InvalidInput as error:
        items = failure(config.PATH, error)
    for key, meant in config.misspelt_keys(project).items():
        items.append({"slug": config.PATH, "message": f"`{key}` is ignored; write `{meant}`"})
    return loaded, check("aioson:config", items, "", _show_json(project, config.PATH))


def _show_json(project: Project, path: str) -> str:
    return f"python3 -m json.tool {shell_word(project.join(path))}"


def index_of_brains(project: Project, found: list[File]) -> Check:
    try:
        index = brain_index.load(project)
        listed = set(filter(None, index.paths())) if index else set()
        active = {
            it.target.path for it in found if it.type == "brain" and not it.archived and index
        }
        items: list[Data] = [
            {
                "slug": path.removeprefix(".aioson/brains/").removesuffix(".brain.json"),
                "message": f"{path} is {problem}",
            }
            for paths, problem in (
                (listed - active, "archived or gone; take it out of the index"),
                (active - listed, "not in the index, so agents will not find it"),
            )
            for path in sorted(paths)
        ]
    except InvalidInput as error:
        items = failure(brain_index.PATH, error)
    return check("aioson:brain_index", items, "", _show_json(project, brain_index.PATH))


def unknown_loads(db: Connection, tree: Tree, found: list[File], totals: Totals) -> Check:
    # A target with any history existed once, so its loads were right when they were made.
    unknown = [
        it
        for it in sorted(totals.keys() - {file.target for file in found})
        if not evolution.last_row(db, *it)
    ]
    if any(type == "brain" for type, _ in unknown):
        from aioson.memory.files.lookup import brain_nodes

        nodes = brain_nodes(tree)
        unknown = [(type, slug) for type, slug in unknown if type != "brain" or slug not in nodes]
    items: list[Data] = [
        {"slug": slug, "type": type, "loads": totals[type, slug].times} for type, slug in unknown
    ]
    subject = shell_word(":".join(unknown[0])) if unknown else ""
    return check(
        "aioson:unknown_loads",
        items,
        "loaded, but there is no such file",
        f"aioson events:log --subject={subject}",
    )


def recall(project: Project) -> Check:
    """It never fails: recall by words is a sound choice."""
    return Check("aioson:recall", True, "warning", [], meaning.status(project)[1], None)


def anchors(db: Connection, project: Project) -> Check:
    exists = cache(lambda path: os.path.lexists(project.join(path)))
    items: list[Data] = [
        {"slug": id, "path": path, "message": f"{path} ({id})"}
        for path, id in learning_queries.known_anchors(db)
        if not exists(path)
    ]
    hint = f"aioson learning:show --id={shell_word(items[0]['slug'])}" if items else ""
    return check(
        "aioson:anchors", items, "anchors are gone (`learning:edit --file` sets new ones)", hint
    )


def missed_searches(db: Connection, project: Project) -> Check:
    items: list[Data] = []
    for query, surface, misses in searches.missed(db, MISSES, 20):
        from aioson.memory.context.search import find

        if not any(find(db, Tree(project.root), query, Scope(project.tree, surface, False), 1)):
            items.append({"slug": query, "surface": surface, "misses": misses})
    first = shell_word(items[0]["slug"]) if items else ""
    hint = f"aioson memory:search --surface=all --include-archived --query={first}"
    return check("aioson:missed_searches", items, "searches that keep finding nothing", hint)
