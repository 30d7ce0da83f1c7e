"""Every target with its status."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection

from aioson.memory.core.core import Core
from aioson.memory.files import drift, glance
from aioson.memory.files.survey import Surveyor
from aioson.projections import executions, files, learning_queries
from aioson.text import fields
from aioson.text.targets import File, Target
from aioson.text.vocabulary import STATUSES, TARGET_TYPES


@dataclass(slots=True)
class Item:
    type: str
    slug: str
    status: str
    path: str | None
    loads: int
    last_load: str | None


def list_items(
    core: Core, *, type: str | None = None, status: str | None = None, limit: int | None = None
) -> list[Item]:
    """Rules, brains and learnings. Files count as they are on the disk now."""
    if limit is not None:
        fields.limit(limit)
    types = (fields.choice("type", type, TARGET_TYPES),) if type else TARGET_TYPES
    status = status and fields.choice("status", status, STATUSES)
    with core.read() as db:
        surveyor = Surveyor(db, core.project)
        is_known = glance.is_as_recorded(db, core.project, glance.stamp(core.project))
        known = [it for it in types if is_known and it in glance.TYPES]
        found = [file for it in known for file in files.recorded(db, core.project.tree, it)]
        found += surveyor.everything(set(types).difference(known), thorough=False).observed
        return list(islice(items(db, surveyor, found, types, status), limit))


def items(
    db: Connection,
    surveyor: Surveyor,
    found: list[File],
    types: tuple[str, ...] = TARGET_TYPES,
    status: str | None = None,
) -> Iterator[Item]:
    by_target: dict[Target, list[File]] = {}
    for file in sorted(found, key=lambda file: (TARGET_TYPES.index(file.type), file.slug)):
        by_target.setdefault(file.target, []).append(file)
    totals = executions.totals(db) if types != ("learning",) else {}

    def item(target: Target, own_status: str, own: list[File]) -> Item:
        shown = next((file for file in own if not file.archived), None) or surveyor.newest_copy(own)
        times, _, last = totals.get(target, (0, 0, None))
        return Item(*target, own_status, shown.path if shown else None, times, last)

    for target, own in by_target.items():
        is_logged = target.type == "learning" and learning_queries.by_id(db, target.slug)
        if not is_logged and status in (None, own_status := drift.status(own) or ""):
            yield item(target, own_status, own)
    for id, own_status in learning_queries.statuses(db, status) if "learning" in types else ():
        target = Target("learning", id)
        yield item(target, own_status, by_target.get(target, []))
