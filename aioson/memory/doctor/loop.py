"""Doctor's checks on the learning loop. They go by sequence, so a wrong clock misleads none."""

from collections import Counter
from sqlite3 import Connection

from aioson.events.event import Data
from aioson.memory.doctor.check import Check, check
from aioson.memory.learnings import queue
from aioson.memory.learnings.staleness import stale_rules
from aioson.projections import features, learning_queries, usage
from aioson.projections.executions import LoadTotal
from aioson.text.escaping import shell_word
from aioson.text.targets import File, target_at
from aioson.workspace.project import Project

IDS = tuple(
    f"living-memory:{name}" for name in ("rule_staleness", "learning_orphans", "distillation_lag")
)
_LAG_FROM_CLOSES = 5
_NEVER = LoadTotal(0, 0, "")

Totals = dict[tuple[str, str], LoadTotal]


def rule_staleness(db: Connection, project: Project, minimum: int) -> Check:
    if not (stale := stale_rules(db, project, minimum)):
        return check(IDS[0], [])
    first, why = shell_word(f"rule:{stale[0].slug}"), stale[0].why
    hint = f"aioson memory:archive --id={first} --reason={shell_word(why)} --dry-run"
    return check(IDS[0], [it._asdict() for it in stale], why, hint)


def review(db: Connection, project: Project) -> Check:
    """It never fails: that something waits is the loop at work."""
    counts = Counter(it.kind for it in queue.entries(db, project))
    items: list[Data] = [{"slug": kind, "count": count} for kind, count in counts.items()]
    kinds = ", ".join(f"{count} {kind.replace('_', ' ')}" for kind, count in counts.items())
    detail = f"{counts.total()} to go through with `aioson review`: {kinds}" if counts else None
    return Check("aioson:review", True, "warning", items, detail, None)


def learning_orphans(db: Connection, found: list[File], totals: Totals) -> Check:
    own_close = features.last_own_pass(db)  # a teammate may have closed without the rule
    active = {file.target for file in found if not file.archived}
    archived = {file.target for file in found if file.archived}
    orphans: list[Data] = []
    used_by_others = usage.last_loads(db)
    for id, path, promoted in learning_queries.promotions(db):
        rule = target_at(path or "")
        if rule and rule in active:
            is_unused = totals.get(rule, _NEVER).last_sequence < promoted < own_close
            if is_unused and str(rule) not in used_by_others:
                orphans.append({"slug": id, "promoted_to": path, "problem": "not_loaded"})
        elif rule not in archived:  # a person's decision, not a loss
            orphans.append({"slug": id, "promoted_to": path, "problem": "rule_missing"})
    first = orphans[0] if orphans else {"slug": "", "problem": ""}
    verb = "promote --dry-run" if first["problem"] == "rule_missing" else "show"
    hint = f"aioson learning:{verb} --id={shell_word(first['slug'])}"
    return check(IDS[1], orphans, "promoted, but the rule is missing or has not been loaded", hint)


def distillation_lag(db: Connection) -> Check:
    due, waiting = features.distillations_due(db)
    items: list[Data] = [{"slug": feature} for feature in waiting if due >= _LAG_FROM_CLOSES]
    return check(IDS[2], items, "closed but not distilled", "aioson learning:distill")
