"""Rules that nobody loads. It goes by sequence, so that a wrong clock misleads nobody."""

import math
import os
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from aioson.projections import executions, features, reviews
from aioson.text.targets import Target
from aioson.workspace.project import Project


class Stale(NamedTuple):
    slug: str
    last_load: str | None
    window: int

    @property
    def why(self) -> str:
        return f"not loaded in the last {self.window} features"


def staleness_window(minimum: int, close_times: list[str]) -> int:
    """How many closes a rule may go without a load: more for a team that closes seldom."""
    try:
        recent = [datetime.fromisoformat(time) for time in close_times[-5:]]
        return max(minimum, math.ceil((recent[-1] - recent[0]) / (len(recent) - 1) / timedelta(7)))
    except (IndexError, ZeroDivisionError):
        return minimum


def stale_rules(db: Connection, project: Project, minimum: int) -> list[Stale]:
    """A person's "keep" counts as a load."""
    closes = features.completed(db)
    size = staleness_window(minimum, [time for _, _, time in closes])
    if len(closes) < size:
        return []
    window, totals = closes[-size:], executions.totals(db)
    start = window[0][1]
    in_use = executions.rules_last_loaded_for(db, [feature for feature, _, _ in window])
    found = []
    for slug in features.rules_older_than(db, start):
        rule, total = Target("rule", slug), totals.get(("rule", slug))
        if slug in in_use or (total and total.last_sequence >= start):
            continue
        is_kept = reviews.is_reviewed_since(db, str(rule), start)
        if not is_kept and os.path.isfile(project.join(rule.path)):
            found.append(Stale(slug, total.last_at if total else None, size))
    return found
