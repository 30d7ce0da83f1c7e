"""Doctor's checks on the learning loop. They go by sequence, so a wrong clock misleads none."""

import math
from datetime import datetime, timedelta
from sqlite3 import Connection

from aioson.events.event import Data
from aioson.memory.doctor.check import Check, check
from aioson.projections import executions, features, learning_queries
from aioson.projections.executions import LoadTotal
from aioson.text.escaping import shell_word
from aioson.text.targets import File, target_at

IDS = tuple(
    f"living-memory:{name}" for name in ("rule_staleness", "learning_orphans", "distillation_lag")
)
_LAG_FROM_CLOSES = 5
_NEVER = LoadTotal(0, 0, "")

Totals = dict[tuple[str, str], LoadTotal]


def staleness_window(minimum: int, close_times: list[str]) -> int:
    """How many closes a rule may go without a load: more for a team that closes seldom."""
    try:
        recent = [datetime.fromisoformat(time) for time in close_times[-5:]]
        return max(minimum, math.ceil((recent[-1] - recent[0]) / (len(recent) - 1) / timedelta(7)))
    except (IndexError, ZeroDivisionError):
        return minimum


def rule_staleness(db: Connection, found: list[File], totals: Totals, minimum: int) -> Check:
    closes = features.completed(db)
    size = staleness_window(minimum, [time for _, _, time in closes])
    if len(closes) < size:
        return check(IDS[0], [])
    window = closes[-size:]
    start = window[0][1]
    in_use = executions.rules_last_loaded_for(db, [feature for feature, _, _ in window])
    present = {file.slug for file in found if file.type == "rule" and not file.archived} - in_use
    stale: list[Data] = [
        {"slug": slug, "last_load": total.last_at or None, "window": size}
        for slug in features.rules_older_than(db, start)
        if slug in present and (total := totals.get(("rule", slug), _NEVER)).last_sequence < start
    ]
    why = f"not loaded in the last {size} features"
    first = shell_word(f"rule:{stale[0]['slug']}") if stale else ""
    hint = f"aioson memory:archive --id={first} --reason={shell_word(why)} --dry-run"
    return check(IDS[0], stale, f"{why} of this clone", hint)


def learning_orphans(db: Connection, found: list[File], totals: Totals) -> Check:
    last_close = max((sequence for _, sequence, _ in features.completed(db)), default=0)
    active = {file.target for file in found if not file.archived}
    archived = {file.target for file in found if file.archived}
    orphans: list[Data] = []
    for id, path, promoted in learning_queries.promotions(db):
        rule = target_at(path or "")
        if rule and rule in active:
            if totals.get(rule, _NEVER).last_sequence < promoted < last_close:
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
