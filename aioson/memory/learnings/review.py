"""The queue as a person reads it, and the two answers that no other verb gives."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.event import PROJECT
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files import lookup
from aioson.memory.learnings import dispute, queue
from aioson.memory.learnings.curate import decision
from aioson.memory.learnings.queue import Entry
from aioson.memory.learnings.show import Objection, Sighting, objections, sightings
from aioson.projections import learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text import fields, frontmatter
from aioson.text.conflict import contradict
from aioson.text.escaping import shell_word
from aioson.text.secrets import mask
from aioson.text.targets import Target, target_at
from aioson.workspace.tree import Tree

_SIGHTINGS_SHOWN, _TEXT_SHOWN = 5, 1000


@dataclass
class Member:
    id: str
    title: str
    type: str
    sessions: int
    evidence: str | None
    seen: list[Sighting]
    conflicting: bool  # with the first member


@dataclass
class Question:
    """`text` is a rule's. `commands` has a shell command for each possible answer."""

    kind: str  # disputed, new_rule, group, waiting or stale_rule
    ids: list[str]
    why: str
    text: str | None
    learnings: list[Member]
    disputes: list[Objection]
    commands: dict[str, str]


@dataclass
class Review:
    items: list[Question]


@dataclass
class Answered:
    answer: str
    ids: list[str]


def review(core: Core, *, limit: int | None = None, without: Collection[str] = ()) -> Review:
    """What waits for a person, most useful first, but for the ids in `without`."""
    if limit is not None:
        fields.limit(limit)
    with core.read() as db:
        return Review(questions(db, core, limit, without))


def questions(
    db: Connection, core: Core, limit: int | None, without: Collection[str] = ()
) -> list[Question]:
    left = (it for it in queue.entries(db, core.project) if it.ids[0] not in without)
    return [_question(db, Tree(core.project.root), it) for it in islice(left, limit)]


def _question(db: Connection, tree: Tree, entry: Entry) -> Question:
    learnings, text = entry.learnings, None
    if entry.rule:
        text = ""
        learnings = tuple(filter(None, [learning_queries.by_rule(db, entry.rule.path)]))
        with suppress(OSError):
            text = _cut(mask(frontmatter.split(tree.read(entry.rule.path).text, ())[1].strip()))
    members = [_member(db, it, learnings[0]) for it in learnings]
    against = objections(db, dispute.objections(db, entry.rule or learnings[0]))
    commands = _commands(tree, entry)
    return Question(entry.kind, entry.ids, entry.why, text, members, against, commands)


def _member(db: Connection, learning: LearningRow, first: LearningRow) -> Member:
    evidence = learning_queries.evidence_of(db, learning.row, 0, _TEXT_SHOWN)
    return Member(
        learning.id,
        learning.title,
        learning.type,
        learning.sessions,
        evidence and _cut(evidence),
        sightings(db, learning.row, _SIGHTINGS_SHOWN),
        contradict(first.title, learning.title),
    )


def _cut(text: str) -> str:
    return text if len(text) <= _TEXT_SHOWN else f"{text[:_TEXT_SHOWN]}…"


def archive_reason(kind: str, why: str) -> str:
    return why if kind == "stale_rule" else "rejected in review"


def _commands(tree: Tree, entry: Entry) -> dict[str, str]:
    first, *others = ids = list(map(shell_word, entry.ids))
    reason = shell_word(archive_reason(entry.kind, entry.why))
    targets = [entry.rule] if entry.rule else [Target("learning", it) for it in entry.ids]
    archive = " && ".join(
        f"aioson memory:archive --id={shell_word(str(it))} --reason={reason}" for it in targets
    )
    keep, promote = f"aioson review --keep={first}", f"aioson learning:promote --id={first}"
    if entry.rule:
        edit = f"${{EDITOR:-vi}} {shell_word(f'{tree.root}/{entry.rule.path}')} && {keep}"
        return {"keep": keep, "edit": edit, "archive": archive}
    if not others:
        edit = f"aioson learning:edit --id={first} --title={shell_word(entry.learnings[0].title)}"
        return {"promote": promote, "edit": edit, "keep": keep, "archive": archive}
    merge = f"aioson learning:merge {' '.join(f'--id={it}' for it in others)} --into={first}"
    apart = f"aioson review {' '.join(f'--not-same={it}' for it in ids)}"
    commands = {"merge": merge, "promote": f"{merge} && {promote}", "not the same": apart}
    # A rule would outlive the archive of its learning.
    return commands if entry.learnings[0].promoted_to else commands | {"archive": archive}


def keep(core: Core, id: str, *, reason: str | None = None) -> Answered:
    """Leave a rule or a learning as it is, and settle its disputes. People only."""
    actors.require_human("review")
    act = decision(core, reason)
    lookup.require_lesson(core, id)
    with core.write() as unit:
        named = lookup.lesson(unit.db, Tree(core.project.root), id)
        sessions = None
        if isinstance(named, LearningRow) and (rule := target_at(named.promoted_to or "")):
            named = rule
        elif isinstance(named, LearningRow) and not dispute.objections(unit.db, named):
            sessions = named.sessions
        dispute.settle(unit, named, "keep", act, sessions)
    return Answered("keep", [named.id if isinstance(named, LearningRow) else str(named)])


def tell_apart(core: Core, ids: Sequence[str], *, reason: str | None = None) -> Answered:
    """Say that no two of these learnings are the same lesson. People only."""
    actors.require_human("review")
    act = decision(core, reason, ids)
    with core.write() as unit:
        if len(members := lookup.learnings(unit.db, ids)) < 2:
            raise fields.invalid("name two or more different learnings")
        unit.append(catalog.TOLD_APART, PROJECT, **act, members=[it.ref for it in members])
    return Answered("not the same", [it.id for it in members])
