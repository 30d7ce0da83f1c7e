"""Looks targets up, and explains when one is not there."""

import os
from collections.abc import Sequence
from contextlib import suppress
from sqlite3 import Connection

from aioson.errors import AiosonError, InvalidInput, NotFound, Refused
from aioson.memory.core.core import Core
from aioson.projections import evolution, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text.brains import Node, nodes
from aioson.text.targets import (
    FOLDERS,
    Target,
    can_have_file,
    is_archived,
    nfc,
    parse_target,
    slug_of,
    split_path,
    target_at,
    target_of_path,
)
from aioson.workspace.tree import Tree


def known_learning(db: Connection, id: str) -> LearningRow | None:
    """By any name that we print for it, its rule's included."""
    slug = slug_of("learning", id)
    if found := learning_queries.by_id(db, slug):
        return found
    if slug.startswith("rule:") or target_of_path(id):
        return learning_queries.by_rule(db, Target("rule", slug_of("rule", id)).path)
    return learning_queries.by_id(db, f"learning:{slug}")  # an id may itself start so


def resolve(db: Connection, tree: Tree, typed: str, types: tuple[str, ...]) -> list[Target]:
    """What a name can mean: one target if it has a type or is a path, else all of that slug."""
    try:
        meant = [parse_target(typed, types)]
    except InvalidInput as error:
        if error.reason not in ("invalid_target", "invalid_kind"):
            raise
        named = (Target(type, slug_of(type, typed)) for type in types)
        if not (meant := [it for it in named if _exists(db, tree, it)]):
            if ":" in typed:
                raise
            message = f"{typed!r} was not found; write <{'|'.join(types)}>:<slug>, as in rule:auth"
            raise InvalidInput(error.reason, message + nearest(db, tree, typed, types)) from None
    return [_current(db, it) for it in meant]


def _exists(db: Connection, tree: Tree, target: Target) -> bool:
    if evolution.last_row(db, *target) or (target.type in FOLDERS and tree.files_like(target)):
        return True
    return target.type == "brain" and target.slug in brain_nodes(tree)


def _current(db: Connection, target: Target) -> Target:
    learning = known_learning(db, target.slug) if target.type == "learning" else None
    return target._replace(slug=learning.id) if learning else target


def nearest(db: Connection, tree: Tree, slug: str, types: tuple[str, ...]) -> str:
    from difflib import get_close_matches

    names = {
        split_path(type, path)[1]: type
        for type in types
        if type in FOLDERS
        for path in tree.files(type)
    }
    if "learning" in types:
        names = dict.fromkeys(learning_queries.ids_around(db, slug), "learning") | names
    close = get_close_matches(slug, names.keys() - {slug}, n=1, cutoff=0.75)
    return f". Did you mean {names[close[0]]}:{close[0]}?" if close else ""


def learning(db: Connection, id: str) -> LearningRow:
    if not (found := known_learning(db, id)):
        slug = slug_of("learning", id)
        raise NotFound(
            "target_not_found",
            f"learning:{slug} was not found; `aioson learning:list` shows the ids",
        )
    return found


def refuse_archived(row: LearningRow) -> None:
    if row.status == "archived":
        raise Refused("learning_archived", f"learning:{row.id} is archived; restore it first")


def brain_nodes(tree: Tree) -> dict[str, tuple[str, Node]]:
    """Each node with its brain's slug, under both of its names: `node` and `brain/node`."""
    found = {}
    for path in reversed(tree.files("brain")):  # so that an active brain wins over a copy
        slug = nfc(split_path("brain", path)[1])
        with suppress(OSError):
            for node in nodes(tree.read(path).text):
                found[node.id] = found[f"{slug}/{node.id}"] = (slug, node)
    return found


def not_found(db: Connection, tree: Tree, target: Target, message: str) -> AiosonError:
    if target.type == "brain" and (held := brain_nodes(tree).get(target.slug)):
        return Refused(
            "target_is_node",
            f"{target} is a node inside brain:{held[0]}, and only a whole brain can be moved; "
            "to drop the node, edit that brain",
        )
    if not can_have_file(target):
        return NotFound(
            "target_not_found", f"{target} was not found: no {target.type} has such a name"
        )
    if tree.is_plain_file(target.path):
        tree.read(target.path)  # it cannot be read, and this says why
    return NotFound("target_not_found", message + nearest(db, tree, target.slug, (target.type,)))


def is_rule_archived(db: Connection, tree: Tree, path: str | None) -> bool:
    """For a learning's `promoted_to`: the lesson is out for as long as its rule is."""
    rule = target_at(path or "")
    if not rule or os.path.lexists(f"{tree.root}/{rule.path}"):
        return False
    return evolution.was_archived(db, *rule) or any(map(is_archived, tree.files_like(rule)))


def lesson(db: Connection, tree: Tree, typed: str) -> LearningRow | Target:
    """A learning, or a rule in force. A bare name is a learning's before it is a rule's."""
    is_rule = typed.strip().lower().startswith("rule:") or target_of_path(typed)
    if not is_rule and (found := known_learning(db, typed)):
        return found
    rule = Target("rule", slug_of("rule", typed))
    if can_have_file(rule) and os.path.isfile(f"{tree.root}/{rule.path}"):
        return rule
    if found := known_learning(db, typed):
        return found
    hint = nearest(db, tree, rule.slug, ("rule", "learning"))
    raise NotFound("target_not_found", f"no learning or rule in force is named {typed!r}{hint}")


def require_lesson(core: Core, typed: str) -> None:
    """So that an unknown name is refused before a store is created."""
    with core.read(as_writer=True) as db:
        lesson(db, Tree(core.project.root), typed)


def learnings(db: Connection, names: str | Sequence[str]) -> list[LearningRow]:
    """Each once. A name that is no id may be several, with commas between them."""
    found = (
        learning(db, id)
        for name in ([names] if isinstance(names, str) else names)
        for id in ([name] if known_learning(db, name) else name.split(","))
    )
    return list(dict.fromkeys(found))
