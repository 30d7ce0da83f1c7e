"""The report: one HTML page that needs no network."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby, islice
from sqlite3 import Connection
from typing import Any, NamedTuple

from aioson.errors import Refused
from aioson.events import log
from aioson.memory.audit import sessions
from aioson.memory.core.core import Core
from aioson.memory.doctor.doctor import doctor
from aioson.memory.learnings import queue, review
from aioson.projections import evolution, executions
from aioson.text import times
from aioson.text.escaping import printable
from aioson.workspace import changes

# What keeps the page usable at any size. It says what it leaves out.
MAX_FILES, MAX_LEARNINGS, MAX_SPANS, MAX_FEATURES, MAX_REVIEWS = 2000, 300, 20, 6, 300
MAX_SESSIONS, MAX_STEPS = 50, 30


class Span(NamedTuple):
    type: str
    slug: str
    what: str
    start_at: str
    end_at: str | None
    reason: str | None
    actor: str


@dataclass
class Report:
    path: str
    events: int
    head: str | None


def report(core: Core, out: "str | os.PathLike[str]" = "report.html") -> Report:
    """Write a page for a person who curates or audits."""
    import jinja2

    path = os.path.abspath(out)
    with core.explained():
        if (
            os.path.isfile(path)
            and os.path.getsize(path)
            and not path.lower().endswith((".html", ".htm"))
        ):
            raise Refused(
                "destination_exists", f"{path} exists and is not an HTML file; name another"
            )
        diagnosis = doctor(core)
        has_log = core.stored() is not None
        with core.read() as db:
            head = log.head(db) if has_log else None
            facts = {
                "timeline": _timeline(db),
                "loads": _loads(db),
                "reviews": _reviews(db, core),
                "sessions": _sessions(db),
            }
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader("aioson.memory.audit", ""),
            autoescape=True,
            finalize=lambda value: printable(value) if type(value) is str else value,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        name = os.path.basename(core.project.root).encode(errors="replace").decode()
        page = pages.get_template("report.html").generate(
            name=name, made=times.now(), head=head, diagnosis=diagnosis, **facts
        )
        changes.write(
            path, (part.encode() for part in page), replace=True, mode=core.project.store_mode
        )
    return Report(path, head.sequence if head else 0, head.hash if head else None)


def _timeline(db: Connection) -> dict[str, Any]:
    """The targets that changed last, and their spans as percentages of the time shown."""
    chains, counts = [], evolution.target_counts(db)
    for type, of_type in groupby(map(Span._make, evolution.spans(db)), lambda span: span.type):
        each = (list(spans)[-MAX_SPANS:] for _, spans in groupby(of_type, lambda span: span.slug))
        most = MAX_LEARNINGS if type == "learning" else MAX_FILES
        chains += nlargest(most, each, key=lambda chain: (len(chain) > 1, chain[-1].start_at))
    chains.sort(key=lambda chain: (chain[0].type != "rule", chain[0].type, chain[0].slug))
    end = times.now()
    start = min((span.start_at for chain in chains for span in chain), default=end)

    def bar(span: Span) -> dict[str, Any]:
        left, right = (
            times.share(start, end, time) for time in (span.start_at, span.end_at or end)
        )
        place = {"left": round(100 * left, 2), "width": round(100 * max(0, right - left), 2)}
        return {**span._asdict(), "status": evolution.status_after(span.what), **place}

    rows = [list(map(bar, chain)) for chain in chains]
    return {
        "rows": rows,
        "total": sum(counts.values()),
        "counts": counts,
        "start": start,
        "end": end,
    }


def _loads(db: Connection) -> dict[str, Any]:
    by_target: dict[str, Counter[str]] = defaultdict(Counter)
    for (message, feature), count in executions.loads_by_feature(db).items():
        by_target[message.replace("_loaded:", ":", 1)][feature or "no feature"] = count
    rows = [
        {
            "target": target,
            "count": counts.total(),
            "features": counts.most_common(MAX_FEATURES),
            "others": len(counts) - MAX_FEATURES,
        }
        for target, counts in nlargest(MAX_FILES, by_target.items(), key=lambda it: it[1].total())
    ]
    return {
        "rows": rows,
        "total": len(by_target),
        "count": sum(it.total() for it in by_target.values()),
    }


def _sessions(db: Connection) -> dict[str, Any]:
    found = sessions.latest(db, MAX_SESSIONS)
    rows = [
        {
            **vars(it),
            "steps": list(
                map(sessions.step, islice(sessions.events_of(db, db, it.session), MAX_STEPS))
            ),
        }
        for it in found.sessions
    ]
    return {"rows": rows, "total": found.total, "most_steps": MAX_STEPS}


def _reviews(db: Connection, core: Core) -> dict[str, Any]:
    total = sum(1 for _ in queue.entries(db, core.project))
    return {"rows": review.questions(db, core, MAX_REVIEWS), "total": total}
