"""Repeated learnings become rules or wait for review, and near-duplicates are named."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from aioson.errors import OutOfTime
from aioson.events import catalog
from aioson.events.catalog import Act
from aioson.memory.core.core import Core
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.files import intents, inventory
from aioson.memory.learnings import capture, devlogs, promote
from aioson.memory.learnings.similar import Candidate, Finder
from aioson.projections import evolution, features, learning_queries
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
    dry_run: bool = False

    @property
    def summary(self) -> str:
        return (
            f"distillation: {len(self.promoted)} promoted, {len(self.for_review)} for review, "
            f"{len(self.merge_candidates)} merge candidates"
        )


def reason_for_review(type: str, *, was_archived: bool, obstacle: str | None) -> str | None:
    """Why a learning at the threshold needs a person; None if it becomes a rule."""
    if type not in ("process", "quality"):
        return f"a {type} learning becomes a rule only if a person promotes it"
    if was_archived:
        return "a rule with its name or a learning with its title was archived"
    return obstacle


def distill(core: Core, *, dry_run: bool = False) -> Distillation:
    """Distil now, with no timeout, and compare every learning for near-duplicates."""
    with core.explained():
        config = load_config(core.project)
        if not core.project.exists:
            return Distillation([], [], [], [], dry_run)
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
            _distil_one(core, id, feature, result, check_time)
    with core.read() as db:
        after, limit = (features.compared_upto(db), MAX_COMPARED_AT_CLOSE) if feature else (0, -1)
        changed, finder = learning_queries.titles_changed(db, after, limit), Finder(db)
        for learning in core.progress(changed, "comparing", len(changed)):
            check_time()
            result.merge_candidates.extend(finder.candidates(*learning))
    with core.write() as unit:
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


def _distil_one(
    core: Core,
    id: str,
    feature: str | None,
    result: Distillation,
    check_time: Callable[[], None],
) -> None:
    with core.write() as unit:
        learning = learning_queries.by_id(unit.db, id)
        if not learning or learning.status != "active":
            return
        if capture.link_to_rule(unit, id, learning.title):
            result.linked.append(id)
            return
        rule = promote.rule_for(unit.db, unit.project, learning)
        if reason := _needs_review(unit, learning, rule):
            unit.append(
                catalog.LEARNING_FLAGGED,
                Target("learning", id),
                **AUTO,
                feature=feature,
                reason=reason,
            )
            result.for_review.append(id)
            return
        act: Act = {**AUTO, "feature": feature, "reason": f"seen in {learning.sessions} sessions"}
        change = promote.rule_change(unit.db, learning, rule, act)
        check_time()
        intent = intents.intend(unit, change)
    intents.carry_out(core, intent, change)
    result.promoted.append(id)


def _needs_review(unit: Unit, learning: LearningRow, rule: Target) -> str | None:
    twin = learning_queries.by_title(unit.db, title_key(learning.title), archived=True)
    obstacle = promote.obstacle(unit.db, unit.project, rule)
    return reason_for_review(
        learning.type,
        was_archived=(twin is not None and twin.status == "archived")
        or evolution.was_archived(unit.db, *rule),
        obstacle=obstacle.message if obstacle else None,
    )
