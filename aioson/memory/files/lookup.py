"""Looks targets up, and explains when one is not there."""

from contextlib import suppress
from sqlite3 import Connection

from aioson.errors import AiosonError, NotFound, Refused
from aioson.projections import learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields
from aioson.text.brains import Node, nodes
from aioson.text.targets import Target, can_have_file, nfc, split_path
from aioson.workspace.tree import Tree


def learning(db: Connection, id: str) -> LearningRow:
    slug = fields.slug(id)
    found = learning_queries.by_id(db, slug) or learning_queries.by_id(
        db, slug.removeprefix("learning:")
    )
    if not found:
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


def not_found(tree: Tree, target: Target, message: str) -> AiosonError:
    from difflib import get_close_matches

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
    slugs = {split_path(target.type, path)[1] for path in tree.files(target.type)}
    for close in get_close_matches(target.slug, slugs - {target.slug}, n=1, cutoff=0.75):
        message += f". Did you mean {target.type}:{close}?"
    return NotFound("target_not_found", message)
