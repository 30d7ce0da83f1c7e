"""The text of a target, as an agent gets it."""

from sqlite3 import Connection

from aioson.errors import AiosonError, NotFound, Refused
from aioson.memory.context.layout import EVIDENCE_SHOWN, Page, objection_lines
from aioson.memory.context.load import load
from aioson.memory.context.offers import note
from aioson.memory.context.recall import Listener, record
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files import lookup
from aioson.projections import disputes, learning_queries
from aioson.text import fields
from aioson.text.targets import Target, is_archived
from aioson.text.vocabulary import TARGET_TYPES
from aioson.workspace.tree import Tree


def read_target(core: Core, target: str) -> str | None:
    """The text of an active rule, brain, node of a brain or learning; None if there is none."""
    try:
        return read(core, target)[1]
    except (NotFound, Refused):
        return None


def read(core: Core, typed: str) -> tuple[Target, str]:
    """A bare slug that is both a rule and the learning behind it means the rule."""
    tree = Tree(core.project.root)
    with core.read(as_writer=True) as db:
        meant = lookup.resolve(db, tree, typed, TARGET_TYPES)
        for target in meant:
            if (text := _text(db, tree, target)) is not None:
                if objections := disputes.of_target(db, target):
                    text = objection_lines(target.type, objections[-1].reason) + text
                return target, text
        raise _absence(db, tree, meant[0])


def record_given(
    core: Core,
    target: Target,
    text: str,
    agent: str,
    *,
    feature: str | None = None,
    session_id: str | None = None,
    subagent: str | None = None,
    is_start: bool = True,
) -> None:
    """A rule or brain is a load, once for all its pages; a learning's text is a delivery."""
    if target.type != "learning":
        if is_start:
            load(
                core, str(target), agent, feature=feature, session_id=session_id, subagent=subagent
            )
        return
    listener = Listener(fields.agent(agent), actors.session(session_id), fields.session(subagent))
    with core.write(durable=False) as unit:
        row = lookup.learning(unit.db, target.slug)
        evidence = learning_queries.evidence_of(unit.db, row.row, 0, EVIDENCE_SHOWN) or ""
        record(unit, listener, "load", Page(text, [note(row, evidence, "it was asked for")], 0), [])


def _text(db: Connection, tree: Tree, target: Target) -> str | None:
    if target.type == "learning":
        row = learning_queries.by_id(db, target.slug)
        if (
            not row
            or row.status == "archived"
            or lookup.is_rule_archived(db, tree, row.promoted_to)
        ):
            return None
        return f"{row.title}\n\n{learning_queries.evidence_of(db, row.row) or ''}".rstrip()
    for path in tree.files_like(target):
        if not is_archived(path):
            return tree.text(path)
    held = lookup.brain_nodes(tree).get(target.slug) if target.type == "brain" else None
    if held and tree.is_plain_file(path := Target("brain", held[0]).path):
        tree.text(path)  # it says why, if the brain cannot be trusted
        return f"{held[1].title}\n\n{held[1].text}"
    return None


def _absence(db: Connection, tree: Tree, target: Target) -> AiosonError:
    is_node = target.type == "brain" and target.slug in lookup.brain_nodes(tree)
    is_learning = target.type == "learning" and learning_queries.by_id(db, target.slug)
    if is_node or is_learning or tree.files_like(target):
        message = f"{target} is archived, and no longer applies"
        return Refused(
            "target_archived", message + lookup.nearest(db, tree, target.slug, (target.type,))
        )
    return lookup.not_found(db, tree, target, f"{target} was not found")
