"""Repeated learnings become rules or wait for review, and near-duplicates are named."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from aioson.errors import AiosonError
from aioson.events import names
from aioson.memory import capture, devlog_capture, intents, inventory, promotion
from aioson.memory.near_duplicates import Candidate, Finder
from aioson.memory.session import Session
from aioson.memory.unit import AUTO, Unit
from aioson.projections import evolution, features, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text.titles import title_key
from aioson.workspace.config import Config, load_config
from aioson.workspace.targets import Target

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


def distill(session: Session, *, dry_run: bool = False) -> Distillation:
    """Distil now, with no timeout, and compare every learning for near-duplicates."""
    with session.explained():
        config = load_config(session.project)
        if not session.project.exists:
            return Distillation([], [], [], [], dry_run)
    with session.unless_dry(dry_run) as acting:
        with acting.write() as unit:
            inventory.take_inventory(unit)
        return replace(run(acting, config, None), dry_run=dry_run)


def run(session: Session, config: Config, feature: str | None) -> Distillation:
    """For the close of `feature` the work is bounded, in time and in what it compares."""
    result = Distillation([], [], [], [])
    with session.moving():
        check_time = _timer(config.timeout_ms) if feature else lambda: None
        devlog_capture.pick_up(session, check_time)
        with session.read() as db:
            ripe = learning_queries.at_threshold(db, config.auto_promote_threshold)
        for id in ripe:
            check_time()
            _distil_one(session, id, feature, result, check_time)
    with session.read() as db:
        after, limit = (features.compared_upto(db), MAX_COMPARED_AT_CLOSE) if feature else (0, -1)
        changed, finder = learning_queries.titles_changed(db, after, limit), Finder(db)
        for learning in session.progress(changed, "comparing", len(changed)):
            check_time()
            result.merge_candidates.extend(finder.candidates(*learning))
    with session.write() as unit:
        counts = {
            key: len(getattr(result, key)) for key in ("promoted", "for_review", "merge_candidates")
        }
        unit.append(
            names.DISTILLED,
            f"feature:{feature or 'project'}",
            {**counts, "feature": feature, **AUTO},
        )
        if feature:
            unit.notify("info", TOPIC, result.summary, AGENT)
    return result


def record_failure(unit: Unit, feature: str, reason: str) -> None:
    data = {"reason": reason, "feature": feature, **AUTO}
    unit.append(names.DISTILLATION_FAILED, f"feature:{feature}", data)
    unit.notify("info", TOPIC, f"distillation failed: {reason}", AGENT)


def _timer(timeout_ms: int) -> Callable[[], None]:
    deadline = time.monotonic() + timeout_ms / 1000

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise AiosonError(
                "timeout", f"timeout after {timeout_ms} ms; `aioson learning:distill` does the rest"
            )

    return check_time


def _distil_one(
    session: Session,
    id: str,
    feature: str | None,
    result: Distillation,
    check_time: Callable[[], None],
) -> None:
    with session.write() as unit:
        learning = learning_queries.by_id(unit.db, id)
        if not learning or learning.status != "active":
            return
        if capture.link_to_rule(unit, id, learning.title):
            result.linked.append(id)
            return
        act = {"feature": feature, **AUTO}
        if reason := _needs_review(unit, learning):
            unit.append(names.LEARNING_FLAGGED, Target("learning", id), {"reason": reason, **act})
            result.for_review.append(id)
            return
        act["reason"] = f"seen in {learning.sessions} sessions"
        change = promotion.rule_change(learning, Target("rule", id), act)
        check_time()
        intent = intents.intend(unit, change)
    intents.carry_out(session, intent, change.content)
    result.promoted.append(id)


def _needs_review(unit: Unit, learning: LearningRow) -> str | None:
    twin = learning_queries.by_title(unit.db, title_key(learning.title), archived=True)
    obstacle = promotion.obstacle(unit.db, unit.project, Target("rule", learning.id))
    return reason_for_review(
        learning.type,
        was_archived=(twin is not None and twin.status == "archived")
        or evolution.was_archived(unit.db, "rule", learning.id),
        obstacle=obstacle.message if obstacle else None,
    )
