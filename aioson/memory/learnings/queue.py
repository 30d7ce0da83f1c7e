"""What waits for a person, most useful first: what is in force and in doubt, then the rest."""

import os
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from aioson.memory.learnings.staleness import stale_rules
from aioson.projections import disputes, learning_queries, reviews
from aioson.projections.learning_queries import LearningRow
from aioson.text.targets import Target, target_at
from aioson.workspace.config import config_or_defaults, is_micro
from aioson.workspace.project import Project


class Entry(NamedTuple):
    kind: str
    why: str
    learnings: tuple[LearningRow, ...] = ()
    rule: Target | None = None

    @property
    def ids(self) -> list[str]:
        return [str(self.rule)] if self.rule else [it.id for it in self.learnings]


def entries(db: Connection, project: Project) -> Iterator[Entry]:
    """Lazily. Each learning or rule is in one entry: its next question comes after the answer."""
    asked: set[str] = set()
    for entry in _entries(db, project):
        if asked.isdisjoint(entry.ids) and (not entry.rule or _is_in_force(project, entry.rule)):
            asked.update(entry.ids)
            yield entry


def _is_in_force(project: Project, rule: Target) -> bool:
    return os.path.isfile(project.join(rule.path))


def _entries(db: Connection, project: Project) -> Iterator[Entry]:
    config = config_or_defaults(project)
    yield from sorted(_disputed(db), key=lambda it: not it.rule)
    for slug in reviews.unseen_rules(db):
        why = "a close made it a rule, and no person has seen it"
        yield Entry("new_rule", why, rule=Target("rule", slug))
    for group in groups(db, config.auto_promote_threshold):
        yield Entry("group", "they seem one lesson, and together reach the threshold", group)
    for learning in learning_queries.waiting(db):
        yield Entry("waiting", learning.flag or "it was marked for review", (learning,))
    if not is_micro(project):
        for stale in stale_rules(db, project, config.staleness_window_features_min):
            yield Entry("stale_rule", stale.why, rule=Target("rule", stale.slug))


def _disputed(db: Connection) -> Iterator[Entry]:
    for target in disputes.targets(db):
        rule: Target | None = Target("rule", target.removeprefix("rule:"))
        if not target.startswith("rule:"):
            learning = learning_queries.by_founder(db, target)
            if not learning or not disputes.of_learning(db, learning.row):
                continue
            rule = target_at(learning.promoted_to or "")
            if not rule and learning.status != "archived":
                yield Entry("disputed", "it is left out of recall until you decide", (learning,))
        if rule:
            yield Entry("disputed", "it stays in force until you decide", rule=rule)


def groups(db: Connection, threshold: int) -> Iterator[tuple[LearningRow, ...]]:
    """Newest first. A group supersedes the older ones that had any of its members."""
    taken: set[int] = set()
    for founders in reviews.groups(db):
        found = (learning_queries.by_founder(db, it) for it in founders)
        if (group := to_review(db, found, threshold)) and taken.isdisjoint(it.row for it in group):
            taken.update(it.row for it in group)
            yield group


def to_review(
    db: Connection, members: Iterable[LearningRow | None], threshold: int
) -> tuple[LearningRow, ...]:
    """What is left to ask of a group, with the member that should stay first; or nothing."""
    group: list[LearningRow] = []
    partings: set[int] = set()
    for member in sorted(set(filter(None, members)), key=_precedence):
        is_out = member.status == "archived" or disputes.of_learning(db, member.row)
        if not is_out and partings.isdisjoint(own := reviews.partings(db, member.row)):
            group.append(member)
            partings |= own
    sessions = learning_queries.count_distinct(db, "session", [it.row for it in group], threshold)
    is_open = len(group) > 1 and any(it.status != "promoted" for it in group)
    return tuple(group) if is_open and sessions >= threshold else ()


def _precedence(learning: LearningRow) -> tuple[bool, int, str, str]:
    return learning.status != "promoted", -learning.sessions, learning.created_at, learning.founder
