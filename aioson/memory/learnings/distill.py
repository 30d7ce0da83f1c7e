"""Repeated learnings become rules or wait for review, and similar ones are grouped."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from sqlite3 import Connection

from aioson.errors import OutOfTime
from aioson.events import catalog
from aioson.events.catalog import Act
from aioson.events.event import PROJECT
from aioson.memory.core.core import Core
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.files import intents, inventory
from aioson.memory.learnings import capture, devlogs, promote, queue, verdict
from aioson.memory.learnings.groups import Candidate, gather
from aioson.projections import disputes, evolution, features, learning_queries, reviews
from aioson.projections.learning_queries import LearningRow
from aioson.text.targets import Target
from aioson.text.titles import title_key
from aioson.workspace.config import Config, load_config

MAX_COMPARED_AT_CLOSE = 100
TOPIC, AGENT = "learning-loop", "feature-close"


@dataclass
class Distillation:
    promoted: list[str]
    for_review: list[str]
    linked: list[str]  # a rule stated these already
    merge_candidates: list[Candidate]
    groups: list[list[str]] = field(default_factory=list)  # that now wait for review
    waiting: int = 0  # items in the whole queue
    dry_run: bool = False

    @property
    def summary(self) -> str:
        return (
            f"distillation: {len(self.promoted)} promoted, {len(self.for_review)} for review, "
            f"{len(self.merge_candidates)} merge candidates"
        )


def distill(core: Core, *, dry_run: bool = False) -> Distillation:
    """Distil now, with no timeout, and compare every learning for near-duplicates."""
    with core.explained():
        config = load_config(core.project)
        if not core.project.exists:
            return Distillation([], [], [], [], dry_run=dry_run)
    with core.dry_run(dry_run) as core:
        with core.write() as unit:
            inventory.take_inventory(unit)
        return replace(run(core, config, None), dry_run=dry_run)


def run(core: Core, config: Config, feature: str | None) -> Distillation:
    """For the close of `feature` the work is bounded, in time and in what it compares."""
    result = Distillation([], [], [], [])
    with core.moving():
        check_time = _timer(config.timeout_ms) if feature else lambda: None
        devlogs.pick_up(core, check_time)
        with core.read() as db:
            ripe = learning_queries.at_threshold(db, config.auto_promote_threshold)
        for id in ripe:
            check_time()
            _distil_one(core, id, config.auto_promote_threshold, feature, result, check_time)
    with core.read() as db:
        groups = _compare(core, db, config, feature, result, check_time)
    with core.write() as unit:
        for members in groups:
            unit.append(catalog.GROUPED, PROJECT, **AUTO, members=[it.ref for it in members])
        unit.append(
            catalog.DISTILLED,
            f"feature:{feature or 'project'}",
            **AUTO,
            feature=feature,
            promoted=len(result.promoted),
            for_review=len(result.for_review),
            merge_candidates=len(result.merge_candidates),
        )
        if feature:
            unit.notify("info", TOPIC, result.summary, AGENT)
    with core.read() as db:
        result.waiting = sum(1 for _ in queue.entries(db, core.project))
    if core.is_dry:  # the queue lists only rules that are on the disk
        result.waiting += len(result.promoted)
    return result


def record_failure(unit: Unit, feature: str, reason: str) -> None:
    unit.append(
        catalog.DISTILLATION_FAILED, f"feature:{feature}", **AUTO, reason=reason, feature=feature
    )
    unit.notify("info", TOPIC, f"distillation failed: {reason}", AGENT)


def _timer(timeout_ms: int) -> Callable[[], None]:
    deadline = time.monotonic() + timeout_ms / 1000

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise OutOfTime(
                "timeout", f"timeout after {timeout_ms} ms; `aioson learning:distill` does the rest"
            )

    return check_time


def _compare(
    core: Core,
    db: Connection,
    config: Config,
    feature: str | None,
    result: Distillation,
    check_time: Callable[[], None],
) -> list[tuple[LearningRow, ...]]:
    """Names the merge candidates, and gives the groups that now wait for the first time."""
    after, limit = (features.compared_upto(db), MAX_COMPARED_AT_CLOSE) if feature else (0, -1)
    changed = learning_queries.changed_since(db, after, limit)

    def in_time() -> Iterator[int]:
        for row in core.progress(changed, "comparing", len(changed)):
            check_time()
            yield row

    partings = cache(partial(reviews.partings, db))
    found = gather(db, in_time(), lambda one, other: bool(partings(one) & partings(other)))
    result.merge_candidates = found.candidates
    threshold = config.auto_promote_threshold
    named = ([learning_queries.by_row(db, row) for row in group] for group in found.groups)
    ripe = [group for it in named if (group := queue.to_review(db, it, threshold))]
    known = set(map(frozenset, queue.groups(db, threshold))) if ripe else set()
    new = [group for group in ripe if frozenset(group) not in known]
    result.groups = [[it.id for it in group] for group in new]
    return new


def _distil_one(
    core: Core,
    id: str,
    threshold: int,
    feature: str | None,
    result: Distillation,
    check_time: Callable[[], None],
) -> None:
    with core.write() as unit:
        learning = learning_queries.by_id(unit.db, id)
        if not learning or learning.status not in ("active", "for_review"):
            return
        if capture.link_to_rule(unit, id, learning.title):
            result.linked.append(id)
            return
        if reviews.kept_as_note_upto(unit.db, learning.row) >= learning.sessions:
            return
        rule = promote.rule_for(unit.db, unit.project, learning)
        if flag := verdict.flag_for(_standing(unit, learning, rule, threshold)):
            if learning.status == "active" or not flag.provisional:
                unit.append(
                    catalog.LEARNING_FLAGGED,
                    Target("learning", id),
                    **AUTO,
                    feature=feature,
                    reason=flag.reason,
                    provisional=flag.provisional or None,
                )
            result.for_review += [id] * (learning.status == "active")
            return
        act: Act = {**AUTO, "feature": feature, "reason": f"seen in {learning.sessions} sessions"}
        change = promote.rule_change(unit.db, learning, rule, act)
        check_time()
        intent = intents.intend(unit, change)
    intents.carry_out(core, intent, change)
    result.promoted.append(id)


def _standing(unit: Unit, learning: LearningRow, rule: Target, threshold: int) -> verdict.Standing:
    db = unit.db
    twin = learning_queries.by_title(db, title_key(learning.title), archived=True)
    obstacle = promote.obstacle(db, unit.project, rule)
    return verdict.Standing(
        learning.type,
        learning_queries.evidence_of(db, learning.row) or "",
        is_disputed=bool(disputes.of_learning(db, learning.row)),
        was_archived=bool(twin and twin.status == "archived") or evolution.was_archived(db, *rule),
        obstacle=obstacle.message if obstacle else None,
        lacks_voices=learning_queries.count_distinct(db, "voice", [learning.row], threshold)
        < threshold,
    )
