"""Rules that nobody loads. One log goes by sequence, whatever its clock says; a team, by time."""

import math
import os
from datetime import datetime, timedelta
from itertools import starmap
from sqlite3 import Connection
from typing import NamedTuple

from aioson.projections import executions, features, reviews, usage
from aioson.projections.executions import LoadTotal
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
    by_time, closes = features.has_teammates(db), features.completed(db)
    closes.sort(key=lambda it: it[2 if by_time else 1])
    size = staleness_window(minimum, [time for _, _, time in closes])
    if len(closes) < size:
        return []
    (_, start, start_at), totals, theirs = (
        closes[-size],
        executions.totals(db),
        usage.last_loads(db),
    )
    in_use = executions.rules_last_loaded_for(db, [feature for feature, _, _ in closes[-size:]])

    def is_recent(sequence: int, time: str) -> bool:
        return time >= start_at if by_time else sequence >= start

    found = []
    for slug, *since in features.rule_ages(db):
        rule, total = Target("rule", slug), totals.get(("rule", slug), LoadTotal(0, 0, ""))
        moments = [since, total[1:], *reviews.answers_for(db, str(rule))]
        their_last = theirs.get(str(rule), "")
        is_used = slug in in_use or their_last >= start_at or any(starmap(is_recent, moments))
        if not is_used and os.path.isfile(project.join(rule.path)):
            found.append(Stale(slug, max(total.last_at, their_last) or None, size))
    return found
